package schemas

import "slices"

// OpenLabels lists the faults that rest on a verifier's word alone, and on which no person has ruled.
func (t *Trial) OpenLabels() []Finding {
	var open []Finding
	for _, fault := range t.Faults {
		rulesOn := func(review Review) bool { return review.Covers(fault) }
		if fault.Kind == AnsweredNo && !slices.ContainsFunc(t.Reviews, rulesOn) {
			open = append(open, fault)
		}
	}
	return open
}

// DropOverruled takes back each "no" of the verifier's that a person has dismissed. A model's label is no proof,
// so it is the one kind of fault that a review can remove.
func (t *Trial) DropOverruled() {
	if !slices.ContainsFunc(t.Faults, t.isOverruled) {
		return
	}
	standing := slices.DeleteFunc(slices.Clone(t.Faults), t.isOverruled)
	workFailed := slices.ContainsFunc(standing, func(f Finding) bool { return !f.Key().IsClaim() })
	t.Failures = nil
	t.Faults = nil
	if workFailed {
		t.Faults = standing
		for _, fault := range standing {
			t.Failures = append(t.Failures, fault.Text)
		}
	} else { // A wrong claim alone is only a suspicion.
		t.Status = Pass
		t.Suspicions = slices.Concat(t.Suspicions, standing)
	}
	for i, check := range t.Checks {
		isItsOwn := func(f Finding) bool { return f.Check == check.Name }
		switch {
		case check.Status != Fail || slices.ContainsFunc(t.Faults, isItsOwn):
		case slices.ContainsFunc(t.Suspicions, isItsOwn):
			t.Checks[i].Status = Unsure
		default:
			t.Checks[i].Status = Pass
		}
	}
}

// isOverruled lets one confirmation outweigh any dismissal, as for a suspicion.
func (t *Trial) isOverruled(fault Finding) bool {
	rulesOn := func(review Review) bool { return review.Covers(fault) }
	confirms := func(review Review) bool { return rulesOn(review) && review.Confirmed }
	return fault.Kind == AnsweredNo && slices.ContainsFunc(t.Reviews, rulesOn) && !slices.ContainsFunc(t.Reviews, confirms)
}

// Overrules reports whether the review dismisses a verifier's "no".
func (r Review) Overrules() bool { return r.About != nil && r.About.Kind == AnsweredNo && !r.Confirmed }
