// Command migrate tells whether it is safe to let a new model work in a vault.
//
// Each subcommand reads its flags, makes one call and gives an exit status. The work is done in the packages below.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/fixtures/sample/vaulttool"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/process"
)

// exitStatus is an answer other than success, which has been printed already.
type exitStatus int

const (
	failed      exitStatus = 1
	couldNotRun exitStatus = 2
	held        exitStatus = 3
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	// Agents reach this program under another name, which offers nothing but the vault's tools.
	self, err := os.Executable()
	if err == nil && filepath.Base(self) == vaulttool.Name {
		os.Exit(vaulttool.Main(os.Args[1:], os.Stdout, os.Stderr))
	}
	if os.Args[0] == process.ReaperName {
		process.Reap(os.Stdin)
		return
	}
	cobra.EnableCommandSorting = false // Help lists commands as they were added, with the everyday ones first.
	os.Exit(execute(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// execute runs a command line, and is the one place that turns an error into an exit status.
func execute(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRootCommand()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.Execute()
	if err == nil {
		return 0
	}
	if status, isAnswer := errors.AsType[exitStatus](err); isAnswer {
		return int(status)
	}
	fmt.Fprintln(stderr, "migrate:", doc.Safe(err.Error()))
	return int(couldNotRun)
}

func newRootCommand() *cobra.Command {
	root := group("migrate", "Is it safe to let a new model work in your vault?")
	addSection(root, "Decide whether to switch:",
		newGateCommand(), newReportCommand(), newReviewCommand(), newCanaryCommand(), newDoctorCommand())
	addSection(root, "Follow up a failure or an unclear answer:",
		newIncidentCommand(), newGuardCommand(), newDecideCommand())
	addSection(root, "Write and run tests of your own:",
		newInitCommand(), newFixturesCommand(), newABCommand(), newHooksCommand(),
		newEvalCommand(), newImportCommand(), newMergeCommand())
	root.AddCommand(newSchemaCommand())
	root.Long = root.Short + `

A vault is a folder of Markdown notes that an AI agent looks after. migrate
gives the same test tasks (fixtures) to the model that you use now (the
incumbent) and to the one that you might switch to (the candidate). It checks
what each really did, and tells you whether to switch. The tasks use made-up
notes, so your own are left alone.

Exit status: 0 pass or promote, 1 fail or reject, 2 could not run, 3 hold (the
answer is not clear yet).`
	root.Example = `  # See it work, with no account and at no cost:
  migrate gate --demo

  # Test two models on your own vault's rules, from an empty folder:
  migrate gate --vault ~/notes --harness claude --incumbent OLD --candidate NEW`
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.Version = version()
	root.PersistentFlags().String("config", "", "read flags from this `file` (default "+defaultConfig+", if there is one)")
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		if err := applyConfig(cmd); err != nil {
			return err
		}
		return checkRestricted(cmd.Flags())
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	// Help stays within 80 columns.
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages ", ".FlagUsagesWrapped 80 "))
	completeSuggestions(root)
	return root
}

// released is set when an archive is built. Any other build takes its version from the Go tool.
var released string

func version() string {
	if released != "" {
		return released
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return ""
}

// group makes a parent command. Left to itself, cobra would answer a mistyped subcommand with exit status 0.
func group(name, short string, children ...*cobra.Command) *cobra.Command {
	parent := &cobra.Command{
		Use:   name,
		Short: short,
		Args:  cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				cmd.SetOut(cmd.ErrOrStderr())
				return errors.Join(cmd.Help(), couldNotRun)
			}
			return unknownCommand(cmd, args[0])
		},
	}
	parent.AddCommand(children...)
	if len(children) > 0 {
		parent.Example = children[0].Example
	}
	return parent
}

// addSection adds commands that the parent's help lists together, under a title.
func addSection(parent *cobra.Command, title string, children ...*cobra.Command) {
	parent.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, child := range children {
		child.GroupID = title
	}
	parent.AddCommand(children...)
}

// unknownCommand suggests only the nearest names: those one edit away, or failing that two.
func unknownCommand(parent *cobra.Command, name string) error {
	for edits := 1; edits <= 2; edits++ {
		parent.SuggestionsMinimumDistance = edits
		var similar []string
		for _, child := range parent.SuggestionsFor(name) {
			similar = append(similar, "`"+parent.CommandPath()+" "+child+"`")
		}
		if len(similar) > 0 {
			return fmt.Errorf("unknown command %q; did you mean %s?", name, strings.Join(similar, " or "))
		}
	}
	return fmt.Errorf("unknown command %q; see `%s --help`", name, parent.CommandPath())
}

// arguments checks the number of a command's arguments, and answers with its usage line.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		return nil
	}
}

// require checks for flags after the configuration file has had its say.
func require(cmd *cobra.Command, flags ...string) error {
	var missing []string
	for _, name := range flags {
		if strings.TrimSpace(cmd.Flag(name).Value.String()) == "" {
			missing = append(missing, name)
		}
	}
	return missingFlags(cmd, missing)
}

// missingFlags is nil for none.
func missingFlags(cmd *cobra.Command, missing []string) error {
	if len(missing) > 0 {
		return fmt.Errorf("missing --%s; for example:\n%s", strings.Join(missing, ", --"), cmd.Example)
	}
	return nil
}

// interruptible lets a command clear its processes and work copies away after Ctrl-C.
// After kill -9 or a closed pipe, a reaper ends the processes.
func interruptible(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	ctx, dismissReaper := process.WithReaper(cmd.Context())
	ctx, stopListening := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	return ctx, func() {
		stopListening()
		dismissReaper()
	}
}
