package modelapi

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/go-json-experiment/json"

	"github.com/vaultgate/migrate/schemas"
)

// wire is one vendor's format.
type wire struct {
	vendorURL, path, keyVariable, urlVariable string

	write func(r Request, key string) (http.Header, requestBody)
	read  func(body []byte) (Reply, error)
}

var wires = map[string]wire{
	Anthropic: {"https://api.anthropic.com", "/v1/messages", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", writeMessage, readMessage},
	OpenAI:    {"https://api.openai.com/v1", "/chat/completions", "OPENAI_API_KEY", "OPENAI_BASE_URL", writeCompletion, readCompletion},
}

// earlyEnds are the reasons for stopping, in either format, that are the model's own failure.
var earlyEnds = map[string]schemas.EarlyEnd{
	"refusal":                       schemas.Refusal,
	"content_filter":                schemas.Refusal,
	"model_context_window_exceeded": schemas.ContextOverflow,
}

type requestBody struct {
	Model               string    `json:"model"`
	System              string    `json:"system,omitempty"`
	Messages            []message `json:"messages"`
	MaxTokens           int       `json:"max_tokens,omitzero"`
	MaxCompletionTokens int       `json:"max_completion_tokens,omitzero"`
	Temperature         *float64  `json:"temperature,omitzero"`
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

func writeMessage(r Request, key string) (http.Header, requestBody) {
	return http.Header{"Anthropic-Version": {"2023-06-01"}, "X-Api-Key": {key}},
		requestBody{Model: r.Model, System: r.System, Messages: []message{{"user", r.Prompt}}, MaxTokens: r.MaxTokens, Temperature: r.Temperature}
}

func readMessage(body []byte) (Reply, error) {
	var m struct {
		Model   string `json:"model"`
		Content []struct {
			Type string `json:"type"`
			Text string `json:"text"`
		} `json:"content"`
		StopReason string `json:"stop_reason"`
		Usage      *struct {
			Input   uint32  `json:"input_tokens"`
			Written uint32  `json:"cache_creation_input_tokens"`
			Cached  *uint32 `json:"cache_read_input_tokens"`
			Output  uint32  `json:"output_tokens"`
		} `json:"usage"`
	}
	if err := json.Unmarshal(body, &m); err != nil || m.Content == nil {
		return Reply{}, cmp.Or(err, errors.New("it has no content"))
	}
	reply := Reply{ServedModel: m.Model}
	for _, block := range m.Content {
		if block.Type == "text" {
			reply.Text += block.Text
		}
	}
	if m.StopReason != "end_turn" {
		reply.Unfinished = cmp.Or(m.StopReason, "no stop_reason")
	}
	reply.EndedBy = earlyEnds[m.StopReason]
	if u := m.Usage; u != nil {
		reply.Tokens = &schemas.Tokens{Input: int(u.Input) + int(u.Written), Output: int(u.Output)}
		if u.Cached != nil {
			reply.Tokens.Cached = new(int(*u.Cached))
		}
	}
	return reply, nil
}

func writeCompletion(r Request, key string) (http.Header, requestBody) {
	header, messages := http.Header{}, []message{{"system", r.System}, {"user", r.Prompt}}
	if key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
	if r.System == "" {
		messages = messages[1:]
	}
	return header, requestBody{Model: r.Model, Messages: messages, MaxCompletionTokens: r.MaxTokens, Temperature: r.Temperature}
}

func readCompletion(body []byte) (Reply, error) {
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
	if err := json.Unmarshal(body, &c); err != nil || len(c.Choices) == 0 {
		return Reply{}, cmp.Or(err, errors.New("it has no choices"))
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
	if u := c.Usage; u != nil {
		reply.Tokens = &schemas.Tokens{Input: int(u.Prompt), Output: int(u.Completion)}
		if u.Cost != nil && *u.Cost >= 0 {
			reply.CostUSD = u.Cost
		}
	}
	return reply, nil
}
