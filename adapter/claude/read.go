package claude

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/schemas"
)

// Read takes the CLI's event stream. With an empty turn it also takes a session
// log, whose prompts become steps and number the turns.
func (h harness) Read(turn adapter.Turn, output adapter.Output, emit func(schemas.Step)) (adapter.Reply, error) {
	r := reader{logUsage: map[string]modelUsage{}}
	r.Reading = stream.NewReading(turn, r.withoutOwnRefusals(emit))
	r.subagents = newSubagents()
	if !r.Imported() {
		r.vault, _ = readVaultSettings(turn.Before) // Launch refuses settings that cannot be read.
		r.logs = readTurnLogs(turn, output.Until)
		r.shell = shellThatRan(turn)
		r.Effort = r.logs.effort
	}
	r.Events(output, r.onEvent)
	r.takeLoggedWhile(func(*messageEvent) bool { return true })
	for len(r.loads) > 0 {
		r.finishLoad(0, "")
	}
	stderr := r.Flush(output)
	r.settleSubagents()
	r.settleHistory()
	r.checkMentions()
	r.checkDate()
	r.settleHooks(stderr)
	r.Usage = r.totalUsage()
	if len(r.said) > 1 { // The answer may have come before a call that was refused.
		r.Message = strings.Join(r.said, "\n")
	}
	if r.outOfRequests {
		output.ExitCode = 0
	}
	return r.End(h.Info(), output, stderr, r.finalFault(output.TimedOut))
}

// reader is the state of one Read.
type reader struct {
	*stream.Reading
	vault     vaultSettings
	logs      turnLogs
	sandbox   sandboxWatch
	hooks     hookWatch
	subagents subagents
	loads     []skillLoad

	// billed is the usage that the results gave, and unbilled what has come since.
	billed   []modelUsage
	unbilled unbilled
	// sessionBilled stands in for billed where the results give only the total of the session.
	sessionBilled []modelUsage

	// said is all that the main agent has said in a closing turn.
	said []string

	// shell names the one that runs the commands, if that is known.
	shell    string
	vaultDir string
	// shellDir is where the shell is. It is empty once a command may have moved it.
	shellDir string

	// outOfRequests means that we ended a closing turn, which the CLI takes for a failure.
	outOfRequests bool

	// fault is final.
	fault *adapter.Fault
	// pendingFault is a request that failed, which a later reply may yet make good.
	pendingFault *adapter.Fault

	// isLog says that the input is a session log. The fields after it count only then.
	isLog       bool
	sawSubagent bool
	// finishedOnce says that the agent had answered when the user gave a later prompt.
	finishedOnce bool
	history      history
	logUsage     map[string]modelUsage // by message, which has a row for each block
	logCost      *float64
}

func (r *reader) totalUsage() schemas.Usage {
	if !r.isLog {
		billed := total(r.billed).Plus(since(total(r.sessionBilled), r.Turn.Spent))
		return r.unbilled.addTo(billed, r.Turn.Home)
	}
	usage := total(slices.Collect(maps.Values(r.logUsage)))
	usage.CostUSD = r.logCost
	return usage
}

// finalFault is the failure that the events showed, or nil.
func (r *reader) finalFault(timedOut bool) *adapter.Fault {
	fault := r.fault
	if fault == nil && (timedOut || !r.Finished) {
		fault = r.pendingFault
	}
	if fault != nil && fault.EndedBy == "" {
		return fault
	}
	// A broken sandbox outranks an early end: what a model did without a working shell says nothing about it.
	return cmp.Or(r.sandbox.fault(r.Turn, r.Imported()), fault)
}

// fail sets the fault, unless there is one already.
func (r *reader) fail(kind adapter.FaultKind, format string, args ...any) {
	if r.fault == nil {
		r.fault = stream.Faultf(kind, format, args...)
	}
}

func (r *reader) onEvent(kind string, data []byte) error {
	switch kind {
	case "assistant", "user":
		return handle(data, r.onMessage)
	case "attachment":
		_ = handle(data, r.onAttachment) // There are many kinds, and none holds a call.
		return nil
	case "progress":
		return handle(data, r.onProgress)
	case "result":
		return handle(data, r.onResult)
	case "cost-state":
		return handle(data, r.onCost)
	case "system":
		return r.onSystem(data)
	}
	return ignoreIfListed(kind, ignoredEvents)
}

// handle decodes an event into the type that its handler takes.
func handle[E any](data []byte, handler func(*E) error) error {
	var event E
	if err := stream.Decode(data, &event); err != nil {
		return err
	}
	return handler(&event)
}

func ignoreIfListed(kind string, ignored []string) error {
	if slices.Contains(ignored, kind) {
		return nil
	}
	return stream.ErrUnknown
}

// onResult can come more than once in a turn, since a background task can wake the agent.
func (r *reader) onResult(event *resultEvent) error {
	r.Finished = true
	r.billed = slices.AppendSeq(r.billed, maps.Values(event.Usage))
	if event.Usage == nil && event.SessionUsage != nil {
		r.sessionBilled = slices.Collect(maps.Values(event.SessionUsage))
	}
	r.unbilled = unbilled{}

	problem := cmp.Or(strings.Join(event.Errors, "; "), event.Text, event.Subtype)
	switch {
	case r.Turn.Closing && event.Subtype == "error_max_turns": // The model kept trying tools.
		r.outOfRequests = true
	case !event.IsError:
		if r.Answered && len(r.Models) == 0 && !r.Imported() { // A sub-agent answered a slash command.
			r.Emit(schemas.Step{Kind: schemas.MessageStep, Output: event.Text})
		}
		r.Message = event.Text
		r.EndedBy = earlyEnd(event.StopReason)
		r.pendingFault = nil
	case event.StartupFailure == "sandbox_required_unavailable":
		r.fail(adapter.Fatal, "claude cannot start its sandbox; "+
			"on Linux install bubblewrap and socat, or pass --sandbox off to run unconfined")
	case event.StartupFailure != "" && r.Turn.Session == "":
		r.fail(adapter.Fatal, "claude refused to start (%s); check the vault's .claude folder", problem)
	case r.Imported() && r.pendingFault == nil && event.Status == 0 && strings.HasPrefix(event.Subtype, "error_"):
		r.fail(adapter.Transient, "claude stopped before the agent finished (%s); do the task again", problem)
	case r.fault == nil:
		r.fault = cmp.Or(r.pendingFault, apiFault(event.Status, "", problem))
	}
	return nil
}

func (r *reader) onAttachment(event *messageEvent) error {
	r.shell = cmp.Or(knownShell(event.Attachment.Machine.Shell), r.shell)
	r.emitQueuedPrompt(event)
	return nil
}

func (r *reader) onCost(event *costEvent) error {
	if !event.Guessed {
		r.logCost = &event.USD
	}
	return nil
}
