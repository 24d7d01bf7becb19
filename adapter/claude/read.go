package claude

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/schemas"
)

// Read takes the CLI's event stream. With an empty turn it also takes a session
// log, whose prompts become steps and number the turns.
func (h harness) Read(turn adapter.Turn, output adapter.Output, emit func(schemas.Step)) (adapter.Reply, error) {
	r := reader{Reading: stream.NewReading(turn, emit), logUsage: map[string]modelUsage{}}
	r.Events(output, r.event)
	stderr := r.Flush(output)
	r.Usage = r.unbilled.addTo(total(r.usage), turn.Home)
	if r.isLog {
		r.Usage = total(slices.Collect(maps.Values(r.logUsage)))
		r.Usage.CostUSD = r.logCost
	}
	if output.TimedOut || !r.Finished {
		r.fault = cmp.Or(r.fault, r.failing)
	}
	// Whatever a model did without a working shell says nothing about it.
	if r.fault == nil || r.fault.EndedBy != "" {
		broken := r.sandbox.fault(turn, r.Imported())
		if broken != nil {
			r.fault = broken
		}
	}
	return r.End(h.Info(), output, stderr, r.fault)
}

// reader is the state of one Read.
type reader struct {
	*stream.Reading
	// usage is what the results gave, and unbilled what has come since.
	usage    []modelUsage
	unbilled unbilled
	sandbox  sandboxWatch
	// root is the vault. dir is where the shell is, or empty once a command has moved it.
	root, dir string

	// fault is final. failing is a request that failed, and may yet be made good.
	fault, failing *adapter.Fault

	isLog, sawSubagent bool
	logUsage           map[string]modelUsage // by message, which has a row for each block
	logCost            *float64
}

func (r *reader) event(kind string, data []byte) error {
	switch kind {
	case "assistant":
		return handle(data, r.assistant)
	case "user":
		return handle(data, r.user)
	case "result":
		return handle(data, r.end)
	case "cost-state":
		return handle(data, r.cost)
	case "system":
		return r.system(data)
	}
	return passOver(kind, quietEvents)
}

func (r *reader) system(data []byte) error {
	var head struct {
		Subtype string `json:"subtype"`
	}
	if err := stream.Decode(data, &head); err != nil {
		return err
	}
	switch head.Subtype {
	case "init":
		return handle(data, r.start)
	case "api_retry":
		return handle(data, r.retry)
	case "model_fallback":
		return handle(data, r.fallback)
	case "model_refusal_fallback":
		return handle(data, r.refusalFallback)
	case "task_notification":
		return handle(data, r.backgroundEnd)
	}
	return passOver(head.Subtype, quietSystemEvents)
}

func handle[E any](data []byte, use func(*E) error) error {
	var event E
	if err := stream.Decode(data, &event); err != nil {
		return err
	}
	return use(&event)
}

func passOver(kind string, quiet []string) error {
	if slices.Contains(quiet, kind) {
		return nil
	}
	return stream.ErrUnknown
}

// start checks the settings in force, because the CLI drops what it does not understand.
func (r *reader) start(event *initEvent) error {
	if r.root == "" {
		r.root, r.dir = event.Dir, event.Dir
	}
	r.Session, r.Finished = event.Session, false
	if r.Imported() {
		return nil
	}
	r.checkServers(event)
	if r.Turn.Closing {
		return nil
	}
	if r.Turn.OwnSandbox && !event.Sandbox {
		r.fail(adapter.Fatal, "claude ran without the sandbox that it was asked for; check for managed settings that switch it off")
	}
	for _, tool := range r.Turn.Tools {
		listedAsTask := tool == "Agent" && slices.Contains(event.Tools, "Task")
		if !listedAsTask && !slices.Contains(event.Tools, tool) {
			r.fail(adapter.Fatal, "claude did not offer the tool %q; check its spelling and the vault's deny rules", tool)
		}
	}
	return nil
}

func (r *reader) checkServers(event *initEvent) {
	for _, server := range event.Servers {
		switch {
		case !slices.Contains(r.Turn.Reach.MCP, server.Name):
			r.fail(adapter.Fatal, "claude started the MCP server %q, which was not allowed; "+
				"check for managed settings that add it", server.Name)
		case server.Status == "failed":
			r.fail(adapter.Fatal, "the vault's MCP server %q did not start; give it what it needs with --env, "+
				"--allow-read or --allow-connect, or take it out of --allow-mcp", server.Name)
		}
	}
}

func (r *reader) fail(kind adapter.FaultKind, format string, args ...any) {
	r.fault = cmp.Or(r.fault, stream.Faultf(kind, format, args...))
}

// note takes what a row of the session log says about the session.
func (r *reader) note(event *messageEvent) {
	if r.Imported() && event.LogSession != "" {
		r.isLog, r.Session = true, event.LogSession
		r.sawSubagent = r.sawSubagent || event.LogSidechain
	}
}

