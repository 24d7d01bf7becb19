package codex

import (
	"github.com/vaultgate/migrate/schemas"
)

// usage counts cached tokens within the input, and reasoning within the output.
type usage struct {
	Input     int `json:"input_tokens"`
	Cached    int `json:"cached_input_tokens"`
	Output    int `json:"output_tokens"`
	Reasoning int `json:"reasoning_output_tokens"`
}

// since takes away what was spent before, which may be nil.
func (u usage) since(spent *schemas.Tokens) schemas.Usage {
	tokens := schemas.Tokens{
		Input:     u.Input - u.Cached,
		Cached:    new(u.Cached),
		Output:    u.Output - u.Reasoning,
		Reasoning: new(u.Reasoning),
	}
	if spent != nil {
		tokens.Input -= spent.Input
		tokens.Output -= spent.Output
		if spent.Cached != nil {
			*tokens.Cached -= *spent.Cached
		}
		if spent.Reasoning != nil {
			*tokens.Reasoning -= *spent.Reasoning
		}
	}
	return schemas.Usage{Tokens: &tokens}
}

// turnUsage takes the larger of two counts, since either can fall short. The agent can spoil the log.
// The stream's total for the session misses what a killed turn used last, and a failed turn has none.
func turnUsage(logged schemas.Usage, session *usage, spent schemas.Usage) schemas.Usage {
	var streamed schemas.Usage
	if session != nil {
		streamed = session.since(spent.Tokens)
	}
	switch {
	case tokenCount(streamed) > tokenCount(logged):
		return streamed
	case tokenCount(logged) > 0:
		return logged
	}
	return schemas.Usage{}
}

func tokenCount(u schemas.Usage) int {
	if u.Tokens == nil {
		return 0
	}
	return u.Tokens.Total()
}
