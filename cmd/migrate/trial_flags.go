package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/command"
	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/report"
	runner "github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/text/redact"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

const mostJobs = 256

// trialOptions are the flags that say how trials are run, in a gate and in an A/B run alike.
type trialOptions struct {
	runner.Pace
	reachOptions
	command, effort, sandbox, out, format string
	tools, variables                      []string
	// These are numbers with a point, so that inf can lift a stored limit.
	maxCost, maxTokens float64
	// limitRaised says that this command raised a limit that the run had.
	limitRaised bool
	timeout     time.Duration
	demo        bool
}

func (o *trialOptions) register(flags *pflag.FlagSet) {
	flags.StringVar(&o.command, "command", "", "the shell `text` that starts the agent, for --harness command")
	flags.StringVar(&o.effort, "effort", "", "the reasoning `level` of both arms (default: the CLI's)")
	flags.StringSliceVar(&o.tools, "tools", nil, "the tools of both arms, by the CLI's `names` (default: its file and shell tools)")
	flags.DurationVar(&o.timeout, "timeout", 10*time.Minute, "the time limit of each turn")
	flags.StringSliceVar(&o.variables, "env", nil, "also pass on the environment variable of this `name`")
	flags.StringVar(&o.sandbox, "sandbox", cmp.Or(os.Getenv("MIGRATE_SANDBOX"), "auto"), "auto (Landlock, else the CLI's own) or off; also $MIGRATE_SANDBOX")
	o.reachOptions.register(flags)
	flags.IntVar(&o.Jobs, "jobs", 4, "trials at a time")
	flags.IntVar(&o.Retries, "retries", 2, "further tries after an error that is not the model's")
	flags.Float64Var(&o.maxCost, "max-cost", 0, "start no trial once the run has cost this many `dollars`; a resume keeps it")
	flags.Float64Var(&o.maxTokens, "max-tokens", 0, "start no trial once the run has used this many `tokens`; a resume keeps it")
	flags.StringVar(&o.out, "out", "", "the run's `folder` (default: a new one in "+defaultRuns+"/)")
}

// checkTrials checks the flags, and names a new folder if none was given.
func (o *trialOptions) checkTrials(cmd *cobra.Command) error {
	switch {
	case o.Jobs < 1 || o.Jobs > mostJobs:
		return fmt.Errorf("--jobs must be from 1 to %d", mostJobs)
	case o.timeout <= 0:
		return errors.New("--timeout must be more than zero, such as 10m")
	case o.Retries < 0 || !(o.maxTokens >= 0) || !(o.maxCost >= 0):
		return errors.New("--retries, --max-tokens and --max-cost cannot be negative")
	case cmd.Flags().Changed("max-cost") && o.maxCost == 0, cmd.Flags().Changed("max-tokens") && o.maxTokens == 0:
		return errors.New("a limit of 0 would allow no trial; for no limit leave the flag out, or lift a stored one with inf")
	}
	for n, stamp := 1, time.Now().Format("2006-01-02-150405"); o.out == ""; n++ {
		dir := filepath.Join(defaultRuns, strings.TrimSuffix(fmt.Sprintf("%s-%d", stamp, n), "-1"))
		if _, err := os.Lstat(dir); err != nil {
			o.out = dir
		}
	}
	return oneOf("sandbox", o.sandbox, "auto", adapter.NoSandbox)
}

// limits leaves out one that is too high to be reached, as inf is.
func (o *trialOptions) limits() schemas.Limits {
	const unreachable = 1e15
	var limits schemas.Limits
	if o.maxCost < unreachable {
		limits.MaxCost = o.maxCost
	}
	if o.maxTokens < unreachable {
		limits.MaxTokens = int(math.Ceil(o.maxTokens))
	}
	return limits
}

// storedFlags lists what a run was started with, for [inherit]. Harness is the one that was typed, if any.
func (o *trialOptions) storedFlags(flags *pflag.FlagSet, m *schemas.Manifest, harness string) [][2]string {
	s := m.Settings
	stored := [][2]string{{"effort", s.Effort}, {"tools", strings.Join(s.Tools, ",")}, {"timeout", s.Timeout}, {"env", strings.Join(s.Variables, ",")}}
	if m.Demo && harness == "" {
		o.demo = true
	} else if !o.demo && !m.Demo && cmp.Or(harness, s.Harness) == s.Harness {
		stored = append(stored, [2]string{"harness", s.Harness})
		if !strings.Contains(s.Command, redact.Mark) { // With a value hidden, it is no longer the command that was run.
			stored = append(stored, [2]string{"command", s.Command})
		}
	}
	if s.Sandbox == adapter.NoSandbox {
		stored = append(stored, [2]string{"sandbox", s.Sandbox})
	}
	o.inheritReach(flags, s)
	// Only the command line raises a stored limit: a file that is read unasked must not.
	if m.Limits.MaxCost > 0 && !typed(flags, "max-cost") {
		o.maxCost = m.Limits.MaxCost
	}
	if m.Limits.MaxTokens > 0 && !typed(flags, "max-tokens") {
		o.maxTokens = float64(m.Limits.MaxTokens)
	}
	o.limitRaised = m.Limits.MaxCost > 0 && o.maxCost > m.Limits.MaxCost || m.Limits.MaxTokens > 0 && o.maxTokens > float64(m.Limits.MaxTokens)
	return stored
}

