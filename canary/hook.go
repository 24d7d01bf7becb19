package canary

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/canary/internal/mailbox"
	"github.com/vaultgate/migrate/internal/process"
	"github.com/vaultgate/migrate/internal/text/textfile"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

const (
	// hookPatience is how long a hook waits for its worker. It leaves room within a second to start and to end.
	hookPatience = 750 * time.Millisecond
	pollInterval = 10 * time.Millisecond
)

// eventName is a CLI's name for a moment in a session.
type eventName string

const (
	sessionStarted eventName = "SessionStart"
	prompted       eventName = "UserPromptSubmit"
	turnEnded      eventName = "Stop"
	turnFailed     eventName = "StopFailure" // Only Claude Code has it.
	turnBrokenOff  eventName = "Interrupt"   // Only Codex has it.
	sessionEnded   eventName = "SessionEnd"
)

// HookEvents lists the events at which a CLI is to call the hook.
func HookEvents(harness string) []string {
	endedBadly := turnFailed
	if harness == "codex" {
		endedBadly = turnBrokenOff
	}
	return []string{string(sessionStarted), string(prompted), string(turnEnded), string(endedBadly), string(sessionEnded)}
}

// payload is what both CLIs tell a hook.
type payload struct {
	Name    eventName `json:"hook_event_name"`
	Session string    `json:"session_id"`
	Log     string    `json:"transcript_path"`
	Dir     string    `json:"cwd"`
	Prompt  string    `json:"prompt"`
	// Subagent is empty for the main agent.
	Subagent string `json:"agent_id"`
}

// event is a payload with what only the hook's own process knows.
type event struct {
	Payload payload
	Role    string
	// Called is by the real clock, and Time by the ledger's.
	Called, Time time.Time
}

func eventsOf(dir string) mailbox.Box { return mailbox.Box(filepath.Join(dir, "events")) }

func messagesOf(dir string) mailbox.Box { return mailbox.Box(filepath.Join(dir, "messages")) }

// Hook passes a CLI's event on to a worker, and returns what there is to tell the owner. The worker is this program,
// with arguments that make it call [Work]. Hook returns within a second whatever happens, and the worker goes on.
func Hook(dir string, stdin io.Reader, workerArgs []string) (message string) {
	called := time.Now()
	deadline := called.Add(hookPatience)
	type posting struct {
		name   eventName
		letter mailbox.Letter
		err    error
	}
	posted := make(chan posting, 1)
	go func() {
		e, isOurs := readEvent(dir, stdin, called)
		if !isOurs {
			close(posted)
			return
		}
		letter, err := postEvent(dir, e, workerArgs)
		posted <- posting{name: e.Payload.Name, letter: letter, err: err}
	}()

	select {
	case <-time.After(time.Until(deadline)):
		return ""
	case p, isOurs := <-posted:
		if !isOurs {
			return ""
		}
		if p.err != nil {
			return cannotWatch(p.err)
		}
		for p.letter.Waits() && time.Now().Before(deadline) {
			time.Sleep(pollInterval)
		}
		if p.name == sessionEnded || p.name == turnFailed { // A CLI shows nothing at these.
			return ""
		}
		return collectMessages(dir)
	}
}

// readEvent reports whether the event is that of a session in the canary's vault.
func readEvent(dir string, stdin io.Reader, called time.Time) (e event, isOurs bool) {
	err := json.UnmarshalDecode(jsontext.NewDecoder(stdin, jsontext.AllowInvalidUTF8(true)), &e.Payload)
	if err != nil || e.Payload.Session == "" || e.Payload.Subagent != "" {
		return e, false
	}
	e.Role = os.Getenv(schemas.RoleVariable)
	e.Called = called
	e.Time, _, _ = now() // A bad MIGRATE_NOW is reported when an entry is added.
	vault := vaultOf(dir)
	isInVault := func(folder string) bool { return folder != "" && tree.Holds(vault, folder) }
	// In Claude Code, the payload's folder follows the agent's `cd`.
	return e, isInVault(e.Payload.Dir) || isInVault(os.Getenv("CLAUDE_PROJECT_DIR"))
}

// vaultOf needs neither the lock nor a sound ledger. It is empty if no canary was started.
func vaultOf(dir string) string {
	ledger, _ := textfile.Bytes(filepath.Join(dir, ledgerFile), maxLedgerMiB)
	const member = `"start":{` // Within a string, its quotes would be escaped.
	at := bytes.LastIndex(ledger, []byte(member))
	if at < 0 {
		return ""
	}
	var start struct {
		Vault string `json:"vault"`
	}
	rest := bytes.NewReader(ledger[at+len(member)-1:])
	_ = json.UnmarshalDecode(jsontext.NewDecoder(rest), &start) // The vault comes before most that can be damaged.
	return start.Vault
}

func postEvent(dir string, e event, workerArgs []string) (mailbox.Letter, error) {
	content, err := json.Marshal(e, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return "", err
	}
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	worker := exec.Command(self, workerArgs...)
	worker.Dir = dir
	letter, err := eventsOf(dir).Post(content)
	if err != nil {
		return "", err
	}
	return letter, process.StartDetached(worker)
}

func collectMessages(dir string) string {
	var messages []string
	for _, letter := range messagesOf(dir).Letters() {
		text, err := letter.Read()
		if err == nil && letter.Discard() && !slices.Contains(messages, string(text)) {
			messages = append(messages, string(text))
		}
	}
	return strings.Join(messages, "\n")
}
