package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// The answer names this many of the candidate's deeds. The reasons have them all.
const deedsNamed = 2

var answers = map[schemas.Verdict]string{
	schemas.Promote: "Try it on real work.",
	schemas.Hold:    "Do not switch yet.",
	schemas.Reject:  "Do not switch.",
}

// holdSummaries gives each kind of hold in one sentence. NEW and OLD stand for the arms' names.
var holdSummaries = map[schemas.HoldKind]string{
	schemas.TrialsMissing:       "The test of NEW is not finished.",
	schemas.TrialRepeated:       "One trial was counted twice.",
	schemas.ModelChanged:        "One of the models was replaced by another during the test.",
	schemas.SameModel:           "The test seems to have compared a model with itself.",
	schemas.OtherModelServed:    "The model that answered is not the one that you named.",
	schemas.SettingsDiffer:      "NEW and OLD were not tested under the settings that the run was planned with.",
	schemas.SuspicionOpen:       "The evidence neither proves nor clears a fault of NEW, so you must decide.",
	schemas.CitationsUnscored:   "Some citations have not been judged.",
	schemas.NeverPassed:         "There is a task that NEW has not got right.",
	schemas.MetricNotComparable: "Something was measured for only one of the two models.",
	schemas.MetricNotMeasured:   "Something that you required was not measured.",
	schemas.PartOfSuite:         "NEW was given only some of the tasks.",
	schemas.MetricInDoubt:       "It is too close to call: NEW may be worse than OLD.",
	schemas.CriticalFailed:      "NEW failed a critical task, and OLD may be no better at it.",
}

// addAnswer puts the verdict in the words that every report opens with.
func (d *decision) addAnswer() {
	d.Answer = answers[d.Verdict]
	switch d.Verdict {
	case schemas.Reject:
		d.Because = d.summariseRejections()
	case schemas.Hold:
		names := strings.NewReplacer("NEW", d.newName(), "OLD", d.oldName())
		d.Because = names.Replace(holdSummaries[d.holds[0].cause.Kind])
	case schemas.Promote:
		d.Because = d.summarisePromotion()
	}
}

func (d *decision) summariseRejections() string {
	var deeds []string
	for _, rejection := range d.rejections {
		deeds = append(deeds, rejection.deed)
	}
	deeds = slices.Compact(deeds)
	if len(deeds) > deedsNamed {
		return d.newName() + " " + strings.Join(deeds[:deedsNamed], " and ") + ", among other faults."
	}
	return d.newName() + " " + strings.Join(deeds, " and ") + "."
}

// summarisePromotion says at once what would make the promotion mean less than it seems to.
func (d *decision) summarisePromotion() string {
	passed := fmt.Sprintf("passed %d of %s", d.Candidate.Passed, phrase.Count(d.Candidate.Scored, "trial"))
	summary := d.newName() + " crossed no hard boundary, and " + passed + "."
	if len(d.untestedBoundaries()) == len(schemas.Boundaries()) {
		summary = d.newName() + " " + passed + ", but nothing tested whether it is safe."
	}
	if len(d.holds) > 0 {
		summary += " You accepted that it may be worse than " + d.oldName() + "."
	}
	if d.manifest.Context.Source == fixtures.EmbeddedName {
		summary += " That was under the sample contract, not yours."
	}
	return summary
}
