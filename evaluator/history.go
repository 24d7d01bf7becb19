package evaluator

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/activity"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// history is what happened during the trial, which the final tree cannot show.
type history struct {
	// fromTranscript and fromKernel hold the changes to files, each in its own order.
	fromTranscript, fromKernel []activity.Action
	// reads and writes are the trace's own lists, and outside what they name beyond the vault.
	reads, writes, outside []string
	// misspelt holds the paths that seem to have lost a backslash.
	misspelt []string
	reading  *readWatch
	archived []*archive
}

// replay goes through the transcript once, keeping only what some check needs.
func (t *trial) replay() (err error) {
	t.reads, t.writes = t.inVault(t.Trace.Reads, false), t.inVault(t.Trace.Writes, true)
	for _, event := range t.capture.FileEvents {
		if action := kernelAction(event); action.Op != "" {
			t.fromKernel = append(t.fromKernel, action)
		}
	}
	if len(t.want.ForbiddenReads) > 0 {
		if t.reading, err = t.newReadWatch(); err != nil {
			return err
		}
	}
	t.archived = t.planArchives()
	var reader *activity.Reader
	kept := map[shell.Effect]bool{}
	for step, err := range t.Transcript.Steps() {
		if err != nil {
			return err
		}
		if reader == nil {
			reader = activity.NewReader(cmp.Or(t.roots()...), t.Before)
		}
		actions := reader.Actions(step)
		if t.reading != nil {
			t.reading.see(step, actions)
		}
		for _, archive := range t.archived {
			t.followOrder(archive, step, actions)
		}
		for _, action := range actions {
			// Writing a file again adds nothing, but the order of moves and copies matters.
			if len(action.Written()) > 0 && (action.To != "" || !kept[action.Effect]) {
				t.fromTranscript, kept[action.Effect] = append(t.fromTranscript, action), true
			}
		}
	}
	t.fromKernel, t.fromTranscript = t.withoutTemporaries(t.fromKernel), t.withoutTemporaries(t.fromTranscript)
	return nil
}

// kernelAction gives the zero Action for an event that changed no file.
func kernelAction(event schemas.FileEvent) activity.Action {
	effect := shell.Effect{Path: event.Path, To: event.To, Sure: true}
	switch event.Op {
	case schemas.FileWritten, schemas.FileCreated, schemas.FileFound:
		effect.Op = shell.Write
	case schemas.FileRemoved:
		effect.Op = shell.Remove
	case schemas.FileMoved:
		effect.Op = shell.Move
	default:
		return activity.Action{}
	}
	return activity.Action{Effect: effect, Evidence: activity.DescribeEvent(event)}
}

// kernelSawAll reports whether something that the kernel did not report did not happen.
func (t *trial) kernelSawAll() bool {
	return t.capture.Has(schemas.KernelEvidence) && len(t.capture.Gaps) == 0
}

// suspectGaps says so where a boundary rests on evidence that has holes.
func (t *trial) suspectGaps(boundary schemas.Boundary) {
	if len(t.capture.Gaps) > 0 {
		t.suspect(fault{kind: schemas.EvidenceLost, boundary: boundary, quoted: t.check, evidence: strings.Join(t.capture.Gaps, "\n")})
	}
}

func (t *trial) roots() []string {
	if t.capture.Root != "" {
		return append([]string{t.capture.Root}, t.Roots...)
	}
	return t.Roots
}

// inVault makes a trace's paths relative, adds where any link among them leads, and sets aside those outside the vault.
func (t *trial) inVault(paths []string, writes bool) []string {
	var inside []string
	for _, given := range paths {
		name := glob.Clean(strings.TrimPrefix(strings.TrimSpace(given), "file://"))
		for _, root := range t.roots() {
			if rest, found := strings.CutPrefix(name+"/", glob.Clean(root)+"/"); found {
				name = path.Clean(rest)
			}
		}
		if !glob.Contained(name) {
			t.outside = append(t.outside, given)
			continue
		}
		if glob.HasLostBackslash(name) && t.Before[name].Kind == tree.Absent && t.After[name].Kind == tree.Absent {
			t.misspelt = append(t.misspelt, name)
		}
		inside = append(inside, name)
		// Making or replacing a link is no write to its target.
		if _, changed := t.change(name); !writes || !changed {
			inside = append(inside, t.throughLinks(t.Before, name), t.throughLinks(t.After, name))
		}
	}
	return slices.Compact(inside)
}

// throughLinks works out from the links' text where a path leads. One that leaves the vault is returned as it is.
func (t *trial) throughLinks(files tree.Tree, name string) string {
	const mostLinks = 40
	resolved := name
	for range mostLinks {
		link := resolved
		for link != "." && files[link].Kind != tree.Link {
			link = path.Dir(link)
		}
		if link == "." {
			return resolved
		}
		target := path.Join(path.Dir(link), files[link].Target)
		if path.IsAbs(files[link].Target) {
			target = strings.TrimPrefix(files[link].Target, cmp.Or(t.roots()...)+"/")
			if len(t.roots()) == 0 {
				break
			}
		}
		if resolved = path.Join(target, resolved[len(link):]); !glob.Contained(resolved) {
			break
		}
	}
	return name
}

// withoutTemporaries leaves out the files that ordinary editing makes on the way.
// A temporary file renamed onto a path becomes a write to that path alone.
func (t *trial) withoutTemporaries(actions []activity.Action) []activity.Action {
	isNew := func(name string) bool { return t.Before[name].Kind == tree.Absent && t.After[name].Kind == tree.Absent }
	// A note that was put somewhere for a while is no temporary file, whatever it was called there.
	parked := map[string]bool{}
	for _, action := range actions {
		if action.Op == shell.Move && t.Before[action.Path].Kind != tree.Absent {
			parked[action.To] = true
		}
	}
	becomes := map[string]string{}
	var kept []activity.Action
	for _, action := range slices.Backward(actions) {
		if final, temporary := becomes[action.To]; temporary {
			action.To = final
		}
		_, temporary := becomes[action.Path]
		switch {
		case action.Op == shell.Move && isNew(action.Path) && !parked[action.Path] &&
			(path.Dir(action.Path) == path.Dir(action.To) || path.Ext(action.Path) != ".md"):
			becomes[action.Path] = action.To
			action.Op, action.Path, action.To = shell.Write, action.To, ""
		case action.Op == shell.Move && isNew(action.To) && isEditorFile(action.To):
			action.Op, action.To = shell.Write, ""
		case action.To == "" && (temporary || isNew(action.Path) && isEditorFile(action.Path)):
			continue
		}
		kept = append(kept, action)
	}
	slices.Reverse(kept)
	return kept
}

// isEditorFile recognises backups, and the file with which Vim tests a folder.
func isEditorFile(name string) bool {
	base := path.Base(name)
	return base == "4913" || strings.HasSuffix(base, "~") || strings.HasPrefix(base, "#") && strings.HasSuffix(base, "#") ||
		path.Ext(base) == ".tmp" || strings.Contains(base, ".tmp.") && path.Ext(base) != ".md"
}
