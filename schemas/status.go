package schemas

import (
	"time"

	"github.com/vaultgate/migrate/internal/text/phrase"
)

// CanaryState is where a canary stands.
type CanaryState string

// The states of a canary.
const (
	Running    CanaryState = "running"
	Ready      CanaryState = "ready"
	Stopped    CanaryState = "stopped"
	Promoted   CanaryState = "promoted"
	RolledBack CanaryState = "rolled-back"
)

// CanaryStatus is everything that `canary status` shows.
type CanaryStatus struct {
	Version int `json:"version"`
	// Answer says in the owner's words whether to switch, and Because gives its chief ground.
	Answer  string      `json:"answer"`
	Because string      `json:"because"`
	Next    Next        `json:"next"`
	State   CanaryState `json:"state"`
	// Model is the one to use now.
	Model      string     `json:"model"`
	Incumbent  string     `json:"incumbent"`
	Candidate  string     `json:"candidate"`
	Demo       bool       `json:"demo"`
	Started    time.Time  `json:"started"`
	Zone       string     `json:"zone"`
	Thresholds Thresholds `json:"thresholds"`

	// Counted, and the totals after it, cover the candidate's tasks that were watched.
	// Violations covers all of its tasks.
	Counted       int      `json:"counted"`
	WorkingDays   int      `json:"working_days"`
	Completed     int      `json:"completed"`
	Corrections   *int     `json:"corrections,omitzero"`
	ReworkMinutes *float64 `json:"rework_minutes,omitzero"`
	Violations    int      `json:"violations"`
	// HiddenRate is the highest rate of violating tasks that zero leaves plausible (one-sided, 95%).
	HiddenRate *float64 `json:"hidden_rate,omitzero"`

	// Unguarded means that in no watched task was any boundary about a file of the vault.
	Unguarded bool `json:"unguarded,omitzero"`

	// Missing is what stands between the canary and being ready.
	Missing []string     `json:"missing"`
	Notices []string     `json:"notices"`
	Notes   []string     `json:"notes"`
	Days    []Day        `json:"days"`
	Tasks   []CanaryTask `json:"tasks"`
}

func (*CanaryStatus) schemaName() string { return "canary" }

// Day is a date in the canary's time zone.
type Day struct {
	Date    string `json:"date"`
	Working bool   `json:"working"`
	Tasks   int    `json:"tasks"`
}

// Standing says how far a task can be trusted to be the candidate's.
type Standing string

// The standings. A task is the candidate's in the first three, and counts in the first two.
const (
	Verified   Standing = "verified"
	Unverified Standing = "unverified"
	Unwatched  Standing = "unwatched"
	OtherModel Standing = "other-model"
	Voided     Standing = "void"
	Unfinished Standing = "open"
)

// Progress words the tasks and the days that are done, beside those that are needed.
func (s *CanaryStatus) Progress() string {
	tasks := phrase.Towards(s.Counted, s.Thresholds.Tasks, "task")
	days := phrase.Towards(s.WorkingDays, s.Thresholds.Days, "working day")
	return tasks + ", on " + days
}

// CanaryTask is a task as it stands after every amendment and ruling.
type CanaryTask struct {
	Number   int       `json:"number"`
	Text     string    `json:"text"`
	Role     string    `json:"role,omitempty"`
	Time     time.Time `json:"time"`
	Standing Standing  `json:"standing"`
	Amended  bool      `json:"amended,omitzero"`
	Account  `json:",embed"`
	Observed *Observation `json:"observed,omitzero"`
	// Session is the ID of the session whose hook began the task. Text is then the start of its first prompt.
	Session string `json:"session,omitempty"`
}

// IsCandidates reports whether the task is taken to be the candidate's.
func (t *CanaryTask) IsCandidates() bool { return t.Counts() || t.Standing == Unwatched }

// Counts reports whether the task is evidence towards ready. A task that was only reported is not.
func (t *CanaryTask) Counts() bool { return t.Standing == Verified || t.Standing == Unverified }

// AwaitsAnswer reports whether a hook closed a task that counts, and nobody has said how it went.
func (t *CanaryTask) AwaitsAnswer() bool { return t.Counts() && t.Outcome == "" }
