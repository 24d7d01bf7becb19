package modelapi

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/go-json-experiment/json"

	"github.com/vaultgate/migrate/schemas"
)

func openAIHeader(signed credentials) http.Header {
	if signed.key == "" {
		return http.Header{}
	}
	return http.Header{"Authorization": {"Bearer " + signed.key}}
}

func openAIBody(r Request, names limitNames) requestBody {
	var messages []message
	if r.System != "" {
		messages = append(messages, message{Role: "system", Content: r.System})
	}
	messages = append(messages, message{Role: "user", Content: r.Prompt})
	body := requestBody{Model: r.Model, Messages: messages, Temperature: r.Temperature}
	if names.older {
		body.MaxTokens = r.MaxTokens
	}
	if names.newer {
		body.MaxCompletionTokens = r.MaxTokens
	}
	return body
}

func readOpenAI(body []byte) (Reply, error) {
	var c struct {
		Model   string `json:"model"`
		Choices []struct {
			Message struct {
				Content string `json:"content"`
				Refusal string `json:"refusal"`
			} `json:"message"`
			FinishReason string `json:"finish_reason"`
		} `json:"choices"`
		Usage *struct {
			// Prompt includes cached tokens, and Completion includes reasoning.
			Prompt     uint32 `json:"prompt_tokens"`
			Completion uint32 `json:"completion_tokens"`
			// Cost is added by some gateways.
			Cost *float64 `json:"cost"`
		} `json:"usage"`
	}
	if err := json.Unmarshal(body, &c); err != nil {
		return Reply{}, err
	}
	if len(c.Choices) == 0 {
		return Reply{}, errors.New("it has no choices")
	}
	choice := c.Choices[0]
	reply := Reply{ServedModel: c.Model, Text: cmp.Or(choice.Message.Content, choice.Message.Refusal)}
	if choice.FinishReason != "stop" {
		reply.Unfinished = cmp.Or(choice.FinishReason, "no finish_reason")
	}
	reply.EndedBy = earlyEnds[choice.FinishReason]
	if choice.Message.Refusal != "" {
		reply.EndedBy = schemas.Refusal
	}
	if c.Usage != nil {
		reply.Tokens = &schemas.Tokens{Input: int(c.Usage.Prompt), Output: int(c.Usage.Completion)}
		if c.Usage.Cost != nil && *c.Usage.Cost >= 0 {
			reply.CostUSD = c.Usage.Cost
		}
	}
	return reply, nil
}
