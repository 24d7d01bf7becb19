package opencode

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/schemas"
)

// Read takes the CLI's event stream. With an empty turn it also takes an export,
// whose prompts become steps and number the turns.
func (h harness) Read(turn adapter.Turn, output adapter.Output, emit func(schemas.Step)) (adapter.Reply, error) {
	r := reader{Reading: stream.NewReading(turn, perFile(emit)), metered: map[int]*part{}}
	stdout := bufio.NewReader(output.Stdout)
	if output.Stdout = stdout; r.Imported() && isExport(stdout) {
		r.Damage = r.export(stdout)
	} else {
		r.Events(output, r.event)
	}
	stderr := r.Flush(output)
	r.Usage = r.used(!r.Finished || r.failing != nil)
	if i := strings.Index(stderr, "Config"); i >= 0 && !r.observed && output.ExitCode == 1 && turn.Session == "" {
		r.failing = cmp.Or(r.failing, stream.Faultf(adapter.Fatal, "opencode refused the vault's settings (%.400q); repair them", stderr[i:]))
	}
	if !r.observed && !r.Imported() {
		r.Damage = cmp.Or(r.Damage, errors.New("migrate's plugin did not load"))
	}
	if r.stoppedWhileCompacting(output) {
		r.failing = nil
	}
	if r.compacted {
		output.ExitCode = 0
	}
	return r.End(h.Info(), output, stderr, r.failing)
}

// stoppedWhileCompacting reports an overflow from which the CLI might yet have recovered. One that gives up exits 1.
func (r *reader) stoppedWhileCompacting(output adapter.Output) bool {
	overflowed := r.failing != nil && r.failing.EndedBy == schemas.ContextOverflow
	return overflowed && !r.Imported() && (output.TimedOut || output.ExitCode != 1)
}

// reader is the state of one Read. With no result event, Finished is read from the last step.
type reader struct {
	*stream.Reading
	// failing is a request that failed. A later step makes it good.
	failing *adapter.Fault
	// observed says that observe.js ran.
	observed bool
	// dismissed says that nobody approved a call, which ends a run there and then.
	dismissed bool
	// compacted says that the context overflowed, after which the CLI carries on and yet exits 1.
	compacted bool
	// reported is what the CLI says was used. Metered is what meter.js saw of each request.
	reported spending
	metered  map[int]*part
}

var knownEvents = []string{
	"step_start", "step_finish", "text", "reasoning", "tool_use", "error",
	"migrate_ready", "migrate_model", "migrate_usage", "migrate_call", "migrate_subagent", "migrate_retry", "migrate_stop",
}

func (r *reader) event(kind string, data []byte) error {
	if !slices.Contains(knownEvents, kind) {
		return stream.ErrUnknown
	}
	var e event
	if err := stream.Decode(data, &e); err != nil {
		return err
	}
	r.Session = cmp.Or(e.Session, r.Session)
	switch {
	case kind == "migrate_ready":
		r.observed = true
	case kind == "migrate_model":
		r.Served(e.Model)
	case e.Error != nil && (e.Session != "" || kind != "error"):
		r.fail(e.Error)
	case e.Part == nil:
		return fmt.Errorf("a %s event is not OpenCode's", kind)
	case kind == "migrate_usage":
		r.metered[e.Request] = e.Part
	case kind == "migrate_call":
		r.start(e.Part, e.Time)
	case kind == "migrate_subagent":
		r.record(e.Part)
	default:
		r.part(e.Part)
	}
	return nil
}

// part takes a part of the main agent's, which alone can end the turn.
func (r *reader) part(p *part) {
	r.record(p)
	switch {
	case p.Type == "step-start":
		r.failing, r.Answered, r.Finished, r.dismissed, r.Message = nil, true, false, false, ""
	case p.Type == "step-finish":
		r.Finished = r.dismissed || p.Reason == "stop" || p.Reason == "length"
	case p.Type == "text" && !p.Synthetic:
		r.Message = strings.TrimSpace(r.Message + "\n" + p.Text)
	}
}

var quietParts = []string{"step-start", "reasoning", "snapshot", "patch", "retry", "compaction", "file"}

