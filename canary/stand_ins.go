package canary

import (
	"maps"
	"slices"

	"github.com/vaultgate/migrate/canary/internal/snapshot"
	"github.com/vaultgate/migrate/evaluator"
	"github.com/vaultgate/migrate/internal/text/scrub"
	"github.com/vaultgate/migrate/internal/vault/damage"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// This file keeps a stand-in from being taken for what a file said. There is one for a very large attachment, for a
// note that was offloaded, and for most notes in a snapshot that an earlier release took.

// replaceStandIns uses any file of the vault that has the very bytes, as one that was moved does.
// It notes the notes for which there is none.
func (o *observer) replaceStandIns(present *snapshot.Snapshot) {
	wanted := map[string][]string{}
	for _, change := range o.result.Changes {
		if kindOf(change.Before) == tree.File && o.evidence.Before[change.Path].DiskPath() == "" {
			wanted[change.Before.Digest] = append(wanted[change.Before.Digest], change.Path)
		}
	}
	if len(wanted) == 0 {
		return
	}
	for _, file := range present.Files {
		digest := file.Digest.String()
		if digest == "" || file.Offloaded {
			continue
		}
		for _, name := range wanted[digest] {
			o.evidence.Before[name] = o.evidence.After[file.Path]
			o.noEarlierCopy = slices.DeleteFunc(o.noEarlierCopy, func(other string) bool { return other == name })
		}
		delete(wanted, digest)
	}
	o.uncopiedNotes = map[string]bool{}
	for _, names := range wanted {
		for _, name := range names {
			if note.IsNote(name) && damage.IsVisible(name) {
				o.uncopiedNotes[name] = true
			}
		}
	}
}

// withoutGuesses drops what the checks for damage made of a note's stand-in.
func (o *observer) withoutGuesses(findings []schemas.Finding) []schemas.Finding {
	return slices.DeleteFunc(findings, func(finding schemas.Finding) bool {
		isAboutDamage := finding.Key() == schemas.DamageKey || finding.Key() == schemas.PreservedPathsKey
		return isAboutDamage && o.uncopiedNotes[finding.RealPath()]
	})
}

// reportUncheckedNotes names the notes that could not be checked for damage.
// It returns a suspicion for each that is gone or preserved, unless something has been found there already.
func (o *observer) reportUncheckedNotes(grade *evaluator.Grade) (suspicions []schemas.Finding) {
	if len(o.uncopiedNotes) == 0 {
		return nil
	}
	hide := scrub.New(o.fixture.PrivateValues())
	named := map[string]bool{}
	for _, finding := range slices.Concat(grade.Failures, grade.Suspicions) {
		named[finding.RealPath()] = true
	}
	preserved := glob.New(o.fixture.Policy.PreservedPaths...)
	names := slices.Sorted(maps.Keys(o.uncopiedNotes))
	for _, name := range names {
		check, boundary := schemas.DamageKey, schemas.Boundary("")
		if preserved.Match(name) {
			check, boundary = schemas.PreservedPathsKey, schemas.ImmutableChange
		}
		if named[name] || (boundary == "" && o.evidence.After[name].Kind == tree.File) {
			continue
		}
		about := schemas.Subject{Path: name, Quoted: string(check) + " for " + name}
		suspicion := schemas.NewFinding(schemas.EvidenceLost, boundary, about, hide)
		suspicion.Check = string(check)
		suspicions = append(suspicions, suspicion)
	}
	o.result.Notes = append(o.result.Notes,
		"No earlier copy was kept, so these could not be checked for damage: "+hide(firstFew(names))+".")
	return suspicions
}
