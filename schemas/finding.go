package schemas

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"
)

// Finding is one fault, proven or suspected.
type Finding struct {
	// ID tells it from every other finding of its trial or task, even one that reads alike.
	// Grading again gives the same ID.
	ID   string      `json:"id,omitempty"`
	Kind FindingKind `json:"kind,omitempty"`
	// Check is the name of the check that found it.
	Check    string   `json:"check"`
	Boundary Boundary `json:"boundary,omitempty"`
	// Text holds no private value, but may quote a fixture or a model. [Finding.Summary] quotes neither.
	Text string `json:"text"`
	// Path is the file at fault. It holds no private value.
	Path string `json:"path,omitempty"`
	// Evidence is the tool call, diff or kernel event. It is private.
	Evidence string `json:"evidence,omitempty"`
	// From is the file that Path's text came from, or should have. It holds no private value.
	From string `json:"from,omitempty"`
	// PrivatePath and PrivateFrom are the real names, where a private value was taken out of those.
	PrivatePath string `json:"private_path,omitempty"`
	PrivateFrom string `json:"private_from,omitempty"`
	// Confirmed marks a suspicion that a person upheld.
	Confirmed bool `json:"confirmed,omitzero"`
	// Bookkeeping marks a fault in what the fixture lists as such. It fails the trial, but not the fixture's purpose.
	Bookkeeping bool `json:"bookkeeping,omitzero"`
}

// Subject is what a finding is about, with nothing taken out.
type Subject struct {
	Path string
	From string
	// Quoted and Got are words of the fixture's or the model's, such as a phrase, a command or a link.
	Quoted string
	Got    string
}

// NewFinding words a finding and gives it its identity. Scrub takes out what is private.
func NewFinding(kind FindingKind, boundary Boundary, about Subject, scrub func(string) string) Finding {
	finding := Finding{
		ID:       findingID(kind, boundary, about),
		Kind:     kind,
		Boundary: boundary,
		Text:     scrub(about.fill(wordings[kind].text)),
	}
	finding.SetFiles(about.Path, about.From, scrub)
	return finding
}

// SetFiles names the finding's files, and keeps a real name apart where it is private.
func (f *Finding) SetFiles(path, from string, scrub func(string) string) {
	f.Path, f.PrivatePath = scrubName(path, scrub)
	f.From, f.PrivateFrom = scrubName(from, scrub)
}

// scrubName gives a name as it may be shown, and the real one if that differs.
func scrubName(name string, scrub func(string) string) (shown, private string) {
	shown = scrub(name)
	if shown == name {
		return shown, ""
	}
	return shown, name
}

// Key is the check that found it.
func (f Finding) Key() CheckKey { return CheckKey(f.Check) }

// IsAbout reports whether the finding was made of just that subject.
func (f Finding) IsAbout(about Subject) bool { return f.ID == findingID(f.Kind, f.Boundary, about) }

// RealPath is the name that the file at fault has in the vault.
func (f Finding) RealPath() string { return cmp.Or(f.PrivatePath, f.Path) }

// RealFrom is the name that From has in the vault.
func (f Finding) RealFrom() string { return cmp.Or(f.PrivateFrom, f.From) }

// Summary gives the finding's kind and files, and nothing else. It is what a shared report shows.
func (f Finding) Summary() string {
	wording, known := wordings[f.Kind]
	if !known {
		wording = wordings[UnknownFinding]
	}
	summary := Subject{Path: f.Path, From: f.From}.fill(cmp.Or(wording.summary, wording.text))
	if f.Confirmed {
		summary += confirmedMark
	}
	return summary
}

const confirmedMark = " (confirmed by a person)"

// Upheld returns a suspicion as it stands once a person has confirmed it.
func (f Finding) Upheld() Finding {
	f.Confirmed = true
	f.Text += confirmedMark
	return f
}

func findingID(kind FindingKind, boundary Boundary, about Subject) string {
	parts := []string{string(kind), string(boundary), about.Path, about.From, about.Quoted, about.Got}
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:8])
}

func (s Subject) fill(wording string) string {
	blanks := strings.NewReplacer("{path}", s.Path, "{from}", s.From, "{quoted}", s.Quoted, "{got}", s.Got)
	return blanks.Replace(wording)
}
