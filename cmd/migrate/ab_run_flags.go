package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vaultgate/migrate/adapter/command"
	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/adapter/modelapi"
	"github.com/vaultgate/migrate/internal/ab"
	"github.com/vaultgate/migrate/internal/ab/ruletest"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

var (
	abFormats = []string{"text", "json", "markdown", "html"}
	apis      = []string{modelapi.Anthropic, modelapi.OpenAI}
)

// apiOptions are the flags for the calls that migrate itself makes.
type apiOptions struct {
	schemas.ABSettings
	prices []string
}

func (o *apiOptions) register(flags *pflag.FlagSet) {
	flags.StringVar(&o.Verifier, "verifier", "", "the cheap `model` that answers what no program can; its results are model-labelled")
	flags.StringVar(&o.VerifierAPI, "verifier-api", "", "the verifier's `API`: anthropic or openai (default: that of the harness's vendor)")
	flags.StringVar(&o.VerifierURL, "verifier-url", "", "the verifier's base `URL` (default: the subject's, or its API's own)")
	flags.IntVar(&o.Votes, "votes", 1, "ask the verifier this odd number of times, and take the majority")
	flags.IntVar(&o.TokenCap, "token-cap", 20000, "the most tokens of API calls for one fixture and repeat, both arms together")
	flags.StringSliceVar(&o.prices, "price", nil, "dollars for a million tokens, as `MODEL=IN/OUT`; without it cost is not guessed")
}

func (o *apiOptions) checkCalls() error {
	if o.Votes < 1 || o.Votes%2 == 0 || o.Votes > 99 {
		return errors.New("--votes must be odd, from 1 to 99, so that there is a majority")
	} else if o.TokenCap < 1 {
		return errors.New("--token-cap must be more than zero")
	}
	o.Prices = map[string]schemas.Price{}
	for _, pair := range o.prices {
		model, text, _ := strings.Cut(pair, "=")
		var p schemas.Price
		if _, err := fmt.Sscanf(text, "%g/%g\n", &p.Input, &p.Output); err != nil || !(min(p.Input, p.Output) >= 0) || math.IsInf(p.Input+p.Output, 0) {
			return fmt.Errorf("--price %s: write it as MODEL=IN/OUT, in dollars for a million tokens, such as small=0.8/4", pair)
		}
		o.Prices[model] = p
	}
	return nil
}

func (o *apiOptions) newClient(api string, baseURL *string, timeout time.Duration) (*modelapi.Client, error) {
	client, err := modelapi.New(api, *baseURL, timeout)
	if err == nil {
		client.Prices, *baseURL = o.Prices, client.URL
	}
	return client, err
}

// newVerifier sends outputs to no vendor but the subject's own, unless it is told to.
func (o *apiOptions) newVerifier(harness string, timeout time.Duration) (*modelapi.Verifier, error) {
	vendors := map[string]string{"claude": modelapi.Anthropic, "codex": modelapi.OpenAI, modelapi.Anthropic: modelapi.Anthropic, modelapi.OpenAI: modelapi.OpenAI}
	if o.VerifierAPI = cmp.Or(o.VerifierAPI, vendors[harness]); !slices.Contains(apis, o.VerifierAPI) {
		return nil, errors.New("say how to reach the verifier: --verifier-api anthropic or --verifier-api openai")
	}
	if o.VerifierAPI == harness {
		o.VerifierURL = cmp.Or(o.VerifierURL, o.BaseURL)
	}
	client, err := o.newClient(o.VerifierAPI, &o.VerifierURL, timeout)
	return &modelapi.Verifier{Client: client, Model: o.Verifier, Votes: o.Votes}, err
}

type abRunOptions struct {
	trialOptions
	apiOptions
	harness, suite, context string
	models, only            []string
	repeats                 int
	temperature             float64
	control, apply          bool
}

