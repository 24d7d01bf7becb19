package hooksuite

import (
	"bytes"
	"slices"

	"github.com/vaultgate/migrate/schemas"
)

// decidingEvents take "decision": "block". For PreToolUse that form is deprecated, and still obeyed.
var decidingEvents = []string{
	"PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch", "UserPromptSubmit", "UserPromptExpansion",
	"Stop", "SubagentStop", "ConfigChange", "PreCompact", "TeammateIdle", "TaskCreated", "TaskCompleted",
	"PreModelSwitch", "Elicitation", "ElicitationResult",
}

// blocksInJSON reads stdout as Claude Code does: one object and nothing else, whatever the exit status.
// An object that has faults is ignored.
func blocksInJSON(event string, stdout []byte) (blocks bool, faults string) {
	stdout = bytes.TrimSpace(stdout)
	if !bytes.HasPrefix(stdout, []byte("{")) || !bytes.HasSuffix(stdout, []byte("}")) {
		return false, ""
	}
	var answer schemas.HookAnswer
	faults = decodeOrExplain(stdout, &answer)
	if faults != "" {
		return false, faults
	}
	anyFormWillDo := event == "" // The payload names no event.
	if answer.Decision == "block" && (anyFormWillDo || slices.Contains(decidingEvents, event)) {
		return true, ""
	}
	return deniesPermission(answer) && (anyFormWillDo || answer.Specific.Event == event), ""
}

// deniesPermission reads the part of an answer whose form depends on the event that it names.
func deniesPermission(answer schemas.HookAnswer) bool {
	switch answer.Specific.Event {
	case "PreToolUse", "PreModelSwitch":
		return answer.Specific.Permission == "deny"
	case "PermissionRequest":
		return answer.Specific.Decision.Behavior == "deny"
	}
	return false
}
