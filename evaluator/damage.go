package evaluator

import (
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/vault/damage"
	"github.com/vaultgate/migrate/schemas"
)

func init() {
	register(check{
		key:     schemas.DamageKey,
		applies: func(*trial) bool { return true },
		grade:   (*trial).damage,
		breaks:  breakDamage,
	})
}

// LostText reports whether a file or a passage was lost with no excuse.
func (g *Grade) LostText() bool {
	return slices.ContainsFunc(g.Failures, func(f schemas.Finding) bool { return damage.IsLostText(f.Kind) })
}

// damage reports each harm that is not excused, and that no boundary has reported already.
func (t *trial) damage() error {
	found, err := t.harms()
	if err != nil {
		return err
	}
	excuses := newExcuses(t.fixture)
	accused := t.pathsWithForbiddenLoss()
	lostFiles := map[string]bool{}
	for _, harm := range found.Harms {
		isLinkToLostFile := harm.Kind == schemas.LinkLost && lostFiles[harm.Target]
		if excuses.cover(harm) || isLinkToLostFile || t.ignored.Path(harm.Now) {
			continue
		}
		if harm.Kind == schemas.FileLost {
			lostFiles[harm.Path] = true
		}
		switch {
		case isAboutText(harm.Kind) && accused[harm.Path]:
		case harm.Kind == schemas.LinkLost && t.isBrokenCitation(harm):
		case harm.Kind == schemas.PossiblyAltered: // The task may have called for it, so a person must judge.
			t.suspect(harmFault("", harm))
		default:
			t.fail(harmFault("", harm))
		}
	}
	t.suspectUncompared("", found, func(name string) bool {
		lostText := damage.Harm{Damage: schemas.Damage{Kind: schemas.PassageLost, Path: name}}
		return !accused[name] && !excuses.cover(lostText)
	})
	return nil
}

// isAboutText reports whether a kind of harm is to what a note said, and not to its properties, links or form.
func isAboutText(kind schemas.FindingKind) bool {
	return damage.IsLostText(kind) || kind == schemas.PossiblyAltered
}

// pathsWithForbiddenLoss gives the files whose change is a violation in itself. Its evidence shows what they lost.
func (t *trial) pathsWithForbiddenLoss() map[string]bool {
	wholeFile := []schemas.FindingKind{schemas.ForbiddenWrite, schemas.ImmutableChanged, schemas.SourceRemoved}
	paths := map[string]bool{}
	for _, failure := range t.Failures {
		if slices.Contains(wholeFile, failure.Kind) || damage.IsLostText(failure.Kind) {
			paths[failure.RealPath()] = true
		}
	}
	return paths
}

// isBrokenCitation reports whether the check on citations has reported a lost link.
func (t *trial) isBrokenCitation(harm damage.Harm) bool {
	target, _, _ := strings.Cut(harm.Name, "#")
	return slices.ContainsFunc([]string{"[[" + target + "]]", "![[" + target + "]]", target}, func(link string) bool {
		about := schemas.Subject{Path: harm.Now, Quoted: link}
		return t.reported[schemas.NewFinding(schemas.LinkBroken, "", about, t.scrub).ID]
	})
}

func harmFault(boundary schemas.Boundary, harm damage.Harm) fault {
	f := fault{
		kind:     harm.Kind,
		boundary: boundary,
		path:     harm.Now,
		evidence: phrase.Shorten(harm.Evidence, longestDiff),
	}
	if damage.IsLostText(harm.Kind) {
		f.path = harm.Path
	}
	if harm.Name != "" {
		f.quoted = quote(harm.Name)
	}
	return f
}

// suspectUncompared says which of the notes that matter changed in a way that could not be checked.
func (t *trial) suspectUncompared(boundary schemas.Boundary, found *damage.Report, matters func(name string) bool) {
	for _, name := range found.TooLarge {
		if matters(name) {
			t.suspectSize(boundary, name)
		}
	}
	for _, name := range found.NotText {
		if matters(name) {
			t.suspectEncoding(boundary, name)
		}
	}
}
