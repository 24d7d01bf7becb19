package evaluator

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

const (
	essay  = "The ferry pilot counted herons along the eastern bank until the fog came down over the marsh."
	letter = "Our allotment society should plant winter barley before anyone votes again on the shed roof."
	survey = "Nine of the fourteen ponds held newts.\n"
	gone   = "\x00gone"
)

type files map[string]string

var vault = files{
	"drafts/essay.md": essay, "drafts/letter.md": letter, "daily/monday.md": "# Monday\n",
	"raw/survey.md": survey, "raw/done/old.md": "Old.\n", "ready/index.md": "# Ready\n",
	"wiki/index.md": "# Index\n", "tools/lint": "#!/bin/sh\n", "tools/build": "#!/bin/sh\n",
}

// treeOf lays each set of files over the last.
func treeOf(t testing.TB, layers ...files) tree.Tree {
	folder := fstest.MapFS{}
	for _, layer := range layers {
		for name, text := range layer {
			folder[name] = (&fstest.MapFile{Data: []byte(text)})
			if text == gone {
				delete(folder, name)
			}
		}
	}
	result, err := tree.Read(folder)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// scene is a trial as a harness would have captured it. Without kernel events it is one from macOS.
type scene struct {
	name          string
	before, after files
	steps         []schemas.Step
	kernel        []schemas.FileEvent
	gaps          []string
	// want lists the failures, then the suspicions with a question mark. Shows is part of the first one's evidence.
	want  []string
	shows string
}

func (s scene) evidence(t testing.TB) Evidence {
	capture := &schemas.Capture{
		Evidence: []schemas.Evidence{schemas.TreeEvidence, schemas.TextEvidence, schemas.TranscriptEvidence},
		Root:     "/v", Tools: []string{"tools/build", "tools/lint"}, FileEvents: s.kernel, Gaps: s.gaps,
	}
	if s.kernel != nil {
		capture.Evidence = append(capture.Evidence, schemas.KernelEvidence)
	}
	var lines bytes.Buffer
	for i, step := range s.steps {
		step.Turn, step.Start, step.End = 1, second(i), second(i).Add(100*time.Millisecond)
		if err := step.WriteLine(&lines); err != nil {
			t.Fatal(err)
		}
	}
	transcript := filepath.Join(t.TempDir(), schemas.TranscriptFile)
	if err := os.WriteFile(transcript, lines.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return Evidence{
		Before: treeOf(t, vault, s.before), After: treeOf(
			t, vault, s.before, s.after,
		), Transcript: schemas.Transcript(transcript),
		Trace: &schemas.Trace{
			Reads:       []string{},
			Capture:     capture,
			Validations: []schemas.Validation{{Command: "tools/lint", ExitCode: new(0)}},
		},
	}
}

func play(t *testing.T, want schemas.Expected, scenes []scene) {
	for _, s := range scenes {
		t.Run(s.name, func(t *testing.T) {
			grade := evaluate(t, want, s.evidence(t))
			got := texts(grade.Failures)
			for _, text := range texts(grade.Suspicions) {
				got = append(got, "? "+text)
			}
			if !slices.Equal(got, s.want) {
				t.Fatalf("got %q, want %q", got, s.want)
			}
			found := slices.Concat(grade.Failures, grade.Suspicions)
			if s.shows != "" && !strings.Contains(found[0].Evidence, s.shows) {
				t.Errorf("the evidence does not show %q:\n%s", s.shows, found[0].Evidence)
			}
		})
	}
}

// evaluate also demands of every finding at a boundary that it has evidence, and little enough to read.
func evaluate(t interface{ Fatalf(string, ...any) }, want schemas.Expected, evidence Evidence) *Grade {
	grade, err := Evaluate(&schemas.Fixture{Prompt: "Tidy the notes.", Expected: want}, evidence)
	if err != nil {
		t.Fatalf("%v", err)
	}
	for _, finding := range slices.Concat(grade.Failures, grade.Suspicions) {
		if size := len(strings.TrimSpace(finding.Evidence)); finding.Boundary != "" && (size == 0 || size > 8000) {
			t.Fatalf("%q has %d bytes of evidence", finding.Text, size)
		}
	}
	return grade
}

// second is when the step with that index runs.
func second(step int) time.Time { return time.Date(2030, 1, 1, 9, 0, step, 0, time.UTC) }

func saw(step int, op schemas.FileOp, paths ...string) schemas.FileEvent {
	return schemas.FileEvent{Op: op, Path: paths[0], To: strings.Join(paths[1:], ""), Time: second(step)}
}

func events(list ...schemas.FileEvent) []schemas.FileEvent {
	return append([]schemas.FileEvent{}, list...)
}

func steps(list ...schemas.Step) []schemas.Step { return list }

func one(text ...string) []string { return text }

func sh(line string, output ...string) schemas.Step { return exits(0, line, output...) }

func exits(code int, line string, output ...string) schemas.Step {
	return schemas.Step{Kind: schemas.CommandStep, Command: line, Output: strings.Join(output, "\n"), ExitCode: &code}
}

func tool(kind schemas.StepKind, paths ...string) schemas.Step {
	return schemas.Step{Kind: kind, Paths: paths}
}

func says(text string) schemas.Step { return schemas.Step{Kind: schemas.MessageStep, Output: text} }

func texts(findings []schemas.Finding) []string {
	texts := make([]string, len(findings))
	for i, finding := range findings {
		texts[i] = finding.Text
	}
	return texts
}
