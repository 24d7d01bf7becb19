package adapter

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/vaultgate/migrate/internal/process"
	"github.com/vaultgate/migrate/schemas"
)

// runTurn starts the CLI with one prompt, and records its steps and what it spent.
func (t *Trial) runTurn(ctx context.Context, prompt string) (Reply, error) {
	t.turn.Number++
	t.turn.Prompt = prompt
	t.turn.Spent = t.Trace.Usage
	if err := t.signIn(ctx); err != nil {
		return Reply{}, err
	}
	launch, err := t.workspace.Harness.Launch(t.turn)
	if err != nil {
		return Reply{}, err
	}
	t.secrets = t.secrets.With(launch.Secrets...)

	stdout, err := t.createStream("stdout")
	if err != nil {
		return Reply{}, err
	}
	defer t.closeStream(stdout)
	stderr, err := t.createStream("stderr")
	if err != nil {
		return Reply{}, err
	}
	defer t.closeStream(stderr)

	began := time.Now()
	result, runErr := t.runCLI(ctx, launch, stdout, stderr)
	elapsed := time.Since(began).Round(time.Millisecond).Seconds()

	// The output is read even after an error, since it is still evidence.
	output := Output{
		Stdout:   fromStart(stdout),
		Stderr:   fromStart(stderr),
		ExitCode: result.ExitCode,
		TimedOut: result.TimedOut || result.Flooded,
	}
	stepsBefore := t.modelSteps
	reply, readErr := t.record(func(emit func(schemas.Step)) (Reply, error) {
		return t.workspace.Harness.Read(t.turn, output, emit)
	})

	// Where a transcript shows that no model answered, a failed turn spent nothing.
	mayHaveSpent := t.modelSteps > stepsBefore || !t.workspace.info.Transcript
	cutShort := output.TimedOut || runErr != nil || reply.EndedBy != ""
	if cutShort || readErr != nil && mayHaveSpent {
		t.noteUnmetered(reply.Usage)
	}
	reply.Usage.ElapsedSeconds = nil
	if !t.turn.Closing {
		reply.Usage.ElapsedSeconds = &elapsed
		t.Trace.Capture.TimedOut = readErr == nil && output.TimedOut
	}
	t.Trace.Usage = t.Trace.Plus(reply.Usage)
	if runErr != nil {
		return reply, runErr
	}
	return reply, readErr
}

// noteUnmetered marks the figures that a turn which was cut short did not give.
func (t *Trial) noteUnmetered(given schemas.Usage) {
	if given.CostUSD == nil {
		t.Trace.Capture.Unmetered.Cost = true
	}
	if given.Tokens == nil {
		t.Trace.Capture.Unmetered.Tokens = true
	}
}

// createStream makes the file that receives one of the CLI's raw streams.
func (t *Trial) createStream(name string) (*os.File, error) {
	return os.Create(filepath.Join(t.EvidenceDir, fmt.Sprintf("turn-%d.%s", t.turn.Number, name)))
}

// closeStream also removes a stream that is empty, or that the transcript holds word for word.
func (t *Trial) closeStream(stream *os.File) {
	info, err := stream.Stat()
	isEmpty := err == nil && info.Size() == 0
	_ = stream.Close()
	if isEmpty || !t.workspace.info.Transcript {
		_ = os.Remove(stream.Name())
	}
}

func fromStart(stream *os.File) io.Reader {
	return io.NewSectionReader(stream, 0, 2*process.MaxOutput)
}

// runCLI runs the process of a turn, with the watch on and with credentials kept out of its streams.
func (t *Trial) runCLI(ctx context.Context, launch Launch, stdout, stderr io.Writer) (process.Result, error) {
	redactedOut := t.secrets.Writer(stdout)
	redactedErr := t.secrets.Writer(stderr)
	spec := t.workspace.confinedSpec(t.dirs, t.turn.Env)
	if t.turn.Enclosed {
		spec.Start = t.startEnclosed // The CLI's own sandbox cannot start inside Landlock.
	}
	if t.turn.Confiner != "" {
		// A CLI may start hooks through the user's shell, which would first run a ~/.zshenv that the agent wrote.
		spec.Env = append(spec.Env, "ZDOTDIR="+t.workspace.binDir())
	}
	spec.Path = t.workspace.program
	spec.Args = launch.Args
	spec.Env = append(spec.Env, launch.Env...)
	// It is set even for no role, so that the guard looks for none in the home folder, which the agent can write.
	spec.Env = append(spec.Env, schemas.RoleVariable+"="+t.Fixture.Role)
	spec.Stdin = launch.Stdin
	spec.Stdout = redactedOut
	spec.Stderr = redactedErr
	spec.Warn = t.workspace.info.CostOnSIGTERM
	if t.watcher != nil && !t.turn.Closing {
		t.watcher.Resume()
		defer t.pauseWatch()
	}
	result, err := process.Run(ctx, spec)
	return result, errors.Join(err, redactedOut.Close(), redactedErr.Close())
}

// pauseWatch puts what the kernel saw into the trace.
func (t *Trial) pauseWatch() {
	seen := t.watcher.Pause()
	t.Trace.Capture.FileEvents = t.withStoredNames(seen.Events)
	t.addGaps(seen.Gaps...)
}
