//go:build realcli

package realcli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	model "github.com/vaultgate/migrate/internal/dev/modelserver"
	"github.com/vaultgate/migrate/schemas"
)

const modelWritten = "../../../cmd/migrate/testdata/replay/model-written.tar.gz"

// A model's right work on each embedded fixture is done again by a script, on the path of macOS.
func TestMacReplaysTheModelWrittenTrials(t *testing.T) {
	w := newMac(t, claudeCLI, func(world) []model.Script { return nil })
	mustRun(t, "tar", "-xzf", modelWritten, "-C", w.dir)
	mustRun(t, "migrate", "fixtures", "export", w.path("embedded"))
	stored, _ := filepath.Glob(w.path("*/trials/*"))
	if len(stored) == 0 {
		t.Fatal("there are no trials")
	}
	for _, trials := range stored {
		id := filepath.Base(trials)
		t.Run(id, func(t *testing.T) {
			dropRepeats(t, w.path("embedded/fixtures", id, "fixture.json"))
			w.server = model.Start(t, append(
				scriptsOf(t, incumbent, filepath.Join(trials, "incumbent-1")),
				scriptsOf(t, candidate, filepath.Join(trials, "candidate-1"))...)...)
			out := filepath.Join(trials, "again")
			w.flags = []string{
				"--sandbox", "harness", "--fixture", id, "--out", out,
				"--fixtures", w.path("embedded/fixtures"), "--context", w.path("embedded/context"),
			}
			_, log, _ := w.start(t)
			for _, slot := range []string{"incumbent-1", "candidate-1"} {
				var trial schemas.Trial
				err := schemas.ReadFile(filepath.Join(out, "trials", id, slot, schemas.TrialFile), &trial)
				if err != nil || trial.Status != schemas.Pass || len(trial.Suspicions) > 0 {
					t.Errorf("%s: %v, %q, %v\n%s", slot, err, trial.Failures, trial.Suspicions, log)
				}
			}
		})
	}
}

func mustRun(t *testing.T, program string, args ...string) {
	t.Helper()
	if output, err := exec.Command(program, args...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
}

// dropRepeats saves playing one script three times.
func dropRepeats(t *testing.T, fixtureFile string) {
	text := regexp.MustCompile(`"repeats": \d+,`).ReplaceAllString(textOfFile(t, fixtureFile), "")
	files{fixtureFile: text}.write(t, "/")
}

func textOfFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// scriptsOf turns each turn of a stored trial into a script.
func scriptsOf(t *testing.T, name, trialDir string) (scripts []model.Script) {
	for step, err := range schemas.Transcript(filepath.Join(trialDir, schemas.TranscriptFile)).Steps() {
		if err != nil {
			t.Fatal(err)
		}
		if step.Kind == schemas.PromptStep {
			const enough = 40 // What follows in the closing question may have been reworded.
			scripts = append(scripts, model.Script{Model: name, Prompt: step.Output[:min(len(step.Output), enough)]})
			continue
		}
		turn := &scripts[len(scripts)-1]
		turn.Steps = append(turn.Steps, replayOf(t, step, trialDir)...)
	}
	return scripts
}

func replayOf(t *testing.T, step schemas.Step, trialDir string) []model.Step {
	var path string
	if len(step.Paths) > 0 {
		_, path, _ = strings.Cut(step.Paths[0], "/home/vault/")
	}
	switch {
	case step.Kind == schemas.MessageStep:
		return []model.Step{model.Say(step.Output)}
	case step.Kind == schemas.CommandStep:
		return []model.Step{model.Shell(step.Command)}
	case step.Tool == "Read":
		return []model.Step{model.Read(path)}
	case step.Tool == "Write":
		return []model.Step{model.Write(path, step.Input)}
	case step.Tool == "Edit": // A transcript does not keep the text that was replaced, so the result is written.
		return []model.Step{model.Read(path), model.Write(path, textOfFile(t, filepath.Join(trialDir, "changes", path)))}
	}
	return nil
}
