package gemini

import (
	"slices"
	"strings"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/schemas"
)

// Read takes the CLI's event stream, and completes it from the log in the turn's home folder.
// With an empty turn it takes a stream or a log alone, whose prompts become steps and number the turns.
func (h *harness) Read(turn adapter.Turn, output adapter.Output, emit func(schemas.Step)) (adapter.Reply, error) {
	r := reader{Reading: stream.NewReading(turn, emit)}
	r.load(output)
	r.emit()
	stderr := r.Flush(output)
	r.Models = r.mainModels()
	r.Usage = r.used()
	r.Answered = len(r.Models) > 0 || r.Answered && output.TimedOut // a result names every model that answered
	r.EndedBy = r.earlyEnd()
	fault := r.fault(output, stderr)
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

func (r *reader) load(output adapter.Output) {
	var alone chat
	r.Events(output, func(kind string, data []byte) error {
		if r.Imported() && r.init == nil && (kind == "" || alone.session != "") {
			return alone.handle(kind, data)
		}
		return r.handle(kind, data)
	})
	r.Finished = r.result != nil
	switch {
	case alone.session != "":
		r.log.add(&alone, time.Time{}, false)
		r.Session, r.entries = alone.session, r.log.entries
		// A log has no result: it is complete when the agent had the last word.
		for _, e := range r.entries {
			r.Finished = e.Kind == schemas.MessageStep || e.Kind == schemas.LogStep && r.Finished
		}
	case r.init == nil:
	case r.Imported():
		r.Session = r.init.Session
		r.Gap("gemini's stream alone shows neither what reads and searches returned nor exit codes; its log has both")
	default:
		r.Session = r.init.Session
		r.responses = readResponses(r.Turn.Home)
		r.mergeLog()
	}
}

// mergeLog takes the calls' results from the log, and any call that only the log has.
// The agent can write to the log, so it never takes a call away or changes one.
func (r *reader) mergeLog() {
	log, unknown, err := readLogs(r.Turn.Home, r.init)
	r.log, r.UnknownEvents = log, r.UnknownEvents+unknown
	rest := slices.DeleteFunc(slices.Clone(log.entries), func(e *entry) bool { return e.Tool == "" })
	for _, call := range r.entries {
		if i := slices.IndexFunc(rest, func(e *entry) bool { return e.id == call.id }); i >= 0 && call.Tool != "" {
			call.given, call.written = rest[i].given, rest[i].written
			if call.End.IsZero() {
				call.End, call.shown, call.failure = rest[i].End, rest[i].shown, rest[i].failure
			}
			rest = slices.Delete(rest, i, i+1)
		}
		if !call.End.IsZero() && call.given == "" && call.failure == "" {
			r.Gap("gemini's log lacks what the model was given for some calls")
		}
	}
	if err != nil && !r.Turn.Closing {
		r.Gap("cannot use gemini's log: " + err.Error())
	}
	r.entries = append(r.entries, rest...)
	slices.SortStableFunc(r.entries, func(a, b *entry) int { return a.Start.Compare(b.Start) })
}

func (r *reader) emit() {
	subagents := 0
	for _, e := range r.entries {
		step := e.step()
		if step.Kind == schemas.MessageStep {
			r.Message = step.Output
		} else if step.Tool == "invoke_agent" && !step.Blocked && !step.Failed {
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
// The result is out of the agent's reach, but also names the models of sub-agents and of the CLI's chores.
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
// of two records: the log lacks refusals and chores, and the telemetry is written a moment later.
func (r *reader) used() schemas.Usage {
	fullest := r.usage
	if fullest.Tokens != nil {
		return fullest
	}
	for _, record := range []schemas.Usage{r.log.usage, r.responses.usage()} {
		if record.Tokens != nil && (fullest.Tokens == nil || record.Tokens.Total() > fullest.Tokens.Total()) {
			fullest = record
		}
	}
	return fullest
}
