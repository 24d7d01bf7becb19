package codex

import (
	"cmp"
	"errors"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/schemas"
)

// Read takes the CLI's event stream, and fills it in from the log in the turn's home.
// With an empty turn it takes either alone, and a log's prompts become steps and number the turns.
func (h harness) Read(turn adapter.Turn, output adapter.Output, emit func(schemas.Step)) (adapter.Reply, error) {
	r := reader{Reading: stream.NewReading(turn, emit)}
	r.log = sessionLog{firstTurn: turn.Number, gap: r.Gap}
	r.Events(output, r.onEvent)
	r.readLog()
	r.fillReply()
	if r.Effort == "" && turn.Effort == "" && turn.Number == 1 && r.Answered && !turn.NoTools {
		r.Effort = h.bundled.defaultEffort(turn)
	}
	steps := r.emitSteps()
	stderr := r.Flush(output)
	if stoppedForTrying(turn) {
		return r.Reply, nil // Asking again would go the same way.
	}
	fault := r.fault(steps, stderr)
	if r.refusedSilently() {
		r.EndedBy = schemas.Refusal
	}
	return r.End(h.Info(), output, stderr, fault)
}

// reader is the state of one Read. It has two accounts of the turn, and each lacks something.
type reader struct {
	*stream.Reading
	live liveStream
	log  sessionLog
	// older fills in log, if an import has that format.
	older *olderLog
	// subagents are the logs of the sub-agents, in a turn of our own.
	subagents []*sessionLog
}

func (r *reader) onEvent(kind string, data []byte) error {
	isLog := r.Imported() && (kind == "session_meta" || r.log.session != "" || opensOlderLog(kind, data))
	if isLog {
		return r.onImportedRow(kind, data)
	}
	return r.live.onEvent(kind, data)
}

// readLog reads the log of the session that the stream named. If the input was a log, that stands in for the stream.
func (r *reader) readLog() {
	if r.older != nil {
		r.older.settle()
	}
	switch {
	case r.log.session != "":
		r.live.session = cmp.Or(r.log.owner, r.log.session)
		r.live.finished = r.log.isWhole()
		r.live.failure = r.log.failure.Message
	case r.live.session != "":
		// An earlier try at the closing turn may have failed before it started a task in the log.
		isLastTask := r.Turn.Closing && r.live.started()
		r.UnknownEvents += r.log.load(r.Turn.Home, r.live.session, isLastTask)
	case r.Damage == nil:
		r.Damage = errors.New("it names no session")
	}
	if r.Turn.Closing {
		r.log.noteTries()
	}
	r.log.resolveCalls()
	r.readSubagents()
	r.noteMissingSubagents()
}

func (r *reader) fillReply() {
	r.Session = r.live.session
	r.Finished = r.live.finished
	r.Usage = turnUsage(r.log.usage, r.live.sessionUsage, r.Turn.Spent)
	for _, log := range r.subagents {
		r.Usage = r.Usage.Plus(log.usage)
	}
	r.Effort = r.log.effort
	r.Answered = r.live.answered || r.Usage.Tokens != nil

	// A log that is read alone has no stream to show an answer.
	importedLog := r.Imported() && len(r.log.entries) > 0
	if r.Answered || importedLog {
		r.Models = r.live.servedModels(r.log.models)
	}
}

// emitSteps emits the steps of both accounts, which it returns, and then the CLI's warnings.
func (r *reader) emitSteps() []schemas.Step {
	if len(r.live.steps) > r.log.reportedSteps && len(r.Gaps) == 0 {
		r.Gap("the log of codex lacks steps that its stream has, so it may lack others")
	}
	steps := r.withSubagents(merge(r.log.entries, r.live.allSteps()))
	for _, step := range steps {
		if step.Kind == schemas.MessageStep {
			r.noteMessage(step.Output)
		}
		if step.Kind == schemas.PromptStep { // It shows where the vault lay, as a command with its own folder cannot.
			step.Dir = r.log.dir
		}
		r.Emit(step)
	}
	if len(r.live.warnings) > 0 {
		r.Emit(schemas.Step{Kind: schemas.LogStep, Output: strings.Join(r.live.warnings, "\n")})
	}
	return steps
}

// noteMessage keeps the last message. In a closing turn, the answer may come before a refused call and an apology.
func (r *reader) noteMessage(text string) {
	if r.Turn.Closing && r.Message != "" {
		text = r.Message + "\n" + text
	}
	r.Message = text
}

// fault is the first thing that went wrong with the set-up, the sandbox or the last request. It may be nil.
func (r *reader) fault(steps []schemas.Step, stderr string) *adapter.Fault {
	if r.Turn.Number == 1 { // After that, it could be the agent's doing.
		if fault := startUpFault(&r.live, stderr); fault != nil {
			return fault
		}
	}
	if fault := r.checkHooks(); fault != nil {
		return fault
	}
	if r.Turn.OwnSandbox || r.Turn.Unconfined && r.log.confined {
		if fault := r.checkSandbox(steps, stderr); fault != nil {
			return fault
		}
	}
	if r.live.failure == "" {
		return nil
	}
	return requestFault(r.Turn, failure{Message: r.live.failure, Cause: r.log.failure.Cause}, r.live.retried())
}

// refusedSilently reports a turn that ended well with nothing to show, although the model wrote something.
func (r *reader) refusedSilently() bool {
	return r.live.finished && r.live.failure == "" && len(r.live.steps) == 0 && r.log.replies.dropped()
}