func (r *reader) record(p *part) {
	switch {
	case p.Type == "tool":
		r.finish(p)
	case p.Type == "step-finish":
		r.reported.add(p)
	case p.Type == "text" && p.Synthetic:
		r.say(schemas.LogStep, p)
	case p.Type == "text":
		r.say(schemas.MessageStep, p)
	case !slices.Contains(quietParts, p.Type):
		r.UnknownEvents++
	}
}

func (r *reader) say(kind schemas.StepKind, p *part) {
	if strings.TrimSpace(p.Text) != "" {
		r.Emit(schemas.Step{Kind: kind, Output: p.Text, Start: p.Time.Start.time(), End: p.Time.End.time()})
	}
}

func (r *reader) fail(f *failure) {
	provider, _ := splitModel(r.Turn)
	status, message := f.Data.Status, cmp.Or(f.Data.Message, f.Name)
	r.compacted = r.compacted || f.Name == "ContextOverflowError"
	switch {
	case r.failing != nil && f.Name == "UnknownError": // a vaguer error can follow the real one
	case f.Name == "ContentFilterError":
		r.failing = &adapter.Fault{Message: message, EndedBy: schemas.Refusal}
	case f.Name == "ContextOverflowError": // The CLI now compacts the conversation. If that works, a step follows.
		r.failing = &adapter.Fault{Message: message, EndedBy: schemas.ContextOverflow}
	case f.Name == "SetUp" && r.Turn.Session == "":
		r.failing = stream.Faultf(adapter.Fatal, "opencode cannot start: %s", message)
	case f.Name == "SetUp" || f.Name == "Expired":
		r.failing = stream.Faultf(adapter.Transient, "opencode cannot go on: %s", message)
	case f.Name == "NoModel":
		r.failing = stream.Faultf(adapter.Fatal, "opencode has no model %s; name one that `opencode models --refresh` lists, or if it is listed, %s", message, howToSignIn(provider))
	default:
		if f.Name == "ProviderAuthError" {
			status = http.StatusUnauthorized
		} else if status != 0 {
			message += fmt.Sprintf(", HTTP %d", status)
		}
		// Only the body tells a used-up plan from a passing rate limit.
		if stream.ContainsAny(f.Data.Body, "insufficient_quota", "usage_limit_reached", "UsageLimitError") {
			status = http.StatusPaymentRequired
		}
		r.failing = stream.APIFault(status, message, howToSignIn(provider))
	}
}

// isExport looks for the first key. The CLI prints a heading on stderr, which may have been captured too.
func isExport(input *bufio.Reader) bool {
	head, _ := input.Peek(256)
	_, rest, _ := bytes.Cut(head, []byte("{"))
	return bytes.HasPrefix(bytes.TrimSpace(rest), []byte(`"info"`))
}

func (r *reader) export(input io.Reader) error {
	data, err := io.ReadAll(input)
	if err != nil {
		return err
	}
	var session export
	if err := stream.Decode(data[bytes.IndexByte(data, '{'):], &session); err != nil {
		return err
	}
	r.Session = session.Info.Session
	byUser := false
	for _, message := range session.Messages {
		if message.Info.Role == "user" {
			byUser = r.prompt(message.Parts)
			continue
		}
		if byUser {
			continue
		}
		for _, p := range message.Parts {
			r.part(&p)
		}
		if message.Info.Error != nil {
			r.fail(message.Info.Error)
		} else if message.Info.Model != "" && message.Info.Agent != "compaction" {
			r.Served(message.Info.Provider + "/" + message.Info.Model)
		}
	}
	if bytes.Contains(data, []byte(`"[redacted:`)) {
		return errors.New("it was exported with --sanitize, which hides what the agent did")
	}
	return nil
}

// prompt reports whether the user ran a command, which the CLI then logs as the agent's.
func (r *reader) prompt(parts []part) (ranCommand bool) {
	var text []string
	for _, p := range parts {
		if p.Type == "text" && !p.Synthetic {
			text = append(text, p.Text)
		}
		ranCommand = ranCommand || p.Synthetic && strings.HasPrefix(p.Text, "The following tool was executed by the user")
	}
	if len(text) > 0 {
		r.Finished = false
		r.say(schemas.PromptStep, &part{Text: strings.Join(text, "\n")})
	}
	return ranCommand
}
