// Package atif reads a trajectory in the Agent Trajectory Interchange Format,
// version 1. It starts no agent, and refuses the draft of version 2.
package atif

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/schemas"
)

// A trajectory is one JSON document, so it is read whole.
const maxBytes = 256 << 20

// ErrOtherFormat is returned for a file that is no trajectory at all.
var ErrOtherFormat = errors.New("it is no ATIF trajectory")

type trajectory struct {
	Version string `json:"schema_version"`
	ID      string `json:"trajectory_id"`
	Agent   struct {
		Model string `json:"model_name"`
	} `json:"agent"`
	Steps     []step       `json:"steps"`
	Subagents []trajectory `json:"subagent_trajectories"`
	Continued string       `json:"continued_trajectory_ref"`
	Totals    struct {
		Prompt     *int     `json:"total_prompt_tokens"`
		Completion *int     `json:"total_completion_tokens"`
		Cached     *int     `json:"total_cached_tokens"`
		Cost       *float64 `json:"total_cost_usd"`
	} `json:"final_metrics"`
}

type step struct {
	Source  string      `json:"source"`
	Model   string      `json:"model_name"`
	Message stream.Text `json:"message"`
	Calls   []struct {
		ID        string         `json:"tool_call_id"`
		Name      string         `json:"function_name"`
		Arguments jsontext.Value `json:"arguments"`
	} `json:"tool_calls"`
	Observation struct {
		Results []struct {
			CallID    string      `json:"source_call_id"`
			Content   stream.Text `json:"content"`
			Subagents []struct {
				ID string `json:"trajectory_id"`
			} `json:"subagent_trajectory_ref"`
		} `json:"results"`
	} `json:"observation"`
	Metrics metrics `json:"metrics"`
}

type metrics struct {
	Prompt     *int     `json:"prompt_tokens"`
	Completion *int     `json:"completion_tokens"`
	Cached     *int     `json:"cached_tokens"`
	Cost       *float64 `json:"cost_usd"`
}

// usage takes the cached tokens out of the prompt's, which include them.
func (m metrics) usage() schemas.Usage {
	usage := schemas.Usage{CostUSD: m.Cost}
	if m.Prompt != nil && m.Completion != nil {
		usage.Tokens = &schemas.Tokens{Input: max(0, *m.Prompt-*cmp.Or(m.Cached, new(0))), Cached: m.Cached, Output: *m.Completion}
	}
	return usage
}

// Read is an [adapter.Reader].
func Read(_ adapter.Turn, output adapter.Output, emit func(schemas.Step)) (adapter.Reply, error) {
	data, err := io.ReadAll(io.LimitReader(output.Stdout, maxBytes+1))
	if err != nil {
		return adapter.Reply{}, err
	}
	text := prose.Decode(data)
	version := regexp.MustCompile(`"schema_version"\s*:\s*"(ATIF-[^"]{1,40})"`).FindStringSubmatch(text)
	switch {
	case version == nil:
		return adapter.Reply{}, ErrOtherFormat
	case !strings.HasPrefix(version[1], "ATIF-v1."):
		return adapter.Reply{}, fmt.Errorf("it is %s, and only ATIF v1 is read, not the v2 draft; export it as v1", version[1])
	case len(data) > maxBytes:
		return adapter.Reply{}, fmt.Errorf("it is larger than the limit of %d MiB", maxBytes>>20)
	}
	var whole trajectory
	if err := stream.Decode([]byte(text), &whole); err != nil {
		return adapter.Reply{}, err
	}
	r := reader{Reading: stream.NewReading(adapter.Turn{}, emit), root: &whole, played: map[*trajectory]bool{}}
	r.play(&whole)
	if !r.rootSpoke {
		return r.Reply, errors.New("it holds no step of the agent's")
	}
	if r.delegations >= len(r.played) {
		r.Gap(subagentElsewhere)
	}
	totals := metrics(whole.Totals).usage()
	r.Usage = schemas.Usage{Tokens: cmp.Or(totals.Tokens, r.Usage.Tokens), CostUSD: cmp.Or(totals.CostUSD, r.Usage.CostUSD)}
	return r.Reply, nil
}

const subagentElsewhere = "a sub-agent's steps are in another file"

type reader struct {
	*stream.Reading
	root      *trajectory
	played    map[*trajectory]bool
	rootSpoke bool
	// delegations counts the calls that start a sub-agent, each of which needs a trajectory beside the root's.
	delegations int
	// dir is "." once the agent is known to start each call at the vault's root, and not where its last command ended.
	dir string
}

func (r *reader) play(t *trajectory) {
	if r.played[t] {
		return
	}
	r.played[t] = true
	if t.Continued != "" {
		r.Gap("the trajectory continues in another file")
	}
	for _, s := range t.Steps {
		kind := schemas.LogStep
		switch {
		case s.Source == "user" && t == r.root:
			kind = schemas.PromptStep
		case s.Source == "agent":
			if kind = schemas.MessageStep; t == r.root {
				r.rootSpoke, r.Message = true, cmp.Or(string(s.Message), r.Message)
				r.Served(cmp.Or(s.Model, t.Agent.Model))
			}
			if len(s.Calls) == 0 && len(s.Observation.Results) > 0 {
				r.Gap("a step has results, but not the calls that gave them")
			}
		}
		r.Usage = r.Usage.Plus(s.Metrics.usage())
		if s.Message != "" {
			r.Emit(schemas.Step{Kind: kind, Output: string(s.Message)})
		}
		r.calls(t, s)
	}
	for i := range t.Subagents {
		r.play(&t.Subagents[i])
	}
}

func (r *reader) calls(t *trajectory, s step) {
	calls := stream.Calls{Emit: r.Emit} // apart from those of a sub-agent, which is played meanwhile
	for _, call := range s.Calls {
		described := describe(call.Name, call.Arguments)
		switch name := plain(call.Name); {
		case slices.Contains(delegates, name):
			r.delegations++
		case described.Kind == schemas.ToolStep && !slices.Contains(harmless, name):
			r.UnknownEvents++
			r.Gap("what the tool " + call.Name + " does to files is not known")
		case described.Dir != "" || slices.Contains(newShells, name):
			r.dir = "."
		}
		described.Dir = cmp.Or(described.Dir, r.dir)
		calls.Start(call.ID, described)
	}
	for _, result := range s.Observation.Results {
		for _, ref := range result.Subagents {
			if i := slices.IndexFunc(t.Subagents, func(sub trajectory) bool { return sub.ID == ref.ID }); i >= 0 {
				r.play(&t.Subagents[i])
			} else {
				r.Gap(subagentElsewhere)
			}
		}
		if call := calls.Running(result.CallID); call != nil {
			call.Output += string(result.Content)
			// A command could print the same words, and ATIF has no field for failure.
			call.Failed = call.Kind != schemas.CommandStep && strings.HasPrefix(call.Output, "<tool_use_error>")
		} else {
			r.Emit(schemas.Step{Kind: schemas.LogStep, Output: string(result.Content)})
		}
	}
	calls.Flush()
}
