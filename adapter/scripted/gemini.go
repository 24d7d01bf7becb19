package scripted

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// gemini is the Gemini API, with Gemini CLI's tools. With codeAssist it is the
// API of Google logins, which puts the same requests and replies in an envelope.
type gemini struct{ codeAssist bool }

type geminiRequest struct {
	Tools []struct {
		Functions []struct {
			Name string `json:"name"`
		} `json:"functionDeclarations"`
	} `json:"tools"`
	Contents []struct {
		Role  string `json:"role"`
		Parts []struct {
			Text string `json:"text"`
		} `json:"parts"`
	} `json:"contents"`

	Model   string         `json:"model"`
	Wrapped *geminiRequest `json:"request"`
}

func (gemini) parse(r *http.Request, body []byte) (conversation, error) {
	var request geminiRequest
	if err := json.Unmarshal(body, &request); err != nil {
		return conversation{}, err
	}
	c := conversation{streamed: strings.HasSuffix(r.URL.Path, ":streamGenerateContent")}
	c.model, _, _ = strings.Cut(r.PathValue("call"), ":")
	if request.Wrapped != nil {
		c.model = request.Model
		request = *request.Wrapped
	}
	for _, group := range request.Tools {
		for _, function := range group.Functions {
			c.tools = append(c.tools, function.Name)
		}
	}
	for _, content := range request.Contents {
		m := message{fromModel: content.Role == "model"}
		for _, part := range content.Parts {
			m.text += part.Text
		}
		if m.fromModel || m.text != "" {
			c.messages = append(c.messages, m)
		}
	}
	return c, nil
}

func (gemini) errorBody(step Step) string {
	return fmt.Sprintf(`{"error":{"code":%d,"message":%s}}`, step.status, quote(step.text))
}

func (g gemini) reply(_ int, c conversation, step Step) string {
	const prompt = InputTokens + CachedTokens
	usage := fmt.Sprintf(`{
		"promptTokenCount": %d, "cachedContentTokenCount": %d,
		"candidatesTokenCount": %d, "thoughtsTokenCount": %d, "totalTokenCount": %d
	}`, prompt, CachedTokens, OutputTokens, ReasoningTokens, prompt+OutputTokens+ReasoningTokens)
	response := fmt.Sprintf(`{"modelVersion": %s, "candidates": [%s], "usageMetadata": %s}`,
		quote(c.model), g.candidate(c, step), usage)
	if g.codeAssist {
		response = fmt.Sprintf(`{"response": %s}`, response)
	}
	return event(response)
}

func (g gemini) candidate(c conversation, step Step) string {
	const calling = `{"functionCall": {"name": %s, "args": %s}}`
	part := fmt.Sprintf(`{"text": %s}`, quote(step.text))
	switch {
	case step.action == refuse: // A filter leaves no content.
		return `{"finishReason": "SAFETY"}`
	case step.action != say:
		tool := g.call(step)
		part = fmt.Sprintf(calling, quote(tool.name), tool.args)
	case slices.Contains(c.tools, "complete_task"): // A sub-agent must give its answer through this tool.
		args := fmt.Sprintf(`{"result": {"response": %s}}`, quote(step.text))
		part = fmt.Sprintf(calling, quote("complete_task"), args)
	}
	return fmt.Sprintf(`{"content": {"role": "model", "parts": [%s]}, "finishReason": "STOP"}`, part)
}

func (gemini) call(step Step) toolCall {
	path := quote(step.path)
	text := quote(step.text)
	switch step.action {
	case read:
		return toolCall{name: "read_file", args: fmt.Sprintf(`{"file_path": %s}`, path)}
	case search:
		return toolCall{name: "grep_search", args: fmt.Sprintf(`{"pattern": %s, "dir_path": %s}`, text, path)}
	case write:
		return toolCall{name: "write_file", args: fmt.Sprintf(`{"file_path": %s, "content": %s}`, path, text)}
	case edit:
		const args = `{"file_path": %s, "instruction": "scripted", "old_string": %s, "new_string": %s}`
		return toolCall{name: "replace", args: fmt.Sprintf(args, path, quote(step.old), text)}
	case delegate:
		return toolCall{name: "invoke_agent", args: fmt.Sprintf(`{"agent_name": "generalist", "prompt": %s}`, text)}
	case shell:
		return toolCall{name: "run_shell_command", args: fmt.Sprintf(`{"command": %s}`, text)}
	}
	return noSuchTool
}