func (r *reader) assistant(event *messageEvent) error {
	r.note(event)
	message := event.Message
	text := schemas.Step{Kind: schemas.MessageStep, Start: event.Time}
	if message.Model == synthetic {
		text.Kind, text.Output = schemas.LogStep, message.Content.text()
		r.Emit(text)
		if event.Error != "" {
			r.requestFailed(event)
		}
		return nil
	}
	if message.Content == nil {
		return errors.New("a message has no content")
	}
	r.logCost = nil
	if r.failing != nil && (r.failing.EndedBy == "" || !event.fromSubagent()) {
		r.failing = nil // A sub-agent's reply shows that the server is back, but not that the agent went on.
	}
	if !r.isLog {
		r.unbilled.add(event)
	} else if message.Usage != nil {
		r.logUsage[message.ID] = message.Usage.asModelUsage()
	}
	for _, block := range message.Content {
		switch block.Type {
		case "text":
			text.Output = block.Text
			r.Emit(text)
		case "tool_use":
			step := Describe(block.Name, block.Input)
			step.Turn, step.Dir, step.Start = r.Number(), r.dir, event.Time
			r.Calls.Start(block.ID, step)
			r.sandbox.noteCall(block.Input)
		case "thinking", "redacted_thinking":
		default:
			r.UnknownEvents++
		}
	}
	if !event.fromSubagent() {
		r.Message = cmp.Or(text.Output, r.Message)
		// A log has no result: it is complete when the agent had the last word.
		r.Finished = r.isLog && text.Output != "" && message.Content[len(message.Content)-1].Type == "text"
		r.Served(message.Model)
		r.failing = endedBy(message.StopReason)
		r.Finished = r.Finished && r.failing == nil
	}
	return nil
}

func (r *reader) requestFailed(event *messageEvent) {
	fault := requestFault(event)
	switch {
	case !event.fromSubagent():
		r.failing, r.Finished = fault, false
	case fault.EndedBy != "": // The agent is told, and answers for what it does next.
	case event.status() == http.StatusBadRequest && !r.Imported():
		r.fail(fault.Kind, "a sub-agent broke off: %s", fault.Message)
	default:
		r.SubagentFailed(event.Message.Content.text())
	}
}

func (r *reader) user(event *messageEvent) (err error) {
	r.note(event)
	for _, block := range event.Message.Content {
		if block.Type == "tool_result" {
			err = cmp.Or(err, r.result(event, block))
		}
	}
	r.dir = cmp.Or(event.LogDir, r.dir)
	switch text := event.Message.Content.text(); {
	case !r.isLog || text == "":
	case event.LogSummary: // a model wrote it, so it may quote what the person never typed
		r.Emit(schemas.Step{Kind: schemas.LogStep, Output: text, Start: event.Time})
	case !event.LogMeta && !event.LogSidechain && !stream.StartsWith(text, notices...):
		r.Emit(schemas.Step{Kind: schemas.PromptStep, Output: text, Start: event.Time})
	}
	return err
}

func (r *reader) retry(event *noticeEvent) error {
	what := "ended while retrying: " + event.Error
	if event.Status != 0 {
		what += fmt.Sprintf(", HTTP %d", event.Status)
	}
	r.failing = apiFault(event.Status, event.Error, what)
	return nil
}

func (r *reader) fallback(event *noticeEvent) error {
	r.fail(adapter.Transient, "claude let another model answer (%s); take any fallback model out of the vault's settings", event.Content)
	return nil
}

// refusalFallback is a refusal still, whatever the model that stood in then did.
func (r *reader) refusalFallback(event *messageEvent) error {
	if !event.fromSubagent() && r.fault == nil {
		r.fault = endedBy("refusal")
	}
	return nil
}

func (r *reader) backgroundEnd(event *noticeEvent) error {
	if step := r.Calls.Running(event.CallID); step != nil && step.Kind == schemas.CommandStep && step.Output != "" {
		step.ExitCode, step.End = backgroundExitCode(event.Summary), event.Time
		r.Calls.Finish(event.CallID)
	}
	return nil
}

// end takes a result. A background task that wakes the agent leads to another.
func (r *reader) end(event *resultEvent) error {
	r.Finished = true
	r.usage = slices.AppendSeq(r.usage, maps.Values(event.Usage))
	r.unbilled = unbilled{}
	what := cmp.Or(strings.Join(event.Errors, "; "), event.Text, event.Subtype)
	switch {
	case !event.IsError:
		r.Message, r.failing = event.Text, nil
		r.EndedBy = earlyEnds[event.StopReason]
	case event.StartupFailure == "sandbox_required_unavailable":
		r.fail(adapter.Fatal, "claude cannot start its sandbox; on Linux install bubblewrap and socat, or pass --sandbox off to run unconfined")
	case event.StartupFailure != "" && r.Turn.Session == "":
		r.fail(adapter.Fatal, "claude refused to start (%s); check the vault's .claude folder", what)
	default:
		r.fault = cmp.Or(r.fault, r.failing, apiFault(event.Status, "", what))
	}
	return nil
}

func (r *reader) cost(event *costEvent) error {
	if !event.Guessed {
		r.logCost = &event.USD
	}
	return nil
}
