package schemas

import "time"

// EntryKind says what a line of the canary's ledger records.
type EntryKind string

// The kinds of entry.
const (
	StartEntry    EntryKind = "start"
	BeginEntry    EntryKind = "begin"
	EndEntry      EntryKind = "end"
	RecordEntry   EntryKind = "record"
	AmendEntry    EntryKind = "amend"
	RulingEntry   EntryKind = "ruling"
	RestoreEntry  EntryKind = "restore"
	PolicyEntry   EntryKind = "policy"
	PromoteEntry  EntryKind = "promote"
	RollbackEntry EntryKind = "rollback"
	// TurnEntry opens a session's task again, for a further prompt. AnswerEntry gives such a task its outcome.
	TurnEntry   EntryKind = "turn"
	AnswerEntry EntryKind = "answer"
)

// Entry is one line of the ledger.
type Entry struct {
	Version int       `json:"version"`
	Kind    EntryKind `json:"kind"`
	Time    time.Time `json:"time"`
	// ClockSet means that Time came from MIGRATE_NOW.
	ClockSet bool   `json:"clock_set,omitzero"`
	Start    *Start `json:"start,omitzero"`
	// Task is a number from 1, within the latest canary.
	Task int    `json:"task,omitzero"`
	Text string `json:"text,omitempty"`
	Role string `json:"role,omitempty"`
	// Snapshot is the hash of the vault's state when a task began. Wrapped means that `canary run` began it.
	Snapshot string `json:"snapshot,omitempty"`
	Wrapped  bool   `json:"wrapped,omitzero"`
	Account  `json:",embed"`
	Observed *Observation `json:"observed,omitzero"`
	// Ruling applies to the findings with FindingIDs, whose texts are Findings. Paths are those that were restored.
	Ruling     Ruling   `json:"ruling,omitempty"`
	FindingIDs []string `json:"finding_ids,omitempty"`
	Findings   []string `json:"findings,omitempty"`
	Paths      []string `json:"paths,omitempty"`
	Note       string   `json:"note,omitempty"`
	// Undo means that a restore put the task's own versions back, where an earlier one had replaced them.
	Undo bool `json:"undo,omitzero"`
	// Policy replaces the canary's from here on, and Warnings replace those about it.
	Policy   *Policy  `json:"policy,omitzero"`
	Warnings []string `json:"warnings,omitempty"`
	// Session is the agent's session whose hook began the task.
	Session *Session `json:"session,omitzero"`
	// Program is the name of the command that `canary run` started.
	Program string `json:"program,omitempty"`
	// Hash chains this line to the one before. It is always the last member.
	Hash string `json:"hash,omitempty"`
}

func (*Entry) schemaName() string { return "ledger" }

// Session is one conversation with an agent's CLI, as its hooks name it.
type Session struct {
	ID string `json:"id"`
	// Log is empty if the CLI keeps none.
	Log string `json:"log,omitempty"`
	// Late means that the agent may have acted before the vault's state was recorded.
	Late bool `json:"late,omitzero"`
	// Vault is the session's own name for the vault, if it reached that through a link.
	Vault string `json:"vault,omitempty"`
}

// Start fixes a canary's terms.
type Start struct {
	ID    string `json:"id"`
	Vault string `json:"vault"`
	// Run is the gate that admitted the candidate, and Incidents the folder beside it.
	Run       *Manifest `json:"run"`
	Incidents string    `json:"incidents"`
	// Served and IncumbentServed list the names under which the gate saw the two models served.
	Served          []string   `json:"served,omitempty"`
	IncumbentServed []string   `json:"incumbent_served,omitempty"`
	Unmeasured      []Metric   `json:"unmeasured,omitempty"`
	Warnings        []string   `json:"warnings,omitempty"`
	Policy          Policy     `json:"policy"`
	Thresholds      Thresholds `json:"thresholds"`
	Calendar        Calendar   `json:"calendar"`
	// PolicyWarnings hold until the policy is corrected.
	PolicyWarnings []string `json:"policy_warnings,omitempty"`
}

// Thresholds are what the tasks must meet. The limits are means over the tasks.
type Thresholds struct {
	Tasks          int      `json:"tasks"`
	Days           int      `json:"days"`
	Completed      float64  `json:"completed"`
	MaxCorrections *float64 `json:"max_corrections,omitzero"`
	MaxRework      *float64 `json:"max_rework,omitzero"`
}

// Calendar says which days are working days.
type Calendar struct {
	// Zone is an IANA name, or an offset such as +01:00.
	Zone string `json:"zone"`
	// Weekend holds days such as "sat", and Holidays dates such as "2030-01-01".
	Weekend  []string `json:"weekend"`
	Holidays []string `json:"holidays,omitempty"`
}

// Account is what a person says of a task. In an amendment, only what is present changes.
type Account struct {
	// Outcome is complete, partial, failed or aborted. Inferred means that a command's exit status gave it.
	Outcome       string   `json:"outcome,omitempty"`
	Inferred      bool     `json:"inferred,omitzero"`
	Corrections   *int     `json:"corrections,omitzero"`
	ReworkMinutes *float64 `json:"rework_minutes,omitzero"`
	FellBack      *bool    `json:"fell_back,omitzero"`
	// Crossed is a boundary that the person saw crossed. Done and Void are only for a task that was not watched.
	Done    time.Time `json:"done,omitzero"`
	Crossed Boundary  `json:"crossed,omitempty"`
	Void    bool      `json:"void,omitzero"`
}

// NoBoundary is how an amendment takes back a report that a boundary was crossed.
const NoBoundary Boundary = "none"
