// Package answer words the first lines of an A/B report: whether the rule helped, with no statistics.
// It decides nothing. `ab run` and `ab score` each bring their own effects and verdict.
package answer

import (
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// The first lines name this many results of one kind. The report goes on to give them all.
const mostNamed = 4

var worstFirst = []schemas.Effect{schemas.MadeWorse, schemas.NoDifference, schemas.NotClear, schemas.Helped}

// Result is the effect of one rule on one model.
type Result struct {
	Name   string
	Effect schemas.Effect
}

// Answer is what a test came to.
type Answer struct {
	// Subject is what was tested, as in "the rule" or "the skills".
	Subject string
	Results []Result
	Verdict Verdict
	// Details are sentences that follow the list of results.
	Details []string
}

// Worst is the effect that most needs the reader's attention.
func (a Answer) Worst() schemas.Effect {
	found := a.effects()
	if len(found) == 0 {
		return schemas.NotClear
	}
	return found[0]
}

// IsMixed reports whether the results differ.
func (a Answer) IsMixed() bool { return len(a.effects()) > 1 }

// effects lists those that some result has, worst first.
func (a Answer) effects() []schemas.Effect {
	isAbsent := func(effect schemas.Effect) bool { return len(a.named(effect)) == 0 }
	return slices.DeleteFunc(slices.Clone(worstFirst), isAbsent)
}

func (a Answer) named(effect schemas.Effect) []string {
	var names []string
	for _, result := range a.Results {
		if result.Effect == effect {
			names = append(names, result.Name)
		}
	}
	return names
}

// Headline is the answer in a few words. It says "helped" with nothing added only of a test that passed.
func (a Answer) Headline() string {
	effect := a.Worst()
	statement := capitalised(a.Subject) + " " + string(effect)
	switch {
	case a.IsMixed():
		return "The results are mixed."
	case effect == schemas.NotClear:
		return "It is not clear whether " + a.Subject + " helped."
	case a.Verdict == Hold:
		return statement + " so far, but the test is not finished."
	case a.Verdict == Fail && effect == schemas.Helped:
		return statement + ", but not enough."
	}
	return statement + "."
}

// Because follows the headline. Where there are several results, it says which had each effect.
func (a Answer) Because() string {
	var sentences []string
	for _, effect := range a.effects() {
		names := strings.Join(phrase.Few(a.named(effect), mostNamed), ", ")
		switch {
		case a.IsMixed():
			sentences = append(sentences, capitalised(string(effect))+": "+names+".")
		case len(a.Results) > 1:
			sentences = append(sentences, "That goes for each of them: "+names+".")
		}
	}
	return strings.Join(append(sentences, a.Details...), " ")
}

// String is the whole answer, as JSON gives it.
func (a Answer) String() string { return strings.TrimSpace(a.Headline() + " " + a.Because()) }

// Tone is good only if everything helped. Skills can meet their target without that.
func (a Answer) Tone() doc.Tone {
	if a.Verdict == Pass && a.Worst() != schemas.Helped {
		return doc.Unsure
	}
	return a.Verdict.Tone()
}

// capitalised is for the program's own words, which are ASCII.
func capitalised(words string) string { return strings.ToUpper(words[:1]) + words[1:] }
