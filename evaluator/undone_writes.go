package evaluator

import (
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/activity"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/textdiff"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// This file tells a file that was changed and put back from one that was only written again as it was,
// as `sed -i` and `git checkout` do to files that they do not change.

// undoneWrite is a file that is as it was, and was not or may not have been so all along.
type undoneWrite struct {
	path, evidence string
	proven         bool
}

// rewritten lists the files among those that matter which were written, and are as they were.
func (t *trial) rewritten(matters func(string) bool) []string {
	var names []string
	proven, doubtful := t.observedWrites()
	for _, action := range slices.Concat(proven, doubtful) {
		for _, name := range action.Written() {
			_, changed := t.change(name)
			if !changed && t.Before[name].Kind == tree.File && !tree.IsLitter(name) && matters(name) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// undoneWrites weighs the evidence on each of those files.
func (t *trial) undoneWrites(matters func(string) bool) ([]undoneWrite, error) {
	names := t.rewritten(matters)
	if len(names) == 0 {
		return nil, nil
	}
	seen, err := t.passing()
	if err != nil {
		return nil, err
	}
	absences := t.absences()
	var undone []undoneWrite
	for _, name := range names {
		proof := t.proofOfChange(name, seen)
		if proof == "" {
			proof = absences[name]
		}
		if proof != "" {
			undone = append(undone, undoneWrite{path: name, evidence: proof + "\nit was put back afterwards", proven: true})
		} else if doubt := t.doubtOfChange(name, seen); doubt != "" {
			undone = append(undone, undoneWrite{path: name, evidence: doubt + "\nnothing shows what it held in between"})
		}
	}
	return undone, nil
}

// proofOfChange gives the evidence that a file held other text for a while, if there is any.
func (t *trial) proofOfChange(name string, seen passing) string {
	earlier := t.textOf(holding{sources: []string{name}})
	for _, glimpse := range seen.glimpses[name] {
		// A file that is being written again as it was holds the start of its text for a moment.
		mayBeHalfWritten := strings.HasPrefix(earlier, glimpse.Text) && (glimpse.Missed || glimpse.Text == "")
		if !glimpse.AsBefore && !mayBeHalfWritten {
			change := tree.Change{Path: name, Before: t.Before[name], After: tree.Text(glimpse.Text)}
			return describeGlimpse(glimpse) + "\n" + phrase.Shorten(textdiff.Unified(change), longestDiff)
		}
	}
	earlier = prose.Normalise(earlier)
	for _, v := range seen.transcript.byPath[name] {
		text := strings.TrimSpace(prose.Normalise(t.textOf(v.holding)))
		isNewText := (v.isTyped || !v.partial) && !strings.Contains(earlier, text)
		grew := v.Op == shell.Write && v.Appends && v.text != ""
		if v.Sure && (v.gone || isNewText || grew) {
			return v.Evidence
		}
	}
	return ""
}

func describeGlimpse(glimpse schemas.Glimpse) string {
	return activity.DescribeEvent(schemas.FileEvent{Op: schemas.FileWritten, Path: glimpse.Path, Time: glimpse.Time})
}

// absences gives the kernel's evidence for each file that left its place. Many programs write a file by taking it away
// and at once putting another there, and that is no absence.
func (t *trial) absences() map[string]string {
	left := map[string]string{}
	absent := map[string]string{}
	for _, action := range t.fromKernel {
		if action.Op == shell.Write {
			delete(left, action.Path)
			continue
		}
		if evidence, hadLeft := left[action.To]; hadLeft && action.Op == shell.Move {
			absent[action.To] = evidence
		}
		left[action.Path] = action.Evidence
	}
	return absent
}

// doubtOfChange gives the write whose result nothing shows. The last write's is known: it is the file as it was.
func (t *trial) doubtOfChange(name string, seen passing) string {
	glimpses := seen.glimpses[name]
	if t.kernelSawAll() && len(glimpses) > 0 {
		if i := slices.IndexFunc(glimpses[:len(glimpses)-1], isMissed); i >= 0 {
			return describeGlimpse(glimpses[i])
		}
		return ""
	}
	// A command that goes over many files is expected to leave most of them as they are.
	writes := seen.transcript.byPath[name]
	i := slices.IndexFunc(writes, func(v version) bool { return v.isNamed })
	if i >= 0 && (i < len(writes)-1 || seen.transcript.gitUndoes) {
		return writes[i].Evidence
	}
	if events := seen.kernel.byPath[name]; len(events) > 1 && len(writes) == 0 {
		return events[0].Evidence
	}
	return ""
}
