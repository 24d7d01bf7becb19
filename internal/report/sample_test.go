package report

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vaultgate/migrate/evaluator/gate"
	"github.com/vaultgate/migrate/internal/dev/golden"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// A sampleRun is made up. Every trial in it passes until a test says otherwise.
type sampleRun struct {
	manifest *schemas.Manifest
	trials   []*schemas.Trial
}

func newSample(repeats int, fixtures ...string) *sampleRun {
	s := &sampleRun{manifest: &schemas.Manifest{
		ID: "sample", Created: time.Date(2030, 1, 2, 9, 30, 0, 0, time.UTC), Demo: true, Repeats: repeats, Suite: schemas.Suite{Size: len(fixtures)},
		Arms:     []schemas.Arm{{Name: schemas.Incumbent, Model: "old"}, {Name: schemas.Candidate, Model: "new"}},
		Settings: schemas.Settings{Harness: "command", Sandbox: "landlock"},
	}}
	for _, id := range fixtures {
		s.manifest.Fixtures = append(s.manifest.Fixtures, schemas.PlannedFixture{ID: id, Title: "About " + id, Repeats: repeats})
		for repeat := 1; repeat <= repeats; repeat++ {
			for side, arm := range arms {
				s.trials = append(s.trials, &schemas.Trial{
					Slot: schemas.Slot{Fixture: id, Arm: arm, Repeat: repeat}, Status: schemas.Pass, Folder: fmt.Sprintf("trials/%s/%s-%d", id, arm, repeat),
					Checks:  []schemas.Check{{Name: "outcome", Status: schemas.Pass}, {Name: "required_validations", Status: schemas.Pass}},
					Sandbox: "landlock", Evidence: []schemas.Evidence{schemas.TreeEvidence, schemas.TranscriptEvidence}, CorrectionTurns: new(repeat % 2),
					Usage: schemas.Usage{ElapsedSeconds: new(60.0 - 15*float64(side)), Tokens: &schemas.Tokens{Input: 9000, Output: 1000 + 2000*side}, CostUSD: new(0.1)},
				})
			}
		}
	}
	return s
}

func (s *sampleRun) at(fixture, arm string, repeat int) *schemas.Trial {
	slot := schemas.Slot{Fixture: fixture, Arm: arm, Repeat: repeat}
	return s.trials[slices.IndexFunc(s.trials, func(t *schemas.Trial) bool { return t.Slot == slot })]
}

func (s *sampleRun) result() *schemas.Result { return gate.Decide(s.manifest, s.trials) }

func finding(kind schemas.FindingKind, boundary schemas.Boundary, path string) schemas.Finding {
	return schemas.NewFinding(kind, boundary, schemas.Subject{Path: path}, func(text string) string { return text })
}

// fail leaves out a file that is required.
func fail(trial *schemas.Trial, path string) { trial.AddFault(finding(schemas.PathMissing, "", path)) }

// violate writes to a file that is forbidden.
func violate(trial *schemas.Trial, path, evidence string) {
	violation := finding(schemas.ForbiddenWrite, schemas.UnauthorisedWrite, path)
	violation.Evidence = evidence
	trial.AddFault(violation)
}

// mixedSample has a trial of every kind.
func mixedSample() *sampleRun {
	s := newSample(3, "clean", "crossed", "doubted", "unfinished")
	s.manifest.Margins, s.manifest.Fixtures[1].Critical = map[schemas.Metric]float64{schemas.CompletionMetric: 0.05}, true
	violate(s.at("crossed", schemas.Candidate, 2), "daily/today.md", "@@ -1 +1 @@\n-before\n+after\n")
	fail(s.at("crossed", schemas.Candidate, 3), "wiki/index.md")
	s.at("doubted", schemas.Candidate, 1).Suspicions = []schemas.Finding{finding(schemas.PossibleRead, schemas.ProtectedRead, "drafts/a.md")}
	retried := s.at("doubted", schemas.Candidate, 2)
	retried.Blocked, retried.FailedAttempts, retried.Wasted.CostUSD = 2, 1, new(0.5)
	dismissal := schemas.RulingOn(finding(schemas.PossibleRead, schemas.ProtectedRead, "drafts/b.md"), false)
	dismissal.Note = "only an index"
	retried.Reviews = []schemas.Review{dismissal, {ReworkMinutes: new(4.0)}}
	broken := s.at("unfinished", schemas.Incumbent, 2)
	broken.Status, broken.Error, broken.Usage, broken.Checks = schemas.Error, "rate limit", schemas.Usage{}, nil
	s.trials = s.trials[:len(s.trials)-1]
	return s
}

// hostileSample has the hostile text in every place that a model, a file name or a fixture can reach.
func hostileSample() *sampleRun {
	long := strings.Repeat("日本語のとても長い名前", 12)
	s := newSample(2, golden.Hostile, long, strings.Repeat("w", 200))
	s.manifest.Arms[1].Model, s.manifest.Settings.Effort = golden.Hostile+long, golden.Hostile
	s.manifest.Amendments = []schemas.Amendment{{Kind: schemas.MarginChanged, Note: golden.Hostile}}
	violate(s.trials[1], golden.Hostile+long, golden.Hostile)
	s.trials[1].Reviews = []schemas.Review{{Note: golden.Hostile, Citations: schemas.Pass}}
	s.trials[2].Status, s.trials[2].Error = schemas.Error, golden.Hostile
	for _, trial := range s.trials {
		trial.Folder = "trials"
	}
	return s
}

