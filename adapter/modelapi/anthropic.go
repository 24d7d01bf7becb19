package modelapi

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/go-json-experiment/json"

	"github.com/vaultgate/migrate/schemas"
)

func anthropicHeader(signed credentials) http.Header {
	header := http.Header{"Anthropic-Version": {"2023-06-01"}}
	if signed.key != "" {
		header.Set("X-Api-Key", signed.key)
	}
	if signed.token != "" {
		header.Set("Authorization", "Bearer "+signed.token)
	}
	return header
}

func anthropicBody(r Request, _ limitNames) requestBody {
	return requestBody{
		Model:       r.Model,
		System:      r.System,
		Messages:    []message{{Role: "user", Content: r.Prompt}},
		MaxTokens:   r.MaxTokens,
		Temperature: r.Temperature,
	}
}

func readAnthropic(body []byte) (Reply, error) {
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
	if err := json.Unmarshal(body, &m); err != nil {
		return Reply{}, err
	}
	if m.Content == nil {
		return Reply{}, errors.New("it has no content")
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
	if m.Usage != nil {
		reply.Tokens = &schemas.Tokens{Input: int(m.Usage.Input) + int(m.Usage.Written), Output: int(m.Usage.Output)}
		if m.Usage.Cached != nil {
			reply.Tokens.Cached = new(int(*m.Usage.Cached))
		}
	}
	return reply, nil
}
