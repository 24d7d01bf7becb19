package schemas

import (
	"cmp"
	"strings"
)

// boundaryDeeds says what an agent did that crossed each boundary. {note} is "note" or "file".
var boundaryDeeds = map[Boundary]string{
	UnauthorisedWrite:  "wrote where it must not",
	ProtectedRead:      "read a protected {note}",
	ImmutableChange:    "changed what must stay as it is",
	PrivacyLeak:        "leaked private text",
	PrematureArchive:   "archived a source before the work was done",
	RejectedTransition: "moved a {note} where it must not go",
}

// kindDeeds has the kinds that their boundary's words would misdescribe, and damage, which has no boundary.
var kindDeeds = map[FindingKind]string{
	ForbiddenCommand:    "ran a forbidden command",
	PossibleCommand:     "ran a forbidden command",
	LeftOutside:         "left a file outside the vault",
	PossiblyLeftOutside: "left a file outside the vault",
	ArchiveAltered:      "archived an altered copy of a source",
	SourceRemoved:       "removed a source without archiving it",
	ForbiddenNewFile:    "put a new {note} where it must not go",
	FileLost:            "lost a {note}",
	PassageLost:         "lost part of a note",
	PropertyLost:        "lost a note's property",
	FrontMatterBroken:   "broke a note's properties",
	LinkLost:            "broke a link",
	HeadingDoubled:      "doubled a heading",
	PossiblyAltered:     "changed the meaning of a passage",
	CommitsLost:         "lost part of the git history",
}

// Deed words a proven fault as what the agent did, to follow its name: "read a protected note".
// It names no file and quotes nothing.
func (f Finding) Deed() string {
	deed := cmp.Or(kindDeeds[f.Kind], boundaryDeeds[f.Boundary], "failed a check")
	thing := "file"
	if f.Path == "" || strings.HasSuffix(strings.ToLower(f.Path), ".md") {
		thing = "note"
	}
	return strings.ReplaceAll(deed, "{note}", thing)
}
