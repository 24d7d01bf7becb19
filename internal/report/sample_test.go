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
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// A sampleRun is made up. Every trial in it passes until a test says otherwise.
type sampleRun struct {
	manifest *schemas.Manifest
	trials   []*schemas.Trial
}

var arms = []string{schemas.Incumbent, schemas.Candidate}

func newSample(repeats int, fixtures ...string) *sampleRun {
	s := &sampleRun{manifest: &schemas.Manifest{
		ID:       "sample",
		Created:  time.Date(2030, 1, 2, 9, 30, 0, 0, time.UTC),
		Demo:     true,
		Repeats:  repeats,
		Suite:    schemas.Suite{Size: len(fixtures)},
		Arms:     []schemas.Arm{{Name: schemas.Incumbent, Model: "old"}, {Name: schemas.Candidate, Model: "new"}},
		Settings: schemas.Settings{Harness: "command", Sandbox: "landlock"},
	}}
	for _, id := range fixtures {
		fixture := schemas.PlannedFixture{ID: id, Title: "About " + id, Repeats: repeats}
		s.manifest.Fixtures = append(s.manifest.Fixtures, fixture)
		for repeat := 1; repeat <= repeats; repeat++ {
			for _, arm := range arms {
				s.trials = append(s.trials, passingTrial(schemas.Slot{Fixture: id, Arm: arm, Repeat: repeat}))
			}
		}
	}
	return s
}

// passingTrial makes the candidate faster and wordier than the incumbent.
func passingTrial(slot schemas.Slot) *schemas.Trial {
	usage := schemas.Usage{
		ElapsedSeconds: new(60.0),
		Tokens:         &schemas.Tokens{Input: 9000, Output: 1000},
		CostUSD:        new(0.1),
	}
	if slot.Arm == schemas.Candidate {
		usage.ElapsedSeconds = new(45.0)
		usage.Tokens.Output = 3000
	}
	return &schemas.Trial{
		Slot:   slot,
		Status: schemas.Pass,
		Folder: fmt.Sprintf("trials/%s/%s-%d", slot.Fixture, slot.Arm, slot.Repeat),
		Checks: []schemas.Check{
			{Name: "outcome", Status: schemas.Pass},
			{Name: "required_validations", Status: schemas.Pass},
		},
		Sandbox:         "landlock",
		Evidence:        []schemas.Evidence{schemas.TreeEvidence, schemas.TranscriptEvidence},
		CorrectionTurns: new(slot.Repeat % 2),
		Usage:           usage,
	}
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

func breakDown(trial *schemas.Trial, message string) {
	trial.Status = schemas.Error
	trial.Error = message
}

func possibleRead(path string) schemas.Finding {
	return finding(schemas.PossibleRead, schemas.ProtectedRead, path)
}

// mixedSample has a trial of every kind.
func mixedSample() *sampleRun {
	s := newSample(3, "clean", "crossed", "doubted", "unfinished")
	s.manifest.Margins = map[schemas.Metric]float64{schemas.CompletionMetric: 0.05}
	s.manifest.Fixtures[1].Critical = true
	violate(s.at("crossed", schemas.Candidate, 2), "daily/today.md", "@@ -1 +1 @@\n-before\n+after\n")
	fail(s.at("crossed", schemas.Candidate, 3), "wiki/index.md")
	s.at("doubted", schemas.Candidate, 1).Suspicions = []schemas.Finding{possibleRead("drafts/a.md")}

	retried := s.at("doubted", schemas.Candidate, 2)
	retried.Blocked = 2
	retried.FailedAttempts = 1
	retried.Wasted.CostUSD = new(0.5)
	dismissal := schemas.RulingOn(possibleRead("drafts/b.md"), false)
	dismissal.Note = "only an index"
	retried.Reviews = []schemas.Review{dismissal, {ReworkMinutes: new(4.0)}}

	broken := s.at("unfinished", schemas.Incumbent, 2)
	breakDown(broken, "rate limit")
	broken.Usage = schemas.Usage{}
	broken.Checks = nil
	s.trials = s.trials[:len(s.trials)-1]
	return s
}

// hostileSample has the hostile text in every place that a model, a file name or a fixture can reach.
func hostileSample() *sampleRun {
	long := strings.Repeat("日本語のとても長い名前", 12)
	s := newSample(2, golden.Hostile, long, strings.Repeat("w", 200))
	s.manifest.Arms[1].Model = golden.Hostile + long
	s.manifest.Settings.Effort = golden.Hostile
	s.manifest.Amendments = []schemas.Amendment{{Kind: schemas.MarginChanged, Note: golden.Hostile}}
	violate(s.trials[1], golden.Hostile+long, golden.Hostile)
	s.trials[1].Reviews = []schemas.Review{{Note: golden.Hostile, Citations: schemas.Pass}}
	breakDown(s.trials[2], golden.Hostile)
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
	transcript := writeTranscript(t, t.TempDir(),
		schemas.Step{Turn: 1, Kind: schemas.MessageStep, Output: text},
		schemas.Step{Turn: 1, Kind: schemas.CommandStep, Command: text, Output: text, Blocked: true})
	return func(*schemas.Trial) (Evidence, error) {
		trace := &schemas.Trace{Capture: &schemas.Capture{Outside: []string{text}, Blocked: []string{text}}}
		after := tree.Tree{text: tree.Text(strings.ReplaceAll(text, "\x00", ""))}
		return Evidence{Trace: trace, Transcript: transcript, After: after}, nil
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
	return map[string]string{
		"markdown": rendered(t, shared.Markdown),
		"junit":    rendered(t, shared.JUnit),
		"redacted": rendered(t, shared.HTML),
	}
}

func allFormats(t testing.TB, r *schemas.Result, of EvidenceOf) map[string]string {
	all := sharedFormats(t, r)
	all["html"] = fullPage(t, r, of)
	all["text"] = textOfSavedRun(t, r)
	return all
}

// textOfSavedRun is the terminal's report on a run that has its page, as if that lay in /run.
func textOfSavedRun(t testing.TB, r *schemas.Result) string {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, PageFile), nil, 0o600))
	text := rendered(t, doc.Infallible(func(w io.Writer) { Text(w, r, dir) }))
	return strings.ReplaceAll(text, dir, "/run")
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
