package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/canary"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/hooks/settings"
	"github.com/vaultgate/migrate/internal/process"
	"github.com/vaultgate/migrate/internal/vault/shell"
)

// hookedCLI is a CLI whose sessions the canary can follow.
type hookedCLI struct {
	harness, title string
	// file lies in the user's own folder for the CLI. A vault's settings would be synced, and copied into gates.
	file string
	// toTakeEffect is what is left for the user to do.
	toTakeEffect string
}

var hookedCLIs = []hookedCLI{
	{"claude", "Claude Code", "settings.json", "Sessions that you start from now on are watched."},
	{"codex", "Codex", "hooks.json", "Codex runs no hook until you trust it, and `codex exec` does not say so. " +
		`Start codex once, and at "Hooks need review" trust these. Do that again whenever they change. ` +
		"For a role, start it with --no-daemon: its background server keeps the first $MIGRATE_ROLE that it saw."},
}

type canaryHooksOptions struct {
	harness              string
	install, remove, yes bool
}

func newCanaryHooksCommand() *cobra.Command {
	var o canaryHooksOptions
	cmd := &cobra.Command{
		Use:   "hooks",
		Short: "Have each Claude Code or Codex session in the vault watched",
		Long: `Print or install the hooks that make each session of Claude Code or Codex in the
vault a task, with no begin and end to remember. They go in your own settings
for the CLI, keep what is there, and do nothing outside the vault. Say how the
tasks went later, with ` + "`migrate canary answer`.",
		Example: "  migrate canary hooks --install\n  migrate canary hooks --harness codex --remove",
		Args:    arguments(0, 0),
		RunE:    o.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.harness, "harness", "", "only for this `CLI`, claude or codex (default: both)")
	restrict(flags, "harness", "claude", "codex")
	flags.BoolVar(&o.install, "install", false, "add the hooks to your settings, on confirmation")
	flags.BoolVar(&o.remove, "remove", false, "take them out again, on confirmation")
	flags.BoolVar(&o.yes, "yes", false, "do not ask")
	return cmd
}

func (o *canaryHooksOptions) run(cmd *cobra.Command, _ []string) error {
	if o.install && o.remove {
		return errors.New("give --install or --remove, one at a time")
	}
	dir, err := filepath.Abs(canaryDir(cmd))
	if err != nil {
		return err
	}
	program, err := process.LastingPath()
	if err != nil {
		return err
	}
	var failures []error
	for _, cli := range hookedCLIs {
		if o.harness != "" && o.harness != cli.harness {
			continue
		}
		// Exit status 2 blocks a prompt, and is what a release without this command would give.
		hook := settings.Hook{
			Program:   shell.Quote(program),
			Arguments: "canary hook --dir " + shell.Quote(dir) + " || true",
			Events:    canary.HookEvents(cli.harness),
		}
		failures = append(failures, o.runFor(cmd, cli, hook))
	}
	return errors.Join(failures...)
}

func (o *canaryHooksOptions) runFor(cmd *cobra.Command, cli hookedCLI, hook settings.Hook) error {
	path, err := cli.settingsPath()
	if err != nil {
		return err
	}
	if o.remove {
		return o.change(cmd, path, "Take the canary's hooks out of "+path+"?", hook.RemoveFrom)
	}
	added, err := hook.AddTo(nil)
	if err != nil {
		return err
	}
	// Standard output has nothing but settings, unless they are installed.
	aside := doc.NewTerminal(cmd.ErrOrStderr())
	aside.Line(doc.Strong, "For "+cli.title+", in "+path+":")
	fmt.Fprint(cmd.OutOrStdout(), string(added))
	if !o.install {
		aside.Wrap(doc.Plain, "", "Add them yourself, or pass --install. "+cli.toTakeEffect)
		return nil
	}
	if err := o.change(cmd, path, "Add these hooks?", hook.AddTo); err != nil {
		return err
	}
	doc.NewTerminal(cmd.OutOrStdout()).Wrap(doc.Plain, "", cli.toTakeEffect)
	return nil
}

// change reads the file again after the question, since the CLI may have written to it meanwhile.
func (o *canaryHooksOptions) change(cmd *cobra.Command, path, question string, edit settings.Edit) error {
	out := doc.NewTerminal(cmd.OutOrStdout())
	differs, err := settings.WouldChange(path, edit)
	switch {
	case err != nil:
		return err
	case !differs:
		out.Line(doc.Plain, "There is nothing to change in "+path+".")
		return nil
	case !o.yes && !confirm(cmd, question):
		out.Line(doc.Plain, "Nothing was changed. Answer y, or pass --yes.")
		return nil
	}
	if err := settings.Change(path, edit); err != nil {
		return err
	}
	out.Line(doc.Good, "Changed "+path+".")
	return nil
}

func (cli hookedCLI) settingsPath() (string, error) {
	own := harnesses.Info(cli.harness).Logs
	home, err := os.UserHomeDir()
	moved := os.Getenv(own.Variable)
	if err != nil && moved == "" {
		return "", err
	}
	return filepath.Join(cmp.Or(moved, filepath.Join(home, own.State)), cli.file), nil
}
