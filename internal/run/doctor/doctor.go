// Package doctor examines which harnesses, credentials and sandbox this machine has, and proves each CLI's set-up.
// It calls no model, and mends nothing.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/adapter/sandbox"
	"github.com/vaultgate/migrate/adapter/watch"
	"github.com/vaultgate/migrate/internal/audit/proof"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/run"
)

// Report examines the machine with a spec's sandbox, and writes what it finds. It fails only if it is interrupted.
func Report(ctx context.Context, spec run.Spec, out, progress *doc.Terminal) error {
	if err := adapter.CheckTempDir(); err != nil {
		out.Wrap(doc.Bad, "TMPDIR    ", "No trial can run: "+err.Error()+". Then run `migrate doctor` again.")
		return nil //nolint:nilerr // It is a finding.
	}
	anyInstalled := slices.ContainsFunc(harnesses.Infos(), isInstalled)
	if anyInstalled {
		progress.Line(doc.Faint, "Trying each agent CLI with a scripted model, at no cost. This can take a minute.")
	}
	clis := examineAll(ctx, spec, harnesses.CLIs())
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	var rows []doc.Row
	for _, cli := range clis {
		rows = append(rows, cli.row())
	}
	out.Table([]string{"harness", "found", "tested", "credential", "sandbox"}, rows)
	out.Blank()
	for _, cli := range clis {
		if cli.installed {
			cli.show(out)
			out.Blank()
		}
	}
	if !anyInstalled {
		out.Wrap(doc.Unsure, "", "No agent CLI was found. A gate needs the one that you use for your vault. "+
			"`migrate gate --demo` needs none.")
	}
	for _, cli := range clis {
		if !cli.installed {
			out.Wrap(doc.Faint, cli.lead(), "To install it: "+cli.info.Install)
		}
	}
	out.Wrap(doc.Plain, "sandbox   ", describeSandbox(spec.Sandbox))
	out.Wrap(doc.Plain, "reads     ", describeWatch(spec.Sandbox))
	return nil
}

func isInstalled(cli adapter.Info) bool {
	_, err := exec.LookPath(cli.Program)
	return err == nil
}

// examined is what was found out about one CLI.
type examined struct {
	info adapter.Info
	// sandbox and credential are empty if it has none.
	sandbox, credential string
	installed           bool
	// problem says why an installed CLI cannot be started. If it is nil, the rest is known.
	problem error
	version string
	proof   proof.Result
	advice  []string
}

// examineAll starts the CLIs side by side, since each takes a while.
func examineAll(ctx context.Context, spec run.Spec, clis []adapter.Harness) []examined {
	results := make([]examined, len(clis))
	var running sync.WaitGroup
	for i, harness := range clis {
		running.Go(func() { results[i] = examine(ctx, spec, harness) })
	}
	running.Wait()
	return results
}

// examine starts the CLI just as a gate would, so that what works here works there.
func examine(ctx context.Context, spec run.Spec, harness adapter.Harness) examined {
	cli := examined{info: harness.Info(), credential: adapter.Credential(harness), sandbox: adapter.NoSandbox}
	if spec.Sandbox != adapter.NoSandbox {
		cli.sandbox, _ = adapter.ChooseAskedSandbox(spec.Sandbox, cli.info) // The workspace says why there is none.
	}
	if !isInstalled(cli.info) {
		return cli
	}
	cli.installed = true
	spec.Readable = slices.Clone(spec.Readable) // Each workspace rewrites them.
	workspace, err := spec.NewWorkspace(harness)
	if err != nil {
		cli.problem = err
		return cli
	}
	defer workspace.Close()
	cli.version = workspace.Version
	cli.proof, cli.problem = proof.Run(ctx, workspace)
	cli.advice = cli.proof.Advice(workspace)
	return cli
}

func (e examined) row() doc.Row {
	found, tone := e.state()
	return doc.Row{
		Tone:  tone,
		Cells: []string{e.info.Name, found, e.info.Tested, cmp.Or(e.credential, "none"), cmp.Or(e.sandbox, "none")},
	}
}

