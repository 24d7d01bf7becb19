package opencode

import (
	"cmp"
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

// patchTool stays one step until it ends. Then [perFile] parts it.
const patchTool = "apply_patch"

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
	step.Turn, step.Dir = r.Number(), cmp.Or(step.Dir, ".")
	return step
}

// start holds a call that the vault's plugins have let through.
func (r *reader) start(p *part, at millis) {
	step := r.describe(p)
	step.Start = at.time()
	r.Calls.Start(p.CallID, step)
}

// finish emits a call with its result.
func (r *reader) finish(p *part) {
	state, step := p.State, r.describe(p)
	var details struct {
		Exit        *int    `json:"exit"`
		Output      *string `json:"output"`
		Interrupted bool    `json:"interrupted"`
	}
	_ = stream.Decode(state.Metadata, &details)
	step.Output, step.Start, step.End = cmp.Or(state.Error, state.Output), state.Time.Start.time(), state.Time.End.time()
	running := r.Calls.Running(p.CallID)
	if running != nil {
		step.Start = running.Start // the CLI notes its own a little after the tool has begun
	}
	failed := state.Status == "error"
	stoppedByPlugin := r.observed && running == nil && !details.Interrupted
	step.Blocked = failed && (stoppedByPlugin || stream.StartsWith(state.Error, deniedByRule, notApproved))
	r.dismissed = r.dismissed || strings.HasPrefix(state.Error, notApproved)
	switch {
	case step.Blocked:
	case step.Kind == schemas.ReadStep && strings.HasPrefix(afterFirstLine(state.Output), "<type>directory</type>"):
		step.Kind = schemas.ListStep
	case step.Kind != schemas.CommandStep:
		step.Failed = failed || p.Tool == "invalid"
	case !failed:
		step.ExitCode = details.Exit
	case details.Output == nil && !details.Interrupted || strings.HasPrefix(state.Error, "NotFound:"):
		stream.Fail(&step)
	case details.Output != nil:
		step.Output = *details.Output + step.Output
	}
	if p.Tool == "task" && !r.observed && !step.Blocked {
		r.Gap("a sub-agent ran, and its calls are in a session of its own")
	}
	if p.Tool == "task" && strings.HasPrefix(state.Error, "Subagent failed (") && !endedEarly(state.Error) {
		r.SubagentFailed(state.Error)
	}
	if running == nil {
		r.Emit(step)
		return
	}
	*running = step
	r.Calls.Finish(p.CallID)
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
