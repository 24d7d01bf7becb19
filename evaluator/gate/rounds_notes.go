package gate

import (
	"fmt"

	"github.com/vaultgate/migrate/internal/stats"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

var endingWords = map[schemas.RoundsEnding]string{
	schemas.Cleared:   "the metrics were clear",
	schemas.Barred:    "no further round could promote",
	schemas.Exhausted: "the rule allows no more",
}

// addRoundsNotes says where the rounds ended, and what became of any later trials.
func (d *decision) addRoundsNotes() {
	if d.look.ending == "" {
		return
	}
	d.addNote(fmt.Sprintf("The run ended with round %d of at most %d, since %s. That rule was fixed before it began.",
		d.Rounds.Round, d.Rounds.Most, endingWords[d.look.ending]))
	if d.Incumbent.Scored != d.Candidate.Scored {
		d.addNote(fmt.Sprintf("The incumbent has %s and the candidate %d, so their totals are not like for like.",
			phrase.Count(d.Incumbent.Scored, "trial"), d.Candidate.Scored))
	}
	later := d.scoredTrials()
	for _, fixture := range d.manifest.Fixtures {
		for _, arm := range bothArms {
			later -= countWhere(d.counted(fixture, arm), isScored)
		}
	}
	if later == 0 {
		return
	}
	d.addNote(fmt.Sprintf("The metrics leave out %s beyond that round. "+
		"A violation, a suspicion or a critical failure counts there too.", phrase.Count(later, "trial")))
	if d.Verdict == schemas.Promote && d.isWorseOverAllTrials() {
		d.addNotice("With the trials beyond the round that settled it, the candidate is worse on completion. " +
			"The rule does not count those, so read the failures before you start a canary.")
	}
}

func (d *decision) isWorseOverAllTrials() bool {
	values := newDecision(d.manifest, d.groups, look{}).measure(schemas.CompletionMetric)
	return stats.FewerPasses(values.byFixture) <= d.manifest.Rounds.Significance[schemas.CompletionMetric]
}
