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

func (chat) errorBody(step Step) string {
	return fmt.Sprintf(`{"error":{"message":%s}}`, quote(step.text))
}

func (wire chat) reply(id int, c conversation, step Step) string {
	delta := fmt.Sprintf(`{"role": "assistant", "content": %s}`, quote(step.text))
	stop := "stop"
	switch step.action {
	case say:
	case refuse:
		stop = "content_filter"
	default:
		tool := wire.call(step)
		const calling = `{"role": "assistant", "tool_calls": [
			{"index": 0, "id": "call_%d", "type": "function", "function": {"name": %s, "arguments": %s}}
		]}`
		delta = fmt.Sprintf(calling, id, quote(tool.name), quote(tool.args))
		stop = "tool_calls"
	}
	usage := fmt.Sprintf(`{
		"prompt_tokens": %d, "prompt_tokens_details": {"cached_tokens": %d},
		"completion_tokens": %d, "completion_tokens_details": {"reasoning_tokens": %d}
	}`, InputTokens+CachedTokens, CachedTokens, OutputTokens+ReasoningTokens, ReasoningTokens)
	chunk := fmt.Sprintf(`{
		"id": "chat_%d", "object": "chat.completion.chunk", "model": %s,
		"choices": [{"index": 0, "delta": %s, "finish_reason": %s}], "usage": %s
	}`, id, quote(c.model), delta, quote(stop), usage)
	return event(chunk) + "data: [DONE]\n\n"
}

func (chat) call(step Step) toolCall {
	path := quote(step.path)
	text := quote(step.text)
	switch step.action {
	case read:
		return toolCall{name: "read", args: fmt.Sprintf(`{"filePath": %s}`, path)}
	case search:
		return toolCall{name: "grep", args: fmt.Sprintf(`{"pattern": %s, "path": %s}`, text, path)}
	case write:
		return toolCall{name: "write", args: fmt.Sprintf(`{"filePath": %s, "content": %s}`, path, text)}
	case edit:
		const args = `{"filePath": %s, "oldString": %s, "newString": %s}`
		return toolCall{name: "edit", args: fmt.Sprintf(args, path, quote(step.old), text)}
	case delegate:
		const args = `{"description": "scripted", "prompt": %s, "subagent_type": "general"}`
		return toolCall{name: "task", args: fmt.Sprintf(args, text)}
	case shell:
		return toolCall{name: "bash", args: fmt.Sprintf(`{"command": %s}`, text)}
	}
	return noSuchTool
}