func (e examined) state() (found string, tone doc.Tone) {
	switch {
	case !e.installed:
		return "no", doc.Faint
	case e.problem != nil:
		return "unusable", doc.Bad
	case !e.proof.Trusted():
		return e.version, doc.Bad
	case e.credential == "":
		return e.version, doc.Unsure
	}
	return e.version, doc.Good
}

const indent = "          "

func (e examined) lead() string { return fmt.Sprintf("%-*s", len(indent), e.info.Name) }

// show says what an installed CLI's trial showed, or why it had none.
func (e examined) show(out *doc.Terminal) {
	lead := e.lead()
	switch {
	case e.problem != nil:
		out.Wrap(doc.Bad, lead, "It cannot be used:")
		for line := range strings.Lines(e.problem.Error()) {
			out.Wrap(doc.Bad, indent, strings.TrimSpace(line))
		}
		return
	case e.proof.Failure != nil:
		out.Wrap(doc.Bad, lead, "A trial cannot be trusted, so a gate would stop: "+oneLine(e.proof.Failure))
	case e.proof.Trusted() && e.credential == "":
		out.Wrap(doc.Unsure, lead, "A gate can run once it has a credential. With a scripted model:")
	case e.proof.Trusted():
		out.Wrap(doc.Good, lead, "A gate can run. In a trial with a scripted model:")
	default:
		out.Wrap(doc.Bad, lead, "A trial cannot be trusted, so a gate would stop. With a scripted model:")
	}
	for _, check := range e.proof.Checks {
		switch {
		case check.Passed:
			out.Wrap(doc.Plain, indent+"ok    ", check.Text)
		case check.Waived:
			out.Wrap(doc.Unsure, indent+"open  ", check.Text+", since the sandbox is off")
		default:
			out.Wrap(doc.Bad, indent+"FAIL  ", check.Text)
		}
	}
	for _, advice := range e.advice {
		out.Wrap(doc.Unsure, indent, advice)
	}
	if e.credential == "" {
		out.Wrap(doc.Unsure, indent, "To sign in, "+e.info.HowToLogIn+".")
	}
}

func oneLine(err error) string { return strings.Join(strings.Fields(err.Error()), " ") }

func describeSandbox(asked string) string {
	switch asked {
	case adapter.NoSandbox:
		return "Off, as you asked."
	case adapter.OwnSandbox:
		return "Each CLI's own, as you asked. " + describeOwnSandbox()
	}
	version, err := sandbox.Version()
	if err != nil {
		return fmt.Sprintf("Each CLI's own, since %v. %s", err, describeOwnSandbox())
	}
	if open := sandbox.LeftOpen(version); len(open) > 0 {
		return fmt.Sprintf("Landlock, ABI %d. It leaves open: %s.", version, strings.Join(open, "; "))
	}
	return fmt.Sprintf("Landlock, ABI %d.", version)
}

func describeOwnSandbox() string {
	const advice = "A harness with none needs --sandbox off. "
	if err := sandbox.CheckWrapper(); err != nil {
		return advice + "A gate whose suite has its own validations or hooks would stop, " +
			"since they cannot be confined: " + oneLine(err) + "."
	}
	return advice + "Validations and hooks are confined too."
}

func describeWatch(asked string) string {
	if asked == adapter.OwnSandbox {
		return "Seen through the transcript and the files' text."
	}
	dir, err := os.MkdirTemp("", "")
	if err != nil {
		return err.Error()
	}
	defer os.Remove(dir)
	watcher, err := watch.New(dir, watch.Focus{})
	if err != nil {
		return fmt.Sprintf("Seen through the transcript and the files' text. "+
			"Watching through the kernel failed: %v.", err)
	}
	watcher.Close()
	return "Seen through the transcript, the files' text and the kernel (inotify)."
}
