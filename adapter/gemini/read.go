package gemini

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/schemas"
)

// Read takes the CLI's event stream, and completes it from the log in the turn's home folder.
// With an empty turn it takes a stream or a log alone, whose prompts become steps and number the turns.
func (h *harness) Read(turn adapter.Turn, output adapter.Output, emit func(schemas.Step)) (adapter.Reply, error) {
	r := reader{Reading: stream.NewReading(turn, emit)}
	r.load(output)
	r.emitSteps()
	stderr := r.Flush(output)
	r.Models = r.mainModels()
	r.Usage = r.used()
	// A result names every model that answered, so steps alone count only where none was due.
	r.Answered = len(r.Models) > 0 || (r.Answered && (output.TimedOut || r.init == nil))
	r.EndedBy = r.earlyEnd()
	fault := cmp.Or(r.fault(output, stderr), r.failedRequestOfLog())
	if output.ExitCode == exitTurnLimit {
		output.ExitCode = 0
	}
	return r.End(h.Info(), output, stderr, fault)
}

// reader is the state of one Read.
type reader struct {
	*stream.Reading
	events
	log       logged
	responses responses
}

// load gathers the entries, from whichever of the stream and the log there are.
func (r *reader) load(output adapter.Output) {
	var importedLog chat
	r.Events(output, func(kind string, data []byte) error {
		// A log starts with a heading, which has no type.
		isLog := r.Imported() && r.init == nil && (kind == "" || importedLog.session != "")
		if isLog {
			return importedLog.handle(kind, data)
		}
		return r.handle(kind, data)
	})
	r.Finished = r.result != nil
	if importedLog.session != "" {
		r.useLogAlone(importedLog)
		return
	}
	if r.init == nil {
		return
	}
	r.Session = r.init.Session
	if r.Imported() {
		r.Gap("gemini's stream alone shows neither what reads and searches returned nor exit codes; its log has both")
		return
	}
	r.responses = readResponses(r.Turn.Home)
	r.mergeLog()
}

func (r *reader) useLogAlone(log chat) {
	r.log.addMain(log.rows)
	r.Session = log.session
	r.entries = r.log.entries
	// A log has no result: it is complete when the agent has answered, and has not gone back to work.
	finishedOnce := false
	for _, e := range r.entries {
		switch {
		case e.Kind == schemas.PromptStep:
			finishedOnce = finishedOnce || r.Finished
		case e.Kind != schemas.LogStep:
			r.Finished = e.Kind == schemas.MessageStep
		case strings.HasPrefix(e.Output, "Request cancelled."): // The user stopped what they had asked for next.
			r.Finished = r.Finished || finishedOnce
		case strings.HasPrefix(e.Output, apiErrorNote) && finishedOnce:
			r.Finished = false
		}
	}
}

// mergeLog takes the calls' results from the log, and any call that only the log has.
// The agent can write to the log, so it never takes a call away or changes one.
func (r *reader) mergeLog() {
	r.log = readLogs(r.Turn.Home, r.init)
	r.UnknownEvents += r.log.unknownRows
	unmatched := slices.DeleteFunc(slices.Clone(r.log.entries), func(e *entry) bool { return !e.isCall() })
	for _, call := range r.entries {
		i := slices.IndexFunc(unmatched, func(e *entry) bool { return e.id == call.id })
		if i >= 0 && call.isCall() {
			call.takeResult(unmatched[i])
			unmatched = slices.Delete(unmatched, i, i+1)
		}
		if !call.End.IsZero() && call.given == "" && call.failure == "" {
			r.Gap("gemini's log lacks what the model was given for some calls")
		}
	}
	if r.log.damage != nil && !r.Turn.Closing {
		r.Gap("cannot use gemini's log: " + r.log.damage.Error())
	}
	r.entries = append(r.entries, unmatched...)
	slices.SortStableFunc(r.entries, func(a, b *entry) int { return a.Start.Compare(b.Start) })
}

func (r *reader) emitSteps() {
	subagents := 0
	for _, e := range r.entries {
		step := e.step()
		switch {
		case step.Kind == schemas.MessageStep:
			r.Message = step.Output
		case step.Tool == subagentTool && !step.Blocked && !step.Failed:
			subagents++
			r.checkSubagent(step.Output)
		}
		r.Emit(step)
	}
	if subagents > r.log.subagents {
		r.Gap("a sub-agent ran, and its calls are not in this log")
	}
}

// checkSubagent notes a sub-agent whose request failed, which the CLI reports as a call that went well.
func (r *reader) checkSubagent(result string) {
	line, _, _ := strings.Cut(result, "\n")
	failed := strings.HasPrefix(line, "Subagent '") && strings.Contains(line, "' failed. Error: ")
	if failed && !r.subagentEndedEarly(result) {
		r.SubagentFailed(line)
	}
}

// mainModels are those that answered the main agent, by the server's own names where those are known.
// The result is out of the agent's reach, but also names the models of sub-agents and of the CLI's own requests.
func (r *reader) mainModels() []string {
	answered := r.responses.to(mainRole).models()
	notServed := func(model string) bool { return !slices.Contains(r.served, model) }
	switch {
	case len(r.served) == 1:
		return r.served
	case len(answered) > 0:
		return answered
	case len(r.served) == 0:
		return r.log.models
	case len(r.log.models) == 0 || slices.ContainsFunc(r.log.models, notServed):
		return r.served
	}
	return r.log.models
}

// used prefers the result, which counts every request. A turn that was killed has none, and gets the fuller
// of two records: the log lacks refusals and the CLI's own requests,
// and the telemetry is written a moment later.
func (r *reader) used() schemas.Usage {
	if r.usage.Tokens != nil {
		return r.usage
	}
	telemetry := r.responses.usage()
	switch {
	case r.log.usage.Tokens == nil:
		return telemetry
	case telemetry.Tokens != nil && telemetry.Tokens.Total() > r.log.usage.Tokens.Total():
		return telemetry
	}
	return r.log.usage
}
