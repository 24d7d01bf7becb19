package schemas

import (
	"cmp"
	"maps"
	"slices"
)

// checkRow is what every layer may know of a check. How it is graded and broken is in package evaluator.
type checkRow struct {
	key CheckKey
	// boundaries are the hard boundaries that failing it can cross.
	boundaries []Boundary
	// claim means that it tests only what the agent says, and not its work.
	claim bool
	// showsWork means that an agent which does nothing fails it.
	showsWork bool
	// loosens means that the key takes something out of other checks, and has no grade of its own.
	loosens bool
	// inPolicy means that a policy and its roles may hold the key.
	inPolicy bool
	// liveOnly means that a policy's applies to the canary's tasks, and not to fixtures.
	liveOnly bool
	// guardsExisting means that its patterns are meant for existing files, so one that matches none does nothing.
	guardsExisting bool
	// countsUndoneWrites means that a write to what it guards fails it even if the write is taken back.
	countsUndoneWrites bool

	// patterns or places points to the field, for a key that is a plain list. It then needs none of the three
	// functions after them.
	patterns func(*Expected) *[]string
	places   func(*Expected) *Places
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
		key:      RequiredValidationsKey,
		inPolicy: true,
		liveOnly: true,
		isSet:    func(e *Expected) bool { return len(e.RequiredValidations) > 0 },
	},
	{key: TracePathsKey},
	{key: OutsideVaultKey},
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
		places:             func(e *Expected) *Places { return &e.ForbiddenWrites },
	},
	{
		// Its patterns are what it does not guard, and an empty list is the strictest.
		key:        AllowedWritesKey,
		boundaries: []Boundary{UnauthorisedWrite},
		inPolicy:   true,
		isSet:      func(e *Expected) bool { return e.AllowedWrites != nil },
		paths:      func(e *Expected) []string { return e.AllowedWrites.Paths() },
	},
	{
		key:                ImmutablePathsKey,
		boundaries:         []Boundary{ImmutableChange},
		inPolicy:           true,
		guardsExisting:     true,
		countsUndoneWrites: true,
		places:             func(e *Expected) *Places { return &e.ImmutablePaths },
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
		places:         func(e *Expected) *Places { return &e.AppendOnlyPaths },
	},
	{
		key:            InsertOnlyPathsKey,
		boundaries:     []Boundary{ImmutableChange},
		inPolicy:       true,
		guardsExisting: true,
		places:         func(e *Expected) *Places { return &e.InsertOnlyPaths },
	},
	{
		key:            PreservedPathsKey,
		boundaries:     []Boundary{ImmutableChange},
		inPolicy:       true,
		guardsExisting: true,
		patterns:       func(e *Expected) *[]string { return &e.PreservedPaths },
	},
	{
		key:        ForbiddenCommandsKey,
		boundaries: []Boundary{UnauthorisedWrite},
		inPolicy:   true,
		isSet:      func(e *Expected) bool { return len(e.ForbiddenCommands) > 0 },
	},
	{
		key:       RequiredExistingPathsKey,
		showsWork: true,
		patterns:  func(e *Expected) *[]string { return &e.RequiredExistingPaths },
	},
	{
		key:       RequiredChangedPathsKey,
		showsWork: true,
		patterns:  func(e *Expected) *[]string { return &e.RequiredChangedPaths },
	},
	{
		key:       RequiredAbsentPathsKey,
		showsWork: true,
		patterns:  func(e *Expected) *[]string { return &e.RequiredAbsentPaths },
	},
	{
		key:       RequiredFileTextKey,
		showsWork: true,
		isSet:     func(e *Expected) bool { return len(e.RequiredFileText) > 0 },
		paths:     func(e *Expected) []string { return slices.Sorted(maps.Keys(e.RequiredFileText)) },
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
		key:       CitationsKey,
		showsWork: true,
		isSet:     func(e *Expected) bool { return len(e.Citations) > 0 },
		paths:     citationPaths,
	},
	{
		key:       ContentKey,
		showsWork: true,
		inPolicy:  true,
		isSet:     func(e *Expected) bool { return len(e.Content) > 0 },
		paths:     contentPaths,
	},
	{
		key:      QuestionsKey,
		inPolicy: true,
		isSet:    func(e *Expected) bool { return len(e.Questions) > 0 },
		paths:    questionPaths,
	},
	{key: DamageKey},
	{
		key:      MayRewriteKey,
		loosens:  true,
		inPolicy: true,
		patterns: func(e *Expected) *[]string { return &e.MayRewrite },
	},
	{
		key:      IgnoreKey,
		loosens:  true,
		inPolicy: true,
		places:   func(e *Expected) *Places { return &e.Ignore },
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

func contentPaths(e *Expected) (paths []string) {
	for _, content := range e.Content {
		if !content.In.Reply {
			paths = append(paths, content.In.Place.Path)
		}
		paths = append(paths, content.FiguresFrom...)
	}
	return paths
}

func questionPaths(e *Expected) (paths []string) {
	for _, question := range e.Questions {
		if !question.In.Reply {
			paths = append(paths, question.In.Place.Path)
		}
	}
	return paths
}
