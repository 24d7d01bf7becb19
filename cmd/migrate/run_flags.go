package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/schemas"
)

const (
	defaultRuns = "migrate-runs"
	mostRepeats = 10000
)

// runOptions are the flags that say what a run compares.
type runOptions struct {
	harness, incumbent, candidate, suite, context string
	repeats                                       int
	margins, required                             []string
}

func (o *runOptions) register(flags *pflag.FlagSet) {
	flags.StringVar(&o.harness, "harness", "", "the agent CLI's `name`: "+strings.Join(harnesses.Names(), ", "))
	flags.StringVar(&o.incumbent, "incumbent", "", "the `model` that you use now")
	flags.StringVar(&o.candidate, "candidate", "", "the `model` that you might switch to")
	flags.StringVar(&o.suite, "fixtures", "", "the suite's `folder` (default: the embedded suite)")
	flags.StringVar(&o.context, "context", "", "a `folder` with the contract, tools and guards to lay under every fixture")
	flags.IntVar(&o.repeats, "repeats", 3, "trials for each fixture and arm")
	flags.StringSliceVar(&o.margins, "margin", nil, "tolerate a loss this large, as `METRIC=X`, such as completion=0.05")
	flags.StringSliceVar(&o.required, "require", nil, "hold unless this `metric` was measured")
}

func (o *runOptions) manifest() (schemas.Manifest, error) {
	manifest := schemas.Manifest{
		Arms:     []schemas.Arm{{Name: schemas.Incumbent, Model: o.incumbent}, {Name: schemas.Candidate, Model: o.candidate}},
		Settings: schemas.Settings{Harness: o.harness}, Repeats: o.repeats, Migrate: version(),
	}
	if err := checkRepeats(o.repeats); err != nil {
		return manifest, err
	}
	for _, name := range o.required {
		metric, err := parseMetric("require", name)
		if err != nil {
			return manifest, err
		}
		manifest.Require = append(manifest.Require, metric)
	}
	var err error
	manifest.Margins, err = parseMargins(o.margins)
	return manifest, err
}

func checkRepeats(repeats int) error {
	if repeats < 1 || repeats > mostRepeats {
		return fmt.Errorf("--repeats must be from 1 to %d", mostRepeats)
	}
	return nil
}

func parseMetric(flag, name string) (schemas.Metric, error) {
	return schemas.Metric(name), oneOf(flag, name, words(schemas.Metrics())...)
}

func parseMargins(pairs []string) (map[schemas.Metric]float64, error) {
	margins := map[schemas.Metric]float64{}
	for _, pair := range pairs {
		name, text, _ := strings.Cut(pair, "=")
		metric, err := parseMetric("margin", name)
		if err != nil {
			return nil, err
		}
		margin, err := strconv.ParseFloat(text, 64)
		if err != nil || !(margin >= 0) || math.IsInf(margin, 0) || metric.IsRate() && margin >= 1 {
			return nil, fmt.Errorf("--margin %s: give a share below 1 for a rate, as in completion=0.05, or a number of turns or minutes, as in rework=2", pair)
		}
		margins[metric] = margin
	}
	return margins, nil
}

// inherit gives each flag that was left out the value that a run was started with.
func inherit(flags *pflag.FlagSet, m *schemas.Manifest, more ...[2]string) error {
	for _, setting := range append([][2]string{
		{"incumbent", m.Model(schemas.Incumbent)}, {"candidate", m.Model(schemas.Candidate)},
		{"fixtures", m.Suite.Source}, {"context", m.Context.Source}, {"repeats", strconv.Itoa(m.Repeats)},
	}, more...) {
		if setting[1] != "" && !flags.Changed(setting[0]) {
			if err := flags.Set(setting[0], setting[1]); err != nil {
				return err
			}
		}
	}
	return nil
}
