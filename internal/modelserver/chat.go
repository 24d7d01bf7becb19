package modelserver

import (
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json"
)

// chat is the Chat Completions API, with OpenCode's tools.
type chat struct{}

func (chat) parse(_ *http.Request, body []byte) (conversation, error) {
	var request struct {
		Model string `json:"model"`
		Tools []struct {
			Function struct {
				Name string `json:"name"`
			} `json:"function"`
		} `json:"tools"`
		Messages []struct {
			Role    string      `json:"role"`
			Content messageText `json:"content"`
		} `json:"messages"`
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return conversation{}, err
	}
	c := conversation{model: request.Model, streamed: true}
	for _, tool := range request.Tools {
		c.tools = append(c.tools, tool.Function.Name)
	}
	for _, m := range request.Messages {
		if m.Role == "assistant" || m.Role == "user" {
			c.messages = append(c.messages, message{m.Role == "assistant", string(m.Content)})
		}
	}
	return c, nil
}

func (chat) refusal(step Step) object { return object{"error": object{"message": step.text}} }

func (wire chat) reply(id int, c conversation, step Step) string {
	delta, stop := object{"role": "assistant", "content": step.text}, "stop"
	if step.action != say {
		name, args := wire.call(step)
		call := object{"index": 0, "id": fmt.Sprint("call_", id), "type": "function", "function": object{"name": name, "arguments": encode(args)}}
		delta, stop = object{"role": "assistant", "tool_calls": []object{call}}, "tool_calls"
	}
	return events(object{
		"id": fmt.Sprint("chat_", id), "object": "chat.completion.chunk", "model": c.model,
		"choices": []object{{"index": 0, "delta": delta, "finish_reason": stop}},
		"usage": object{
			"prompt_tokens": InputTokens + CachedTokens, "prompt_tokens_details": object{"cached_tokens": CachedTokens},
			"completion_tokens": OutputTokens + ReasoningTokens, "completion_tokens_details": object{"reasoning_tokens": ReasoningTokens},
		},
	}) + "data: [DONE]\n\n"
}

func (chat) call(step Step) (tool string, args object) {
	switch step.action {
	case read:
		return "read", object{"filePath": step.path}
	case search:
		return "grep", object{"pattern": step.text, "path": step.path}
	case write:
		return "write", object{"filePath": step.path, "content": step.text}
	case edit:
		return "edit", object{"filePath": step.path, "oldString": step.old, "newString": step.text}
	case delegate:
		return "task", object{"description": "scripted", "prompt": step.text, "subagent_type": "general"}
	default:
		return "bash", object{"command": step.text}
	}
}
