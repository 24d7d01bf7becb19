package report

import (
	"fmt"
	"math"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// What a usual trial sends and gets. Each request repeats the CLI's own instructions and the contract.
const (
	requestsInTrial  = 8
	tokensOfCLI      = 18_000
	bytesInToken     = 4
	tokensOfOutput   = 2_000
	cachedPriceShare = 0.1
	// Dollars for a million tokens, at the list price of a large model.
	inputPrice, outputPrice = 5, 25
)

// GuessCost words what so many trials under a contract of that size might spend, where none has been measured.
func GuessCost(trials, contractBytes int) string {
	request := float64(tokensOfCLI + contractBytes/bytesInToken)
	cached := request * (requestsInTrial - 1)
	millions := float64(trials) * (request + cached + tokensOfOutput) / 1e6
	dollars := float64(trials) * ((request+cached*cachedPriceShare)*inputPrice + tokensOfOutput*outputPrice) / 1e6
	const guess = "roughly %.1f million tokens, most of them cached. " +
		"That is about $%.0f with a key (at $%d for a million tokens in, and $%d out). " +
		"With a subscription it comes out of your allowance."
	return fmt.Sprintf(guess, millions, math.Ceil(dollars), inputPrice, outputPrice)
}

// LikelyCost says in a sentence or two what a gate is likely to run and to spend.
// A model with no earlier trial is taken to cost what the other does.
func (p Preview) LikelyCost() string {
	size := fmt.Sprintf("%d trials", p.LikelyTrials)
	if p.LikelyTrials < len(p.Trials) {
		size = fmt.Sprintf("about %d trials, and at most %d", p.LikelyTrials, len(p.Trials))
	}
	basis, known := p.bestEstimate()
	if !known {
		return size + ". No earlier trial shows what one costs."
	}
	var figures []string
	for _, e := range []expense{cost, tokens, elapsed} {
		if e.isMeasured(basis.Usage) {
			figures = append(figures, e.inSentence(p.likelyAmount(e, basis)))
		}
	}
	sentence := fmt.Sprintf("%s. That is likely to take %s, going by earlier trials", size, phrase.List(figures, "and"))
	for _, estimate := range p.Estimates {
		if estimate.Basis == 0 {
			sentence += fmt.Sprintf(", if %s costs what %s does", estimate.Model, basis.Model)
		}
	}
	return sentence + "."
}

func (p Preview) bestEstimate() (best Estimate, known bool) {
	for _, estimate := range p.Estimates {
		if estimate.Trials > 0 && estimate.Basis > best.Basis && estimate.Usage != (schemas.Usage{}) {
			best = estimate
		}
	}
	return best, best.Basis > 0
}

// likelyAmount adds up the arms, and scales basis for one whose figure is not known.
func (p Preview) likelyAmount(e expense, basis Estimate) float64 {
	total := 0.0
	for _, estimate := range p.Estimates {
		amount, measured := e.amount(estimate.Usage)
		if !measured {
			amount, _ = e.amount(basis.Usage)
			amount *= float64(estimate.Trials) / float64(basis.Trials)
		}
		total += amount
	}
	return total
}

func (e expense) inSentence(amount float64) string {
	switch e {
	case elapsed:
		return duration(amount) + " of the agents' time"
	case tokens:
		return roughly(amount) + " tokens"
	default:
		return fmt.Sprintf("$%.2f", amount)
	}
}

// roughly rounds an estimate, whose every digit would make it seem exact.
func roughly(count float64) string {
	if count < 1e6 {
		return withCommas(math.Ceil(count/1000) * 1000)
	}
	return fmt.Sprintf("%.1f million", count/1e6)
}
