package gate

import (
	"fmt"
	"math"
	"slices"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// findDoubts runs after findHolds, so that the next step is a doubt's only when nothing else holds the gate.
func (d *decision) findDoubts() {
	cutShort := d.look.ending == "" || d.look.ending == schemas.Barred
	if d.Rounds != nil && cutShort { // Few trials always leave a doubt, and it is not why this run holds.
		return
	}
	for _, metric := range d.Metrics {
		if metric.State != schemas.MaybeWorse {
			continue
		}
		d.doubts = append(d.doubts, schemas.Doubt{
			Metric:    metric.Name,
			Incumbent: schemas.Count{Count: metric.Incumbent.Count, Sum: metric.Incumbent.Sum},
			Candidate: schemas.Count{Count: metric.Candidate.Count, Sum: metric.Candidate.Sum},
		})
		d.holds = append(d.holds, d.holdForDoubt(metric))
	}
}

func (d *decision) holdForDoubt(metric schemas.MetricResult) hold {
	cause := schemas.HoldCause{Kind: schemas.MetricInDoubt, About: string(metric.Name)}
	if d.Rounds != nil {
		remark := fmt.Sprintf("After %s, that shows it neither to be good enough nor to be worse.",
			phrase.Count(d.Rounds.Round, "round"))
		return hold{cause: cause, reason: d.worseOn(metric, remark), next: schemas.Next{
			Advice: "No more trials will be run, so read the ones that went wrong. " +
				"If you can live with them, accept the result with a note. If not, " + d.fallBack() + ".",
			Command: "migrate decide RUN --accept --note TEXT",
		}}
	}
	return hold{cause: cause, reason: d.worseOn(metric, "That gap could be luck."), next: schemas.Next{
		Advice: "Run more trials, which would show up a worse model. " +
			"Or read the ones that went wrong, and if you can live with them, accept the result with " +
			"`migrate decide --accept`.",
		Command: d.moreRepeatsCommand(),
	}}
}

// addDoubtNotes gives the figures behind each doubt, for someone who would rather set another margin.
func (d *decision) addDoubtNotes() {
	if d.Verdict != schemas.Hold {
		return
	}
	for _, metric := range d.Metrics {
		isItsDoubt := func(doubt schemas.Doubt) bool { return doubt.Metric == metric.Name }
		if !slices.ContainsFunc(d.doubts, isItsDoubt) {
			continue
		}
		needed := marginCovering(lossToCover(metric))
		text := fmt.Sprintf("On %s the candidate could be %s worse, and the margin allows %s.",
			metric.Title, amount(metric.Name, needed), amount(metric.Name, metric.Margin))
		if needed < 1 || !metric.Name.IsRate() { // A rate's margin must be below 1.
			text += fmt.Sprintf(" `migrate decide --margin %s=%g` would allow that much.", metric.Name, needed)
		}
		d.addNote(text)
	}
}

// amount gives a margin or a loss with its unit.
func amount(metric schemas.Metric, value float64) string {
	unit := "minute"
	switch {
	case metric.IsRate():
		unit = "point"
		value *= 100
	case metric == schemas.CorrectionsMetric:
		unit = "turn"
	}
	figure := fmt.Sprintf("%.4g", value)
	if figure != "1" {
		unit += "s"
	}
	return figure + " " + unit
}

// marginCovering rounds a loss up to two decimals.
func marginCovering(loss float64) float64 { return math.Ceil(loss*100-epsilon) / 100 }

// moreRepeatsCommand doubles the fewest repeats of any fixture, since a fixture can ask for more than the run does.
func (d *decision) moreRepeatsCommand() string {
	fewest := d.manifest.Fixtures[0].Repeats
	for _, fixture := range d.manifest.Fixtures {
		fewest = min(fewest, fixture.Repeats)
	}
	command := resumeCommand
	if d.Settings.Sandbox == schemas.Imported {
		command = importCommand
	}
	return fmt.Sprintf("%s --repeats %d", command, 2*fewest)
}

// Acceptance makes the amendment by which a person accepts a hold, or says why there is none to accept.
func Acceptance(manifest *schemas.Manifest, trials []*schemas.Trial) (schemas.Amendment, error) {
	d := decide(manifest, trials)
	switch {
	case d.Verdict == schemas.Reject:
		return schemas.Amendment{}, fmt.Errorf("nothing overrides a reject: %s", d.Reasons[0])
	case d.Verdict == schemas.Promote:
		return schemas.Amendment{}, fmt.Errorf("the verdict is %s, so there is no hold to accept", d.Verdict)
	case !d.holdsAreAllDoubts():
		return schemas.Amendment{}, fmt.Errorf(
			"only a hold that is purely statistical can be accepted, and this one is not: %s", d.Reasons[0])
	}
	return schemas.Amendment{Kind: schemas.HoldAccepted, Doubts: d.doubts, Reasons: d.Reasons}, nil
}

func (d *decision) holdsAreAllDoubts() bool {
	for _, hold := range d.holds {
		if hold.cause.Kind != schemas.MetricInDoubt {
			return false
		}
	}
	return true
}

func (d *decision) holdsAreAccepted() bool {
	return d.holdsAreAllDoubts() && d.acceptanceInForce() != nil
}

// acceptanceInForce returns the latest amendment by which a person accepted exactly these doubts, if there is one.
func (d *decision) acceptanceInForce() *schemas.Amendment {
	for _, amendment := range slices.Backward(d.manifest.Amendments) {
		if amendment.Accepts(d.doubts) {
			return &amendment
		}
	}
	return nil
}
