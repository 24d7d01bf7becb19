package atif

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/schemas"
)

const subagentElsewhere = "a sub-agent's steps are in another file"

// reader is the state of one Read.
type reader struct {
	*stream.Reading
	root      *trajectory
	rootSpoke bool
	seen      map[*trajectory]bool
	// delegations counts the calls that start a sub-agent, each of which needs a trajectory beside the root's.
	delegations int
	// dir is "." once the agent is known to start each call at the vault's root, and not where its last command ended.
	dir string
}

// readTrajectory emits a trajectory's steps, unless it has done so before.
// A sub-agent's come where a result refers to them, or else last.
func (r *reader) readTrajectory(t *trajectory) {
	if r.seen[t] {
		return
	}
	r.seen[t] = true
	if t.Continued != "" {
		r.Gap("the trajectory continues in another file")
	}
	for _, s := range t.Steps {
		r.Usage = r.Usage.Plus(s.Metrics.usage())
		r.readMessage(t, s)
		r.readCalls(t, s)
	}
	for i := range t.Subagents {
		r.readTrajectory(&t.Subagents[i])
	}
}

func (r *reader) readMessage(t *trajectory, s step) {
	kind := schemas.LogStep
	switch {
	case s.Source == "user" && t == r.root:
		kind = schemas.PromptStep
	case s.Source == "agent":
		kind = schemas.MessageStep
		if t == r.root {
			r.rootSpoke = true
			r.Message = cmp.Or(string(s.Message), r.Message)
			r.Served(cmp.Or(s.Model, t.Agent.Model))
		}
	}
	if s.Message != "" {
		r.Emit(schemas.Step{Kind: kind, Output: string(s.Message)})
	}
}

func (r *reader) readCalls(t *trajectory, s step) {
	if s.Source == "agent" && len(s.Calls) == 0 && len(s.Observation.Results) > 0 {
		r.Gap("a step has results, but not the calls that gave them")
	}
	calls := stream.Calls{Emit: r.Emit} // These are kept apart from a sub-agent's, which are read meanwhile.
	for _, call := range s.Calls {
		calls.Start(call.ID, r.stepFor(call))
	}
	for _, result := range s.Observation.Results {
		r.readSubagents(t, result)
		answered := calls.Running(result.CallID)
		if answered == nil {
			r.Emit(schemas.Step{Kind: schemas.LogStep, Output: string(result.Content)})
			continue
		}
		answered.Output += string(result.Content)
		// ATIF has no field for failure, and a command could print these words itself.
		answered.Failed = answered.Kind != schemas.CommandStep && strings.HasPrefix(answered.Output, "<tool_use_error>")
	}
	calls.Flush()
}

// stepFor describes a call, and notes what it shows about the agent.
func (r *reader) stepFor(call toolCall) schemas.Step {
	described := describe(call.Name, call.Arguments)
	name := plainName(call.Name)
	switch {
	case slices.Contains(subagentTools, name):
		r.delegations++
	case described.Kind == schemas.ToolStep && !slices.Contains(harmlessTools, name):
		r.UnknownEvents++
		r.Gap("what the tool " + call.Name + " does to files is not known")
	case described.Dir != "" || slices.Contains(newShellTools, name):
		r.dir = "."
	}
	described.Dir = cmp.Or(described.Dir, r.dir)
	return described
}

func (r *reader) readSubagents(t *trajectory, result toolResult) {
	for _, ref := range result.Subagents {
		subagent := t.subagent(ref.ID)
		if subagent == nil {
			r.Gap(subagentElsewhere)
			continue
		}
		r.readTrajectory(subagent)
	}
}
