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
}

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
