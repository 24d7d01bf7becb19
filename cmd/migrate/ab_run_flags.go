package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vaultgate/migrate/adapter/command"
	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/internal/ab"
	"github.com/vaultgate/migrate/internal/ab/ruletest"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/run/store"
)

var abFormats = []doc.Format{doc.Text, doc.JSON, doc.Markdown, doc.HTML}

type abRunOptions struct {
	spec        ab.Spec
	api         apiFlags
	temperature float64
	format      doc.Format
}

func (o *abRunOptions) register(flags *pflag.FlagSet) {
	spec := &o.spec
	subjects := slices.Concat(ab.APIs(), harnesses.Names())
	flags.SortFlags = false
	flags.BoolVar(&spec.Demo, "demo", false, "run the two example fixtures on a script, with no key or network")
	flags.StringVar(&spec.Harness, "harness", "",
		"the API or agent CLI that runs the model, by `name`: "+strings.Join(subjects, ", "))
	flags.StringSliceVar(&spec.Models, "model", nil,
		"the `model` to test the rule on; with several, each gets its own answer")
	flags.IntVar(&spec.Repeats, "repeats", 3, "trials of each prompt, both without the rule and with it")
	flags.BoolVar(&spec.Control, "control", false,
		"also test a made-up rule, to show that only the trials with a rule see it")
	flags.BoolVar(&spec.Apply, "apply", false, "add the measured rows to each fixture's Observed section")
	flags.StringVar(&spec.Rubric, "rubric", "", "score skill scenarios by this `file` instead of their rubric.md")
	flags.Float64Var(&spec.Target, "target", ruletest.DefaultTarget,
		"the share of their rubrics' items that skills must gain, on average")
	flags.StringVar(&spec.Rule, "rule", "", "test the rule in this `file` on vault fixtures")
	flags.StringVar(&spec.Suite, "fixtures", "",
		"with --rule and no PATH, the suite's `folder` (default: the built-in suite)")
	flags.StringVar(&spec.Context, "context", "", "with --rule, a `folder` with the contract, tools and guards")
	registerPolicy(flags, &spec.Sources)
	flags.StringSliceVar(&spec.Only, "fixture", nil, "with --rule, run only this `id`")
	flags.StringVar(&spec.BaseURL, "base-url", "", "the API's base `URL`; also $ANTHROPIC_BASE_URL or $OPENAI_BASE_URL")
	flags.Float64Var(&o.temperature, "temperature", 0, "the temperature of every trial (default: the API's)")
	flags.IntVar(&spec.ReplyTokens, "reply-tokens", 4096,
		"the longest reply in a trial, if the token cap leaves room for it")
	o.api.register(flags, &spec.ABSettings)
	registerTrials(flags, &spec.Spec)
	addFormatFlag(flags, &o.format, abFormats...)
	suggest(flags, "harness", subjects...)
}

// complete fills in what a resumed run or the demo implies, and checks the whole spec.
func (o *abRunOptions) complete(cmd *cobra.Command) error {
	spec := &o.spec
	spec.Version = version()
	if cmd.Flags().Changed("temperature") {
		spec.Temperature = &o.temperature
	}
	if store.Exists(spec.Dir) {
		if err := spec.ResumeAB(givenFlags(cmd)); err != nil {
			return err
		}
	}
	if err := o.completeSubject(cmd); err != nil {
		return err
	}
	if err := o.checkCombination(); err != nil {
		return err
	}
	if err := checkRepeats(spec.Repeats); err != nil {
		return err
	}
	if err := fraction("target", spec.Target); err != nil {
		return err
	}
	if err := o.api.complete(&spec.ABSettings); err != nil {
		return err
	}
	return completeTrials(cmd, &spec.Spec)
}

// completeSubject brings in the demo's script, or else needs a subject and something to test.
func (o *abRunOptions) completeSubject(cmd *cobra.Command) error {
	spec := &o.spec
	hasFixtures := len(spec.Paths) > 0 || spec.Rule != ""
	if !spec.Demo {
		if spec.Harness == "" || len(spec.Models) == 0 || !hasFixtures {
			return fmt.Errorf("give --harness, --model, and a PATH or --rule; for example:\n%s", cmd.Example)
		}
		return nil
	}
	demoModels := []string{ab.DemoModel}
	hasOtherModel := len(spec.Models) > 0 && !slices.Equal(spec.Models, demoModels)
	hasSubject := spec.Harness != "" || spec.Command != "" || hasOtherModel
	if hasFixtures || hasSubject || spec.Verifier != "" || spec.Apply {
		return errors.New("--demo brings its own fixtures and a script for a model; " +
			"leave out paths, --harness, --model, --rule, --verifier and --apply")
	}
	spec.Harness = command.Name
	spec.Command = ab.DemoCommand
	spec.Models = demoModels
	return nil
}

// checkCombination refuses flags that do not go together.
func (o *abRunOptions) checkCombination() error {
	spec := &o.spec
	distinctModels := slices.Compact(slices.Sorted(slices.Values(spec.Models)))
	badTemperature := spec.Temperature != nil && (!isZeroOrMore(*spec.Temperature) || *spec.Temperature > 2)
	switch {
	case slices.Contains(spec.Models, "") || len(distinctModels) < len(spec.Models):
		return errors.New("name each --model once")
	case spec.Rule != "" && (spec.IsDirect() || len(spec.Paths) > 1 || spec.Rubric != "" || spec.Apply):
		return errors.New("--rule takes one suite of vault fixtures and a harness with tools, " +
			"and goes with neither --rubric nor --apply")
	case spec.Rule == "" && len(spec.Only) > 0:
		return errors.New("--fixture goes with --rule; name other fixtures by their paths")
	case spec.IsDirect() && (spec.Command != "" || spec.Effort != "" || len(spec.Tools) > 0):
		return errors.New("--command, --effort and --tools are for an agent CLI, not an API")
	case !spec.IsDirect() && (spec.BaseURL != "" || spec.Temperature != nil):
		return errors.New("--base-url and --temperature are for an API, not an agent CLI")
	case spec.ReplyTokens < 1 || badTemperature:
		return errors.New("--reply-tokens must be more than zero, and --temperature from 0 to 2")
	}
	return nil
}
