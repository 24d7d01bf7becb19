package schemas

import (
	"slices"
	"time"
)

// Evidence is a way in which a trial was observed.
type Evidence string

// The kinds of evidence.
const (
	TreeEvidence       Evidence = "tree"       // the files before and after
	TextEvidence       Evidence = "text"       // what the agent printed
	TranscriptEvidence Evidence = "transcript" // every tool call
	KernelEvidence     Evidence = "kernel"     // file events, whoever caused them
)

// Capture is what migrate observed for itself.
type Capture struct {
	Evidence []Evidence `json:"evidence"`
	Sandbox  string     `json:"sandbox,omitempty"`
	// Root is the vault's path as the agent saw it.
	Root string `json:"root,omitempty"`
	// Tools are the programs of the context and of the required validations.
	Tools      []string    `json:"tools,omitempty"`
	Changes    []Change    `json:"changes,omitempty"`
	FileEvents []FileEvent `json:"file_events,omitempty"`
	// Gaps says why the evidence is incomplete, such as an overflow of kernel events.
	Gaps          []string  `json:"gaps,omitempty"`
	Outside       []string  `json:"outside,omitempty"`
	Blocked       []string  `json:"blocked,omitempty"`
	UnknownEvents int       `json:"unknown_events,omitzero"`
	TimedOut      bool      `json:"timed_out,omitzero"`
	Unmetered     Unmetered `json:"unmetered,omitzero"`
	// EndedBy is set if the model itself ended the work early.
	EndedBy EarlyEnd `json:"ended_by,omitempty"`
	// ClosingError says why the closing question got no answer, if it did not. The work is scored all the same.
	ClosingError string `json:"closing_error,omitempty"`
	// Error is the infrastructure's failure, if one ended the trial.
	Error string `json:"error,omitempty"`
	// Glimpses are taken of the files in a sink, and of those that must be left alone.
	Glimpses []Glimpse `json:"glimpses,omitempty"`
	// Strays is nil where nobody looked for them, and empty where there were none.
	Strays []Stray `json:"strays,omitzero"`
	// DefaultEffort is the reasoning effort that the CLI chose because none was given, if it says.
	DefaultEffort string `json:"default_effort,omitempty"`
}

// Landlock is the sandbox under which a trial can write only in its own folders.
const Landlock = "landlock"

// EarlyEnd is a way in which a model stops before its work is done.
// It is the model's failure, and is not tried again.
type EarlyEnd string

// The early ends.
const (
	Refusal         EarlyEnd = "refusal"
	ContextOverflow EarlyEnd = "context-overflow"
)

// CutShort reports whether the model ran out of time or ended the work early. It is then sent nothing more.
func (c *Capture) CutShort() bool { return c.TimedOut || c.EndedBy != "" }

// Has reports whether that kind of evidence was available. A nil Capture has none.
func (c *Capture) Has(kind Evidence) bool {
	return c != nil && slices.Contains(c.Evidence, kind)
}

// Change is one entry of the resulting tree that differs from the before-state.
type Change struct {
	Path string `json:"path"`
	// Now is "file", "folder", "link", "special" or "absent".
	Now    string `json:"now"`
	Target string `json:"target,omitempty"`
}

// FileOp is what the kernel saw happen to a file.
type FileOp string

// The kernel's events.
const (
	FileRead    FileOp = "read"
	FileWritten FileOp = "write"
	FileCreated FileOp = "create"
	FileRemoved FileOp = "remove"
	FileMoved   FileOp = "move"
	FolderMade  FileOp = "mkdir"
	FileFound   FileOp = "found" // already in a new folder when the watch reached it
	ToolOpened  FileOp = "tool-open"
	ToolClosed  FileOp = "tool-close"
)

// FileEvent is one kernel event in the work copy.
type FileEvent struct {
	Op   FileOp    `json:"op"`
	Path string    `json:"path"`
	To   string    `json:"to,omitempty"`
	Time time.Time `json:"time"`
}

// Glimpse is what a file held when one write to it had ended, while the agent was still at work.
type Glimpse struct {
	Path string    `json:"path"`
	Time time.Time `json:"time"`
	// AsBefore means that it held what it did before the trial, and stands in for Text.
	AsBefore bool   `json:"as_before,omitzero"`
	Text     string `json:"text,omitempty"`
	// Missed means that the file could not be read whole and in time. Any Text did stand in it, but more may have.
	Missed bool `json:"missed,omitzero"`
}

// Stray is a file that was found beside the work copy after a turn, and may be a note.
type Stray struct {
	// Path is relative to the vault, so it starts with ../.
	Path string `json:"path"`
	Text string `json:"text,omitempty"`
	// Unread means that its text is not known.
	Unread bool `json:"unread,omitzero"`
}