func (o *abRunOptions) register(flags *pflag.FlagSet) {
	flags.SortFlags = false
	flags.BoolVar(&o.demo, "demo", false, "run the two example fixtures on a script, with no key or network")
	flags.StringVar(&o.harness, "harness", "", "the subject's API or agent CLI, by `name`: "+strings.Join(slices.Concat(apis, harnesses.Names()), ", "))
	flags.StringSliceVar(&o.models, "model", nil, "the subject's `model`; several give a table of rules by model")
	flags.IntVar(&o.repeats, "repeats", 3, "trials for each prompt and arm")
	flags.BoolVar(&o.control, "control", false, "add a made-up rule, whose random marker must be in the treatment alone")
	flags.BoolVar(&o.apply, "apply", false, "add the measured rows to each fixture's Observed section")
	flags.StringVar(&o.Rubric, "rubric", "", "score skill scenarios by this `file` instead of their rubric.md")
	flags.Float64Var(&o.Target, "target", ruletest.DefaultTarget, "the bundle mean that skills must reach")
	flags.StringVar(&o.Rule, "rule", "", "test this `file`, added to the contract, on vault fixtures")
	flags.StringVar(&o.suite, "fixtures", "", "with --rule and no PATH, the suite's `folder` (default: the embedded suite)")
	flags.StringVar(&o.context, "context", "", "with --rule, a `folder` with the contract, tools and guards")
	flags.StringSliceVar(&o.only, "fixture", nil, "with --rule, run only this `id`")
	flags.StringVar(&o.BaseURL, "base-url", "", "the API's base `URL`; also $ANTHROPIC_BASE_URL or $OPENAI_BASE_URL")
	flags.Float64Var(&o.temperature, "temperature", 0, "the temperature of both arms (default: the API's)")
	flags.IntVar(&o.ReplyTokens, "reply-tokens", 4096, "the longest reply of either arm, if the token cap leaves room for it")
	o.apiOptions.register(flags)
	o.trialOptions.register(flags)
	flags.StringVar(&o.format, "format", "text", strings.Join(abFormats, ", "))
}

func (o *abRunOptions) direct() bool { return slices.Contains(apis, o.harness) }

// complete fills in the flags that a resumed run or the demo implies, and checks them all.
func (o *abRunOptions) complete(cmd *cobra.Command) error {
	flags := cmd.Flags()
	if store.Exists(o.out) {
		if err := o.takeFromRun(flags); err != nil {
			return err
		}
	}
	if flags.Changed("temperature") {
		o.Temperature = &o.temperature
	}
	if o.control && o.Marker == "" {
		o.Marker = ab.NewMarker()
	}
	if o.demo {
		if o.harness+o.command+o.Rule+o.Verifier != "" || len(o.Paths) > 0 || o.apply || len(o.models) > 0 && !slices.Equal(o.models, []string{ab.DemoModel}) {
			return errors.New("--demo brings its own fixtures and a scripted subject; leave out paths, --harness, --model, --rule, --verifier and --apply")
		}
		o.harness, o.command, o.models = command.Name, ab.DemoCommand, []string{ab.DemoModel}
	} else if o.harness == "" || len(o.models) == 0 || len(o.Paths) == 0 && o.Rule == "" {
		return fmt.Errorf("give --harness, --model, and a PATH or --rule; for example:\n%s", cmd.Example)
	}
	switch {
	case slices.Contains(o.models, "") || len(slices.Compact(slices.Sorted(slices.Values(o.models)))) < len(o.models):
		return errors.New("name each --model once")
	case o.Rule != "" && (o.direct() || len(o.Paths) > 1 || o.Rubric != "" || o.apply):
		return errors.New("--rule takes one suite of vault fixtures and a harness with tools, and goes with neither --rubric nor --apply")
	case o.Rule == "" && len(o.only) > 0:
		return errors.New("--fixture goes with --rule; name other fixtures by their paths")
	case o.direct() && (o.command+o.effort != "" || len(o.tools) > 0):
		return errors.New("--command, --effort and --tools are for an agent CLI, not an API")
	case !o.direct() && (o.BaseURL != "" || o.Temperature != nil):
		return errors.New("--base-url and --temperature are for an API, not an agent CLI")
	case o.ReplyTokens < 1 || !(o.temperature >= 0 && o.temperature <= 2):
		return errors.New("--reply-tokens must be more than zero, and --temperature from 0 to 2")
	}
	return cmp.Or(checkRepeats(o.repeats), fraction("target", o.Target), o.checkCalls(), o.checkTrials(cmd), oneOf("format", o.format, abFormats...))
}

// takeFromRun gives each flag that was left out the value that the run was started with.
func (o *abRunOptions) takeFromRun(flags *pflag.FlagSet) error {
	run, err := store.AB.Open(o.out)
	if err != nil {
		return err
	}
	m := run.Manifest
	if o.Marker = m.AB.Marker; len(o.Paths) == 0 {
		o.Paths = m.AB.Paths
	}
	for _, fixture := range m.Fixtures {
		if fixture.Test.Kind == schemas.VaultTest && !flags.Changed("fixture") && len(m.Fixtures) < m.Suite.Size {
			o.only = append(o.only, fixture.ID)
		}
	}
	return inherit(flags, m, slices.Concat(o.storedFlags(flags, m, o.harness), m.ABFlags(), [][2]string{{"rule", m.AB.Rule}, {"rubric", m.AB.Rubric}})...)
}

// makeAbsolute lets the run be resumed from any folder.
func (o *abRunOptions) makeAbsolute() {
	paths := []*string{&o.Rule, &o.Rubric}
	for i := range o.Paths {
		paths = append(paths, &o.Paths[i])
	}
	for _, path := range paths {
		if absolute, err := filepath.Abs(*path); err == nil && *path != "" {
			*path = absolute
		}
	}
}
