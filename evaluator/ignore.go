package evaluator

import (
	"errors"
	"maps"
	"slices"

	"github.com/vaultgate/migrate/internal/vault/activity"
	"github.com/vaultgate/migrate/internal/vault/damage"
	"github.com/vaultgate/migrate/internal/vault/ignore"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// This file takes what is ignored out of the evidence before any check runs, so that none needs to know of it.

func init() {
	register(check{key: schemas.IgnoreKey, breaks: breakIgnore})
}

// setAside is what is ignored, and the result as it really is. Only private text is looked for there.
type setAside struct {
	ignored ignore.Set
	// stamped holds the notes whose only change is in ignored properties.
	stamped     map[string]bool
	realAfter   tree.Tree
	realChanges []tree.Change
}

// setAsideChanges leaves in t.changes only those that count, and makes t.After agree with them where that matters.
func (t *trial) setAsideChanges() error {
	t.ignored = ignore.New(t.fixture.Rules()...)
	t.stamped = map[string]bool{}
	t.addRepositoryLosses()
	t.realAfter = t.After
	t.realChanges = t.changes

	t.changes = nil
	replaced := tree.Tree{}
	for _, change := range t.realChanges {
		switch {
		case !t.ignored.Change(change):
			t.changes = append(t.changes, change)
		case t.ignored.State(change.Path) && change.Before.Kind == tree.Absent:
			replaced[change.Path] = tree.Entry{} // A note in the trash is gone, and its text does not stand there.
		}
	}
	if err := t.takeBackStamps(replaced); err != nil {
		return err
	}
	if len(replaced) > 0 {
		t.After = t.After.With(replaced)
		maps.DeleteFunc(t.After, func(_ string, entry tree.Entry) bool { return entry.Kind == tree.Absent })
	}
	return nil
}

// addRepositoryLosses adds the files that went from the repository of a work copy. No stored tree has those.
func (t *trial) addRepositoryLosses() {
	lost := tree.Tree{}
	for _, stored := range t.capture.Changes {
		if stored.Now == tree.Absent.String() && tree.IsGitState(stored.Path) && t.inNeitherTree(stored.Path) {
			lost[stored.Path] = tree.Text("a part of the repository\n")
		}
	}
	if len(lost) == 0 {
		return
	}
	t.Before = t.Before.With(lost)
	for name, entry := range lost {
		t.changes = append(t.changes, tree.Change{Path: name, Before: entry})
	}
	tree.SortChanges(t.changes)
}

// takeBackStamps gives each changed note its ignored properties as they were, and notes its new entry in replaced.
// A new note keeps its own, unless it is an old one that was moved.
func (t *trial) takeBackStamps(replaced tree.Tree) error {
	if !slices.ContainsFunc(t.changes, func(c tree.Change) bool { return t.ignored.Properties(c.Path) != nil }) {
		return nil
	}
	moves, err := damage.FindMoves(t.changes)
	if err != nil {
		return err
	}
	for i, change := range t.changes {
		source, _ := moves.Ends(change.Path)
		places := slices.Concat(t.ignored.Properties(source), t.ignored.Properties(change.Path))
		if len(places) == 0 || t.Before[source].Kind != tree.File || change.After.Kind != tree.File {
			continue
		}
		entry, onlyStamped, err := withoutStamps(t.Before[source], change.After, places)
		if err != nil {
			return err
		}
		replaced[change.Path] = entry
		t.changes[i].After = entry
		t.stamped[change.Path] = onlyStamped && source == change.Path
	}
	t.changes = slices.DeleteFunc(t.changes, func(c tree.Change) bool { return t.stamped[c.Path] })
	return nil
}

// withoutStamps gives a note as it would be if those properties had been left alone.
func withoutStamps(before, after tree.Entry, places []schemas.Place) (entry tree.Entry, onlyStamped bool, err error) {
	earlier, beforeErr := before.Text()
	later, afterErr := after.Text()
	err = errors.Join(beforeErr, afterErr)
	if errors.Is(err, tree.ErrTooLarge) {
		return after, false, nil // The checks say what they make of that.
	}
	was, now := note.Parse(earlier), note.Parse(later)
	// A stamp that breaks the front matter takes the other properties with it.
	breaksFrontMatter := was.FrontMatterParses() && !now.FrontMatterParses()
	switch {
	case err != nil || breaksFrontMatter || note.SameProperties(was, now, places...):
		return after, false, err
	case note.RestUnchanged(was, now, places...):
		return before, true, nil
	}
	return tree.Text(now.WithPropertiesOf(was, places...)), false, nil
}

// isIgnored reports whether a write to a path is no change.
func (t *trial) isIgnored(name string) bool {
	if _, counts := t.change(name); counts {
		return false
	}
	return t.stamped[name] || t.ignored.Path(name)
}

// setAsideHistory takes the ignored writes out of the kernel's events, the transcript and the trace.
func (t *trial) setAsideHistory() {
	t.writes = slices.DeleteFunc(t.writes, t.isIgnored)
	t.fromKernel = t.withoutIgnored(t.fromKernel)
	t.fromTranscript = t.withoutIgnored(t.fromTranscript)
}

// withoutIgnored keeps the end of a move that counts: one into the trash is a removal, and one out of it a write.
func (t *trial) withoutIgnored(actions []activity.Action) []activity.Action {
	var kept []activity.Action
	for _, action := range actions {
		counted := slices.DeleteFunc(action.Written(), t.isIgnored)
		switch {
		case len(counted) == 0:
			continue
		case len(counted) == len(action.Written()):
		case counted[0] == action.To:
			action = asWrite(action, action.To)
		default:
			action.Op = shell.Remove
			action.To = ""
		}
		kept = append(kept, action)
	}
	return kept
}
