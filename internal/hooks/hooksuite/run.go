package hooksuite

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/vaultgate/migrate/internal/process"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

const keptOutput, shownOutput = 4 << 20, 400

type runner struct {
	root, scratch, bash string
	start               time.Time
}

// result is a verdict, with what was odd about each step.
type result struct {
	schemas.HookVerdict
	oddities []oddity
}

type oddity struct{ step, what string }

// Run plays every fixture, up to jobs at a time. The report's order does not depend on that.
func (s *Suite) Run(ctx context.Context, jobs int) (*schemas.HookReport, error) {
	r := runner{root: s.root, start: time.Now()}
	var err error
	if r.bash, err = exec.LookPath("bash"); err != nil {
		return nil, fmt.Errorf("hooks are run through bash: %w", err)
	}
	if r.scratch, err = os.MkdirTemp("", "migrate-hooks-"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(r.scratch)
	// Each process group ends with its step. Looking for what left its group is slow, so it is done once.
	defer process.KillWithin(r.scratch)

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(jobs)
	var results []*result
	for _, h := range s.hooks {
		complaint, parses := r.parses(ctx, h)
		for _, f := range h.fixtures {
			result := &result{HookVerdict: schemas.HookVerdict{Hook: h.name, Name: f.name}}
			if results = append(results, result); parses {
				group.Go(func() error { return r.play(ctx, h, f, result) })
			} else {
				result.Detail, result.Output = brokenHook, phrase.Shorten(complaint, shownOutput)
			}
		}
	}
	interrupted := ctx.Err()
	if err := group.Wait(); err != nil || interrupted != nil {
		return nil, cmp.Or(err, interrupted)
	}
	return s.report(results), nil
}

// parses has bash read a hook without running it, because a syntax error exits 2 just as a block does.
func (r runner) parses(ctx context.Context, h *hook) (complaint string, ok bool) {
	args := []string{"-n", "-O", "extglob", h.script()}
	if h.Command != "" {
		args = append(args[:3], "-c", h.Command)
	}
	check := exec.CommandContext(ctx, r.bash, args...)
	check.Dir = r.root
	output, err := check.CombinedOutput()
	return string(output), err == nil
}

func (r runner) play(ctx context.Context, h *hook, f fixture, result *result) error {
	state, err := os.MkdirTemp(r.scratch, "")
	if err != nil {
		return err
	}
	spec := process.Spec{Path: r.bash, Dir: r.root, Timeout: h.timeout, Env: append(os.Environ(), "MIGRATE_ROOT="+r.root)}
	for _, name := range []string{"MIGRATE_STATE_DIR", "HOME", "TMPDIR", "XDG_CACHE_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"} {
		spec.Env = append(spec.Env, name+"="+state)
	}
	if h.Setup != "" {
		if spec.Dir, err = os.MkdirTemp(state, "project"); err != nil {
			return err
		}
		spec.Args = []string{"-e", "-c", h.Setup}
		if out, err := execute(ctx, spec); err != nil || out.ExitCode != 0 {
			return cmp.Or(err, fmt.Errorf("the setup of %s ended with exit %d: %s", h.name, out.ExitCode, out.shown()))
		}
	}
	env, now := append(spec.Env, "CLAUDE_PROJECT_DIR="+spec.Dir), r.start
	var details []string
	for _, step := range f.steps {
		now = now.Add(step.advance)
		spec.Env = slices.Concat(env, []string{fmt.Sprint("MIGRATE_NOW=", now.Unix())}, step.env)
		if spec.Args = []string{filepath.Join(r.root, h.script())}; h.Command != "" {
			spec.Args = []string{"-c", h.Command, h.name}
		}
		argument, payload := unwrap(h.Envelope, step.payload)
		spec.Args, spec.Stdin = append(spec.Args, argument...), string(payload)
		out, err := execute(ctx, spec)
		if err != nil {
			return fmt.Errorf("%s/%s: %w", h.name, step.name, err)
		}
		if h.Command != "" && (out.ExitCode == 126 || out.ExitCode == 127) && out.ExitCode != step.expected {
			return fmt.Errorf("the command of %s cannot start: %s; check its %s", h.name, out.shown(), settingsFile)
		}
		detail, passed, odd := judge(step, payload, out, h.timeout)
		for _, what := range odd {
			result.oddities = append(result.oddities, oddity{step.name, what})
		}
		if step.name != f.name {
			detail = path.Base(step.name) + ": " + detail
		}
		if !passed { // The state that later steps count on is in doubt.
			result.Detail, result.Output = detail, out.shown()
			return nil
		}
		details = append(details, detail)
	}
	result.Passed, result.Detail = true, strings.Join(details, "; ")
	return nil
}

// output is how a process ended, and the start of what it printed.
type output struct {
	process.Result
	stdout, stderr head
}

func execute(ctx context.Context, spec process.Spec) (out output, err error) {
	spec.Stdout, spec.Stderr = &out.stdout, &out.stderr
	out.Result, err = process.Run(ctx, spec)
	return out, err
}

func (o output) shown() string {
	short := func(text head) string { return phrase.Shorten(strings.TrimSpace(string(text)), shownOutput) }
	return strings.TrimSpace(short(o.stderr) + "\n" + short(o.stdout))
}

// head keeps the start of a stream.
type head []byte

func (h *head) Write(data []byte) (int, error) {
	*h = append(*h, data[:min(len(data), keptOutput-len(*h))]...)
	return len(data), nil
}

// report counts the verdicts, and gives one warning for all of a hook's steps that are odd in the same way.
func (s *Suite) report(results []*result) *schemas.HookReport {
	report := &schemas.HookReport{LeftOut: s.leftOut, Warnings: slices.Clone(s.warnings)}
	type kind struct{ hook, what string }
	var kinds []kind
	steps := map[kind][]string{}
	for _, result := range results {
		if report.Fixtures = append(report.Fixtures, result.HookVerdict); result.Passed {
			report.Passed++
		} else {
			report.Failed++
		}
		for _, odd := range result.oddities {
			k := kind{result.Hook, odd.what}
			if steps[k] = append(steps[k], odd.step); len(steps[k]) == 1 {
				kinds = append(kinds, k)
			}
		}
	}
	for _, k := range kinds {
		where := k.hook + "/" + steps[k][0]
		if more := len(steps[k]) - 1; more > 0 {
			where += fmt.Sprintf(" and %d more", more)
		}
		report.Warnings = append(report.Warnings, where+": "+k.what)
	}
	return report
}
