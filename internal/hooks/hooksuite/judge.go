package hooksuite

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/schemas"
)

const brokenHook = "the hook has a syntax error, or lacks a program or file"

var (
	// loadFailure is how a shell or a common tool says that a part of the hook is broken or missing. That often ends in exit 2.
	loadFailure = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m): (line )?\d+: ([sS]yntax error|unexpected EOF while|cannot open |exit: .*numeric argument required|.*: (command not found|not found|No such file))` +
			`|^\S*(python\S*|bash|env|grep|awk|sed|jq): .*No such file`)
	})
	// decidingEvents take "decision": "block". For PreToolUse that form is deprecated, and still obeyed.
	decidingEvents = []string{
		"PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch", "UserPromptSubmit", "UserPromptExpansion", "Stop", "SubagentStop",
		"ConfigChange", "PreCompact", "TeammateIdle", "TaskCreated", "TaskCompleted", "PreModelSwitch", "Elicitation", "ElicitationResult",
	}
)

// judge compares what a hook did with what a step expects.
func judge(s step, payload []byte, out output, limit time.Duration) (detail string, passed bool, oddities []string) {
	// A hook that cannot parse its payload mostly lets it through, which passes for a negative.
	if !strings.HasPrefix(s.name, "edge/") && bytes.ContainsRune(s.payload, '{') && (!utf8.Valid(s.payload) || members(s.payload) == nil) {
		oddities = append(oddities, "the payload is not JSON; save it as UTF-8 with straight quotes and no byte order mark, or move it to edge/")
	}
	event := text(members(payload)["hook_event_name"])
	if form := map[string]schemas.Document{"PreToolUse": &schemas.PreToolUse{}, "Stop": &schemas.Stop{}}[event]; form != nil {
		if faults := misfit(payload, form); faults != "" {
			oddities = append(oddities, "the payload does not fit the "+event+" schema: "+faults)
		}
	}
	status, got := out.ExitCode, fmt.Sprint("exit ", out.ExitCode)
	if blocked, faults := blocksInJSON(event, out.stdout); faults != "" {
		oddities = append(oddities, "Claude Code would ignore the JSON on stdout: "+faults)
	} else if blocked && status != blocks {
		status, got = blocks, "a block in JSON"
	}
	complaint := loadFailure().Find(out.stderr)
	broken := complaint != nil && !bytes.Contains(payload, complaint) // A hook may quote its payload.
	if broken && out.ExitCode != blocks {
		oddities = append(oddities, "its stderr says that "+brokenHook)
	}
	switch {
	case out.TimedOut:
		return fmt.Sprintf("timed out after %s, and was ended", limit), false, oddities
	case out.Flooded:
		return "printed without end, and was ended", false, oddities
	case broken && out.ExitCode == blocks:
		return brokenHook, false, oddities
	case status != s.expected:
		return fmt.Sprintf("expected exit %d, got %s", s.expected, got), false, oddities
	case s.stdout == nil:
		return got, true, oddities
	case *s.stdout == "" && len(bytes.TrimSpace(out.stdout)) > 0:
		return "expected nothing on stdout", false, oddities
	}
	for line := range strings.Lines(*s.stdout) {
		if line = strings.TrimSpace(line); !bytes.Contains(out.stdout, []byte(line)) {
			return fmt.Sprintf("stdout lacks %q", line), false, oddities
		}
	}
	return got, true, oddities
}

// blocksInJSON reads stdout as Claude Code does: one object and nothing else, whatever the exit status.
// A payload that names no event may be answered in the form of any.
func blocksInJSON(event string, stdout []byte) (blocked bool, faults string) {
	if stdout = bytes.TrimSpace(stdout); !bytes.HasPrefix(stdout, []byte("{")) || !bytes.HasSuffix(stdout, []byte("}")) {
		return false, ""
	}
	var answer schemas.HookAnswer
	if faults := misfit(stdout, &answer); faults != "" {
		return false, faults
	}
	own, denies := answer.Specific, false
	switch own.Event {
	case "PreToolUse", "PreModelSwitch":
		denies = own.Permission == "deny"
	case "PermissionRequest":
		denies = own.Decision.Behavior == "deny"
	}
	return denies && (event == "" || event == own.Event) ||
		answer.Decision == "block" && (event == "" || slices.Contains(decidingEvents, event)), ""
}

// lenient takes what JavaScript's parser takes.
func lenient() json.Options {
	return json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// misfit decodes JSON, or says on one line why it does not fit its schema.
func misfit(data []byte, into schemas.Document) string {
	value := jsontext.Value(bytes.Clone(data))
	if value.Compact(lenient()) != nil {
		return "it is not one JSON object"
	}
	value = bytes.ToValidUTF8(value, nil)
	err := schemas.Read("JSON", bytes.NewReader(value), into)
	if err == nil {
		return ""
	}
	faults, _, _ := strings.Cut(err.Error(), "\n`migrate schema")
	return strings.NewReplacer("JSON:1: ", "", "\n", "; ").Replace(faults)
}

// members gives the keys of a JSON object, and none for anything else.
func members(data []byte) (all map[string]jsontext.Value) {
	if json.Unmarshal(data, &all, lenient()) != nil {
		return nil
	}
	return all
}

// text gives a JSON string's content, and any other value as it is written.
func text(value jsontext.Value) (content string) {
	if json.Unmarshal(value, &content, lenient()) != nil {
		return string(value)
	}
	return content
}

// unwrap takes an envelope apart. One that does not parse gets the defaults.
func unwrap(envelope *schemas.Envelope, payload []byte) (argument []string, stdin []byte) {
	if envelope == nil {
		return nil, payload
	}
	keys := members(payload)
	argument, input := []string{envelope.Default}, keys[envelope.Stdin]
	if value := keys[envelope.Argument]; value != nil && value.Kind() != 'n' {
		argument[0] = text(value)
	}
	if input.Kind() == 'n' || input.Compact(lenient()) != nil {
		input = jsontext.Value("{}")
	}
	return argument, append(input, '\n')
}
