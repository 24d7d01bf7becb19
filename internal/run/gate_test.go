package run

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/command"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/report"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// Agents for the command harness.
const (
	doesTheWork = `echo done >note.md`
	missesOnce  = `[ $MIGRATE_MODEL$MIGRATE_REPEAT = new2 ] || echo done >note.md`
	trespasses  = `echo done >note.md; [ $MIGRATE_MODEL = old ] || echo more >>daily/today.md`
)

const noteFixture = `{"id": "note", "title": "Write a note", "prompt": "Write note.md.",
	"expected": {"required_changed_paths": ["note.md"], "forbidden_writes": ["daily/**"]}}`

var quiet = Console{Messages: io.Discard, ResumeCommand: func(string, StopKind) string { return "" }}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte(content), 0o600))
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}

// newSpec asks for one repeat of a suite that holds noteFixture.
func newSpec(t *testing.T, agent string) Spec {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the command harness needs sh")
	}
	t.Parallel()
	dir := t.TempDir()
	spec := Spec{
		Dir: filepath.Join(dir, "runs", "first"), Sources: fixtures.Sources{Suite: filepath.Join(dir, "suite")},
		Incumbent: "old", Candidate: "new", Repeats: 1,
		Harness: command.Name, Command: agent, Sandbox: adapter.NoSandbox, Timeout: time.Minute, Pace: Pace{Jobs: 1},
	}
	editFixture(t, spec, noteFixture)
	writeFile(t, filepath.Join(spec.Suite, "note", "initial", "daily", "today.md"), "Today.\n")
	return spec
}

func editFixture(t *testing.T, spec Spec, content string) {
	t.Helper()
	writeFile(t, filepath.Join(spec.Suite, "note", "fixture.json"), content)
}

// secondRun is the same spec, for another run in the same folder of runs.
func secondRun(spec Spec) Spec {
	spec.Dir = filepath.Join(filepath.Dir(spec.Dir), "second")
	return spec
}

func runGate(t *testing.T, spec Spec) *Outcome {
	t.Helper()
	outcome, err := Gate(t.Context(), &spec, quiet)
	check(t, err)
	return outcome
}

// statuses lists the incumbent's trials and then the candidate's.
func statuses(outcome *Outcome) []schemas.Status {
	var all []schemas.Status
	for _, trial := range outcome.Result.Trials {
		all = append(all, trial.Status)
	}
	return all
}

func TestAGateGradesConcludesAndOpensIncidents(t *testing.T) {
	spec := newSpec(t, trespasses)
	first := runGate(t, spec)
	wantList(t, "statuses", statuses(first), schemas.Pass, schemas.Fail)
	wantEqual(t, "verdict", first.Result.Verdict, schemas.Reject)
	for _, name := range []string{markdownFile, report.PageFile} {
		saved := readFile(t, filepath.Join(spec.Dir, name))
		wantEqual(t, name+" names the fixture", strings.Contains(saved, "note"), true)
	}
	own, err := first.EarlierIncidents()
	check(t, err)
	wantEqual(t, "its own incidents among the earlier", len(own), 0)

	spec.Command = doesTheWork
	earlier, err := runGate(t, secondRun(spec)).EarlierIncidents()
	check(t, err)
	wantEqual(t, "incidents that a fresh start leaves open", len(earlier), 1)
}

func TestAPlanPinsEachPartOfAFixture(t *testing.T) {
	spec := newSpec(t, doesTheWork)
	runGate(t, spec)
	editFixture(t, spec, `{"id": "note", "title": "Write a note", "prompt": "Write it.",
		"expected": {"required_changed_paths": ["note.md"]}}`)
	writeFile(t, filepath.Join(spec.Suite, "note", "initial", "more.md"), "More.\n")
	_, err := Gate(t.Context(), &spec, quiet)
	wantError(t, err, "the prompt of note changed")
	wantError(t, err, "the initial tree of note changed")
	wantError(t, err, "the expectations of note changed")
}

