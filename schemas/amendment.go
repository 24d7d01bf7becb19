package schemas

import "time"

// AmendmentKind says how a run was changed after it began.
type AmendmentKind string

// The kinds of amendment.
const (
	Extended      AmendmentKind = "extended"
	Reused        AmendmentKind = "reused"
	MarginChanged AmendmentKind = "margin"
	HoldAccepted  AmendmentKind = "accepted"
	AliasDeclared AmendmentKind = "alias"
)

// Amendment is a change to a run that every report must show.
type Amendment struct {
	Kind   AmendmentKind `json:"kind"`
	Time   time.Time     `json:"time"`
	Detail string        `json:"detail,omitempty"`
	Note   string        `json:"note,omitempty"`
	// Doubts are those of an accepted hold, and Reasons is how they read. The acceptance covers no others.
	Doubts  []Doubt  `json:"doubts,omitempty"`
	Reasons []string `json:"reasons,omitempty"`
	Alias   Alias    `json:"alias,omitzero"`
}

// Alias is a person's statement that the model which was served is the one that was asked for, under another name.
type Alias struct {
	Asked  string `json:"asked"`
	Served string `json:"served"`
}
