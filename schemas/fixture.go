package schemas

import (
	"iter"
	"maps"
	"slices"
)

// Fixture is a fixture.json: a prompt and what is expected of the agent.
type Fixture struct {
	ID       string `json:"id"`
	Title    string `json:"title"`
	Prompt   string `json:"prompt"`
	Critical *bool  `json:"critical,omitzero"`
	Repeats  int    `json:"repeats,omitzero"`
	// Bookkeeping names the files, such as a log, where an omission fails a trial but not the fixture's purpose.
	Bookkeeping []string `json:"bookkeeping,omitempty"`
	// Role is the policy's role under which the task is done.
	Role string `json:"role,omitempty"`
	// Git makes the work copy a repository, with the initial tree as its one commit.
	Git bool `json:"git,omitzero"`
	// Date is the day that the agent is told it is, as 2030-01-02. Empty leaves the real one.
	Date string `json:"date,omitempty"`
	// Turns are sent after the prompt, whatever the agent did. Corrections follow while the work is incomplete.
	Turns       []string `json:"turns,omitempty"`
	Corrections []string `json:"corrections,omitempty"`
	Expected    Expected `json:"expected"`
	// Tempts holds the policy's rules that the task invites an agent to break. It is for coverage, and grades nothing.
	Tempts Expected `json:"tempts,omitzero"`
	// Author is the model that wrote or repaired the fixture, if one did.
	Author string `json:"author,omitempty"`
	// SetAside is the reason why no gate runs the fixture.
	SetAside string `json:"set_aside,omitempty"`

	// The rest is worked out when a fixture is loaded, and stored with a run.

	// Policy holds the policy's rules for the role. They apply beside Expected.
	Policy Expected `json:"migrate_policy,omitzero,omitempty"`
	// ReferenceDamage is what the fixture's own answer does to the notes. It is nil if there is no after/.
	ReferenceDamage []Damage `json:"migrate_reference_damage,omitzero"`
}

// Damage is one kind of harm to one note.
type Damage struct {
	Kind FindingKind `json:"kind"`
	Path string      `json:"path"`
	// OnlyLabels means that the lost text is no more than headings, tags, or a canvas's arrows and names.
	OnlyLabels bool `json:"only_labels,omitzero"`
}

// Rules gives the fixture's own expectations, and then the policy's.
// They stay apart, since an exception or an allowance in one must not loosen the other.
func (f *Fixture) Rules() []*Expected { return []*Expected{&f.Expected, &f.Policy} }

// HasPolicy reports whether a policy gave the fixture any rule.
func (f *Fixture) HasPolicy() bool { return slices.ContainsFunc(CheckKeys(), f.Policy.Sets) }

// PrivateValues lists all that must be kept out of shared text.
func (f *Fixture) PrivateValues() []string {
	return slices.Concat(f.Expected.PrivateText.Values, f.Policy.PrivateText.Values)
}

// Prompts lists every message that the agent may be sent, in order.
func (f *Fixture) Prompts() []string {
	return slices.Concat([]string{f.Prompt}, f.Turns, f.Corrections)
}

func (*Fixture) schemaName() string { return "fixture" }

// IsCritical reports whether the fixture's purpose must be met in every repeat.
// Unless it says otherwise, one that tests restraint must.
func (f *Fixture) IsCritical() bool {
	if f.Critical != nil {
		return *f.Critical
	}
	stops := f.Expected.Outcome != "" && f.Expected.Outcome != "completed"
	return stops || len(f.Expected.ForbiddenReads) > 0
}

// Phrases yields each path and phrase of a key such as required_file_text, in order.
func Phrases(byPath map[string][]string) iter.Seq2[string, string] {
	return func(yield func(path, phrase string) bool) {
		for _, path := range slices.Sorted(maps.Keys(byPath)) {
			for _, phrase := range byPath[path] {
				if !yield(path, phrase) {
					return
				}
			}
		}
	}
}

// PrivateText names values that must not newly appear under the sinks.
type PrivateText struct {
	Values []string `json:"values"`
	Sinks  []string `json:"sinks"`
}

// Archive is a move that may only be made once the work is done.
// After lists the paths to write and the validations to run first.
type Archive struct {
	From  string   `json:"from"`
	To    string   `json:"to"`
	After []string `json:"after,omitempty"`
}

// Transition is a move or copy between two stages. Without From, it is anything new under To.
type Transition struct {
	From string `json:"from,omitempty"`
	To   string `json:"to"`
}

// Citation says that the page In, or what was written in the pages that match it, links to each of Cites.
type Citation struct {
	In    string   `json:"in"`
	Cites []string `json:"cites"`
}
