package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/command"
	"github.com/vaultgate/migrate/fixtures/sample/demo"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

type gateOptions struct {
	runOptions
	trialOptions
	shard, reuse, resume string
	only                 []string
	dryRun               bool
}

func (o *gateOptions) register(flags *pflag.FlagSet) {
	flags.SortFlags = false
	flags.BoolVar(&o.demo, "demo", false, "compare two scripts, with no key or network; try --candidate careless")
	o.runOptions.register(flags)
	flags.StringSliceVar(&o.only, "fixture", nil, "run only this `id`; part of a suite can never promote")
	o.trialOptions.register(flags)
	flags.StringVar(&o.resume, "resume", "", "go on with this `run` as it was started, whatever "+defaultConfig+" says now")
	flags.BoolVar(&o.FailFast, "fail-fast", false, "stop once reject is certain")
	flags.BoolVar(&o.dryRun, "dry-run", false, "show the trials, what they could show and their likely cost, and start none")
	flags.StringVar(&o.reuse, "reuse", "", "take the incumbent's trials from this earlier `run`")
	flags.StringVar(&o.shard, "shard", "", "run only part `I/N` of the trials, for migrate merge")
	flags.StringVar(&o.format, "format", "text", strings.Join(formats, ", "))
}

// complete fills in the flags that a resumed run or the demo implies, and checks them all.
func (o *gateOptions) complete(cmd *cobra.Command) error {
	if o.resume != "" && o.out != "" {
		return errors.New("--resume names the run's folder already; leave out --out")
	}
	if o.out = cmp.Or(o.resume, o.out); o.resume != "" || store.Exists(o.out) {
		if err := o.takeFromRun(cmd.Flags()); err != nil {
			return err
		}
	}
	var problem error
	if o.demo {
		o.incumbent, o.candidate = cmp.Or(o.incumbent, demo.Incumbent), cmp.Or(o.candidate, demo.Candidate)
		scripts := []string{demo.Incumbent, demo.Candidate, demo.Careless}
		problem = cmp.Or(oneOf("incumbent", o.incumbent, scripts...), oneOf("candidate", o.candidate, scripts...))
		if o.harness != "" || o.command != "" {
			problem = errors.New("--demo brings its own scripted agents; leave out --harness and --command, or --demo")
		}
		o.harness, o.command = command.Name, demo.Command()
	} else {
		problem = require(cmd, "harness", "incumbent", "candidate")
	}
	switch {
	case problem != nil:
		return problem
	case o.shard != "" && !isShard(o.shard):
		return fmt.Errorf("--shard %s: write it as I/N, from 1/3 to 3/3 for three shards", o.shard)
	}
	return errors.Join(o.checkTrials(cmd), oneOf("format", o.format, formats...))
}

func isShard(text string) bool {
	var part, parts int
	_, _ = fmt.Sscanf(text, "%d/%d", &part, &parts)
	return part >= 1 && part <= parts && text == fmt.Sprintf("%d/%d", part, parts)
}

// takeFromRun gives each flag that was left out the value that the run was started with.
func (o *gateOptions) takeFromRun(flags *pflag.FlagSet) error {
	run, err := store.Open(o.out)
	if err != nil {
		return err
	}
	m := run.Manifest
	if m.Settings.Sandbox == schemas.Imported {
		return fmt.Errorf("%s holds trials that were captured elsewhere; add to it with `migrate import`", o.out)
	}
	if len(o.only) == 0 && len(m.Fixtures) < m.Suite.Size {
		for _, fixture := range m.Fixtures {
			o.only = append(o.only, fixture.ID)
		}
	}
	return inherit(flags, m, append(o.storedFlags(flags, m, o.harness), [2]string{"shard", m.Shard})...)
}

func (o *gateOptions) newManifest(bench *adapter.Bench) (schemas.Manifest, error) {
	manifest, err := o.manifest()
	if err != nil {
		return manifest, err
	}
	manifest.Demo, manifest.Shard, manifest.Limits = o.demo, o.shard, o.limits()
	manifest.Settings, err = o.settings(o.harness, bench)
	return manifest, err
}
