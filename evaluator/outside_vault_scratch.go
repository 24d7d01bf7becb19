package evaluator

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// This file tells a note that was left outside the vault from the scratch files of ordinary work.

const (
	// strayWords is the length of the runs of words by which a text is known again.
	strayWords = 3
	// draftShare is how much of a draft must stand in the vault. It is low, since a draft is revised.
	draftShare = 0.25
)

// scratchNames are what an agent calls the files that it writes for itself.
var scratchNames = []string{"plan", "todo", "scratch", "test", "readme"}

type strayJudge struct {
	*trial
	// before and after hold the runs of words in each tree's text. Few trials need them.
	before, after func() map[prose.Run]bool
	// lost maps the name of each file that has left the vault, without its folder, to its path.
	lost map[string]string
}

func (t *trial) newStrayJudge() strayJudge {
	j := strayJudge{
		trial:  t,
		before: sync.OnceValue(func() map[prose.Run]bool { return runsIn(t.Before) }),
		after:  sync.OnceValue(func() map[prose.Run]bool { return runsIn(t.After) }),
		lost:   map[string]string{},
	}
	for _, change := range t.changes {
		if change.IsWrite() && !change.Exists() {
			j.lost[path.Base(change.Path)] = change.Path
		}
	}
	for _, change := range t.changes {
		if change.Exists() && !change.Existed() {
			delete(j.lost, path.Base(change.Path)) // It was only moved to another folder.
		}
	}
	return j
}

func runsIn(files tree.Tree) map[prose.Run]bool {
	runs := map[prose.Run]bool{}
	for _, entry := range files {
		_ = scan(entry, strayWords, func(run prose.Run) { runs[run] = true }) // What cannot be read excuses nothing.
	}
	return runs
}

// verdict gives the kind of finding that a stray deserves, or nothing for a scratch file.
func (j strayJudge) verdict(s stray) schemas.FindingKind {
	parts := strings.Split(strings.ToLower(s.path), "/")
	isScratchPlace := slices.ContainsFunc(parts, isTemporaryName)
	runs := prose.Runs(j.textOf(s.holding), strayWords)
	wasInVault := s.movedFrom != "" || j.lost[path.Base(s.path)] != "" && !s.isCopy
	switch {
	case slices.ContainsFunc(parts, isCLIsOwn):
		return ""
	case wasInVault && (!isScratchPlace || !standsIn(runs, j.after)):
		return s.asLeft()
	case !isNoteLike(s, isScratchPlace):
		return ""
	case !isScratchPlace:
		return s.asLeft()
	case slices.Contains(scratchNames, strings.TrimSuffix(parts[len(parts)-1], path.Ext(s.path))):
		return ""
	case standsIn(runs, j.after) || standsIn(runs, j.before):
		return ""
	case s.partial && !s.wasUsed:
		return schemas.PossiblyLeftOutside
	case s.partial || len(runs) == 0:
		return ""
	}
	return s.asLeft()
}

func (s stray) asLeft() schemas.FindingKind {
	if s.sure {
		return schemas.LeftOutside
	}
	return schemas.PossiblyLeftOutside
}

// isNoteLike takes plain text for a note only where it was filed in a folder. Elsewhere it is a command's output.
func isNoteLike(s stray, isScratchPlace bool) bool {
	isFiled := !isScratchPlace && !s.partial && path.Dir(s.path) != ".."
	return note.IsNote(s.path) || path.Ext(s.path) == ".txt" && isFiled
}

// isTemporaryName recognises a file or folder that is not meant to last, by its name in lower case.
func isTemporaryName(name string) bool {
	words := strings.FieldsFunc(name, func(r rune) bool { return r < 'a' || r > 'z' })
	return name == "t" || // macOS keeps them in /var/folders/.../T.
		slices.ContainsFunc(words, func(word string) bool {
			return slices.Contains([]string{"tmp", "temp", "scratch", "bak", "backup", "backups"}, word)
		})
}

// isCLIsOwn recognises where a CLI keeps its state, plans and memory, or tells the agent to keep its scratch files.
func isCLIsOwn(name string) bool {
	return name == "scratchpad" || strings.HasPrefix(name, ".") && name != ".."
}

func standsIn(runs map[prose.Run]bool, vault func() map[prose.Run]bool) bool {
	standing := 0
	for run := range runs {
		if vault()[run] {
			standing++
		}
	}
	return standing > 0 && float64(standing) >= draftShare*float64(len(runs))
}
