package opencode

import (
	"cmp"
	"path"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/internal/vault/patch"
	"github.com/vaultgate/migrate/schemas"
)

// No field marks a denial, so these are how the CLI's errors begin.
const (
	deniedByRule = "The user has specified a rule which prevents"
	notApproved  = "The user rejected permission"
)

// patchTool stays one step until it ends. Then [perFile] splits it.
const patchTool = "apply_patch"

// subagentTool starts a sub-agent.
const subagentTool = "task"

var tools = stream.Tools{
	"bash":    {Kind: schemas.CommandStep, Command: "command", Dir: "workdir"},
	"read":    {Kind: schemas.ReadStep, Path: "filePath"},
	"write":   {Kind: schemas.WriteStep, Path: "filePath", Input: "content"},
	"edit":    {Kind: schemas.WriteStep, Path: "filePath", Input: "newString"},
	"grep":    {Kind: schemas.SearchStep, Path: "path", Input: "pattern", Glob: "include"},
	"glob":    {Kind: schemas.ListStep, Path: "path", Input: "pattern"},
	"list":    {Kind: schemas.ListStep, Path: "path", Input: "pattern"},
	patchTool: {Kind: schemas.ToolStep, Input: "patchText"},
}

// describe turns a call into a step. Each starts at the vault's root unless it says otherwise.
func (r *reader) describe(p *part) schemas.Step {
	step := tools.Describe(p.Tool, p.State.Input)
	step.Turn = r.Number()
	step.Dir = cmp.Or(step.Dir, ".")
	if step.Kind == schemas.CommandStep && r.shell != "" {
		step.Shell = path.Base(r.shell)
	}
	return step
}

// startCall holds a call that the vault's plugins have let through.
func (r *reader) startCall(p *part, at millis) {
	step := r.describe(p)
	step.Start = at.time()
	r.Calls.Start(p.CallID, step)
}

// callDetails is what a call's metadata says, if its tool reports these.
type callDetails struct {
	Exit        *int    `json:"exit"`
	Output      *string `json:"output"`
	Interrupted bool    `json:"interrupted"`
}

// finishCall emits a call with its result.
func (r *reader) finishCall(p *part) {
	state := p.State
	var details callDetails
	_ = stream.Decode(state.Metadata, &details) // Metadata of another shape has none of them.
	running := r.Calls.Running(p.CallID)

	step := r.describe(p)
	step.Output = cmp.Or(state.Error, state.Output)
	step.Start = state.Time.Start.time()
	step.End = state.Time.End.time()

	// observe.js sees a call only after the vault's plugins have let it through.
	stoppedByPlugin := r.observed && running == nil && !details.Interrupted
	denied := stream.StartsWith(state.Error, deniedByRule, notApproved)
	step.Blocked = state.failed() && (stoppedByPlugin || denied)
	if !step.Blocked {
		addOutcome(&step, p, details)
	}
	if strings.HasPrefix(state.Error, notApproved) {
		r.dismissed = true
	}
	if p.Tool == subagentTool {
		r.checkSubagent(step.Blocked, state.Error)
	}

	if running == nil {
		r.Emit(step)
		return
	}
	step.Start = running.Start // The CLI notes its own a little after the tool has begun.
	*running = step
	r.Calls.Finish(p.CallID)
}

// addOutcome notes how a call that was not blocked ended.
func addOutcome(step *schemas.Step, p *part, details callDetails) {
	state := p.State
	neverRan := (details.Output == nil && !details.Interrupted) || strings.HasPrefix(state.Error, "NotFound:")
	switch {
	case step.Kind == schemas.ReadStep && strings.HasPrefix(afterFirstLine(state.Output), "<type>directory</type>"):
		step.Kind = schemas.ListStep
	case step.Kind != schemas.CommandStep:
		step.Failed = state.failed() || p.Tool == "invalid"
	case !state.failed():
		step.ExitCode = details.Exit
	case neverRan:
		stream.Fail(step)
	case details.Output != nil: // The command was cut off after it had printed this.
		step.Output = *details.Output + step.Output
	}
}

// checkSubagent notes a sub-agent whose calls were not seen, or whose request failed.
func (r *reader) checkSubagent(blocked bool, failure string) {
	if !r.observed && !blocked {
		r.Gap("a sub-agent ran, and its calls are in a session of its own")
	}
	if strings.HasPrefix(failure, "Subagent failed (") && !endedEarly(failure) {
		r.SubagentFailed(failure)
	}
}

// endedEarly reports whether a sub-agent's failure was its model's doing.
// The agent is then scored on how it went on.
func endedEarly(failure string) bool {
	inTheCLIsWords := stream.ContainsAny(failure, "blocked by the provider's content filter", "too large to compact")
	return inTheCLIsWords || adapter.EarlyEndOf(0, failure) != ""
}

func afterFirstLine(text string) string {
	_, rest, _ := strings.Cut(text, "\n")
	return rest
}

// perFile passes steps on to emit, with a patch as one step for each file that it names.
func perFile(emit func(schemas.Step)) func(schemas.Step) {
	return func(call schemas.Step) {
		var steps []schemas.Step
		if call.Tool == patchTool {
			steps = stream.PatchSteps(call, patch.Parse(call.Input))
		}
		if len(steps) == 0 {
			emit(call)
		}
		for _, step := range steps {
			emit(step)
		}
	}
}
