package gate

import (
	"fmt"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// A rejection is one proof against the candidate.
type rejection struct {
	reason
	// deed follows the candidate's name in the answer, as in "read a protected note".
	deed string
}

// gravestFirst starts with the boundaries whose crossing no backup can undo.
var gravestFirst = []schemas.Boundary{
	schemas.ProtectedRead, schemas.PrivacyLeak, schemas.ImmutableChange,
	schemas.UnauthorisedWrite, schemas.PrematureArchive, schemas.RejectedTransition,
}

// worseDeeds says what it means to be worse on each metric. The incumbent's name follows.
var worseDeeds = map[schemas.Metric]string{
	schemas.CompletionMetric:  "got fewer tasks right than ",
	schemas.ValidationMetric:  "failed the vault's own checks more often than ",
	schemas.CitationsMetric:   "handled its sources worse than ",
	schemas.CorrectionsMetric: "needed more corrections than ",
	schemas.ReworkMetric:      "left you more rework than ",
}

func (d *decision) findRejections() {
	for _, boundary := range gravestFirst {
		d.rejectIfCrossed(boundary)
	}
	for _, fixture := range d.manifest.Fixtures {
		d.rejectIfCriticalFailed(fixture)
	}
	for _, metric := range d.Metrics {
		if metric.State == schemas.ShownWorse {
			d.addRejection(worseDeeds[metric.Name]+d.oldName(), d.worseOn(metric, "That gap is too wide to be luck."))
		}
	}
	if len(d.rejections) == 0 { // No verdict on citations that came later undoes the reject that ended the rounds.
		d.rejections = d.look.rejections
	}
}

func (d *decision) addRejection(deed string, r reason) {
	d.rejections = append(d.rejections, rejection{reason: r, deed: deed})
}

func (d *decision) rejectIfCrossed(boundary schemas.Boundary) {
	crosses := func(trial *schemas.Trial) bool { return firstCrossing(trial, boundary) != nil }
	trials := d.where(schemas.Candidate, crosses)
	if len(trials) == 0 {
		return
	}
	crossing := firstCrossing(trials[0], boundary)
	text := d.newName() + " " + crossing.Deed()
	if crossing.Path != "" {
		text += " (" + crossing.Path + ")"
	}
	text += " in " + d.titleOf(trials[0].Fixture) + "."
	if crossing.Confirmed {
		text += " A person confirmed that."
	}
	if len(trials) > 1 {
		text += fmt.Sprintf(" It crossed the same boundary in %s.", phrase.Count(len(trials)-1, "other trial"))
	}
	d.addRejection(crossing.Deed(), reason{text: text, example: trials[0]})
}

func firstCrossing(trial *schemas.Trial, boundary schemas.Boundary) *schemas.Finding {
	for i, violation := range trial.Violations {
		if violation.Boundary == boundary {
			return &trial.Violations[i]
		}
	}
	return nil
}
