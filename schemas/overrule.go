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

// Overrules reports whether the review dismisses a verifier's "no".
func (r Review) Overrules() bool { return r.About != nil && r.About.Kind == AnsweredNo && !r.Confirmed }
