// Package probe checks that a context's hooks and tools can start. It does not judge what they do:
// one that refuses, wants arguments or misses a note has started.
//
// Anywhere, a script is inspected without being run: its file, its interpreter, its syntax and its imports.
// Only in a sandbox is any of the vault's code run, since a script may do its work however it is called.
package probe

import (
	"context"
	"fmt"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

const (
	// A script that is still running after this long has started.
	runLimit = 5 * time.Second
	// An inspection ends by itself, but may be slow on a busy machine.
	inspectionLimit = 20 * time.Second
	// More at once would use up each other's time on a small machine.
	mostAtOnce = 4
)

// prober tries things on scratch copies of one context.
type prober struct {
	workspace *adapter.Workspace
	files     tree.Tree
}

// A check gives no failures if the thing can start.
type check func(context.Context) ([]Failure, error)

// Context lists the hooks that cannot start, and the tools that the contract or package.json names which cannot.
func Context(ctx context.Context, workspace *adapter.Workspace, files tree.Tree) ([]Failure, error) {
	p := prober{workspace: workspace, files: files}
	checks, err := p.checks()
	if err != nil {
		return nil, err
	}
	failures, err := runAll(ctx, checks)
	return append(brokenSettings(files, harnesses.Infos()), failures...), err
}

func (p prober) checks() ([]check, error) {
	var checks []check
	for _, hook := range hooksIn(p.files, harnesses.Infos()) {
		checks = append(checks, func(ctx context.Context) ([]Failure, error) { return p.checkHook(ctx, hook) })
	}
	scripts, err := fixtures.NamedScripts(p.files, harnesses.Files())
	if err != nil {
		return nil, err
	}
	for _, script := range scripts {
		checks = append(checks, func(ctx context.Context) ([]Failure, error) {
			found, err := p.checkTool(ctx, script)
			return found.failures("", script), err
		})
	}
	for _, script := range packageScripts(p.files) {
		checks = append(checks, func(ctx context.Context) ([]Failure, error) {
			found, err := p.inspectCommand(ctx, script.command, nil)
			return found.failures("", "npm run "+script.name), err
		})
	}
	return checks, nil
}

func (p prober) mayRunCode() bool { return p.workspace.ConfinesValidations() }

// outcome is how a command ended. One that ran out of time has not failed.
type outcome struct {
	failed, timedOut bool
	// complaints is the end of its standard error.
	complaints string
}

// run runs a shell command on a scratch copy, as a validation is run.
func (p prober) run(ctx context.Context, command string, limit time.Duration) (outcome, error) {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	// A validation's output is cut short, and some of its statuses are errors. So only the end and 0 or 1 come back.
	const wrapper = `sh -c %s >/dev/null 2>"$TMPDIR/.err"; status=$?; tail -c 1900 "$TMPDIR/.err"; [ $status = 0 ]`
	validation := schemas.RequiredValidation{Command: fmt.Sprintf(wrapper, quote(command))}
	result, err := p.workspace.Measure(limited, validation, p.files)
	if limited.Err() != nil {
		return outcome{timedOut: true}, ctx.Err()
	}
	if err != nil {
		return outcome{}, err
	}
	return outcome{failed: *result.ExitCode != 0, complaints: result.Output}, nil
}

// runAndDiagnose finds a problem only in a command that fails.
func (p prober) runAndDiagnose(ctx context.Context, command string, limit time.Duration) (*problem, error) {
	result, err := p.run(ctx, command, limit)
	if err != nil || !result.failed {
		return nil, err
	}
	return diagnose(result.complaints), nil
}
