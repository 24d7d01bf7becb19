package gate

import (
	"fmt"
	"math"
	"slices"

	"github.com/vaultgate/migrate/schemas"
)

// findDoubts runs after findHolds, so that the next step is a doubt's only when nothing else holds the gate.
func (d *decision) findDoubts() {
	for _, metric := range d.Metrics {
		if metric.State != schemas.MaybeWorse {
			continue
		}
		d.doubts = append(d.doubts, schemas.Doubt{
			Metric:    metric.Name,
			Incumbent: schemas.Count{Count: metric.Incumbent.Count, Sum: metric.Incumbent.Sum},
			Candidate: schemas.Count{Count: metric.Candidate.Count, Sum: metric.Candidate.Sum},
		})
		d.holds = append(d.holds, hold{
			cause:  schemas.HoldCause{Kind: schemas.MetricInDoubt, About: string(metric.Name)},
			reason: describeDoubt(metric),
			next: schemas.Next{
				Advice:  "Add repeats, or use `migrate decide` to set a margin or accept the difference with a note.",
				Command: d.moreRepeatsCommand(),
			},
		})
	}
}

func describeDoubt(metric schemas.MetricResult) string {
	reason := fmt.Sprintf("The candidate did worse on %s (%s), but chance could explain it (%s). "+
		"More repeats would expose a worse model", metric.Title, sideBySide(metric), pValue(*metric.P))
	margin := marginCovering(loss(metric))
	if metric.Name.IsRate() && margin >= 1 { // A rate's margin must be below 1.
		return reason + "."
	}
	return fmt.Sprintf("%s; only a margin of %s=%g would clear an equal one.", reason, metric.Name, margin)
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
