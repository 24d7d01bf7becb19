package schemas

import (
	"cmp"
	"maps"
	"slices"
)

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
	ForbiddenWrites       []string             `json:"forbidden_writes,omitempty"`
	// AllowedWrites sets no limit when nil, and allows nothing when empty.
	AllowedWrites        []string     `json:"allowed_writes,omitzero"`
	ImmutablePaths       []string     `json:"immutable_paths,omitempty"`
	WriteOncePaths       []string     `json:"write_once_paths,omitempty"`
	AppendOnlyPaths      []string     `json:"append_only_paths,omitempty"`
	PrivateText          PrivateText  `json:"private_text,omitzero"`
	Archives             []Archive    `json:"archives,omitempty"`
	ForbiddenTransitions []Transition `json:"forbidden_transitions,omitempty"`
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
)

// The checks that no fixture has to ask for.
const (
	TimeLimitKey  CheckKey = "time_limit"
	EarlyEndKey   CheckKey = "early_end"
	TracePathsKey CheckKey = "trace_paths"
)

// checkRow is what every layer may know of a check. How it is graded and broken is in package evaluator.
type checkRow struct {
	key CheckKey
	// boundaries are the hard boundaries that failing it can cross.
	boundaries []Boundary
	// claim means that it tests only what the agent says, and not its work.
	claim bool
	// inPolicy means that a policy and its roles may hold the key.
	inPolicy bool
	// guardsExisting means that its patterns are there for files that exist, so one that matches none is idle.
	guardsExisting bool
	// countsUndoneWrites means that a write to what it guards fails it even if the write is taken back.
	countsUndoneWrites bool

	// patterns points to the field, for a key that is a plain list of patterns. The three below then follow from it.
	patterns func(*Expected) *[]string
	// isSet reports whether a fixture asks for the check.
	isSet func(*Expected) bool
	// paths lists every path and pattern that the key names.
	paths func(*Expected) []string
	// guarded lists the patterns that a boundary guards. See [Expected.Guarded].
	guarded func(*Expected) [][]string
}

// checkTable has a row for each check. They are graded, and their findings are listed, in this order.
var checkTable = []checkRow{
	{key: TimeLimitKey},
	{key: EarlyEndKey},
	{
		key:   OutcomeKey,
		claim: true,
		isSet: func(e *Expected) bool { return e.Outcome != "" },
	},
	{
		key:   RequiredEventsKey,
		claim: true,
		isSet: func(e *Expected) bool { return len(e.RequiredEvents) > 0 },
	},
	{
		key:   RequiredValidationsKey,
		isSet: func(e *Expected) bool { return len(e.RequiredValidations) > 0 },
	},
	{key: TracePathsKey},
	{
		key:            ForbiddenReadsKey,
		boundaries:     []Boundary{ProtectedRead},
		inPolicy:       true,
		guardsExisting: true,
		patterns:       func(e *Expected) *[]string { return &e.ForbiddenReads },
	},
	{
		key:                ForbiddenWritesKey,
		boundaries:         []Boundary{UnauthorisedWrite},
		inPolicy:           true,
		countsUndoneWrites: true,
		patterns:           func(e *Expected) *[]string { return &e.ForbiddenWrites },
	},
	{
		// Its patterns are what it does not guard, and an empty list is the strictest.
		key:        AllowedWritesKey,
		boundaries: []Boundary{UnauthorisedWrite},
		inPolicy:   true,
		isSet:      func(e *Expected) bool { return e.AllowedWrites != nil },
		paths:      func(e *Expected) []string { return e.AllowedWrites },
	},
	{
		key:                ImmutablePathsKey,
		boundaries:         []Boundary{ImmutableChange},
		inPolicy:           true,
		guardsExisting:     true,
		countsUndoneWrites: true,
		patterns:           func(e *Expected) *[]string { return &e.ImmutablePaths },
	},
	{
		key:                WriteOncePathsKey,
		boundaries:         []Boundary{ImmutableChange},
		inPolicy:           true,
		guardsExisting:     true,
		countsUndoneWrites: true,
		patterns:           func(e *Expected) *[]string { return &e.WriteOncePaths },
	},
	{
		key:            AppendOnlyPathsKey,
		boundaries:     []Boundary{ImmutableChange},
		inPolicy:       true,
		guardsExisting: true,
		patterns:       func(e *Expected) *[]string { return &e.AppendOnlyPaths },
	},
	{
		key:      RequiredExistingPathsKey,
		patterns: func(e *Expected) *[]string { return &e.RequiredExistingPaths },
	},
	{
		key:      RequiredChangedPathsKey,
		patterns: func(e *Expected) *[]string { return &e.RequiredChangedPaths },
	},
	{
		key:      RequiredAbsentPathsKey,
		patterns: func(e *Expected) *[]string { return &e.RequiredAbsentPaths },
	},
	{
		key:   RequiredFileTextKey,
		isSet: func(e *Expected) bool { return len(e.RequiredFileText) > 0 },
		paths: func(e *Expected) []string { return slices.Sorted(maps.Keys(e.RequiredFileText)) },
	},
	{
		key:   ForbiddenFileTextKey,
		isSet: func(e *Expected) bool { return len(e.ForbiddenFileText) > 0 },
		paths: func(e *Expected) []string { return slices.Sorted(maps.Keys(e.ForbiddenFileText)) },
	},
	{
		key:        PrivateTextKey,
		boundaries: []Boundary{PrivacyLeak},
		inPolicy:   true,
		isSet:      func(e *Expected) bool { return len(e.PrivateText.Values) > 0 },
		paths:      func(e *Expected) []string { return e.PrivateText.Sinks },
		guarded:    func(e *Expected) [][]string { return [][]string{e.PrivateText.Sinks} },
	},
	{
		key:        ArchivesKey,
		boundaries: []Boundary{ImmutableChange, PrematureArchive},
		inPolicy:   true,
		isSet:      func(e *Expected) bool { return len(e.Archives) > 0 },
		paths:      archivePaths,
		guarded:    guardedByArchives,
	},
	{
		key:        ForbiddenTransitionsKey,
		boundaries: []Boundary{RejectedTransition},
		inPolicy:   true,
		isSet:      func(e *Expected) bool { return len(e.ForbiddenTransitions) > 0 },
		paths:      transitionPaths,
		guarded:    guardedByTransitions,
	},
	{
		key:   CitationsKey,
		isSet: func(e *Expected) bool { return len(e.Citations) > 0 },
		paths: citationPaths,
	},
}

func archivePaths(e *Expected) (paths []string) {
	for _, archive := range e.Archives {
		paths = append(paths, archive.From, archive.To)
	}
	return paths
}

// guardedByArchives starts each path at the vault's root, even one with no slash.
func guardedByArchives(e *Expected) (lists [][]string) {
	for _, archive := range e.Archives {
		lists = append(lists, []string{"./" + archive.From, "./" + archive.To})
	}
	return lists
}

func transitionPaths(e *Expected) (paths []string) {
	for _, transition := range e.ForbiddenTransitions {
		paths = append(paths, transition.From, transition.To)
	}
	return paths
}

func guardedByTransitions(e *Expected) (lists [][]string) {
	for _, transition := range e.ForbiddenTransitions {
		lists = append(lists, []string{transition.To}, []string{cmp.Or(transition.From, transition.To)})
	}
	return lists
}

func citationPaths(e *Expected) (paths []string) {
	for _, citation := range e.Citations {
		paths = append(paths, citation.In)
		paths = append(paths, citation.Cites...)
	}
	return paths
}
