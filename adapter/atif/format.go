package atif

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/schemas"
)

// trajectory is the work of one agent. A file's root is one, and holds those of its sub-agents.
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

// subagent returns nil if that trajectory is not in this file.
func (t *trajectory) subagent(id string) *trajectory {
	for i := range t.Subagents {
		if t.Subagents[i].ID == id {
			return &t.Subagents[i]
		}
	}
	return nil
}

// step is a message, with any calls that it made and their results.
type step struct {
	Source      string      `json:"source"`
	Model       string      `json:"model_name"`
	Message     stream.Text `json:"message"`
	Calls       []toolCall  `json:"tool_calls"`
	Observation struct {
		Results []toolResult `json:"results"`
	} `json:"observation"`
	Metrics metrics `json:"metrics"`
}

type toolCall struct {
	ID        string         `json:"tool_call_id"`
	Name      string         `json:"function_name"`
	Arguments jsontext.Value `json:"arguments"`
}

type toolResult struct {
	CallID    string      `json:"source_call_id"`
	Content   stream.Text `json:"content"`
	Subagents []struct {
		ID string `json:"trajectory_id"`
	} `json:"subagent_trajectory_ref"`
}

type metrics struct {
	Prompt     *int     `json:"prompt_tokens"`
	Completion *int     `json:"completion_tokens"`
	Cached     *int     `json:"cached_tokens"`
	Cost       *float64 `json:"cost_usd"`
}

// usage takes the cached tokens out of the prompt's, which include them.
func (m metrics) usage() schemas.Usage {
	if m.Prompt == nil || m.Completion == nil {
		return schemas.Usage{CostUSD: m.Cost}
	}
	input := *m.Prompt
	if m.Cached != nil {
		input -= *m.Cached
	}
	tokens := schemas.Tokens{Input: max(0, input), Cached: m.Cached, Output: *m.Completion}
	return schemas.Usage{Tokens: &tokens, CostUSD: m.Cost}
}