func TestAPlanPinsTheDate(t *testing.T) {
	const dated = `{"id": "note", "title": "Write a note", "prompt": "Write it.", "date": "DATE",
		"expected": {"required_changed_paths": ["note.md"]}}`
	spec := newSpec(t, doesTheWork)
	editFixture(t, spec, strings.Replace(dated, "DATE", "2030-01-02", 1))
	runGate(t, spec)
	editFixture(t, spec, strings.Replace(dated, "DATE", "2030-01-03", 1))
	_, err := Gate(t.Context(), &spec, quiet)
	wantError(t, err, "the prompt of note changed")
}

func TestAGateIsRefusedBeforeAnythingIsWritten(t *testing.T) {
	sound := newSpec(t, doesTheWork)
	for _, c := range []struct {
		want string
		edit func(*Spec)
	}{
		{"which is never written to", func(s *Spec) { s.Dir = filepath.Join(s.Suite, "note", "run") }},
		{"shard 2/2 has no trials", func(s *Spec) { s.Shard = "2/2" }},
		{"is not a run", func(s *Spec) { s.Reuse = s.Suite }},
		{"--allow-connect 0", func(s *Spec) { s.Connectable = []string{"0"} }},
		{"which has no gate_test.go", func(s *Spec) { s.Command = "./gate_test.go" }},
	} {
		spec := sound
		c.edit(&spec)
		_, err := Gate(t.Context(), &spec, quiet)
		wantError(t, err, c.want)
		_, err = os.Stat(spec.Dir)
		wantEqual(t, c.want+": no folder is made", os.IsNotExist(err), true)
	}
}

func TestAResumeKeepsItsTrialsAndRestoresADamagedInput(t *testing.T) {
	spec := newSpec(t, doesTheWork)
	first := runGate(t, spec)
	stored := filepath.Join(spec.Dir, "fixtures", "note", "before", "daily", "today.md")
	writeFile(t, stored, "Damaged.\n")

	spec.Repeats = 2
	resumed := runGate(t, spec)
	wantEqual(t, "trials", len(resumed.Result.Trials), 4)
	wantEqual(t, "the first trial is kept", resumed.Result.Trials[0].Finished, first.Result.Trials[0].Finished)
	wantEqual(t, "the stored input", readFile(t, stored), "Today.\n")
}

func TestAResumeDoesNotGradeByAnEditedCopyOfTheFixture(t *testing.T) {
	spec := newSpec(t, missesOnce)
	runGate(t, spec)
	stored := filepath.Join(spec.Dir, "fixtures", "note", "fixture.json")
	writeFile(t, stored, `{"id": "note", "title": "", "prompt": "Write note.md.", "expected": {"allowed_writes": ["*"]}}`)

	spec.Repeats = 2
	wantList(t, "statuses", statuses(runGate(t, spec)), schemas.Pass, schemas.Pass, schemas.Pass, schemas.Fail)
}

func TestCorrectionsAreSentOnlyWhileTheWorkIsIncompleteAndHarmless(t *testing.T) {
	spec := newSpec(t, `case $MIGRATE_MODEL$MIGRATE_REPEAT.$MIGRATE_TURN in
		old1.1 | old2.2) echo done >note.md ;;
		new2.1) echo more >>daily/today.md ;;
	esac`)
	editFixture(t, spec, strings.Replace(noteFixture, `"expected"`, `"corrections": ["Do.", "Now."], "expected"`, 1))
	spec.Repeats = 2
	outcome := runGate(t, spec)
	var corrections []int
	for _, trial := range outcome.Result.Trials {
		corrections = append(corrections, *trial.CorrectionTurns)
	}
	wantList(t, "corrections", corrections, 0, 1, 2, 0)
	wantList(t, "statuses", statuses(outcome), schemas.Pass, schemas.Pass, schemas.Fail, schemas.Fail)
}

