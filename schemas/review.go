package schemas

import "time"

// Review is what a person recorded about a trial: one of rework, a citation verdict or a ruling.
// A verifier model can give a citation verdict, and nothing else.
type Review struct {
	Time          time.Time `json:"time"`
	Note          string    `json:"note"`
	ReworkMinutes *float64  `json:"rework_minutes,omitzero"`
	Citations     Status    `json:"citations,omitempty"`
	// About is the suspicion, or the verifier's "no", that was Confirmed or else dismissed. Suspicion is its text.
	About     *Finding `json:"about,omitzero"`
	Suspicion string   `json:"suspicion,omitempty"`
	Confirmed bool     `json:"confirmed,omitzero"`
	// ModelLabelled is present if a verifier gave the verdict.
	ModelLabelled *ModelLabel `json:"model_labelled,omitzero"`
}

// RulingOn confirms or dismisses a suspicion.
func RulingOn(suspicion Finding, confirmed bool) Review {
	suspicion.Evidence = ""
	return Review{About: &suspicion, Suspicion: suspicion.Text, Confirmed: confirmed}
}

// Covers reports whether the review is a ruling on that suspicion. One that was stored without an ID goes by the text.
func (r Review) Covers(suspicion Finding) bool {
	switch {
	case r.About == nil:
		return false
	case r.About.ID == "":
		return r.Suspicion == suspicion.Text
	}
	return r.About.ID == suspicion.ID
}

// ModelLabel says which model gave a verdict, and what that took.
type ModelLabel struct {
	Model string `json:"model"`
	Calls []Call `json:"calls"`
}

// Reviews is a trial's review.json.
type Reviews struct {
	Version int      `json:"version"`
	Reviews []Review `json:"reviews"`
}

func (*Reviews) schemaName() string { return "review" }
