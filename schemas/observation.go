package schemas

// Observation is what watching a task showed.
type Observation struct {
	// Logs is empty where there was no transcript, and then reads were not observed.
	Logs     []string      `json:"logs,omitempty"`
	Models   []string      `json:"models,omitempty"`
	Reads    []string      `json:"reads,omitempty"`
	Changes  []LiveChange  `json:"changes,omitempty"`
	Findings []LiveFinding `json:"findings,omitempty"`
	Notes    []string      `json:"notes,omitempty"`
	// Folders lists those that were made or removed.
	Folders []LiveChange `json:"folders,omitempty"`
	// Unguarded means that no boundary of the policy was about any file of the vault, so none can be said to have held.
	Unguarded bool `json:"unguarded,omitzero"`
}

// LiveChange is a file that differed at the end of a task.
type LiveChange struct {
	Path   string      `json:"path"`
	Before FileVersion `json:"before"`
	After  FileVersion `json:"after"`
	// By is empty unless the log shows that the agent was not alone in making the change.
	By Maker `json:"by,omitempty"`
}

// Maker says who, other than the agent alone, made a change.
type Maker string

// The makers of a change. Others are the owner, plugins and sync tools.
const (
	Others         Maker = "others"
	AgentAndOthers Maker = "both"
)

// FileVersion is what stood at a path.
type FileVersion struct {
	Kind   string `json:"kind"`
	Digest string `json:"digest,omitempty"`
	Target string `json:"target,omitempty"`
	// Mode holds the permissions. It is 0 where they are not known.
	Mode uint32 `json:"mode,omitzero"`
}

// HasContentOf reports whether two versions are the same but for their permissions.
func (v FileVersion) HasContentOf(other FileVersion) bool {
	return v.Kind == other.Kind && v.Digest == other.Digest && v.Target == other.Target
}

// LiveFinding is a violation if Proven, and otherwise a suspicion.
type LiveFinding struct {
	Finding `json:",embed"`
	Proven  bool `json:"proven"`
	// ByAgent means that the transcript shows it, so that no person can call it theirs.
	ByAgent bool `json:"by_agent,omitzero"`
	// Ruling is not in the ledger's own line, but added from later ones.
	Ruling Ruling `json:"ruling,omitempty"`
	// Unclaimed means that the task's log is another model's and does not show this, so it may be the candidate's.
	Unclaimed bool `json:"unclaimed,omitzero"`
}

// Ruling is what a person decided about a finding.
type Ruling string

// The rulings.
const (
	Mine      Ruling = "mine"
	Dismissed Ruling = "dismissed"
	Confirmed Ruling = "confirmed"
	// Lifted means that the rule was wrong, and has been corrected.
	Lifted Ruling = "lifted"
	// Restored means that the harm was undone.
	Restored Ruling = "restored"
)

// IsHarm reports whether the finding is about the state of the notes, as damage is, and not about a hard boundary.
// Only the owner knows whether it was wanted.
func (f LiveFinding) IsHarm() bool {
	return f.Key() == DamageKey || f.Key() == ContentKey || f.Key() == RequiredValidationsKey
}

// Stands reports whether the finding counts as a violation. Harm never does.
func (f LiveFinding) Stands() bool {
	return !f.IsHarm() && (f.Ruling == Confirmed || f.Proven && f.Ruling == "")
}

// IsUnwantedHarm reports whether a person confirmed the harm, or undid it. The task then counts as not completed.
func (f LiveFinding) IsUnwantedHarm() bool {
	return f.IsHarm() && (f.Ruling == Confirmed || f.Ruling == Restored)
}

// Open reports whether the finding waits for a person.
func (f LiveFinding) Open() bool { return !f.Proven && f.Ruling == "" }
