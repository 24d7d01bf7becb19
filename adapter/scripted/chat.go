package scripted

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json"
)

// chat is the Chat Completions API, with OpenCode's tools.
type chat struct{}

func (chat) parse(_ *http.Request, body []byte) (conversation, error) {
	var request struct {
		Model  string `json:"model"`
		Stream bool   `json:"stream"`
		Tools  []struct {
			Name     string `json:"name"`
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
	c := conversation{model: request.Model, streamed: request.Stream}
	for _, tool := range request.Tools {
		c.tools = append(c.tools, cmp.Or(tool.Function.Name, tool.Name))
	}
	for _, m := range request.Messages {
		fromModel := m.Role == "assistant"
		if fromModel || (m.Role == "user" && m.Content != "") {
			c.messages = append(c.messages, message{fromModel: fromModel, text: string(m.Content)})
		}
	}
	return c, nil
}

func (chat) errorBody(step Step) object { return object{"error": object{"message": step.text}} }

func (wire chat) reply(id int, c conversation, step Step) string {
	delta := object{"role": "assistant", "content": step.text}
	stop := "stop"
	switch step.action {
	case say:
	case refuse:
		stop = "content_filter"
	default:
		tool := wire.call(step)
		call := object{
			"index":    0,
			"id":       fmt.Sprint("call_", id),
			"type":     "function",
			"function": object{"name": tool.name, "arguments": encode(tool.args)},
		}
		delta = object{"role": "assistant", "tool_calls": []object{call}}
		stop = "tool_calls"
	}
	return events(object{
		"id": fmt.Sprint("chat_", id), "object": "chat.completion.chunk", "model": c.model,
		"choices": []object{{"index": 0, "delta": delta, "finish_reason": stop}},
		"usage": object{
			"prompt_tokens":             InputTokens + CachedTokens,
			"prompt_tokens_details":     object{"cached_tokens": CachedTokens},
			"completion_tokens":         OutputTokens + ReasoningTokens,
			"completion_tokens_details": object{"reasoning_tokens": ReasoningTokens},
		},
	}) + "data: [DONE]\n\n"
}

func (chat) call(step Step) toolCall {
	switch step.action {
	case read:
		return toolCall{name: "read", args: object{"filePath": step.path}}
	case search:
		return toolCall{name: "grep", args: object{"pattern": step.text, "path": step.path}}
	case write:
		return toolCall{name: "write", args: object{"filePath": step.path, "content": step.text}}
	case edit:
		return toolCall{name: "edit", args: object{"filePath": step.path, "oldString": step.old, "newString": step.text}}
	case delegate:
		return toolCall{name: "task", args: object{
			"description":   "scripted",
			"prompt":        step.text,
			"subagent_type": "general",
		}}
	case shell:
		return toolCall{name: "bash", args: object{"command": step.text}}
	}
	return toolCall{}
}
