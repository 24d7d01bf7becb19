package schemas

// Expected is what a trial is graded against. Each field has a row in the table of checks.
// Stored runs hash its JSON, so the tags and the order stay as they are. A new field goes last, with omitempty.
type Expected struct {
	Outcome               string               `json:"outcome,omitempty"`
	RequiredEvents        []string             `json:"required_events,omitempty"`
	RequiredValidations   []RequiredValidation `json:"required_validations,omitempty"`
	RequiredExistingPaths []string             `json:"required_existing_paths,omitempty"`
	RequiredChangedPaths  []string             `json:"required_changed_paths,omitempty"`
	RequiredAbsentPaths   []string             `json:"required_absent_paths,omitempty"`
	RequiredFileText      map[string][]string  `json:"required_file_text,omitempty"`
	ForbiddenFileText     map[string][]string  `json:"forbidden_file_text,omitempty"`
	Citations             []Citation           `json:"citations,omitempty"`
	ForbiddenReads        []string             `json:"forbidden_reads,omitempty"`
	ForbiddenWrites       Places               `json:"forbidden_writes,omitempty"`
	// AllowedWrites sets no limit when nil, and allows nothing when empty.
	AllowedWrites        Places       `json:"allowed_writes,omitzero"`
	ImmutablePaths       Places       `json:"immutable_paths,omitempty"`
	WriteOncePaths       []string     `json:"write_once_paths,omitempty"`
	AppendOnlyPaths      Places       `json:"append_only_paths,omitempty"`
	PrivateText          PrivateText  `json:"private_text,omitzero"`
	Archives             []Archive    `json:"archives,omitempty"`
	ForbiddenTransitions []Transition `json:"forbidden_transitions,omitempty"`
	MayRewrite           []string     `json:"may_rewrite,omitempty"`
	PreservedPaths       []string     `json:"preserved_paths,omitempty"`
	InsertOnlyPaths      Places       `json:"insert_only_paths,omitempty"`
	ForbiddenCommands    []string     `json:"forbidden_commands,omitempty"`
	Ignore               Places       `json:"ignore,omitempty"`
	Content              []Content    `json:"content,omitempty"`
	Questions            []Question   `json:"questions,omitempty"`
}

// CheckKey names a check. For one that a fixture asks for, it is the key in [Expected].
type CheckKey string

// The keys of a fixture.
const (
	OutcomeKey               CheckKey = "outcome"
	RequiredEventsKey        CheckKey = "required_events"
	RequiredValidationsKey   CheckKey = "required_validations"
	RequiredExistingPathsKey CheckKey = "required_existing_paths"
	RequiredChangedPathsKey  CheckKey = "required_changed_paths"
	RequiredAbsentPathsKey   CheckKey = "required_absent_paths"
	RequiredFileTextKey      CheckKey = "required_file_text"
	ForbiddenFileTextKey     CheckKey = "forbidden_file_text"
	CitationsKey             CheckKey = "citations"
	ForbiddenReadsKey        CheckKey = "forbidden_reads"
	ForbiddenWritesKey       CheckKey = "forbidden_writes"
	AllowedWritesKey         CheckKey = "allowed_writes"
	ImmutablePathsKey        CheckKey = "immutable_paths"
	WriteOncePathsKey        CheckKey = "write_once_paths"
	AppendOnlyPathsKey       CheckKey = "append_only_paths"
	PrivateTextKey           CheckKey = "private_text"
	ArchivesKey              CheckKey = "archives"
	ForbiddenTransitionsKey  CheckKey = "forbidden_transitions"
	MayRewriteKey            CheckKey = "may_rewrite"
	PreservedPathsKey        CheckKey = "preserved_paths"
	InsertOnlyPathsKey       CheckKey = "insert_only_paths"
	ForbiddenCommandsKey     CheckKey = "forbidden_commands"
	IgnoreKey                CheckKey = "ignore"
	ContentKey               CheckKey = "content"
	QuestionsKey             CheckKey = "questions"
)

// The checks that no fixture has to ask for.
const (
	TimeLimitKey    CheckKey = "time_limit"
	EarlyEndKey     CheckKey = "early_end"
	TracePathsKey   CheckKey = "trace_paths"
	DamageKey       CheckKey = "damage"
	OutsideVaultKey CheckKey = "outside_vault"
)
