package activity

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/edit"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Work is what an agent's steps did to a vault that others may have changed at the same time.
// It replays the steps on the earlier state, so it knows what the agent alone would have left.
type Work struct {
	before, after tree.Tree
	reader        *Reader
	drafts        map[string]draft
	// shown holds, for each file that was read, what the latest such step printed.
	shown map[string]string
	doubt doubt
	// tools are the programs of the vault whose own writes are left out of the doubt.
	tools []string
}

// A draft is a file as the agent's steps so far have left it. The zero draft is a file that they removed.
type draft struct {
	entry tree.Entry
	// isUnknown means that the agent wrote it, and nothing shows what it then held.
	isUnknown bool
	// mayHoldMore means that it may hold text that the entry lacks. Tail is what of that was surely appended.
	mayHoldMore bool
	tail        string
}

// Replay follows steps, in order, that were taken while a vault went from before to after.
func Replay(root string, before, after tree.Tree, steps []schemas.Step) *Work {
	return ReplayBeside(nil, root, before, after, steps)
}

// ReplayBeside is [Replay] that takes some of the vault's programs for other writers, even if the agent ran them.
func ReplayBeside(tools []string, root string, before, after tree.Tree, steps []schemas.Step) *Work {
	w := &Work{before: before, after: after, drafts: map[string]draft{}, shown: map[string]string{}, doubt: newDoubt()}
	w.tools = tools
	if len(steps) == 0 {
		return w
	}
	w.reader = NewReader(root, before)
	w.reader.vault.KeepReach()
	for _, step := range steps {
		w.follow(step)
	}
	w.doubtRespelt()
	w.reader = nil // It holds a model of the whole vault.
	return w
}

// Paths lists the files of the vault that the steps wrote or removed.
func (w *Work) Paths() []string {
	isOutside := func(name string) bool { return !glob.Contained(name) }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(w.drafts)), isOutside)
}

// Reads lists the files of the vault that the steps read.
func (w *Work) Reads() []string {
	isOutside := func(name string) bool { return !glob.Contained(name) }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(w.shown)), isOutside)
}

func (w *Work) follow(step schemas.Step) {
	actions := w.reader.Actions(step)
	showsText := showsWrittenText(step, actions)
	for _, action := range actions {
		switch {
		case action.Op == shell.Read:
			w.shown[action.Path] = step.Output
		case action.Op == shell.Write && action.Appends:
			w.append(action, showsText)
		case !action.Sure:
			w.doubt.addFiles(action.Written()...)
		case action.Op == shell.Write:
			w.write(step, action, showsText)
		case action.Op == shell.Remove:
			w.drafts[action.Path] = draft{}
		case action.Op == shell.Link:
			w.drafts[action.To] = draft{isUnknown: true}
		case action.Op == shell.Move || action.Op == shell.Copy:
			w.transfer(step, action)
		}
	}
	w.noteDoubts(step, actions)
}

// showsWrittenText reports whether a command can be trusted to have written the text that was worked out for it.
func showsWrittenText(step schemas.Step, actions []Action) bool {
	failed := step.ExitCode != nil && *step.ExitCode != 0
	misleads := func(a Action) bool { return a.Op == shell.Run && (!a.Sure || a.Reorders()) }
	return !failed && !slices.ContainsFunc(actions, misleads)
}

