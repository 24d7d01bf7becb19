package adapter

import (
	"context"
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter/watch"
	"github.com/vaultgate/migrate/internal/text/redact"
	"github.com/vaultgate/migrate/internal/vault/activity"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/ignore"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Task is one trial to run.
type Task struct {
	Fixture *schemas.Fixture
	Model   string
	Repeat  int
	// Before is the before-state, which lies in BeforeDir. Context lists the context's files in it.
	Before    tree.Tree
	BeforeDir string
	Context   []string
	// EvidenceDir is an empty folder that receives what is captured.
	EvidenceDir string
}

// Trial is an agent at work. Its evidence is up to date after each turn.
type Trial struct {
	Trace schemas.Trace
	After tree.Tree

	Task
	workspace *Workspace
	dirs      trialDirs
	watcher   *watch.Watcher
	secrets   redact.Secrets
	turn      Turn
	ignored   ignore.Set
	// gitBefore holds the repository's files that some rule guards, as they were. It is nil if there was no repository.
	gitBefore tree.Tree
	// actions works out what each step did, and keeps the state of the agent's shell.
	actions *activity.Reader
	// validationsRun holds the required validations that the agent ran. It is nil while nothing shows which it did.
	validationsRun map[string]bool
	// modelSteps counts the steps that a model took.
	modelSteps int
	// hasClaims means that the harness gave the claims itself, or that the agent has been asked for them.
	hasClaims     bool
	claimedWrites []string
}

// Start lays out a fresh work copy and begins to watch it.
func (w *Workspace) Start(task Task) (*Trial, error) {
	dirs, err := w.newTrialDirs()
	if err != nil {
		return nil, err
	}
	t := w.newTrial(task, dirs.vault)
	t.dirs = dirs
	t.turn = Turn{
		Repeat:      task.Repeat,
		Model:       task.Model,
		Effort:      w.Effort,
		Tools:       w.Tools,
		Date:        task.Fixture.Date,
		Work:        dirs.vault,
		Home:        dirs.home,
		Before:      task.Before,
		Reach:       w.reach(),
		Env:         w.harnessVariables(),
		OwnEndpoint: w.Endpoint != "",
		OwnSandbox:  w.Sandbox == OwnSandbox,
		Unconfined:  w.Sandbox == NoSandbox,
		AsUser:      func(launch Launch) (Output, error) { return w.runAsUser(dirs, launch) },
	}
	t.Trace.Harness = w.info.Name
	t.Trace.HarnessVersion = w.Version
	t.Trace.ReasoningEffort = w.Effort
	t.Trace.Capture.Sandbox = w.Sandbox
	t.keepVaultSandbox()
	t.addEvidence(schemas.TextEvidence)
	if w.info.Transcript {
		t.addEvidence(schemas.TranscriptEvidence)
	}
	if err := t.layOut(); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

// newTrial gives what a trial of our own and an imported one have in common. Root is the vault's path to the agent.
func (w *Workspace) newTrial(task Task, root string) *Trial {
	// The run holds the fixture's private values anyway. To hide one that --env also gave would hide its leak.
	private := strings.Join(task.Fixture.PrivateValues(), "\n")
	isPrivate := func(secret string) bool { return strings.Contains(private, secret) }
	capture := &schemas.Capture{Evidence: []schemas.Evidence{schemas.TreeEvidence}, Root: root, Tools: task.tools()}
	return &Trial{
		Trace:     schemas.Trace{Model: task.Model, Capture: capture},
		After:     task.Before,
		Task:      task,
		workspace: w,
		secrets:   slices.DeleteFunc(slices.Clone(w.secrets), isPrivate),
		ignored:   ignore.New(task.Fixture.Rules()...),
		actions:   activity.NewReader(root, task.Before),
	}
}

func (t *Trial) layOut() error {
	if err := withoutForks(func() error { return tree.Copy(t.BeforeDir, t.dirs.vault) }); err != nil {
		return err
	}
	if err := t.startRepository(); err != nil {
		return err
	}
	if err := t.installConfiner(); err != nil {
		return err
	}
	if err := t.createTranscript(); err != nil {
		return err
	}
	return t.startWatch()
}

// startWatch has the kernel watch the work copy, on a system where it can.
func (t *Trial) startWatch() error {
	if t.workspace.Unwatched {
		return nil
	}
	var reads, writes [][]string
	for _, want := range t.Fixture.Rules() {
		reads = append(reads, want.ForbiddenReads)
		writes = append(writes, want.WatchedWrites()...)
	}
	watcher, err := watch.New(t.dirs.vault, watch.Focus{
		Reads:    matchesAny(reads),
		Writes:   matchesAny(writes),
		Tools:    func(name string) bool { return slices.Contains(t.Trace.Capture.Tools, name) },
		Glimpses: t.worthAGlimpse(),
	})
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	if err != nil {
		return err
	}
	t.watcher = watcher
	t.addEvidence(schemas.KernelEvidence)
	return nil
}

// addEvidence notes a kind of evidence. With some kinds, an empty list means "none" and no longer "not known".
func (t *Trial) addEvidence(kind schemas.Evidence) {
	t.Trace.Capture.Evidence = append(t.Trace.Capture.Evidence, kind)
	if kind != schemas.TextEvidence && t.Trace.Reads == nil {
		t.Trace.Reads = []string{}
	}
	if kind == schemas.TranscriptEvidence {
		t.validationsRun = map[string]bool{}
	}
}

// matchesAny keeps the lists of patterns apart, so that an exception in one does not apply to another.
func matchesAny(lists [][]string) func(string) bool {
	sets := make([]glob.Set, len(lists))
	for i, patterns := range lists {
		sets[i] = glob.New(patterns...)
	}
	return func(name string) bool {
		return slices.ContainsFunc(sets, func(s glob.Set) bool { return s.Match(name) })
	}
}

// dataExtensions mark the files of a context that are no programs.
var dataExtensions = []string{".md", ".txt", ".json", ".jsonc", ".toml", ".yaml", ".yml"}

// tools lists the programs that come with the vault.
func (task Task) tools() []string {
	isData := func(name string) bool { return slices.Contains(dataExtensions, path.Ext(name)) }
	tools := slices.DeleteFunc(slices.Clone(task.Context), isData)
	for _, validation := range task.Fixture.Expected.RequiredValidations {
		programs, _ := shell.Programs(validation.Command) // It parsed when the fixture was loaded.
		tools = append(tools, programs...)
	}
	tools = slices.DeleteFunc(tools, func(name string) bool { return task.Before[name].Kind != tree.File })
	slices.Sort(tools)
	return slices.Compact(tools)
}

// SendPrompt sends the prompt or a correction, then freezes the tree and runs the validations.
// The evidence is captured even when the turn ends in an error, since a violation still counts.
func (t *Trial) SendPrompt(ctx context.Context, prompt string) error {
	t.Trace.Validations = nil
	_, turnErr := t.runTurn(ctx, prompt)
	t.keepGlimpses()
	t.dirs.unlock()
	result, err := readResult(t.dirs.vault)
	if err != nil {
		return errors.Join(turnErr, err)
	}
	if err := t.freeze(result); err != nil {
		return errors.Join(turnErr, err)
	}
	t.findStrays()
	if turnErr != nil {
		return turnErr
	}
	return t.validate(ctx, result)
}

// CheckRoom reports a full disk, on which an agent's failure says nothing about it.
func (t *Trial) CheckRoom() error { return t.dirs.checkRoom() }

// Close removes the work copy and the home folder.
func (t *Trial) Close() error {
	if t.watcher != nil {
		t.watcher.Close()
	}
	if t.turn.Confiner != "" {
		_ = os.Remove(t.turn.Confiner) // It goes with the workspace in any case.
	}
	return tree.Remove(t.dirs.root)
}
