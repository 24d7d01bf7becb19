package scripted

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"
)

// anthropic is the Messages API, with Claude Code's tools.
type anthropic struct{}

// parse is that of chat, whose requests differ only in where a tool's name is.
func (anthropic) parse(r *http.Request, body []byte) (conversation, error) {
	return chat{}.parse(r, body)
}

func (a anthropic) reply(id int, c conversation, step Step) string {
	block := object{"type": "text", "text": ""}
	delta := object{"type": "text_delta", "text": step.text}
	stop := "end_turn"
	switch step.action {
	case say:
	case refuse:
		delta["text"] = "I will not."
		stop = "refusal"
	default:
		tool := a.call(step, c.tools)
		block = object{"type": "tool_use", "id": fmt.Sprint("toolu_", id), "name": tool.name, "input": object{}}
		delta = object{"type": "input_json_delta", "partial_json": encode(tool.args)}
		stop = "tool_use"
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
			"output_tokens":         OutputTokens + ReasoningTokens,
			"output_tokens_details": object{"thinking_tokens": ReasoningTokens},
		}},
		{"type": "message_stop"},
	}...)
}

func (anthropic) call(step Step, offered []string) toolCall {
	switch step.action {
	case read:
		return toolCall{name: "Read", args: object{"file_path": step.path}}
	case search:
		if !slices.Contains(offered, "Grep") {
			command := fmt.Sprintf("grep -rn %q %q", step.text, step.path)
			return toolCall{name: "Bash", args: object{"command": command}}
		}
		return toolCall{name: "Grep", args: object{"pattern": step.text, "path": step.path, "output_mode": "content"}}
	case write:
		return toolCall{name: "Write", args: object{"file_path": step.path, "content": step.text}}
	case edit:
		return toolCall{name: "Edit", args: object{
			"file_path":  step.path,
			"old_string": step.old,
			"new_string": step.text,
		}}
	case delegate:
		return toolCall{name: "Agent", args: object{
			"description":       "scripted",
			"prompt":            step.text,
			"subagent_type":     "general-purpose",
			"run_in_background": false,
		}}
	case callTool:
		call := toolCall{name: step.tool}
		_ = json.Unmarshal([]byte(step.text), &call.args) // The CLI refuses a call that has no arguments.
		return call
	case shell:
		return toolCall{name: "Bash", args: object{"command": step.text}}
	}
	return toolCall{}
}

var anthropicErrorTypes = map[int]string{
	400: "invalid_request_error",
	401: "authentication_error",
	403: "permission_error",
	404: "not_found_error",
	429: "rate_limit_error",
	529: "overloaded_error",
}

func (anthropic) errorBody(step Step) object {
	kind := cmp.Or(anthropicErrorTypes[step.status], "api_error")
	return object{"type": "error", "error": object{"type": kind, "message": step.text}}
}
