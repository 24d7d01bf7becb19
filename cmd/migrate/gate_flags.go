package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vaultgate/migrate/adapter/command"
	"github.com/vaultgate/migrate/fixtures/sample/demo"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/run/store"
)

type gateOptions struct {
	spec    run.Spec
	metrics metricFlags
	vault   vaultOptions
	resume  string
	format  doc.Format
	dryRun  bool
}

func (o *gateOptions) register(flags *pflag.FlagSet) {
	spec := &o.spec
	flags.SortFlags = false
	flags.BoolVar(&spec.Demo, "demo", false, "compare two scripts, with no key or network; try --candidate careless")
	o.vault.register(flags)
	registerComparison(flags, spec)
	flags.StringVar(&spec.GateVerifier, "verifier", "",
		"the `model` that answers the fixtures' questions, through the same harness and login")
	o.metrics.register(flags)
	flags.StringSliceVar(&spec.Only, "fixture", nil, "run only this `id`; part of a suite can never promote")
	registerTrials(flags, spec)
	flags.StringVar(&o.resume, "resume", "",
		"go on with this `run` as it was started, whatever "+defaultConfig+" says now")
	flags.BoolVar(&spec.FailFast, "fail-fast", false, "stop once reject is certain")
	flags.BoolVar(&o.dryRun, "dry-run", false,
		"show the trials, what they could show and their likely cost, and start none")
	flags.StringVar(&spec.Reuse, "reuse", "", "take the incumbent's trials from this earlier `run`")
	flags.StringVar(&spec.Recheck, "recheck", "", "check that a model still behaves as it did in this earlier `run`")
	flags.StringVar(&spec.Shard, "shard", "", "run only part `I/N` of the trials, for migrate merge")
	addFormatFlag(flags, &o.format, gateFormats...)
}

// chooseFolder reads the flags that name a run, and refuses those that contradict each other.
func (o *gateOptions) chooseFolder(cmd *cobra.Command) error {
	spec := &o.spec
	if o.resume != "" && spec.Dir != "" {
		return errors.New("--resume names the run's folder already; leave out --out")
	}
	spec.Dir = cmp.Or(o.resume, spec.Dir)
	if !cmd.Flags().Changed("recheck") {
		return nil
	}
	if spec.Recheck == "" {
		return missingFlags(cmd, []string{"recheck"})
	}
	for _, name := range []string{"resume", "reuse", "incumbent"} {
		if typed(cmd.Flags(), name) {
			return fmt.Errorf("--recheck sets a model against its own stored trials; leave out --%s", name)
		}
	}
	return nil
}

// inherit takes what was not given from the run that is resumed, or rechecked.
func (o *gateOptions) inherit(cmd *cobra.Command) error {
	spec := &o.spec
	isResumed := o.resume != "" || store.Exists(spec.Dir)
	if !isResumed && spec.Reuse != "" && spec.HasIdenticalArms() && spec.Candidate != "" { // That is a recheck.
		spec.Recheck = spec.Reuse
		spec.Reuse = ""
	}
	switch {
	case spec.Recheck != "":
		return spec.PrepareRecheck(givenFlags(cmd))
	case isResumed:
		return spec.ResumeGate(givenFlags(cmd))
	}
	return nil
}

// complete fills in what an earlier run or the demo implies, and checks the whole spec.
func (o *gateOptions) complete(cmd *cobra.Command) error {
	spec := &o.spec
	if err := o.inherit(cmd); err != nil {
		return err
	}
	if err := o.completeAgents(cmd); err != nil {
		return err
	}
	if spec.Shard != "" && !run.IsShard(spec.Shard) {
		return fmt.Errorf("--shard %s: write it as I/N, from 1/3 to 3/3 for three shards", spec.Shard)
	}
	if err := completeTrials(cmd, spec); err != nil {
		return err
	}
	return completeComparison(spec, o.metrics)
}

// completeAgents brings in the demo's scripts, or else needs a harness and both models.
func (o *gateOptions) completeAgents(cmd *cobra.Command) error {
	spec := &o.spec
	if !spec.Demo {
		return requireArms(cmd, spec, true)
	}
	if spec.Harness != "" || spec.Command != "" {
		return errors.New("--demo brings its own scripted agents; leave out --harness and --command, or --demo")
	}
	for _, own := range []run.OwnSettings{spec.IncumbentOwn, spec.CandidateOwn} {
		if cmp.Or(own.Harness, command.Name) != command.Name || own.Endpoint != "" {
			return errors.New("--demo brings its own scripted agents; leave out harness= and endpoint=, or --demo")
		}
	}
	if spec.GateVerifier != "" {
		return errors.New("--demo has no model to answer questions; leave out --verifier, or --demo")
	}
	spec.Harness = command.Name
	spec.Command = demo.Command()
	spec.Incumbent = cmp.Or(spec.Incumbent, demo.Incumbent)
	spec.Candidate = cmp.Or(spec.Candidate, demo.Candidate)
	scripts := []string{demo.Incumbent, demo.Candidate, demo.Careless}
	if err := oneOf("incumbent", spec.Incumbent, scripts...); err != nil {
		return err
	}
	return oneOf("candidate", spec.Candidate, scripts...)
}
