package adapter

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vaultgate/migrate/adapter/watch"
	"github.com/vaultgate/migrate/internal/process"
	"github.com/vaultgate/migrate/internal/text/redact"
	"github.com/vaultgate/migrate/internal/vault/activity"
	"github.com/vaultgate/migrate/internal/vault/glob"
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
	bench   *Bench
	place   place
	watcher *watch.Watcher
	secrets redact.Secrets
	turn    Turn
	// follower knows the state of the agent's shell.
	follower *activity.Reader
	// ran holds the required validations that the agent ran. It is nil while nothing shows which it did.
	ran map[string]bool
	// answers counts the steps that a model took.
	answers int
	// claimed means that the harness gives the claims itself.
	claimed       bool
	claimedWrites []string
}

// Start lays out a fresh work copy and begins to watch it.
func (b *Bench) Start(task Task) (*Trial, error) {
	p, err := b.newPlace()
	if err != nil {
		return nil, err
	}
	t := b.newTrial(task, p.vault)
	t.place = p
	t.turn = Turn{
		Repeat: task.Repeat, Model: task.Model, Effort: b.Effort, Tools: b.Tools,
		Work: p.vault, Home: p.home, Env: harnessVariables(b.info), OwnSandbox: b.Sandbox == OwnSandbox,
		Before: task.Before, Reach: b.reach(),
	}
	t.Trace.Capture.Sandbox = b.Sandbox
	t.Trace.Harness, t.Trace.HarnessVersion, t.Trace.ReasoningEffort = b.info.Name, b.Version, b.Effort
	t.observed(schemas.TextEvidence)
	if b.info.Transcript {
		t.observed(schemas.TranscriptEvidence)
	}
	err = withoutForks(func() error { return tree.Copy(task.BeforeDir, p.vault) })
	if err := errors.Join(err, os.WriteFile(string(t.Transcript()), nil, 0o600)); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	want := task.Fixture.Expected
	t.watcher, err = watch.New(p.vault, watch.Focus{
		Reads:  glob.New(want.ForbiddenReads...).Match,
		Writes: anyOf(want.ForbiddenWrites, want.ImmutablePaths, want.WriteOncePaths),
		Tools:  func(name string) bool { return slices.Contains(t.Trace.Capture.Tools, name) },
	})
	if err == nil {
		t.observed(schemas.KernelEvidence)
	} else if !errors.Is(err, errors.ErrUnsupported) {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

func (b *Bench) newTrial(task Task, root string) *Trial {
	capture := &schemas.Capture{Evidence: []schemas.Evidence{schemas.TreeEvidence}, Root: root, Tools: task.tools()}
	// The run holds the fixture's private values anyway, and hiding one that was also given with --env would hide its leak.
	private := strings.Join(task.Fixture.Expected.PrivateText.Values, "\n")
	secrets := slices.DeleteFunc(slices.Clone(b.secrets), func(secret string) bool { return strings.Contains(private, secret) })
	return &Trial{
		Task: task, bench: b, secrets: secrets, After: task.Before,
		Trace: schemas.Trace{Model: task.Model, Capture: capture}, follower: activity.NewReader(root, task.Before),
	}
}

// observed notes a kind of evidence. With some kinds, silence means that nothing happened.
func (t *Trial) observed(kind schemas.Evidence) {
	t.Trace.Capture.Evidence = append(t.Trace.Capture.Evidence, kind)
	if kind != schemas.TextEvidence && t.Trace.Reads == nil {
		t.Trace.Reads = []string{}
	}
	if kind == schemas.TranscriptEvidence {
		t.ran = map[string]bool{}
	}
}

func anyOf(lists ...[]string) func(string) bool {
	sets := make([]glob.Set, len(lists))
	for i, patterns := range lists {
		sets[i] = glob.New(patterns...)
	}
	return func(name string) bool {
		return slices.ContainsFunc(sets, func(s glob.Set) bool { return s.Match(name) })
	}
}

// tools lists the programs that come with the vault.
func (task Task) tools() []string {
	tools := slices.DeleteFunc(slices.Clone(task.Context), func(name string) bool {
		return slices.Contains([]string{".md", ".txt", ".json", ".jsonc", ".toml", ".yaml", ".yml"}, path.Ext(name))
	})
	for _, validation := range task.Fixture.Expected.RequiredValidations {
		programs, _ := shell.Programs(validation.Command) // It parsed when the fixture was loaded.
		tools = append(tools, programs...)
	}
	slices.Sort(tools)
	return slices.DeleteFunc(slices.Compact(tools), func(name string) bool { return task.Before[name].Kind != tree.File })
}

// Say sends the prompt or a correction, then freezes the tree and runs the validations.
// The evidence is captured even when the turn ends in an error, since a violation still counts.
func (t *Trial) Say(ctx context.Context, prompt string) error {
	t.Trace.Validations = nil
	_, turnErr := t.converse(ctx, prompt)
	// A vault that cannot be reached would look like one that was removed.
	_, _ = os.Chmod(t.place.dir, 0o700), os.Chmod(t.place.home, 0o700)
	tree.Unlock(t.place.vault)
	result, err := readResult(t.place.vault)
	if err == nil {
		err = t.freeze(result)
	}
	if err != nil || turnErr != nil {
		return errors.Join(turnErr, err)
	}
	return t.validate(ctx, result)
}

// CheckRoom reports a full disk, on which an agent's failure says nothing about it.
func (t *Trial) CheckRoom() error { return t.place.checkRoom() }

// Close removes the work copy and the home folder.
func (t *Trial) Close() error {
	if t.watcher != nil {
		t.watcher.Close()
	}
	return tree.Remove(t.place.dir)
}

// converse runs one turn and records its steps.
func (t *Trial) converse(ctx context.Context, prompt string) (Reply, error) {
	t.turn.Number, t.turn.Prompt, t.turn.Spent = t.turn.Number+1, prompt, t.Trace.Usage
	t.turn.AsUser = func(launch Launch) (Output, error) { return t.bench.runAsUser(t.place, launch) }
	launch, err := t.bench.Harness.Launch(t.turn)
	if err != nil {
		return Reply{}, err
	}
	t.secrets = t.secrets.With(launch.Secrets...)
	var streams [2]*os.File
	for i, name := range []string{"stdout", "stderr"} {
		streams[i], err = os.Create(filepath.Join(t.EvidenceDir, fmt.Sprintf("turn-%d.%s", t.turn.Number, name)))
		if err != nil {
			return Reply{}, err
		}
		defer t.keepIfUseful(streams[i])
	}
	began := time.Now()
	result, runErr := t.run(ctx, launch, streams[0], streams[1])
	elapsed := time.Since(began).Round(time.Millisecond).Seconds()

	fromStart := func(file *os.File) io.Reader { return io.NewSectionReader(file, 0, 2*process.MaxOutput) }
	output := Output{fromStart(streams[0]), fromStart(streams[1]), result.ExitCode, result.TimedOut || result.Flooded}
	answersBefore := t.answers
	reply, err := t.record(func(emit func(schemas.Step)) (Reply, error) { return t.bench.Harness.Read(t.turn, output, emit) })
	// Where a transcript shows that no model answered, a failed turn spent nothing.
	failedAfterSpending := err != nil && (t.answers > answersBefore || !t.bench.info.Transcript)
	if output.TimedOut || runErr != nil || reply.EndedBy != "" || failedAfterSpending {
		t.noteUnmetered(reply.Usage)
	}
	reply.Usage.ElapsedSeconds = nil
	if !t.turn.Closing {
		reply.Usage.ElapsedSeconds = &elapsed
		t.Trace.Capture.TimedOut = err == nil && output.TimedOut
	}
	t.Trace.Usage = t.Trace.Plus(reply.Usage)
	if runErr != nil {
		return reply, runErr
	}
	return reply, err
}

// noteUnmetered marks the figures that a turn which was cut short did not give.
func (t *Trial) noteUnmetered(given schemas.Usage) {
	unmetered := &t.Trace.Capture.Unmetered
	unmetered.Cost = unmetered.Cost || given.CostUSD == nil
	unmetered.Tokens = unmetered.Tokens || given.Tokens == nil
}

// keepIfUseful removes a raw stream that is empty, or that the transcript holds word for word.
func (t *Trial) keepIfUseful(stream *os.File) {
	info, err := stream.Stat()
	_ = stream.Close()
	if err == nil && info.Size() == 0 || !t.bench.info.Transcript {
		_ = os.Remove(stream.Name())
	}
}

func (t *Trial) run(ctx context.Context, launch Launch, stdout, stderr io.Writer) (process.Result, error) {
	out, errs := t.secrets.Writer(stdout), t.secrets.Writer(stderr)
	spec := t.bench.spec(t.place, t.turn.Env)
	spec.Path, spec.Args, spec.Env = t.bench.program, launch.Args, append(spec.Env, launch.Env...)
	spec.Stdin, spec.Stdout, spec.Stderr = launch.Stdin, out, errs
	spec.Warn = t.bench.info.CostOnSIGTERM
	if t.watcher != nil && !t.turn.Closing {
		t.watcher.Resume()
		defer func() {
			seen := t.watcher.Pause()
			t.Trace.Capture.FileEvents = t.withoutSecrets(seen.Events)
			t.Trace.Capture.Gaps = union(t.Trace.Capture.Gaps, seen.Gaps...)
		}()
	}
	result, err := process.Run(ctx, spec)
	return result, errors.Join(err, out.Close(), errs.Close())
}

func union[T comparable](list []T, more ...T) []T {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
