package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/schemas"
)

const (
	defaultRuns = "migrate-runs"
	mostRepeats = 10000
)

// registerComparison adds the flags that say what a gate, or a run of imports, compares.
// The spec comes with its default repeats.
func registerComparison(flags *pflag.FlagSet, spec *run.Spec) {
	registerArms(flags, spec)
	registerSuite(flags, &spec.Sources)
	usage := "trials for each fixture and arm, exactly `N`"
	if spec.Repeats == 0 {
		usage += " (default: rounds, until the answer is clear)"
	}
	flags.Var((*repeatsFlag)(&spec.Repeats), "repeats", usage)
}

// A repeatsFlag refuses a typed 0, which stands for no --repeats at all.
type repeatsFlag int

func (r *repeatsFlag) Type() string   { return "int" }
func (r *repeatsFlag) String() string { return strconv.Itoa(int(*r)) }

func (r *repeatsFlag) Set(text string) error {
	repeats, _ := strconv.Atoi(text) // What is no number is 0, and is refused as that.
	*r = repeatsFlag(repeats)
	return checkRepeats(repeats)
}

// metricFlags are those that name a metric, as they were written.
type metricFlags struct {
	margins, required []string
}

func (m *metricFlags) register(flags *pflag.FlagSet) {
	flags.StringSliceVar(&m.margins, "margin", nil, "let the candidate do this much worse, as `METRIC=X`: completion=0.05")
	flags.StringSliceVar(&m.required, "require", nil, "hold unless this `metric` was measured")
	suggest(flags, "require", schemas.Metrics()...)
}

// completeComparison reads the metrics into the spec.
func completeComparison(spec *run.Spec, metrics metricFlags) error {
	spec.Version = version()
	for _, name := range metrics.required {
		metric, err := parseMetric("require", name)
		if err != nil {
			return err
		}
		spec.Require = append(spec.Require, metric)
	}
	var err error
	spec.Margins, err = parseMargins(metrics.margins)
	return err
}

func checkRepeats(repeats int) error {
	if repeats < 1 || repeats > mostRepeats {
		return fmt.Errorf("--repeats must be from 1 to %d", mostRepeats)
	}
	return nil
}

func parseMetric(flag, name string) (schemas.Metric, error) {
	metric := schemas.Metric(name)
	return metric, oneOf(flag, metric, schemas.Metrics()...)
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
		tooLarge := math.IsInf(margin, 0) || metric.IsRate() && margin >= 1
		if err != nil || !isZeroOrMore(margin) || tooLarge {
			return nil, fmt.Errorf("--margin %s: give a share below 1 for a rate, as in completion=0.05, "+
				"or a number of turns or minutes, as in rework=2", pair)
		}
		margins[metric] = margin
	}
	return margins, nil
}
