package claude

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/schemas"
)

// onSystem takes what the CLI says about itself.
func (r *reader) onSystem(data []byte) error {
	var head struct {
		Subtype string `json:"subtype"`
	}
	if err := stream.Decode(data, &head); err != nil {
		return err
	}
	switch head.Subtype {
	case "init":
		return handle(data, r.onInit)
	case "api_retry":
		return handle(data, r.onRetry)
	case "model_fallback":
		return handle(data, r.onFallback)
	case "model_refusal_fallback":
		return handle(data, r.onRefusalFallback)
	case "hook_response":
		return handle(data, r.onHookEnd)
	case "task_started", "task_progress":
		return handle(data, r.onTask)
	case "local_command":
		return handle(data, r.onLocalCommand)
	case "task_notification":
		return handle(data, r.onBackgroundEnd)
	}
	return ignoreIfListed(head.Subtype, ignoredSystemEvents)
}

// onInit checks the settings in force, because the CLI drops what it does not understand.
func (r *reader) onInit(event *initEvent) error {
	if r.vaultDir == "" {
		r.vaultDir = event.Dir
		r.shellDir = event.Dir
	}
	r.Session = event.Session
	r.Finished = false
	if r.Imported() {
		return nil
	}
	r.checkServers(event)
	if r.Turn.Closing {
		return nil
	}
	if r.Turn.OwnSandbox {
		r.checkSandbox(event)
	}
	r.checkTools(event)
	return nil
}

func (r *reader) checkSandbox(event *initEvent) {
	isOlder := event.Sandbox == nil
	switch {
	case !isOlder && !*event.Sandbox:
		r.fail(adapter.Fatal, "claude ran without the sandbox that it was asked for; "+
			"check for managed settings that switch it off")
	case isOlder && strings.ContainsAny(r.Turn.Home, " *?[]"): // Its commands fail, and it drops the vault's rules.
		r.fail(adapter.Fatal, "the sandbox of this version of claude does not work in %q; "+
			"set TMPDIR to a folder with a plain name, or upgrade to %s", r.Turn.Home, tested)
	}
}

func (r *reader) checkServers(event *initEvent) {
	for _, server := range event.Servers {
		switch {
		case !slices.Contains(r.Turn.Reach.MCP, server.Name):
			r.fail(adapter.Fatal, "claude started the MCP server %q, which was not allowed; "+
				"check for managed settings that add it", server.Name)
		case server.Status == "failed":
			r.fail(adapter.Fatal, "the vault's MCP server %q did not start; give it what it needs with --env, "+
				"--allow-read or --allow-connect, or take it out of --allow-mcp", server.Name)
		}
	}
}

func (r *reader) checkTools(event *initEvent) {
	for _, tool := range r.Turn.Tools {
		listedAsTask := tool == "Agent" && slices.Contains(event.Tools, "Task")
		if !listedAsTask && !slices.Contains(event.Tools, tool) {
			r.fail(adapter.Fatal, "claude did not offer the tool %q; check its spelling and the vault's deny rules", tool)
		}
	}
}

func (r *reader) onRetry(event *noticeEvent) error {
	message := "ended while retrying: " + event.Error
	if event.Status != 0 {
		message += fmt.Sprintf(", HTTP %d", event.Status)
	}
	r.pendingFault = apiFault(event.Status, event.Error, message)
	return nil
}

func (r *reader) onFallback(event *noticeEvent) error {
	r.fail(adapter.Transient, "claude let another model answer (%s); "+
		"take any fallback model out of the vault's settings", event.Content)
	return nil
}

// onRefusalFallback counts a refusal, whatever the model that stood in then did.
func (r *reader) onRefusalFallback(event *messageEvent) error {
	if !event.fromSubagent() && r.fault == nil {
		r.fault = earlyEndFault("refusal")
	}
	return nil
}

// onBackgroundEnd finishes a command whose result said only that it had gone to the background.
func (r *reader) onBackgroundEnd(event *noticeEvent) error {
	delete(r.subagents.workflows, event.CallID)
	step := r.Calls.Running(event.CallID)
	if step == nil || step.Kind != schemas.CommandStep || step.Output == "" {
		return nil
	}
	step.ExitCode = backgroundExitCode(event.Summary)
	step.End = event.Time
	r.Calls.Finish(event.CallID)
	return nil
}
