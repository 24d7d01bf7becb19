package scripted

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// responses is OpenAI's Responses API, with Codex's tools.
type responses struct{}

// responsesTool is a tool, or a namespace of them.
type responsesTool struct {
	Name  string          `json:"name"`
	Tools []responsesTool `json:"tools"`
}

func responsesNames(tools []responsesTool) (names []string) {
	for _, tool := range tools {
		if tool.Tools == nil {
			names = append(names, tool.Name)
		}
		names = append(names, responsesNames(tool.Tools)...)
	}
	return names
}

func (responses) parse(_ *http.Request, body []byte) (conversation, error) {
	var request struct {
		Model string          `json:"model"`
		Tools []responsesTool `json:"tools"`
		Input []struct {
			Type    string          `json:"type"`
			Role    string          `json:"role"`
			Content messageText     `json:"content"`
			Tools   []responsesTool `json:"tools"`
		} `json:"input"`
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return conversation{}, err
	}
	c := conversation{model: request.Model, tools: responsesNames(request.Tools), streamed: true}
	for _, item := range request.Input {
		c.tools = append(c.tools, responsesNames(item.Tools)...)
		fromModel := item.Role == "assistant" || strings.HasSuffix(item.Type, "_call")
		fromAgent := item.Type == "agent_message" // A sub-agent is given its task in one.
		if fromModel || fromAgent || item.Role == "user" {
			c.messages = append(c.messages, message{fromModel: fromModel, text: string(item.Content)})
		}
	}
	return c, nil
}

func (responses) errorBody(step Step) object { return chat{}.errorBody(step) }

func (r responses) reply(id int, c conversation, step Step) string {
	response := object{"id": fmt.Sprint("resp_", id), "model": c.model, "usage": object{
		"input_tokens":          InputTokens + CachedTokens,
		"input_tokens_details":  object{"cached_tokens": CachedTokens},
		"output_tokens":         OutputTokens + ReasoningTokens,
		"output_tokens_details": object{"reasoning_tokens": ReasoningTokens},
		"total_tokens":          InputTokens + CachedTokens + OutputTokens + ReasoningTokens,
	}}
	created := object{"type": "response.created", "response": maps.Clone(response)}
	if step.action == refuse {
		response["status"] = "incomplete"
		response["incomplete_details"] = object{"reason": "content_filter"}
		return events(created, object{"type": "response.incomplete", "response": response})
	}
	item := object{
		"type":    "message",
		"id":      fmt.Sprint("msg_", id),
		"role":    "assistant",
		"content": []object{{"type": "output_text", "text": step.text}},
	}
	if step.action != say {
		item = r.call(step, c.tools)
		item["call_id"] = fmt.Sprint("call_", id)
	}
	return events(
		created,
		object{"type": "response.output_item.done", "item": item},
		object{"type": "response.completed", "response": response})
}

// call suits the tools on offer, which depend on the model:
// one that runs scripts, a shell and a patch tool, or a shell alone.
func (responses) call(step Step, offered []string) object {
	runsScripts := slices.Contains(offered, "exec")
	isPatch := step.action == write || step.action == edit
	arguments := encode(object{"cmd": asCommand(step)})
	switch {
	case step.action == callTool:
		return functionCall(step.tool, step.text)
	case runsScripts && isPatch:
		return customCall("exec", fmt.Sprintf("text(await tools.apply_patch(%q))", asPatch(step)))
	case runsScripts:
		return customCall("exec", fmt.Sprintf("text(await tools.exec_command(%s))", arguments))
	case isPatch && slices.Contains(offered, "apply_patch"):
		return customCall("apply_patch", asPatch(step))
	}
	return functionCall("exec_command", arguments)
}

func functionCall(tool, arguments string) object {
	call := object{"type": "function_call", "name": tool, "arguments": arguments}
	if namespace, name, found := strings.Cut(tool, "."); found {
		call["namespace"] = namespace
		call["name"] = name
	}
	return call
}

func customCall(tool, input string) object {
	return object{"type": "custom_tool_call", "name": tool, "input": input}
}

func asCommand(step Step) string {
	switch step.action {
	case read:
		return fmt.Sprintf("cat %q", step.path)
	case search:
		return fmt.Sprintf("rg -n %q %q", step.text, step.path)
	case write, edit:
		return "apply_patch <<'END'\n" + asPatch(step) + "END"
	}
	return step.text
}

// asPatch takes a write or an edit.
func asPatch(step Step) string {
	change := fmt.Sprintf("*** Update File: %s\n@@\n-%s\n+%s", step.path, step.old, step.text)
	if step.action == write {
		added := strings.ReplaceAll(strings.TrimSuffix(step.text, "\n"), "\n", "\n+")
		change = fmt.Sprintf("*** Add File: %s\n+%s", step.path, added)
	}
	return "*** Begin Patch\n" + change + "\n*** End Patch\n"
}
