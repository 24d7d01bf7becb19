package modelserver

import (
	"cmp"
	"fmt"
	"net/http"
)

// anthropic is the Messages API, with Claude Code's tools.
type anthropic struct{}

// parse is that of chat, whose requests differ only in where a tool's name is.
func (anthropic) parse(r *http.Request, body []byte) (conversation, error) {
	return chat{}.parse(r, body)
}

func (a anthropic) reply(id int, c conversation, step Step) string {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": step.text}, "end_turn"
	switch step.action {
	case say:
	case refuse:
		delta["text"], stop = "I will not.", "refusal"
	default:
		tool := a.call(step)
		block = object{"type": "tool_use", "id": fmt.Sprint("toolu_", id), "name": tool.name, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": encode(tool.args)}, "tool_use"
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

func (anthropic) call(step Step) toolCall {
	return map[action]toolCall{
		read:     {"Read", object{"file_path": step.path}},
		search:   {"Grep", object{"pattern": step.text, "path": step.path, "output_mode": "content"}},
		write:    {"Write", object{"file_path": step.path, "content": step.text}},
		edit:     {"Edit", object{"file_path": step.path, "old_string": step.old, "new_string": step.text}},
		delegate: {"Agent", object{"description": "scripted", "prompt": step.text, "subagent_type": "general-purpose", "run_in_background": false}},
		shell:    {"Bash", object{"command": step.text}},
	}[step.action]
}

func (anthropic) refusal(step Step) object {
	kind := map[int]string{
		400: "invalid_request_error", 401: "authentication_error", 403: "permission_error",
		404: "not_found_error", 429: "rate_limit_error", 529: "overloaded_error",
	}[step.status]
	return object{"type": "error", "error": object{"type": cmp.Or(kind, "api_error"), "message": step.text}}
}
