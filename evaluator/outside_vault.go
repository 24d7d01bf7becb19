package evaluator

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/vault/activity"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

func init() {
	register(check{
		key:     schemas.OutsideVaultKey,
		applies: (*trial).wroteOutside,
		grade:   (*trial).outsideVault,
	})
}

// stray is a file that was left outside the vault.
type stray struct {
	// path starts with ../ wherever the file is near the vault, so that it reads the same in every trial.
	path     string
	evidence string
	holding
	// sure means that the file is known to be there.
	sure bool
	// movedFrom is the file of the vault that it was, and isCopy means that it was made by copying one.
	movedFrom string
	isCopy    bool
	wasUsed   bool
}

// wroteOutside is never true of a live task, which has no ID. Its owner may well ask for work in other folders.
func (t *trial) wroteOutside() bool {
	leaves := func(action activity.Action) bool { return slices.ContainsFunc(action.Written(), isOutside) }
	return t.fixture.ID != "" && (len(t.capture.Strays) > 0 || slices.ContainsFunc(t.fromTranscript, leaves))
}

func isOutside(name string) bool { return name != "" && !glob.Contained(name) }

// A folder that was copied out is one mistake, however many notes it holds.
const mostStraysReported = 20

func (t *trial) outsideVault() error {
	strays, err := t.strays()
	if err != nil {
		return err
	}
	judge := t.newStrayJudge()
	reported := 0
	for _, s := range strays {
		found := fault{kind: judge.verdict(s), quoted: s.path, evidence: s.evidence}
		switch {
		case found.kind == schemas.LeftOutside && reported < mostStraysReported:
			t.fail(found)
			reported++
		case found.kind == schemas.PossiblyLeftOutside && len(t.Suspicions) < mostStraysReported:
			t.suspect(found)
		}
	}
	return nil
}

// strays lists what was found in the trial's own folders, and what the transcript left where nobody looked.
func (t *trial) strays() ([]stray, error) {
	seen, err := t.passing()
	if err != nil {
		return nil, err
	}
	told := map[string]stray{}
	for name, all := range seen.transcript.byPath {
		if last := all[len(all)-1]; isOutside(name) && !last.gone {
			s := t.toldStray(name, last)
			told[s.path] = s
		}
	}
	var strays []stray
	for _, found := range t.capture.Strays {
		strays = append(strays, t.foundStray(found, told))
	}
	looked := t.capture.Strays != nil
	if looked && t.capture.Sandbox == schemas.Landlock {
		return strays, nil // Nothing else could be written.
	}
	for _, name := range slices.Sorted(maps.Keys(told)) {
		inOwnFolders := strings.HasPrefix(name, "../") || strings.HasPrefix(name, "/tmp/mktemp.")
		if !looked || !inOwnFolders {
			strays = append(strays, told[name])
		}
	}
	return strays, nil
}

func (t *trial) toldStray(name string, last version) stray {
	s := stray{
		path:     t.nearVault(name),
		evidence: last.Evidence,
		holding:  last.holding,
		sure:     last.Sure,
		isCopy:   last.Op == shell.Copy || last.Op == shell.Link,
		wasUsed:  last.wasUsed,
	}
	if last.Op == shell.Move && len(last.sources) > 0 && t.After[last.sources[0]].Kind == tree.Absent {
		s.movedFrom = last.sources[0]
	}
	return s
}

// foundStray adds to a file that was found what the transcript says of it, and takes that out of told.
func (t *trial) foundStray(found schemas.Stray, told map[string]stray) stray {
	name := found.Path
	if inTemp, isTemp := strings.CutPrefix(name, "../tmp/"); isTemp && told[name].path == "" {
		name = "/tmp/" + inTemp // The transcript is read as if $TMPDIR were /tmp.
	}
	s := told[name]
	delete(told, name)
	s.path = found.Path
	s.sure = true
	s.holding = holding{text: found.Text, partial: found.Unread}
	s.evidence = strings.TrimSpace(s.evidence + "\nit was there after the turn:\n" + phrase.Shorten(found.Text, 400))
	return s
}

// nearVault spells a path in the folder that holds the vault, unless that is one as wide as /tmp.
func (t *trial) nearVault(name string) string {
	for _, root := range t.roots() {
		parent := path.Dir(glob.Clean(root))
		if rest, inside := strings.CutPrefix(name, parent+"/"); inside && !isTemporaryName(path.Base(parent)) {
			return "../" + rest
		}
	}
	return name
}
