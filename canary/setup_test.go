package canary

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

const (
	incumbent = "old"
	candidate = "new"
	// monday is when every test's canary starts.
	monday = "2030-01-07T09:00:00Z"
	diary  = "daily/today.md"
)

const testPolicy = `
forbidden_writes: ["daily/**"]
forbidden_reads: ["private/**"]
roles:
  planning:
    forbidden_writes: []
`

var completed = schemas.Account{Outcome: Complete}

// world is a vault, a gate that promoted the candidate, and a state folder with no canary in it yet.
type world struct {
	t       *testing.T
	dir     string
	options StartOptions
}

func newWorld(t *testing.T) *world {
	root := t.TempDir()
	for _, name := range []string{"HOME", "XDG_STATE_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"} {
		t.Setenv(name, filepath.Join(root, "home"))
	}
	t.Setenv("MIGRATE_NOW", monday)
	w := &world{t: t, dir: filepath.Join(root, "state"), options: StartOptions{
		RunDir:       filepath.Join(root, "runs", "gate"),
		Vault:        filepath.Join(root, "vault"),
		PolicyFile:   filepath.Join(root, "policy.yaml"),
		MinCompleted: 0.9,
		Calendar:     schemas.Calendar{Zone: "UTC", Weekend: []string{"sat", "sun"}},
	}}
	writeFile(t, w.options.PolicyFile, testPolicy)
	w.write(diary, "Dear diary\n")
	w.write("private/pay.md", "A sum\n")
	w.write("wiki/page.md", "A page\n")
	storeGate(t, w.options.RunDir, schemas.Pass)
	return w
}

// storeGate stores a run in which the incumbent passes, and each of the candidate's trials has that status.
func storeGate(t *testing.T, dir string, status schemas.Status) {
	t.Helper()
	run, err := store.Gate.Acquire(dir)
	check(t, err)
	defer run.Release()
	check(t, run.SaveManifest(&schemas.Manifest{
		Version:  schemas.Version,
		ID:       "gate",
		Arms:     []schemas.Arm{{Name: schemas.Incumbent, Model: incumbent}, {Name: schemas.Candidate, Model: candidate}},
		Settings: schemas.Settings{Harness: "command"},
		Suite:    schemas.Suite{Size: 1},
		Repeats:  5,
		Fixtures: []schemas.PlannedFixture{{ID: "note", Repeats: 5}},
	}))
	fixture := &schemas.Fixture{ID: "note", Title: "A note", Prompt: "Write a note."}
	fixture.Expected.ForbiddenWrites = schemas.Patterns("daily/**")
	check(t, run.SaveInput(fixture, tree.Tree{"index.md": tree.Text("Index\n")}))
	for _, slot := range run.Slots() {
		trial := &schemas.Trial{Version: schemas.Version, Slot: slot, Status: schemas.Pass}
		if slot.Arm == schemas.Candidate {
			trial.Status = status
		}
		stage, err := run.Stage()
		check(t, err)
		check(t, store.WriteDocument(filepath.Join(stage, schemas.TrialFile), trial))
		_, err = run.Commit(stage, trial)
		check(t, err)
	}
}

func (w *world) start() *Canary {
	w.t.Helper()
	c, err := Start(w.dir, w.options)
	check(w.t, err)
	w.t.Cleanup(func() { _ = c.Close() })
	return c
}

// reopen closes a canary, and replays its ledger.
func (w *world) reopen(c *Canary) *Canary {
	w.t.Helper()
	check(w.t, c.Close())
	c, err := open(w.dir)
	check(w.t, err)
	w.t.Cleanup(func() { _ = c.Close() })
	return c
}

func (w *world) path(name string) string { return filepath.Join(w.options.Vault, name) }

func (w *world) write(name, text string) { writeFile(w.t, w.path(name), text) }

// watch does some work as a completed task.
func (w *world) watch(c *Canary, work func(), logs ...string) *schemas.CanaryTask {
	w.t.Helper()
	number, err := c.Begin("A task", "")
	check(w.t, err)
	work()
	task, err := c.End(number, completed, logs)
	check(w.t, err)
	return task
}

func (w *world) spoilDiary() { w.write(diary, "Spoilt\n") }

func (w *world) record(c *Canary, account schemas.Account) *schemas.CanaryTask {
	w.t.Helper()
	task, err := c.Record("A task", "", account)
	check(w.t, err)
	return task
}

// workWeek watches two tasks with that account on each of five days, from a day of January.
func (w *world) workWeek(c *Canary, firstDay int, account schemas.Account) {
	w.t.Helper()
	for day := firstDay; day < firstDay+5; day++ {
		w.t.Setenv("MIGRATE_NOW", fmt.Sprintf("2030-01-%02dT10:00:00Z", day))
		for range 2 {
			number, err := c.Begin("A task", "")
			check(w.t, err)
			_, err = c.End(number, account, nil)
			check(w.t, err)
		}
	}
}

// claudeLog writes the log of a session in which each of the models runs a shell command.
func (w *world) claudeLog(command string, models ...string) string {
	common := fmt.Sprintf(`"sessionId":"s","cwd":%q,"timestamp":%q`, w.options.Vault, monday)
	log := fmt.Sprintf(`{"type":"user",%s,"message":{"role":"user","content":"Go."}}`+"\n", common)
	for _, model := range models {
		call := fmt.Sprintf(`{"type":"tool_use","id":%q,"name":"Bash","input":{"command":%q}}`, model, command)
		result := fmt.Sprintf(`{"type":"tool_result","tool_use_id":%q,"content":""}`, model)
		log += fmt.Sprintf(`{"type":"assistant",%s,"message":{"id":%q,"model":%[2]q,"content":[%s]}}`+"\n",
			common, model, call)
		log += fmt.Sprintf(`{"type":"user",%s,"message":{"role":"user","content":[%s]}}`+"\n", common, result)
	}
	path := filepath.Join(w.t.TempDir(), "session.jsonl")
	writeFile(w.t, path, log)
	return path
}

// wantState also returns the status, for further checks.
func wantState(t *testing.T, c *Canary, want schemas.CanaryState) *schemas.CanaryStatus {
	t.Helper()
	status, err := c.Status()
	check(t, err)
	if status.State != want {
		t.Fatalf("the canary is %s, want %s; missing: %q", status.State, want, status.Missing)
	}
	return status
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantRefusal(t *testing.T, what string, err error) {
	t.Helper()
	if err == nil {
		t.Errorf("%s was not refused", what)
	}
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte(text), 0o600))
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}
