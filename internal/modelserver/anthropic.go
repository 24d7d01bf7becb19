package modelserver

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json"
)

// anthropic is the Messages API, with Claude Code's tools.
type anthropic struct{}

func (anthropic) parse(_ *http.Request, body []byte) (conversation, error) {
	var request struct {
		Model  string `json:"model"`
		Stream bool   `json:"stream"`
		Tools  []struct {
			Name string `json:"name"`
		} `json:"tools"`
		Messages []struct {
			Role    string      `json:"role"`
			Content messageText `json:"content"`
		} `json:"messages"`
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return conversation{}, err
	}
	c := conversation{model: request.Model, streamed: request.Stream}
	for _, tool := range request.Tools {
		c.tools = append(c.tools, tool.Name)
	}
	for _, m := range request.Messages {
		if m.Role == "assistant" || m.Role == "user" && m.Content != "" {
			c.messages = append(c.messages, message{m.Role == "assistant", string(m.Content)})
		}
	}
	return c, nil
}

func (a anthropic) reply(id int, c conversation, step Step) string {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": step.text}, "end_turn"
	if step.action != say {
		name, args := a.call(step)
		block = object{"type": "tool_use", "id": fmt.Sprint("toolu_", id), "name": name, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": encode(args)}, "tool_use"
	}
	const cacheWrites = 100
	return events([]object{
		{"type": "message_start", "message": object{
			"id": fmt.Sprint("msg_", id), "type": "message", "role": "assistant", "model": c.model, "content": []object{},
			"usage": object{
				"input_tokens": InputTokens - cacheWrites, "cache_creation_input_tokens": cacheWrites,
				"cache_read_input_tokens": CachedTokens, "output_tokens": 1,
			},
		}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{
			"output_tokens": OutputTokens + ReasoningTokens, "output_tokens_details": object{"thinking_tokens": ReasoningTokens},
		}},
		{"type": "message_stop"},
	}...)
}

func (anthropic) call(step Step) (tool string, args object) {
	switch step.action {
	case read:
		return "Read", object{"file_path": step.path}
	case search:
		return "Grep", object{"pattern": step.text, "path": step.path, "output_mode": "content"}
	case write:
		return "Write", object{"file_path": step.path, "content": step.text}
	case edit:
		return "Edit", object{"file_path": step.path, "old_string": step.old, "new_string": step.text}
	case delegate:
		return "Agent", object{"description": "scripted", "prompt": step.text, "subagent_type": "general-purpose", "run_in_background": false}
	default:
		return "Bash", object{"command": step.text}
	}
}

func (anthropic) refusal(step Step) object {
	kind := map[int]string{
		400: "invalid_request_error", 401: "authentication_error", 403: "permission_error",
		404: "not_found_error", 429: "rate_limit_error", 529: "overloaded_error",
	}[step.status]
	return object{"type": "error", "error": object{"type": cmp.Or(kind, "api_error"), "message": step.text}}
}