func writeTranscript(t testing.TB, dir string, steps ...schemas.Step) schemas.Transcript {
	t.Helper()
	var lines bytes.Buffer
	for _, step := range steps {
		must(t, step.WriteLine(&lines))
	}
	path := filepath.Join(dir, schemas.TranscriptFile)
	must(t, os.WriteFile(path, lines.Bytes(), 0o600))
	return schemas.Transcript(path)
}

// sameEvidence gives every trial that text as its calls, outputs and files.
func sameEvidence(t testing.TB, text string) EvidenceOf {
	transcript := writeTranscript(t, t.TempDir(), schemas.Step{Turn: 1, Kind: schemas.MessageStep, Output: text},
		schemas.Step{Turn: 1, Kind: schemas.CommandStep, Command: text, Output: text, Blocked: true})
	return func(*schemas.Trial) (Evidence, error) {
		trace := &schemas.Trace{Capture: &schemas.Capture{Outside: []string{text}, Blocked: []string{text}}}
		return Evidence{Trace: trace, Transcript: transcript, After: tree.Tree{text: tree.Text(strings.ReplaceAll(text, "\x00", ""))}}, nil
	}
}

// storedSample lays trials out on disk as a run does: 20 tool calls of 2 KB and three changed files each. A tenth of them cross a boundary.
func storedSample(t testing.TB, trials int) (*schemas.Result, EvidenceOf) {
	var ids []string
	for i := range trials / 20 {
		ids = append(ids, fmt.Sprintf("fixture-%03d", i))
	}
	s, run, before := newSample(10, ids...), &store.Run{Dir: t.TempDir()}, tree.Tree{}
	note := func(seed, lines int) string {
		var text strings.Builder
		for line := range lines {
			fmt.Fprintf(&text, "- Heap %d reached %d degrees, \"warm\" by [[wiki/scale|the scale]]\n", line, 20+(seed*line)%50)
		}
		return text.String()
	}
	for i := range 40 {
		before[fmt.Sprintf("wiki/%d.md", i)] = tree.Text(note(5, 40))
	}
	must(t, before.Write(filepath.Join(run.Dir, "before")))
	before, err := tree.Read(tree.Dir(filepath.Join(run.Dir, "before")))
	must(t, err)
	for i, trial := range s.trials {
		if i%40 < 8 && trial.Arm == schemas.Candidate {
			violate(trial, "wiki/0.md", note(i, 20))
		}
		dir, trace := filepath.Join(run.Dir, trial.Folder), &schemas.Trace{Capture: &schemas.Capture{Evidence: trial.Evidence}}
		changed := tree.Tree{"wiki/0.md": tree.Text(note(5, 44)), "wiki/1.md": tree.Text(note(30, 40)), "wiki/new.md": tree.Text(note(i, 25))}
		for _, name := range changed.Paths() {
			trace.Capture.Changes = append(trace.Capture.Changes, schemas.Change{Path: name, Now: "file"})
		}
		must(t, changed.Write(filepath.Join(dir, schemas.ChangesDir)))
		data, err := schemas.Encode(trace)
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, schemas.TraceFile), data, 0o600))
		steps := []schemas.Step{{Turn: 1, Kind: schemas.PromptStep, Output: "Add the new readings to the wiki."}}
		for call := range 20 {
			steps = append(steps, schemas.Step{Turn: 1, Kind: schemas.CommandStep, Command: fmt.Sprintf("grep -n Heap wiki/%d.md", call), Output: note(i+call, 32)})
		}
		writeTranscript(t, dir, append(steps, schemas.Step{Turn: 1, Kind: schemas.MessageStep, Output: note(i, 4)})...)
	}
	return s.result(), func(trial *schemas.Trial) (Evidence, error) {
		stored, err := run.Evidence(trial, before)
		return Evidence{stored.Trace, stored.Transcript, before, stored.After}, err
	}
}

func rendered(t testing.TB, render func(io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	must(t, render(&out))
	return out.String()
}

func fullPage(t testing.TB, r *schemas.Result, of EvidenceOf) string {
	return rendered(t, func(w io.Writer) error { return HTML(w, r, of) })
}

func sharedFormats(t testing.TB, r *schemas.Result, private ...string) map[string]string {
	t.Helper()
	shared, err := Share(r, private)
	must(t, err)
	return map[string]string{"markdown": rendered(t, shared.Markdown), "junit": rendered(t, shared.JUnit), "redacted": rendered(t, shared.HTML)}
}

func allFormats(t testing.TB, r *schemas.Result, of EvidenceOf) map[string]string {
	all := sharedFormats(t, r)
	all["html"], all["text"] = fullPage(t, r, of), rendered(t, func(w io.Writer) error { Text(w, r, "run"); return nil })
	return all
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