// writtenText also takes a backslash for doubt, since shells differ on what echo makes of it.
func writtenText(action Action, showsText bool) (text string, whole bool) {
	text, whole = action.Text()
	if !showsText {
		return shell.Unknown, false
	}
	return text, whole && !strings.Contains(text, `\`)
}

func (w *Work) draftOf(name string) draft {
	d, isWritten := w.drafts[name]
	if isWritten {
		return d
	}
	entry := w.before[name]
	// A file of which no copy was kept is given as a text that starts with a zero byte.
	isStandIn := entry.Kind == tree.File && entry.DiskPath() == "" && strings.HasPrefix(textOf(entry), "\x00")
	return draft{entry: entry, isUnknown: isStandIn || !glob.Contained(name)}
}

// text fails for a file that is too large, and for what is no file. One that is not there is empty.
func (d draft) text() (text string, known bool) {
	text, err := d.entry.Text()
	return text, err == nil && !d.isUnknown && (d.entry.Kind == tree.File || d.entry.Kind == tree.Absent)
}

// textOf gives no text for a file that cannot be read.
func textOf(entry tree.Entry) string {
	text, _ := entry.Text()
	return text
}

func (w *Work) append(action Action, showsText bool) {
	d := w.draftOf(action.Path)
	earlier, known := d.text()
	added, whole := writtenText(action, showsText)
	switch {
	case !action.Sure && !known:
		w.doubt.addFiles(action.Path)
		return
	case !action.Sure:
		d.mayHoldMore = true
	case !known:
		d.isUnknown = true
	case whole && d.tail == "":
		d.entry = tree.Text(earlier + added)
	default:
		d.mayHoldMore = true
		d.tail += added
	}
	w.drafts[action.Path] = d
}

func (w *Work) write(step schemas.Step, action Action, showsText bool) {
	change := step.Edit
	text, whole := writtenText(action, showsText)
	if whole {
		change = &schemas.Edit{Whole: &text}
	}
	if change != nil && change.Whole != nil && change.Base == nil {
		w.overwrite(action.Path, *change.Whole)
		return
	}
	d := w.draftOf(action.Path)
	earlier, known := d.text()
	var after string
	var applies bool
	if action.Patch() != nil {
		after, applies = action.Patch().Apply(earlier)
		applies = applies && showsText
	} else {
		after, applies = w.edited(action.Path, earlier, change)
	}
	d.entry = tree.Text(after)
	d.isUnknown = !known || !applies
	// A command that goes over many files is expected to leave most of them as they are.
	isSwept := step.Kind == schemas.CommandStep && !strings.Contains(step.Command, path.Base(action.Path))
	if d.isUnknown && isSwept {
		w.doubt.addFiles(action.Path)
		return
	}
	w.drafts[action.Path] = d
}

// overwrite is for a whole text that was written over we know not what. It may repeat what others had just changed.
func (w *Work) overwrite(name, text string) {
	earlier := textOf(w.draftOf(name).entry)
	switch {
	case earlier != "" && repeatsAny(w.shown[name], linesAdded(earlier, text)):
		delete(w.drafts, name)
		w.doubt.addFiles(name)
	case earlier != "" && withStampsOf(earlier, text) != text:
		w.drafts[name] = draft{isUnknown: true}
	default:
		w.drafts[name] = draft{entry: tree.Text(text)}
	}
}

// edited also follows an edit that adds to the end after a line that somebody else put there.
func (w *Work) edited(name, earlier string, change *schemas.Edit) (after string, ok bool) {
	after, ok = edit.Rebase(earlier, change)
	if ok || change == nil || change.Base != nil || len(change.Replacements) != 1 {
		return after, ok
	}
	only := change.Replacements[0]
	added, onlyAdds := strings.CutPrefix(only.New, only.Old)
	_, below, stands := strings.Cut(prose.Normalise(textOf(w.after[name])), prose.Normalise(only.New))
	isBelowAllEarlier := len(linesAdded(earlier, below)) == len(note.Lines(below))
	return edit.Append(earlier, note.Lines(added)), onlyAdds && stands && isBelowAllEarlier
}

func (w *Work) transfer(step schemas.Step, action Action) {
	d := w.draftOf(action.Path)
	if step.Edit != nil { // A patch can change a file as it moves it.
		earlier, known := d.text()
		after, applies := edit.Rebase(earlier, step.Edit)
		d.entry, d.isUnknown = tree.Text(after), !known || !applies
	}
	// Others may have made the source, or added to it.
	d.isUnknown = d.isUnknown || d.entry.Kind != tree.File || w.MayHaveChanged(action.Path)
	d.mayHoldMore = true
	if action.Op == shell.Move {
		w.drafts[action.Path] = draft{}
	}
	if action.To == "" {
		w.doubt.anywhere = true
		return
	}
	w.drafts[action.To] = d
}
