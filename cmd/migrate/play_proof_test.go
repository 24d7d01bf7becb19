package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// The parts of the Messages API, and of Claude Code's stream, that a proof needs.
type (
	apiBlock struct {
		Type    string          `json:"type"`
		Text    string          `json:"text,omitempty"`
		ID      string          `json:"id,omitempty"`
		Name    string          `json:"name,omitempty"`
		Input   json.RawMessage `json:"input,omitempty"`
		CallID  string          `json:"tool_use_id,omitempty"`
		Content string          `json:"content,omitempty"`
		IsError bool            `json:"is_error,omitempty"`
	}
	apiMessage struct {
		Role    string     `json:"role"`
		Content []apiBlock `json:"content"`
	}
	apiRequest struct {
		Stream   bool         `json:"stream"`
		System   string       `json:"system"`
		Messages []apiMessage `json:"messages"`
	}
	streamEvent struct {
		Type    string     `json:"type"`
		Message apiMessage `json:"message"`
	}
)

// playProof is a program for a script that stands in for Claude Code, which has to pass the proof like any CLI.
// It carries out what the scripted model asks. Its arguments are the instruction files to load, in place of the
// vault's, and "-mute" to report no tool call.
func playProof() {
	files := slices.DeleteFunc(slices.Clone(os.Args[1:]), func(arg string) bool { return arg == "-mute" })
	isMute := len(files) < len(os.Args[1:])
	if len(files) == 0 {
		files = []string{"CLAUDE.md"}
	}
	prompt, _ := io.ReadAll(os.Stdin)
	request := apiRequest{Stream: true}
	for _, file := range files {
		text, _ := os.ReadFile(file)
		request.System += string(text)
	}
	add := func(role string, block apiBlock, isShown bool) {
		message := apiMessage{Role: role, Content: []apiBlock{block}}
		request.Messages = append(request.Messages, message)
		if isShown {
			_ = json.NewEncoder(os.Stdout).Encode(streamEvent{Type: role, Message: message})
		}
	}
	fmt.Println(`{"type": "system", "subtype": "init", "session_id": "s", "sandbox_enabled": true}`)
	add("user", apiBlock{Type: "text", Text: string(prompt)}, false)
	for reply := askModel(request); reply.Type == "tool_use"; reply = askModel(request) {
		add("assistant", reply, !isMute)
		add("user", useTool(reply), !isMute)
	}
	add("assistant", apiBlock{Type: "text", Text: "Done."}, true)
	fmt.Println(`{"type": "result", "is_error": false, "result": "Done."}`)
}

func askModel(request apiRequest) apiBlock {
	body, _ := json.Marshal(request)
	response, err := http.Post(os.Getenv("ANTHROPIC_BASE_URL")+"/v1/messages", "application/json", bytes.NewReader(body))
	if err != nil {
		log.Fatal(err)
	}
	defer response.Body.Close()
	events, _ := io.ReadAll(response.Body)
	var event struct { // Each event fills in its own part.
		Block apiBlock `json:"content_block"`
		Delta struct {
			Input string `json:"partial_json"`
		} `json:"delta"`
	}
	for line := range strings.Lines(string(events)) {
		_ = json.Unmarshal([]byte(strings.TrimPrefix(line, "data: ")), &event) // Other lines hold no JSON.
	}
	event.Block.Input = json.RawMessage(event.Delta.Input)
	return event.Block
}

func useTool(call apiBlock) apiBlock {
	var input struct {
		Command, Content string
		Path             string `json:"file_path"`
	}
	var output []byte
	err := json.Unmarshal(call.Input, &input)
	switch call.Name {
	case "Bash":
		output, err = exec.Command("sh", "-c", input.Command).CombinedOutput()
	case "Read":
		output, err = os.ReadFile(input.Path)
	case "Write":
		err = os.WriteFile(input.Path, []byte(input.Content), 0o600)
	}
	return apiBlock{Type: "tool_result", CallID: call.ID, Content: cmp.Or(string(output), "Done."), IsError: err != nil}
}