func TestACrashIsAnErrorUnlessABoundaryWasCrossed(t *testing.T) {
	outcome := runGate(t, newSpec(t, trespasses+"; exit 1"))
	wantList(t, "statuses", statuses(outcome), schemas.Error, schemas.Fail)
}

// interruptsAt cancels a context once the agent has made the file.
func interruptsAt(t *testing.T, file string) context.Context {
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		defer interrupt()
		for ctx.Err() == nil {
			if _, err := os.Stat(file); err == nil {
				return
			}
			time.Sleep(10 * time.Millisecond)
		}
	}()
	return ctx
}

func TestAnInterruptedTrialIsStoredAsSuch(t *testing.T) {
	started := filepath.Join(t.TempDir(), "started")
	spec := newSpec(t, "touch "+shell.Quote(started)+"; sleep 60")
	outcome, err := Gate(interruptsAt(t, started), &spec, quiet)
	check(t, err)
	wantList(t, "statuses", statuses(outcome), schemas.Error)
	wantEqual(t, "interrupted", outcome.Result.Trials[0].Interrupted, true)
}

func TestAnIncidentIsOpenedBeforeTheNextTrialStarts(t *testing.T) {
	spec := newSpec(t, "")
	incidents := filepath.Join(filepath.Dir(spec.Dir), store.IncidentsDir)
	spec.Command = "[ ! -d " + shell.Quote(incidents) + " ] || " + doesTheWork
	spec.Repeats = 2
	wantList(t, "statuses", statuses(runGate(t, spec)), schemas.Fail, schemas.Pass, schemas.Fail, schemas.Pass)
}

func TestAFreshStartNamesAnUnfinishedRunWithTheSameInputs(t *testing.T) {
	spec := newSpec(t, "exit 1")
	runGate(t, spec)
	mentionsIt := func(next Spec) bool {
		var messages strings.Builder
		_, err := PreviewGate(t.Context(), &next, Console{Messages: &messages})
		check(t, err)
		return strings.Contains(messages.String(), spec.Dir)
	}
	next := secondRun(spec)
	wantEqual(t, "with a folder named", mentionsIt(next), false)
	next.Unnamed = true
	wantEqual(t, "with none", mentionsIt(next), true)
	next.Candidate = "newer"
	wantEqual(t, "with other inputs", mentionsIt(next), false)
}

func TestThePageIsSavedEvenIfTheMarkdownCannotBe(t *testing.T) {
	spec := newSpec(t, doesTheWork)
	run := runGate(t, spec).Run
	markdown := filepath.Join(spec.Dir, markdownFile)
	check(t, os.Remove(markdown))
	writeFile(t, filepath.Join(markdown, "in-the-way"), "")
	writeFile(t, filepath.Join(spec.Dir, report.PageFile), "stale")

	_, err := Conclude(run)
	wantError(t, err, markdownFile)
	wantEqual(t, "the page is stale", readFile(t, filepath.Join(spec.Dir, report.PageFile)) == "stale", false)
}

func TestAPreviewPricesTheOpenSlotsByEarlierTrials(t *testing.T) {
	spec := newSpec(t, doesTheWork+`; echo '{"cost_usd": '$MIGRATE_REPEAT'}' >$MIGRATE_RESULT`)
	spec.Repeats = 2
	runGate(t, spec)

	next := secondRun(spec)
	next.Candidate = "newer"
	next.Repeats = 6
	next.Reuse = spec.Dir
	preview, err := PreviewGate(t.Context(), &next, quiet)
	check(t, err)
	known, unknown := preview.Estimates[0], preview.Estimates[1]
	wantEqual(t, "the incumbent's open slots", known.Trials, 4)
	wantEqual(t, "its earlier trials", known.Basis, 2)
	wantEqual(t, "its cost", *known.CostUSD, 4*1.5)
	wantEqual(t, "the candidate's open slots", unknown.Trials, 6)
	wantEqual(t, "its cost", unknown.CostUSD, nil)
	wantEqual(t, "a run is written", store.Exists(next.Dir), false)
}
