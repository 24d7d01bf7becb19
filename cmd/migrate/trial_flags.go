package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/vault/shell"
)

const (
	mostJobs           = 256
	defaultTurnTimeout = 10 * time.Minute
)

// registerTrials adds the flags that say how trials are run, in a gate and in an A/B run alike.
func registerTrials(flags *pflag.FlagSet, spec *run.Spec) {
	registerCommand(flags, spec)
	flags.StringVar(&spec.Effort, "effort", "", "the reasoning `level` of both sides (default: the CLI's)")
	flags.StringSliceVar(&spec.Tools, "tools", nil,
		"the tools of both sides, by the CLI's `names` (default: the CLI's own)")
	registerTurns(flags, spec)
	registerReach(flags, spec)
	registerPace(flags, spec)
	registerLimits(flags, spec)
	flags.StringVar(&spec.Dir, "out", "", "the run's `folder` (default: a new one in "+defaultRuns+"/)")
}

func registerCommand(flags *pflag.FlagSet, spec *run.Spec) {
	flags.StringVar(&spec.Command, "command", "", "the shell `text` that starts the agent, for --harness command")
}

func registerTurns(flags *pflag.FlagSet, spec *run.Spec) {
	flags.DurationVar(&spec.Timeout, "timeout", defaultTurnTimeout, "the time limit of each turn")
	flags.StringSliceVar(&spec.Variables, "env", nil, "also pass on the environment variable of this `name`")
}

func registerReach(flags *pflag.FlagSet, spec *run.Spec) {
	flags.StringVar(&spec.Sandbox, "sandbox", cmp.Or(os.Getenv(adapter.SandboxVariable), adapter.BestSandbox),
		"auto (the best there is), harness (the agent's own, as on a Mac) or off; also $"+adapter.SandboxVariable)
	restrict(flags, "sandbox", adapter.BestSandbox, adapter.OwnSandbox, adapter.NoSandbox)
	flags.StringArrayVar(&spec.Readable, "allow-read", nil, "let the sandboxed agent read this `path`")
	flags.StringArrayVar(&spec.MCP, "allow-mcp", nil,
		"let trials use the vault's MCP server of this `name`; it must work on the trial's own copy")
	flags.StringArrayVar(&spec.Connectable, "allow-connect", nil,
		"let the sandboxed agent connect to this local `port`, or the socket at this path")
}

func registerPace(flags *pflag.FlagSet, spec *run.Spec) {
	flags.IntVar(&spec.Jobs, "jobs", 4, "trials at a time")
	flags.IntVar(&spec.Retries, "retries", 2, "further tries after an error that is not the model's")
}

func registerLimits(flags *pflag.FlagSet, spec *run.Spec) {
	flags.Float64Var(&spec.MaxCost, "max-cost", 0,
		"start no trial once the run has cost this many `dollars`; a resume keeps it")
	flags.Float64Var(&spec.MaxTokens, "max-tokens", 0,
		"start no trial once the run has used this many `tokens`; a resume keeps it")
}

// completeTrials checks those flags, and names a new folder if none was given.
func completeTrials(cmd *cobra.Command, spec *run.Spec) error {
	if err := checkPace(spec); err != nil {
		return err
	}
	if err := checkLimits(cmd, spec); err != nil {
		return err
	}
	if spec.Dir == "" {
		spec.Dir = run.NewDir(defaultRuns)
		spec.Unnamed = !cmd.Flags().Changed("out")
	}
	return nil
}

func checkPace(spec *run.Spec) error {
	switch {
	case spec.Jobs < 1 || spec.Jobs > mostJobs:
		return fmt.Errorf("--jobs must be from 1 to %d", mostJobs)
	case spec.Timeout <= 0:
		return errors.New("--timeout must be more than zero, such as 10m")
	}
	return nil
}

func checkLimits(cmd *cobra.Command, spec *run.Spec) error {
	flags := cmd.Flags()
	switch {
	case spec.Retries < 0 || !isZeroOrMore(spec.MaxTokens) || !isZeroOrMore(spec.MaxCost):
		return errors.New("--retries, --max-tokens and --max-cost cannot be negative")
	case flags.Changed("max-cost") && spec.MaxCost == 0, flags.Changed("max-tokens") && spec.MaxTokens == 0:
		return errors.New("a limit of 0 would allow no trial; " +
			"for no limit leave the flag out, or lift a stored one with inf")
	}
	return nil
}

// isZeroOrMore is false for NaN, which a flag accepts as a number.
func isZeroOrMore(number float64) bool { return number >= 0 }

func givenFlags(cmd *cobra.Command) run.Given {
	flags := cmd.Flags()
	return run.Given{Anywhere: flags.Changed, Typed: func(name string) bool { return typed(flags, name) }}
}

func newConsole(cmd *cobra.Command) run.Console {
	return run.Console{
		Messages:      cmd.ErrOrStderr(),
		ResumeCommand: func(dir string, stopped run.StopKind) string { return resumeCommand(cmd, dir, stopped) },
	}
}

// unstoredFlags say how a run is driven, and are no part of it.
var unstoredFlags = []string{"fail-fast", "jobs", "retries", "reuse"}

// resumeCommand repeats what the run does not store, apart from a --fail-fast that would stop it again.
func resumeCommand(cmd *cobra.Command, dir string, stopped run.StopKind) string {
	dirFlag := "--out"
	if cmd.Flag("resume") != nil {
		dirFlag = "--resume"
	}
	line := cmd.CommandPath() + " " + dirFlag + " " + shell.Quote(dir)
	for _, name := range unstoredFlags {
		stopsAgain := name == "fail-fast" && stopped == run.RejectCertain
		if cmd.Flags().Changed(name) && !stopsAgain {
			line += " --" + name + "=" + shell.Quote(cmd.Flag(name).Value.String())
		}
	}
	return line
}
