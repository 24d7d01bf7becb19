package hooksuite

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/internal/process"
	"github.com/vaultgate/migrate/schemas"
)

// stateVariables all name a fixture's own folder, so that no hook finds what another fixture left.
var stateVariables = []string{
	"MIGRATE_STATE_DIR", "HOME", "TMPDIR", "XDG_CACHE_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME",
}

// The statuses by which bash says that it could not start a program.
const (
	notExecutableStatus = 126
	notFoundStatus      = 127
)

// play runs a fixture's steps, and fills in its result. It stops at a failure, which puts the state in doubt.
func (r runner) play(ctx context.Context, h *hook, f fixture, result *result) error {
	shared, err := r.prepare(ctx, h)
	if err != nil {
		return err
	}
	now := r.start
	var details []string
	for _, step := range f.steps {
		now = now.Add(step.advance)
		spec := r.stepSpec(shared, h, step, now)
		out, err := execute(ctx, spec)
		if err != nil {
			return fmt.Errorf("%s/%s: %w", h.name, step.name, err)
		}
		didNotStart := out.ExitCode == notExecutableStatus || out.ExitCode == notFoundStatus
		if h.Command != "" && didNotStart && out.ExitCode != step.wantStatus {
			return fmt.Errorf("the command of %s cannot start: %s; check its %s", h.name, out.shown(), settingsFile)
		}

		judged := judge(step, []byte(spec.Stdin), out, h.timeout)
		for _, text := range judged.warnings {
			result.warnings = append(result.warnings, stepWarning{step: step.name, text: text})
		}
		detail := judged.detail
		if categoryOf(f.name) == sequence {
			detail = path.Base(step.name) + ": " + detail
		}
		if !judged.passed {
			result.Detail = detail
			result.Output = out.shown()
			return nil
		}
		details = append(details, detail)
	}
	result.Passed = true
	result.Detail = strings.Join(details, "; ")
	return nil
}

// prepare makes a state folder and runs the hook's setup, if any. It gives what all of a fixture's steps share.
func (r runner) prepare(ctx context.Context, h *hook) (process.Spec, error) {
	state, err := os.MkdirTemp(r.scratch, "")
	if err != nil {
		return process.Spec{}, err
	}
	env := append(os.Environ(), "MIGRATE_ROOT="+r.root)
	for _, name := range stateVariables {
		env = append(env, name+"="+state)
	}
	shared := process.Spec{Path: r.bash, Dir: r.root, Env: env, Timeout: h.timeout}
	if h.Setup == "" {
		return shared, nil
	}

	shared.Dir, err = os.MkdirTemp(state, "project")
	if err != nil {
		return process.Spec{}, err
	}
	setup := shared
	setup.Args = []string{"-e", "-c", h.Setup}
	out, err := execute(ctx, setup)
	if err != nil {
		return process.Spec{}, err
	}
	if out.ExitCode != 0 {
		return process.Spec{}, fmt.Errorf("the setup of %s ended with exit %d: %s", h.name, out.ExitCode, out.shown())
	}
	return shared, nil
}

// stepSpec adds one step's variables, arguments and stdin.
func (r runner) stepSpec(shared process.Spec, h *hook, s step, now time.Time) process.Spec {
	spec := shared
	provided := []string{"CLAUDE_PROJECT_DIR=" + shared.Dir, fmt.Sprintf("MIGRATE_NOW=%d", now.Unix())}
	spec.Env = slices.Concat(shared.Env, provided, s.env)
	if h.Command != "" {
		spec.Args = []string{"-c", h.Command, h.name}
	} else {
		spec.Args = []string{filepath.Join(r.root, h.script())}
	}
	spec.Stdin = string(s.payload)
	if h.Envelope != nil {
		argument, stdin := openEnvelope(h.Envelope, s.payload)
		spec.Args = append(spec.Args, argument)
		spec.Stdin = stdin
	}
	return spec
}

// openEnvelope splits a payload into the hook's argument and its stdin. One that does not parse gets the defaults.
func openEnvelope(envelope *schemas.Envelope, payload []byte) (argument, stdin string) {
	values := members(payload)
	argument = envelope.Default
	if value, found := values[envelope.Argument]; found && !isNull(value) {
		argument = asText(value)
	}
	input := values[envelope.Stdin]
	if err := input.Compact(lenient()); err != nil || isNull(input) {
		input = jsontext.Value("{}")
	}
	return argument, string(input) + "\n"
}
