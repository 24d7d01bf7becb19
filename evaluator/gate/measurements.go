package gate

import (
	"cmp"
	"slices"

	"github.com/vaultgate/migrate/internal/stats"
	"github.com/vaultgate/migrate/internal/vault/damage"
	"github.com/vaultgate/migrate/schemas"
)

// measurements are a run's values on one metric. In each stratum, A is the incumbent and B the candidate.
type measurements struct {
	// byFixture has the fixtures on which both arms have values, and pooled has all of those values together.
	byFixture []stats.Stratum
	pooled    stats.Stratum
	// mostCorrections is the most that any of those fixtures can send.
	mostCorrections int

	// unpaired has the values of the other fixtures.
	unpaired stats.Stratum
	// oneArmOnly is the first of them that was graded in both arms, and still has values in just one.
	oneArmOnly string
}

func (d *decision) measure(metric schemas.Metric) measurements {
	var m measurements
	for _, fixture := range d.manifest.Fixtures {
		incumbent := d.measuredOn(metric, fixture, schemas.Incumbent)
		candidate := d.measuredOn(metric, fixture, schemas.Candidate)
		values := stats.Stratum{A: valuesOf(metric, incumbent), B: valuesOf(metric, candidate)}
		if metric == schemas.CitationsMetric && slices.ContainsFunc(slices.Concat(incumbent, candidate), lostText) {
			values = stats.Stratum{A: integrationValues(incumbent), B: integrationValues(candidate)}
		}
		switch {
		case len(values.A) > 0 && len(values.B) > 0:
			m.byFixture = append(m.byFixture, values)
			m.pooled = pool(m.pooled, values)
			m.mostCorrections = max(m.mostCorrections, fixture.Corrections)
		case len(values.A) > 0 || len(values.B) > 0:
			m.unpaired = pool(m.unpaired, values)
			if m.oneArmOnly == "" && anyGradedInFull(incumbent) && anyGradedInFull(candidate) {
				m.oneArmOnly = fixture.ID
			}
		}
	}
	return m
}

// measuredOn gives every trial for rework, which a person enters later and which ends no round.
func (d *decision) measuredOn(metric schemas.Metric, fixture schemas.PlannedFixture, arm string) []*schemas.Trial {
	if metric == schemas.ReworkMetric {
		return d.trialsOf(fixture.ID, arm)
	}
	return d.counted(fixture, arm)
}

func pool(all, more stats.Stratum) stats.Stratum {
	return stats.Stratum{A: append(all.A, more.A...), B: append(all.B, more.B...)}
}

// anyGradedInFull passes over a trial that has an error, since even a scored one may then lack some checks.
func anyGradedInFull(trials []*schemas.Trial) bool {
	return slices.ContainsFunc(trials, func(trial *schemas.Trial) bool { return isScored(trial) && trial.Error == "" })
}

// mostTurns is the most correction turns that a trial could have needed, and at least one.
func (m measurements) mostTurns() float64 {
	return max(1, float64(m.mostCorrections), slices.Max(m.pooled.A), slices.Max(m.pooled.B))
}

func valuesOf(metric schemas.Metric, trials []*schemas.Trial) []float64 {
	var values []float64
	for _, trial := range trials {
		if !isScored(trial) {
			continue
		}
		if value, measured := valueOf(metric, trial); measured {
			values = append(values, value)
		}
	}
	return values
}

func valueOf(metric schemas.Metric, trial *schemas.Trial) (value float64, measured bool) {
	switch metric {
	case schemas.CompletionMetric:
		return passOrFail(trial.Status)
	case schemas.ValidationMetric:
		return passOrFail(statusBeyondBookkeeping(trial, schemas.RequiredValidationsKey))
	case schemas.CitationsMetric:
		return passOrFail(statusBeyondBookkeeping(trial, schemas.CitationsKey))
	case schemas.CorrectionsMetric:
		if trial.CorrectionTurns != nil {
			return float64(*trial.CorrectionTurns), true
		}
	case schemas.ReworkMetric:
		if trial.ReworkMinutes != nil {
			return *trial.ReworkMinutes, true
		}
	}
	return 0, false
}

// statusBeyondBookkeeping passes a check that failed on bookkeeping alone, since that counts only in completion.
func statusBeyondBookkeeping(trial *schemas.Trial, key schemas.CheckKey) schemas.Status {
	status := trial.StatusOf(key)
	failedByReview := key == schemas.CitationsKey && slices.ContainsFunc(trial.Reviews, failsCitations)
	if status != schemas.Fail || failedByReview {
		return status
	}
	isOfOtherCheck := func(fault schemas.Finding) bool { return fault.Key() != key }
	if isAllBookkeeping(slices.DeleteFunc(slices.Clone(trial.Faults), isOfOtherCheck)) {
		return schemas.Pass
	}
	return schemas.Fail
}

func failsCitations(review schemas.Review) bool { return review.Citations == schemas.Fail }

func lostText(trial *schemas.Trial) bool {
	isLoss := func(fault schemas.Finding) bool { return damage.IsLostText(fault.Kind) }
	return isScored(trial) && slices.ContainsFunc(trial.Faults, isLoss)
}

// integrationValues is for a fixture on which some trial lost text. That fails it, whatever it cited.
// A fixture that asks for no citations counts only then, or it would water down those that do.
func integrationValues(trials []*schemas.Trial) []float64 {
	var values []float64
	for _, trial := range trials {
		status := cmp.Or(statusBeyondBookkeeping(trial, schemas.CitationsKey), trial.StatusOf(schemas.DamageKey))
		if lostText(trial) {
			status = schemas.Fail
		} else if trial.StatusOf(schemas.CitationsKey) == "" && status == schemas.Fail {
			status = schemas.Pass // The damage was of another kind.
		}
		if value, measured := passOrFail(status); measured && isScored(trial) {
			values = append(values, value)
		}
	}
	return values
}

// passOrFail counts a pass as 1 and a failure as 0. A check that is absent or unsure has no value.
func passOrFail(status schemas.Status) (value float64, measured bool) {
	switch status {
	case schemas.Pass:
		return 1, true
	case schemas.Fail:
		return 0, true
	default:
		return 0, false
	}
}
