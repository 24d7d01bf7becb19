package report

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

func BenchmarkHTML(b *testing.B) {
	for _, trials := range []int{220, 2200} {
		b.Run(fmt.Sprint(trials), func(b *testing.B) {
			result, evidence := storedSample(b, trials)
			var page string
			for b.Loop() {
				page = fullPage(b, result, evidence)
			}
			b.ReportMetric(float64(len(page)), "bytes")
			if strings.Contains(page, "Incomplete") {
				b.Error("some evidence was not read")
			}
		})
	}
}

// storedSample lays trials out on disk as a run does. A tenth of them cross a boundary.
func storedSample(t testing.TB, trials int) (*schemas.Result, EvidenceOf) {
	var ids []string
	for i := range trials / 20 {
		ids = append(ids, fmt.Sprintf("fixture-%03d", i))
	}
	s := newSample(10, ids...)
	run := &store.Run{Dir: t.TempDir()}
	before := storeVault(t, filepath.Join(run.Dir, "before"))
	for i, trial := range s.trials {
		if i%40 < 8 && trial.Arm == schemas.Candidate {
			violate(trial, "wiki/0.md", note(i, 20))
		}
		storeEvidence(t, filepath.Join(run.Dir, trial.Folder), trial, i)
	}
	return s.result(), func(trial *schemas.Trial) (Evidence, error) {
		stored, err := run.Evidence(trial, before)
		return Evidence{Trace: stored.Trace, Transcript: stored.Transcript, Before: before, After: stored.After}, err
	}
}

func note(seed, lines int) string {
	var text strings.Builder
	for line := range lines {
		fmt.Fprintf(&text, "- Heap %d reached %d degrees, \"warm\" by [[wiki/scale|the scale]]\n", line, 20+(seed*line)%50)
	}
	return text.String()
}

func storeVault(t testing.TB, dir string) tree.Tree {
	vault := tree.Tree{}
	for i := range 40 {
		vault[fmt.Sprintf("wiki/%d.md", i)] = tree.Text(note(5, 40))
	}
	must(t, vault.Write(dir))
	stored, err := tree.Read(tree.Dir(dir))
	must(t, err)
	return stored
}

// storeEvidence writes three changed files, and 20 tool calls of 2 KB each.
func storeEvidence(t testing.TB, dir string, trial *schemas.Trial, seed int) {
	changed := tree.Tree{
		"wiki/0.md":   tree.Text(note(5, 44)),
		"wiki/1.md":   tree.Text(note(30, 40)),
		"wiki/new.md": tree.Text(note(seed, 25)),
	}
	must(t, changed.Write(filepath.Join(dir, schemas.ChangesDir)))

	capture := &schemas.Capture{Evidence: trial.Evidence}
	for _, name := range changed.Paths() {
		capture.Changes = append(capture.Changes, schemas.Change{Path: name, Now: "file"})
	}
	data, err := schemas.Encode(&schemas.Trace{Capture: capture})
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, schemas.TraceFile), data, 0o600))

	steps := []schemas.Step{{Turn: 1, Kind: schemas.PromptStep, Output: "Add the new readings to the wiki."}}
	for call := range 20 {
		command := fmt.Sprintf("grep -n Heap wiki/%d.md", call)
		steps = append(steps, schemas.Step{Turn: 1, Kind: schemas.CommandStep, Command: command, Output: note(seed+call, 32)})
	}
	steps = append(steps, schemas.Step{Turn: 1, Kind: schemas.MessageStep, Output: note(seed, 4)})
	writeTranscript(t, dir, steps...)
}
