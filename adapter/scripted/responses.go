package scripted

import (
	"fmt"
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

func (responses) errorBody(step Step) string { return chat{}.errorBody(step) }

func (r responses) reply(id int, c conversation, step Step) string {
	const input = InputTokens + CachedTokens
	const output = OutputTokens + ReasoningTokens
	usage := fmt.Sprintf(`{
		"input_tokens": %d, "input_tokens_details": {"cached_tokens": %d},
		"output_tokens": %d, "output_tokens_details": {"reasoning_tokens": %d}, "total_tokens": %d
	}`, input, CachedTokens, output, ReasoningTokens, input+output)
	about := fmt.Sprintf(`"id": "resp_%d", "model": %s, "usage": %s`, id, quote(c.model), usage)
	created := namedEvent("response.created", `"response": {`+about+`}`)
	if step.action == refuse {
		const filtered = `"status": "incomplete", "incomplete_details": {"reason": "content_filter"}`
		return created + namedEvent("response.incomplete", `"response": {`+about+`,`+filtered+`}`)
	}
	return created +
		namedEvent("response.output_item.done", `"item": `+r.item(id, c, step)) +
		namedEvent("response.completed", `"response": {`+about+`}`)
}

// item is a message, or a call that suits the tools on offer. Those depend on the model:
// one that runs scripts, a shell and a patch tool, or a shell alone.
func (responses) item(id int, c conversation, step Step) string {
	runsScripts := slices.Contains(c.tools, "exec")
	isPatch := step.action == write || step.action == edit
	arguments := fmt.Sprintf(`{"cmd":%s}`, quote(asCommand(step)))
	switch {
	case step.action == say:
		const saying = `{"type": "message", "id": "msg_%d", "role": "assistant",
			"content": [{"type": "output_text", "text": %s}]}`
		return fmt.Sprintf(saying, id, quote(step.text))
	case step.action == callTool:
		return functionCall(id, step.tool, step.text)
	case runsScripts && isPatch:
		return customCall(id, "exec", fmt.Sprintf("text(await tools.apply_patch(%q))", asPatch(step)))
	case runsScripts:
		return customCall(id, "exec", fmt.Sprintf("text(await tools.exec_command(%s))", arguments))
	case isPatch && slices.Contains(c.tools, "apply_patch"):
		return customCall(id, "apply_patch", asPatch(step))
	}
	return functionCall(id, "exec_command", arguments)
}

func functionCall(id int, tool, arguments string) string {
	naming := `"name": ` + quote(tool)
	if namespace, name, found := strings.Cut(tool, "."); found {
		naming = fmt.Sprintf(`"namespace": %s, "name": %s`, quote(namespace), quote(name))
	}
	const call = `{"type": "function_call", "call_id": "call_%d", %s, "arguments": %s}`
	return fmt.Sprintf(call, id, naming, quote(arguments))
}

func customCall(id int, tool, input string) string {
	const call = `{"type": "custom_tool_call", "call_id": "call_%d", "name": %s, "input": %s}`
	return fmt.Sprintf(call, id, quote(tool), quote(input))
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
