package main

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/pflag"

	"github.com/vaultgate/migrate/schemas"
)

const mostVotes = 99

// apiFlags are for the calls that migrate itself makes. Only the prices need reading into the settings.
type apiFlags struct {
	prices []string
}

func (a *apiFlags) register(flags *pflag.FlagSet, settings *schemas.ABSettings) {
	flags.StringVar(&settings.Verifier, "verifier", "",
		"the cheap `model` that answers what no program can; its results are model-labelled")
	flags.StringVar(&settings.VerifierAPI, "verifier-api", "",
		"the verifier's `API`: anthropic or openai (default: that of the harness's vendor)")
	flags.StringVar(&settings.VerifierURL, "verifier-url", "",
		"the verifier's base `URL` (default: the tested model's, or its API's own)")
	flags.IntVar(&settings.Votes, "votes", 1, "ask the verifier this odd number of times, and take the majority")
	flags.IntVar(&settings.TokenCap, "token-cap", 20000,
		"the most tokens of API calls for one fixture and repeat, both arms together")
	flags.StringSliceVar(&a.prices, "price", nil,
		"dollars for a million tokens, as `MODEL=IN/OUT`; without it cost is not guessed")
}

// complete checks the flags, and adds the prices to the settings.
func (a *apiFlags) complete(settings *schemas.ABSettings) error {
	if settings.Votes < 1 || settings.Votes%2 == 0 || settings.Votes > mostVotes {
		return fmt.Errorf("--votes must be odd, from 1 to %d, so that there is a majority", mostVotes)
	}
	if settings.TokenCap < 1 {
		return errors.New("--token-cap must be more than zero")
	}
	if settings.Prices == nil {
		settings.Prices = map[string]schemas.Price{}
	}
	for _, pair := range a.prices {
		model, text, _ := strings.Cut(pair, "=")
		var price schemas.Price
		_, err := fmt.Sscanf(text, "%g/%g\n", &price.Input, &price.Output)
		if err != nil || !isZeroOrMore(min(price.Input, price.Output)) || math.IsInf(price.Input+price.Output, 0) {
			return fmt.Errorf("--price %s: write it as MODEL=IN/OUT, in dollars for a million tokens, "+
				"such as small=0.8/4", pair)
		}
		settings.Prices[model] = price
	}
	return nil
}
