// Package doctor examines which harnesses, credentials and sandbox this machine has.
// It calls no model, and mends nothing.
package doctor

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/adapter/sandbox"
	"github.com/vaultgate/migrate/adapter/watch"
	"github.com/vaultgate/migrate/internal/doc"
)

// Report examines the machine, and writes what it finds.
func Report(out *doc.Terminal) {
	clis := examineAll(harnesses.CLIs())
	var rows []doc.Row
	for _, cli := range clis {
		rows = append(rows, cli.row())
	}
	out.Table([]string{"harness", "found", "tested", "credential", "sandbox"}, rows)
	out.Blank()
	for _, cli := range clis {
		if advice := cli.advice(); advice != "" {
			out.Wrap(doc.Unsure, fmt.Sprintf("%-10s", cli.info.Name), advice)
		}
	}
	out.Wrap(doc.Plain, "sandbox   ", describeSandbox())
	out.Wrap(doc.Plain, "reads     ", describeWatch())
}

// examined is what was found out about one CLI.
type examined struct {
	info adapter.Info
	// sandbox and credential are empty if it has none.
	sandbox, credential string
	installed           bool
	// problem says why an installed CLI cannot be used. If it is nil, version is known.
	problem error
	version string
}

// examineAll starts the CLIs side by side, since each takes a while to give its version.
func examineAll(clis []adapter.Harness) []examined {
	results := make([]examined, len(clis))
	var running sync.WaitGroup
	for i, harness := range clis {
		running.Go(func() { results[i] = examine(harness) })
	}
	running.Wait()
	return results
}

// examine starts the CLI just as a gate would, so that what works here works there.
func examine(harness adapter.Harness) examined {
	cli := examined{info: harness.Info(), credential: adapter.Credential(harness)}
	cli.sandbox, _ = adapter.ChooseSandbox(cli.info) // describeSandbox says why there is none.
	_, err := exec.LookPath(cli.info.Program)
	cli.installed = err == nil
	workspace, err := adapter.NewWorkspace(adapter.Options{Harness: harness, Sandbox: cli.sandbox}, harnesses.Infos())
	if err != nil {
		cli.problem = err
		return cli
	}
	defer workspace.Close()
	cli.version = workspace.Version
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
	case e.credential == "":
		return e.version, doc.Unsure
	}
	return e.version, doc.Good
}

func (e examined) advice() string {
	switch {
	case !e.installed:
		return "To install it: " + e.info.Install
	case e.problem != nil:
		return e.problem.Error()
	case e.version != e.info.Tested:
		return "This version was not tested. Output that is not understood ends a trial in an error, never a pass."
	}
	return ""
}

func describeSandbox() string {
	version, err := sandbox.Version()
	if err != nil {
		return fmt.Sprintf("Each CLI's own, since %v. A harness with none needs --sandbox off.", err)
	}
	if open := sandbox.LeftOpen(version); len(open) > 0 {
		return fmt.Sprintf("Landlock, ABI %d. It leaves open: %s.", version, strings.Join(open, "; "))
	}
	return fmt.Sprintf("Landlock, ABI %d.", version)
}

func describeWatch() string {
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
