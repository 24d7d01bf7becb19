package opencode

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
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
	output.Stdout = stdout
	if r.Imported() && isExport(stdout) {
		r.Damage = r.readExport(stdout)
	} else {
		r.Events(output, r.takeEvent)
	}
	stderr := r.Flush(output)
	cutOff := !r.Finished || r.failing != nil
	r.Usage = r.used(cutOff)
	if r.failing == nil {
		r.failing = r.settingsFault(output.ExitCode, stderr)
	}
	if r.Damage == nil && !r.observed && !r.Imported() {
		r.Damage = errors.New("migrate's plugin did not load")
	}
	if r.stoppedWhileCompacting(output) {
		r.failing = nil
	}
	if r.compacted {
		output.ExitCode = 0
	}
	return r.End(h.Info(), output, stderr, r.failing)
}

// reader is the state of one Read. With no result event, Finished is read from the last step.
type reader struct {
	*stream.Reading
	// finishedOnce says that the agent had answered when the user gave a later prompt.
	finishedOnce bool
	// failing is a request that failed. A later step makes it good.
	failing *adapter.Fault
	// observed says that observe.js ran.
	observed bool
	shell    string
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
	"migrate_ready", "migrate_model", "migrate_usage", "migrate_call",
	"migrate_subagent", "migrate_retry", "migrate_stop",
}

func (r *reader) takeEvent(kind string, data []byte) error {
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
		r.shell = e.Shell
	case kind == "migrate_model":
		r.Served(e.Model)
	case e.Error != nil && (e.Session != "" || kind != "error"): // An error event with no session is another CLI's.
		r.fail(e.Error)
	case e.Part == nil:
		return fmt.Errorf("a %s event is not OpenCode's", kind)
	case kind == "migrate_usage":
		r.metered[e.Request] = e.Part
	case kind == "migrate_call":
		r.startCall(e.Part, e.Time)
	case kind == "migrate_subagent":
		r.record(e.Part)
	default:
		r.takeMainPart(e.Part)
	}
	return nil
}

// takeMainPart takes a part of the main agent's, which alone can end the turn.
func (r *reader) takeMainPart(p *part) {
	r.record(p)
	switch {
	case p.Type == "step-start":
		r.failing = nil
		r.dismissed = false
		r.Answered = true
		r.Finished = false
		r.Message = ""
	case p.Type == "step-finish":
		r.Finished = r.dismissed || p.Reason == "stop" || p.Reason == "length"
	case p.Type == "text" && !p.Synthetic:
		r.Message = strings.TrimSpace(r.Message + "\n" + p.Text)
	}
}

// quietParts are known, and make no step.
var quietParts = []string{"step-start", "reasoning", "snapshot", "patch", "retry", "compaction", "file"}

// record takes a part of any agent's.
func (r *reader) record(p *part) {
	switch {
	case p.Type == "tool":
		r.finishCall(p)
	case p.Type == "step-finish":
		r.reported.add(p)
	case p.Type == "text" && p.Synthetic:
		r.emitText(schemas.LogStep, p)
	case p.Type == "text":
		r.emitText(schemas.MessageStep, p)
	case !slices.Contains(quietParts, p.Type):
		r.UnknownEvents++
	}
}

func (r *reader) emitText(kind schemas.StepKind, p *part) {
	if strings.TrimSpace(p.Text) != "" {
		r.Emit(schemas.Step{Kind: kind, Output: p.Text, Start: p.Time.Start.time(), End: p.Time.End.time()})
	}
}