func (o *trialOptions) settings(harness string, bench *adapter.Bench) (schemas.Settings, error) {
	settings := schemas.Settings{
		Harness: harness, HarnessVersion: bench.Version, Command: bench.Redact(o.command), Effort: o.effort,
		Tools: o.tools, Timeout: o.timeout.String(), Variables: slices.Sorted(slices.Values(o.variables)),
		Sandbox: bench.Sandbox, Readable: o.readable, MCP: o.mcp, Connectable: o.connectable,
	}
	if o.command == "" {
		return settings, nil
	}
	var err error
	settings.Scripts, err = command.Pin(o.command, o.variables, o.readable, store.Exists)
	return settings, err
}

// newBench prepares the place where the trials will run. With no harness, only commands can run there.
func (o *trialOptions) newBench(harness adapter.Harness) (*adapter.Bench, error) {
	info := adapter.Info{Name: command.Name, Cost: true}
	if harness != nil {
		info = harness.Info()
	}
	if o.limits().MaxCost > 0 && !info.Cost {
		return nil, fmt.Errorf("--max-cost cannot be kept, because %s reports no cost; use --max-tokens", info.Name)
	}
	options := adapter.Options{
		Harness: harness, Effort: o.effort, Tools: o.tools, Timeout: o.timeout, Variables: o.variables,
		Sandbox: adapter.NoSandbox, Readable: slices.Collect(maps.Values(command.Scripts(o.command, o.variables))),
	}
	if err := o.grant(&options); err != nil {
		return nil, err
	}
	if o.sandbox != adapter.NoSandbox {
		// The demo's scripts are our own, so it runs where there is no sandbox too.
		if sandbox, err := adapter.ChooseSandbox(info); err == nil {
			options.Sandbox = sandbox
		} else if !o.demo {
			return nil, err
		}
	}
	return adapter.NewBench(options, harnesses.Infos())
}

// fill runs the worker's open slots, and shows its progress. The worker's own Observe is told first.
func (o *trialOptions) fill(ctx context.Context, cmd *cobra.Command, worker *runner.Runner) error {
	run, observe := worker.Run, worker.Observe
	stored, err := run.Trials() // Only now, under the lock, is the list certain.
	if err != nil {
		return err
	}
	slots := runner.Pending(run.Manifest, stored)
	messages := doc.NewTerminal(cmd.ErrOrStderr())
	messages.Line(doc.Plain, fmt.Sprintf("Running %d trials into %s", len(slots), run.Dir))
	progress := report.StartProgress(cmd.ErrOrStderr(), len(slots))
	worker.Pace, worker.Observe = o.Pace, func(trial *schemas.Trial, final bool) {
		observe(trial, final)
		progress.Observe(trial, final)
	}
	worker.LimitRaised = o.limitRaised
	stop, err := worker.Fill(ctx, slots, stored)
	progress.Close()
	if stop != nil {
		messages.Wrap(doc.Unsure, "Stopped: ", stop.Reason)
		messages.Line(doc.Plain, "To resume: "+resumeCommand(cmd, run.Dir, stop.Kind))
		if flag, isLimit := limitFlags[stop.Kind]; isLimit {
			messages.Line(doc.Plain, "The run keeps its limit. To go on, add "+flag+" with a higher figure.")
		}
	}
	messages.Blank()
	return err
}

var limitFlags = map[runner.StopKind]string{runner.CostLimit: "--max-cost", runner.TokenLimit: "--max-tokens"}

// unstoredFlags say how a run is driven, and are no part of it.
var unstoredFlags = []string{"fail-fast", "jobs", "retries", "reuse"}

// resumeCommand repeats what the run does not store, apart from a --fail-fast that would stop it again.
func resumeCommand(cmd *cobra.Command, dir string, stopped runner.StopKind) string {
	line := cmd.CommandPath() + " --out " + shell.Quote(dir)
	if cmd.Flag("resume") != nil {
		line = cmd.CommandPath() + " --resume " + shell.Quote(dir)
	}
	for _, name := range unstoredFlags {
		flag := cmd.Flag(name)
		if flag == nil || !flag.Changed || name == "fail-fast" && stopped == runner.RejectCertain {
			continue
		}
		line += " --" + name + "=" + shell.Quote(flag.Value.String())
	}
	return line
}
