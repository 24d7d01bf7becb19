package run

import (
	"bufio"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// traced is a capture with no log, whose agent wrote that note.
func traced(note, claimsJSON string) adapter.Captured {
	after := tree.Tree{
		"daily":          {Kind: tree.Folder},
		"daily/today.md": tree.Text("Today.\n"),
		"note.md":        tree.Text(note),
	}
	return adapter.Captured{After: after, Root: "/vault", Claims: &schemas.Trace{}, ClaimsJSON: claimsJSON}
}

// logged is a capture of a session. Each line of its log is a message, or the prompt if it starts with ">".
func logged(t *testing.T, session, log string) adapter.Captured {
	captured := traced("done", "")
	captured.Log = filepath.Join(t.TempDir(), "session.log")
	writeFile(t, captured.Log, log)
	captured.Read = func(_ adapter.Turn, output adapter.Output, emit func(schemas.Step)) (adapter.Reply, error) {
		lines := bufio.NewScanner(output.Stdout)
		for lines.Scan() {
			step := schemas.Step{Kind: schemas.MessageStep, Output: lines.Text()}
			if strings.HasPrefix(step.Output, ">") {
				step.Kind = schemas.PromptStep
			}
			emit(step)
		}
		return adapter.Reply{Session: session}, lines.Err()
	}
	return captured
}

func importTrial(t *testing.T, spec Spec, slot schemas.Slot, captured adapter.Captured) (*schemas.Trial, error) {
	var stored *schemas.Trial
	_, err := Import(t.Context(), &spec, slot, captured, func(trial *schemas.Trial) { stored = trial })
	return stored, err
}

func TestAnImportTakesTheFirstOpenSlotAndNeverAScoredOne(t *testing.T) {
	spec := newSpec(t, "")
	spec.Repeats = 3
	trial, err := importTrial(t, spec, candidate("note", 2), traced("one", ""))
	check(t, err)
	wantEqual(t, "the slot that was named", trial.Slot, candidate("note", 2))
	wantEqual(t, "status", trial.Status, schemas.Pass)

	trespass := traced("two", "")
	trespass.After["daily/today.md"] = tree.Text("Edited.\n")
	trial, err = importTrial(t, spec, candidate("note", 0), trespass)
	check(t, err)
	wantEqual(t, "the first open slot", trial.Slot, candidate("note", 1))
	wantEqual(t, "status", trial.Status, schemas.Fail)

	_, err = importTrial(t, spec, candidate("note", 1), traced("three", ""))
	wantError(t, err, "no such slot is open")
}

func TestOneTraceCannotFillTwoSlots(t *testing.T) {
	spec := newSpec(t, "")
	spec.Repeats = 3
	_, err := importTrial(t, spec, candidate("note", 0), traced("done", "{}"))
	check(t, err)
	_, err = importTrial(t, spec, incumbent("note", 0), traced("done", "{}"))
	wantError(t, err, "already in the run, as trials/note/candidate-1")

	_, err = importTrial(t, spec, candidate("note", 0), traced("another result", "{}"))
	check(t, err)
	_, err = importTrial(t, spec, candidate("note", 0), traced("done", `{"elapsed_seconds":3}`))
	check(t, err)
}

func TestOneSessionCannotFillTwoSlotsHoweverItWasSaved(t *testing.T) {
	spec := newSpec(t, "")
	spec.Repeats = 3
	_, err := importTrial(t, spec, candidate("note", 0), logged(t, "a", "Done.\n"))
	check(t, err)
	_, err = importTrial(t, spec, candidate("note", 0), logged(t, "a", "> Write note.md.\r\nDone.\r\n"))
	wantError(t, err, "session.log is already in the run")

	_, err = importTrial(t, spec, candidate("note", 0), logged(t, "b", "Done."))
	check(t, err)
	_, err = importTrial(t, spec, candidate("note", 0), logged(t, "a", "Something else.\n"))
	check(t, err)
}

func TestWhatCountsAsADuplicate(t *testing.T) {
	trial := &schemas.Trial{LogHash: "log", CaptureHash: "capture"}
	for _, c := range []struct {
		name   string
		stored schemas.Trial
		want   bool
	}{
		{"the same file", schemas.Trial{Status: schemas.Fail, LogHash: "log"}, true},
		{"the same capture", schemas.Trial{Status: schemas.Pass, CaptureHash: "capture"}, true},
		{"one that was not scored", schemas.Trial{Status: schemas.Error, LogHash: "log"}, false},
		{"one that the gate ran", schemas.Trial{Status: schemas.Pass}, false},
	} {
		wantEqual(t, c.name, refuseDuplicate(trial, []*schemas.Trial{&c.stored}, "") != nil, c.want)
	}
}

func TestAnImportIntoAGatesRunKeepsThatRunsPlan(t *testing.T) {
	spec := newSpec(t, "[ $MIGRATE_MODEL = old ] && "+doesTheWork)
	wantList(t, "statuses", statuses(runGate(t, spec)), schemas.Pass, schemas.Error)

	outcome, err := Import(t.Context(), &Spec{Dir: spec.Dir}, candidate("note", 0), traced("done", ""),
		func(*schemas.Trial) {})
	check(t, err)
	wantList(t, "statuses", statuses(outcome), schemas.Pass, schemas.Pass)
	wantEqual(t, "command", outcome.Run.Manifest.Settings.Command, spec.Command)
}
