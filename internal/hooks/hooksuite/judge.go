package hooksuite

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/vaultgate/migrate/schemas"
)

const brokenHook = "the hook has a syntax error, or lacks a program or file"

// judgement is what one step showed.
type judgement struct {
	passed bool
	// detail is how the hook answered, or why that fails.
	detail string
	// warnings are about things that do not decide the step, but may mislead.
	warnings []string
}

// judge compares what a hook did, when given stdin, with what a step expects.
func judge(s step, stdin []byte, out output, timeout time.Duration) judgement {
	event := asText(members(stdin)["hook_event_name"])
	j := judgement{warnings: payloadWarnings(s, event, stdin)}

	status := out.ExitCode
	answer := fmt.Sprintf("exit %d", status)
	blocks, faults := blocksInJSON(event, out.stdout)
	if faults != "" {
		j.warnings = append(j.warnings, "Claude Code would ignore the JSON on stdout: "+faults)
	}
	if blocks && status != blockingStatus {
		status = blockingStatus
		answer = "a block in JSON"
	}
	broken := saysItIsBroken(out.stderr, stdin)
	if broken && out.ExitCode != blockingStatus {
		j.warnings = append(j.warnings, "its stderr says that "+brokenHook)
	}

	stdoutFault := checkStdout(s.wantStdout, out.stdout)
	switch {
	case out.TimedOut:
		j.detail = fmt.Sprintf("timed out after %s, and was ended", timeout)
	case out.Flooded:
		j.detail = "printed without end, and was ended"
	case broken && out.ExitCode == blockingStatus:
		j.detail = brokenHook
	case status != s.wantStatus:
		j.detail = fmt.Sprintf("expected exit %d, got %s", s.wantStatus, answer)
	case stdoutFault != "":
		j.detail = stdoutFault
	default:
		j.passed = true
		j.detail = answer
	}
	return j
}

// eventName matches the form of every event's name, since the CLIs keep adding events.
var eventName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([A-Z][a-z]+)+$`) })

// payloadWarnings matter because a hook mostly lets through what it cannot parse, which passes for a negative.
func payloadWarnings(s step, event string, stdin []byte) []string {
	var warnings []string
	meantAsJSON := categoryOf(s.name) != edge && bytes.ContainsRune(s.payload, '{')
	isJSON := utf8.Valid(s.payload) && members(s.payload) != nil
	if meantAsJSON && !isJSON {
		warnings = append(warnings,
			"the payload is not JSON; save it as UTF-8 with straight quotes and no byte order mark, or move it to edge/")
	}
	isExample := categoryOf(s.name) == positive || categoryOf(s.name) == negative
	if isExample && len(bytes.TrimSpace(s.payload)) == 0 {
		warnings = append(warnings, "the payload is empty; fill it in, or move it to edge/")
	}
	if isExample && event != "" && !eventName().MatchString(event) {
		warnings = append(warnings, fmt.Sprintf("no CLI sends the event %.40q; write one such as PreToolUse", event))
	}
	var faults string
	switch event {
	case "PreToolUse":
		faults = decodeOrExplain(stdin, &schemas.PreToolUse{})
	case "Stop":
		faults = decodeOrExplain(stdin, &schemas.Stop{})
	}
	if faults != "" {
		warnings = append(warnings, "the payload does not fit the "+event+" schema: "+faults)
	}
	return warnings
}

// checkStdout says what is wrong with what a hook printed, or nothing.
func checkStdout(want *string, stdout []byte) (fault string) {
	if want == nil {
		return ""
	}
	if *want == "" && len(bytes.TrimSpace(stdout)) > 0 {
		return "expected nothing on stdout"
	}
	for line := range strings.Lines(*want) {
		line = strings.TrimSpace(line)
		if !bytes.Contains(stdout, []byte(line)) {
			return fmt.Sprintf("stdout lacks %q", line)
		}
	}
	return ""
}

// loadFailure is how a shell or a common tool says that a part of the hook is broken or missing.
// Only the words tell: such a hook often exits 2, just as one that blocks does.
var loadFailure = sync.OnceValue(func() *regexp.Regexp {
	const (
		place     = `: (line )?\d+: `
		badSyntax = `[sS]yntax error|unexpected EOF while`
		badUse    = `cannot open |exit: .*numeric argument required`
		missing   = `.*: (command not found|not found|No such file)`
		fromShell = place + `(` + badSyntax + `|` + badUse + `|` + missing + `)`
		fromTool  = `^\S*(python\S*|bash|env|grep|awk|sed|jq): .*No such file`
	)
	return regexp.MustCompile(`(?m)` + fromShell + `|` + fromTool)
})

func saysItIsBroken(stderr, stdin []byte) bool {
	complaint := loadFailure().Find(stderr)
	return complaint != nil && !bytes.Contains(stdin, complaint) // A hook may quote its payload.
}
