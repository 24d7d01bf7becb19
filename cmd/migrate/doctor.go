package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/adapter/sandbox"
	"github.com/vaultgate/migrate/adapter/watch"
	"github.com/vaultgate/migrate/internal/doc"
)

func newDoctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "doctor",
		Short:   "Show which harnesses, credentials and sandbox this machine has",
		Long:    "Show which harnesses, credentials and sandbox this machine has. No model is\ncalled, so a credential that is present may still be refused.",
		Example: "  migrate doctor",
		Args:    arguments(0, 0),
		Run: func(cmd *cobra.Command, _ []string) {
			clis := harnesses.CLIs()
			rows, advice := make([]doc.Row, len(clis)), make([]string, len(clis))
			var probing sync.WaitGroup
			for i, harness := range clis {
				probing.Go(func() { rows[i], advice[i] = examine(harness) })
			}
			probing.Wait()
			out := doc.NewTerminal(cmd.OutOrStdout())
			out.Table([]string{"harness", "found", "tested", "credential", "sandbox"}, rows)
			out.Blank()
			for i, text := range advice {
				if text != "" {
					out.Wrap(doc.Unsure, fmt.Sprintf("%-10s", clis[i].Info().Name), text)
				}
			}
			out.Wrap(doc.Plain, "sandbox   ", describeSandbox())
			out.Wrap(doc.Plain, "reads     ", describeWatch())
		},
	}
}

// examine starts the CLI just as a gate would, so that what works here works there.
func examine(harness adapter.Harness) (row doc.Row, advice string) {
	info := harness.Info()
	confinement, _ := adapter.ChooseSandbox(info)
	found, tone := "no", doc.Faint
	bench, err := adapter.NewBench(adapter.Options{Harness: harness, Sandbox: confinement})
	if _, missing := exec.LookPath(info.Program); missing != nil {
		advice = "To install it: " + info.Install
	} else if err != nil {
		found, tone, advice = "unusable", doc.Bad, err.Error()
	}
	if err == nil {
		defer bench.Close()
		if found, tone = bench.Version, doc.Good; found != info.Tested {
			advice = "This version was not tested. Output that is not understood ends a trial in an error, never a pass."
		}
	}
	credential := adapter.Credential(harness)
	if credential == "" && err == nil {
		tone = doc.Unsure
	}
	return doc.Row{Tone: tone, Cells: []string{info.Name, found, info.Tested, cmp.Or(credential, "none"), cmp.Or(confinement, "none")}}, advice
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
		return fmt.Sprintf("Seen through the transcript and the files' text. Watching through the kernel failed: %v.", err)
	}
	watcher.Close()
	return "Seen through the transcript, the files' text and the kernel (inotify)."
}
