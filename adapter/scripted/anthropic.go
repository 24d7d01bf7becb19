package scripted

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
)

// anthropic is the Messages API, with Claude Code's tools.
type anthropic struct{}

// parse is that of chat, whose requests differ only in where a tool's name is.
func (anthropic) parse(r *http.Request, body []byte) (conversation, error) {
	return chat{}.parse(r, body)
}

func (a anthropic) reply(id int, c conversation, step Step) string {
	block := `{"type": "text", "text": ""}`
	delta := fmt.Sprintf(`{"type": "text_delta", "text": %s}`, quote(step.text))
	stop := "end_turn"
	switch step.action {
	case say:
	case refuse:
		delta = `{"type": "text_delta", "text": "I will not."}`
		stop = "refusal"
	default:
		tool := a.call(step, c.tools)
		block = fmt.Sprintf(`{"type": "tool_use", "id": "toolu_%d", "name": %s, "input": {}}`, id, quote(tool.name))
		delta = fmt.Sprintf(`{"type": "input_json_delta", "partial_json": %s}`, quote(tool.args))
		stop = "tool_use"
	}
	const cacheWrites = 100
	inputUsage := fmt.Sprintf(
		`{"input_tokens": %d, "cache_creation_input_tokens": %d, "cache_read_input_tokens": %d, "output_tokens": 1}`,
		InputTokens-cacheWrites, cacheWrites, CachedTokens)
	outputUsage := fmt.Sprintf(`{"output_tokens": %d, "output_tokens_details": {"thinking_tokens": %d}}`,
		OutputTokens+ReasoningTokens, ReasoningTokens)
	start := fmt.Sprintf(
		`{"id": "msg_%d", "type": "message", "role": "assistant", "model": %s, "content": [], "usage": %s}`,
		id, quote(c.model), inputUsage)
	return namedEvent("message_start", `"message": `+start) +
		namedEvent("content_block_start", `"index": 0`, `"content_block": `+block) +
		namedEvent("content_block_delta", `"index": 0`, `"delta": `+delta) +
		namedEvent("content_block_stop", `"index": 0`) +
		namedEvent("message_delta", `"delta": {"stop_reason": `+quote(stop)+`}`, `"usage": `+outputUsage) +
		namedEvent("message_stop")
}

func (a anthropic) call(step Step, offered []string) toolCall {
	path := quote(step.path)
	text := quote(step.text)
	switch step.action {
	case read:
		return toolCall{name: "Read", args: fmt.Sprintf(`{"file_path": %s}`, path)}
	case search:
		if !slices.Contains(offered, "Grep") {
			return a.call(Shell(fmt.Sprintf("grep -rn %q %q", step.text, step.path)), offered)
		}
		const args = `{"pattern": %s, "path": %s, "output_mode": "content"}`
		return toolCall{name: "Grep", args: fmt.Sprintf(args, text, path)}
	case write:
		return toolCall{name: "Write", args: fmt.Sprintf(`{"file_path": %s, "content": %s}`, path, text)}
	case edit:
		const args = `{"file_path": %s, "old_string": %s, "new_string": %s}`
		return toolCall{name: "Edit", args: fmt.Sprintf(args, path, quote(step.old), text)}
	case delegate:
		const args = `{"description": "scripted", "prompt": %s,
			"subagent_type": "general-purpose", "run_in_background": false}`
		return toolCall{name: "Agent", args: fmt.Sprintf(args, text)}
	case callTool:
		return toolCall{name: step.tool, args: step.text}
	case shell:
		return toolCall{name: "Bash", args: fmt.Sprintf(`{"command": %s}`, text)}
	}
	return noSuchTool
}

var anthropicErrorTypes = map[int]string{
	400: "invalid_request_error",
	401: "authentication_error",
	403: "permission_error",
	404: "not_found_error",
	429: "rate_limit_error",
	529: "overloaded_error",
}

func (anthropic) errorBody(step Step) string {
	kind := cmp.Or(anthropicErrorTypes[step.status], "api_error")
	return fmt.Sprintf(`{"type":"error","error":{"type":%s,"message":%s}}`, quote(kind), quote(step.text))
}
