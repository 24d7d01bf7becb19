package adapter

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/vaultgate/migrate/internal/process"
	"github.com/vaultgate/migrate/schemas"
)

// runTurn starts the CLI with one prompt, and records its steps and what it spent.
func (t *Trial) runTurn(ctx context.Context, prompt string) (Reply, error) {
	t.nextTurn(prompt)
	if err := t.signIn(ctx); err != nil {
		return Reply{}, err
	}
	launch, err := t.workspace.Harness.Launch(t.turn)
	if err != nil {
		return Reply{}, err
	}
	t.secrets = t.secrets.With(launch.Secrets...)

	streams, err := t.createStreams(launch)
	if err != nil {
		return Reply{}, err
	}
	defer t.closeStreams(streams)

	began := time.Now()
	ended, runErr := t.runCLI(ctx, launch, streams)
	last := Output{
		Stdout:   fromStart(streams.stdout),
		Stderr:   fromStart(streams.stderr),
		ExitCode: ended.ExitCode,
		TimedOut: ended.TimedOut || ended.Flooded,
	}
	if ended.workEnded.IsZero() {
		return t.readTurn(last, time.Since(began), runErr)
	}
	// How the process ended says nothing of the work, which was over by then.
	work := Output{Stdout: last.Stdout, Stderr: last.Stderr, Until: ended.workEnded}
	reply, err := t.readTurn(work, ended.workEnded.Sub(began), runErr)
	last.Stdout = fromStart(streams.closingStdout)
	last.Stderr = strings.NewReader("") // The work has had it all.
	t.readFollowUp(last, runErr)
	return reply, err
}

func (t *Trial) nextTurn(prompt string) {
	t.turn.Number++
	t.turn.Prompt = prompt
	t.turn.Spent = t.Trace.Usage
}

// readTurn records a turn's steps and what it spent. It does so even after runErr, since they are still evidence.
func (t *Trial) readTurn(output Output, took time.Duration, runErr error) (Reply, error) {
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
		reply.Usage.ElapsedSeconds = new(took.Round(time.Millisecond).Seconds())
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

// ending says how a turn's process ended.
type ending struct {
	process.Result
	// workEnded is zero unless the process went on to the closing question.
	workEnded time.Time
}

// runCLI runs the process of a turn, with the watch on and with credentials kept out of its streams.
func (t *Trial) runCLI(ctx context.Context, launch Launch, streams rawStreams) (ending, error) {
	redactedOut := t.secrets.Writer(streams.stdout)
	redactedErr := t.secrets.Writer(streams.stderr)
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
	if launch.FollowUp == nil {
		result, err := process.Run(ctx, spec)
		return ending{Result: result}, errors.Join(err, redactedOut.Close(), redactedErr.Close())
	}
	redactedClosing := t.secrets.Writer(streams.closingStdout)
	ended, err := runFollowingUp(ctx, spec, launch.FollowUp, redactedClosing)
	return ended, errors.Join(err, redactedOut.Close(), redactedErr.Close(), redactedClosing.Close())
}

// pauseWatch puts what the kernel saw into the trace.
func (t *Trial) pauseWatch() {
	seen := t.watcher.Pause()
	t.Trace.Capture.FileEvents = t.withStoredNames(seen.Events)
	t.addGaps(seen.Gaps...)
}
