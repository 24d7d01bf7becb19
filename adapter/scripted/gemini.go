package scripted

import (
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

func (gemini) errorBody(step Step) object {
	return object{"error": object{"code": step.status, "message": step.text}}
}

func (g gemini) reply(_ int, c conversation, step Step) string {
	response := object{
		"modelVersion": c.model,
		"candidates":   []object{g.candidate(c, step)},
		"usageMetadata": object{
			"promptTokenCount": InputTokens + CachedTokens, "cachedContentTokenCount": CachedTokens,
			"candidatesTokenCount": OutputTokens, "thoughtsTokenCount": ReasoningTokens,
			"totalTokenCount": InputTokens + CachedTokens + OutputTokens + ReasoningTokens,
		},
	}
	if g.codeAssist {
		response = object{"response": response}
	}
	return events(response)
}

func (g gemini) candidate(c conversation, step Step) object {
	part := object{"text": step.text}
	switch {
	case step.action == refuse: // a filter leaves no content
		return object{"finishReason": "SAFETY"}
	case step.action != say:
		tool := g.call(step)
		part = object{"functionCall": object{"name": tool.name, "args": tool.args}}
	case slices.Contains(c.tools, "complete_task"): // how a sub-agent has the last word
		args := object{"result": object{"response": step.text}}
		part = object{"functionCall": object{"name": "complete_task", "args": args}}
	}
	return object{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}
}

func (gemini) call(step Step) toolCall {
	switch step.action {
	case read:
		return toolCall{name: "read_file", args: object{"file_path": step.path}}
	case search:
		return toolCall{name: "grep_search", args: object{"pattern": step.text, "dir_path": step.path}}
	case write:
		return toolCall{name: "write_file", args: object{"file_path": step.path, "content": step.text}}
	case edit:
		return toolCall{name: "replace", args: object{
			"file_path":   step.path,
			"instruction": "scripted",
			"old_string":  step.old,
			"new_string":  step.text,
		}}
	case delegate:
		return toolCall{name: "invoke_agent", args: object{"agent_name": "generalist", "prompt": step.text}}
	case shell:
		return toolCall{name: "run_shell_command", args: object{"command": step.text}}
	}
	return toolCall{}
}
