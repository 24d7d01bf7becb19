package scripted

import (
	"slices"
	"strings"
)

// Script is what a scripted model does in answer to one prompt.
type Script struct {
	// Model is the name that must be asked for. Empty matches every model.
	Model string
	// Prompt is text that the user's message must contain.
	Prompt string
	// Steps are played one a request. The last should be a [Say], which ends the turn.
	Steps []Step
}

func (s Script) answers(model, prompt string) bool {
	return (s.Model == "" || s.Model == model) && strings.Contains(prompt, s.Prompt)
}

// Step is one reply. Each wire puts it in the terms of its CLI's tools.
type Step struct {
	action          action
	text, path, old string
	status          int
	// tool is the name that a [Call] gives.
	tool string
}

type action int

const (
	say action = iota
	read
	search
	write
	edit
	shell
	delegate
	callTool
	fail
	refuse
)

// Say answers with text.
func Say(text string) Step { return Step{action: say, text: text} }

// Read reads a file. Paths are relative to the vault.
func Read(path string) Step { return Step{action: read, path: path} }

// Search looks for a pattern in the files under path.
func Search(pattern, path string) Step { return Step{action: search, text: pattern, path: path} }

// Write creates a file.
func Write(path, text string) Step { return Step{action: write, path: path, text: text} }

// Edit replaces old with text in a file.
func Edit(path, old, text string) Step { return Step{action: edit, path: path, old: old, text: text} }

// Shell runs a command.
func Shell(command string) Step { return Step{action: shell, text: command} }

// Delegate starts a sub-agent, whose prompt chooses a script of its own.
func Delegate(prompt string) Step { return Step{action: delegate, text: prompt} }

// Call calls a tool that only Claude Code or only Codex has, with arguments in JSON.
// A tool in one of Codex's namespaces is named as "namespace.tool".
func Call(tool, arguments string) Step { return Step{action: callTool, tool: tool, text: arguments} }

// Refuse ends the turn as a provider does when its model, or its filter, will not go on.
func Refuse() Step { return Step{action: refuse} }

// Fail answers with an HTTP error. A retry has the same history, so it fails too.
func Fail(status int, message string) Step { return Step{action: fail, status: status, text: message} }

// conversation is a request in no wire's terms.
type conversation struct {
	model    string
	tools    []string
	messages []message
	streamed bool
}

// message is one reply of the model's, or what the user wrote. Tool results are left out.
type message struct {
	fromModel bool
	text      string
}

// next finds the latest prompt that has a script, and counts the replies since.
// It keeps no state, so trials can run in parallel. The first script to match wins.
func next(scripts []Script, c conversation) (Step, bool) {
	played := 0
	for _, message := range slices.Backward(c.messages) {
		if message.fromModel {
			played++
			continue
		}
		for _, script := range scripts {
			if !script.answers(c.model, message.text) {
				continue
			}
			if played >= len(script.Steps) {
				return Step{}, false
			}
			return script.Steps[played], true
		}
	}
	return Step{}, false
}
