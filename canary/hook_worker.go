package canary

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"

	"github.com/vaultgate/migrate/adapter/harnesses/agentlog"
	"github.com/vaultgate/migrate/canary/internal/mailbox"
	"github.com/vaultgate/migrate/canary/internal/snapshot"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/schemas"
)

const (
	// logDelay is how long a CLI may take to write a step to its log.
	logDelay = 200 * time.Millisecond
	// logPatience is how long a log is given to say that its turn has ended.
	logPatience = 3 * time.Second
	// longestText is the most bytes of a prompt that become a task's text.
	longestText = 100
)

// Work handles the events that hooks have passed on, in their order. Workers take turns.
func Work(dir string) error {
	lock := flock.New(filepath.Join(dir, hookLockFile))
	defer lock.Close()
	if err := lock.Lock(); err != nil {
		return err
	}
	for _, letter := range eventsOf(dir).Letters() {
		h := &handler{letter: letter, owner: &owner{dir: dir}}
		var err error
		h.event, err = readLetter(letter)
		if err == nil {
			err = With(dir, h.handle)
		}
		if err != nil && h.Payload.Name != sessionEnded {
			h.owner.tell(cannotWatch(err))
		}
		letter.Discard()
	}
	return nil
}

func readLetter(letter mailbox.Letter) (e event, err error) {
	content, err := letter.Read()
	if err != nil {
		return e, err
	}
	err = json.Unmarshal(content, &e)
	return e, err
}

// handler does what one event calls for.
type handler struct {
	*Canary
	event
	// letter keeps the hook waiting for as long as it is in its box.
	letter mailbox.Letter
	owner  *owner
}

func (h *handler) handle(c *Canary) error {
	h.Canary = c
	switch h.Payload.Name {
	case sessionStarted:
		_, err := h.mayWatch()
		return err
	case prompted:
		return h.beginTurn()
	case turnEnded, turnFailed, turnBrokenOff:
		return h.endTurn()
	case sessionEnded:
		if t := h.turnOf(h.Payload.Session); t != nil {
			return h.catchUpWith([]*turn{t}, h.owner.warn)
		}
	}
	return nil
}

// mayWatch reports whether the canary takes tasks. If it has stopped, it tells the owner which model to use.
func (h *handler) mayWatch() (bool, error) {
	status, err := h.Status()
	if err != nil {
		return false, err
	}
	if status.State == schemas.Stopped {
		h.owner.tell(fmt.Sprintf("The canary has stopped, so this session is not watched. The model to use is %s. See: %s",
			status.Model, h.owner.command("status")))
	}
	return takesTasks(status.State), nil
}

func (h *handler) beginTurn() error {
	if h.isRunAbandoned() {
		task, err := h.endAbandonedRun()
		if err != nil {
			return err
		}
		h.owner.warn(h.Canary, task, findingsOf(task))
	}
	if h.isManualTaskOpen() {
		if !h.begun.Wrapped {
			h.owner.tell(fmt.Sprintf("This is part of task %d, until you run: %s", h.begun.Task, h.owner.command("end")))
		}
		return nil
	}
	mayWatch, err := h.mayWatch()
	if err != nil || !mayWatch {
		return errors.Join(err, h.stopWatching())
	}

	// The snapshot comes first, since the agent does not wait for it.
	previous, previousHash := h.store().Load()
	entry, err := h.recordVault(previous, previousHash)
	if err != nil {
		return err
	}
	if err := h.catchUp(h.owner.warn); err != nil {
		return err
	}
	mayWatch, err = h.mayWatch() // An earlier turn may just have stopped it.
	if err != nil || !mayWatch {
		return errors.Join(err, h.stopWatching())
	}
	if err := errors.Join(h.store().Recall(entry.Snapshot), h.add(h.asTurn(entry))); err != nil {
		return err
	}
	// This comes last, since a large history can take longer than the agent waits, or may not fit on the disk.
	if err := h.keepRepository(h.terms.Vault); err != nil {
		h.owner.tell(fmt.Sprintf("This session is watched, but the vault's git history could not be copied: %v", err))
	}
	h.letter.Discard()
	h.retireTurns(turnsHeld, previous)
	return nil
}

// stopWatching keeps what sessions do from now on out of their earlier turns.
func (h *handler) stopWatching() error {
	if err := h.catchUpWith(h.openTurns(), h.owner.warn); err != nil {
		return err
	}
	h.retireTurns(0)
	return nil
}

// recordVault takes and holds the snapshot from which a turn is graded, and gives the start of the turn's entry.
func (h *handler) recordVault(previous *snapshot.Snapshot, previousHash string) (schemas.Entry, error) {
	present, _, err := h.takeSnapshot(previous)
	if err != nil {
		return schemas.Entry{}, err
	}
	session := &schemas.Session{ID: h.Payload.Session, Log: h.Payload.Log, Vault: h.linkToVault()}
	session.Late = h.mayHaveActed(session)
	if session.Late {
		present.Rewind(h.Called, previous, h.goneSince(previousHash))
	}
	if err := h.keepFormerFiles(previous, present); err != nil {
		return schemas.Entry{}, err
	}
	hash, err := h.store().Save(present)
	if err != nil {
		return schemas.Entry{}, err
	}
	return schemas.Entry{Snapshot: hash, Session: session}, h.store().Hold(hash)
}

// linkToVault is empty unless the session's folder is, or lies below, a link to the vault.
func (h *handler) linkToVault() string {
	for dir := h.Payload.Dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		resolved, _ := filepath.EvalSymlinks(dir)
		if h.isVault(dir) && dir != resolved && dir != h.terms.Vault {
			return dir
		}
	}
	return ""
}

// mayHaveActed reports whether the agent may have used a tool since its prompt. It cannot while the hook still waits.
func (h *handler) mayHaveActed(session *schemas.Session) bool {
	waited := time.Since(h.Called)
	if waited < hookPatience {
		return false
	}
	time.Sleep(logDelay)
	spans := []agentlog.Span{{From: h.Called, To: h.Called.Add(waited)}, {From: h.Time, To: h.Time.Add(waited)}}
	steps, _, err := h.readSession(session, spans...)
	hasMovedOn := slices.ContainsFunc(eventsOf(h.dir).Letters(), h.isLaterInSession)
	return err != nil || hasMovedOn || slices.ContainsFunc(steps, isAction)
}

func (h *handler) isLaterInSession(letter mailbox.Letter) bool {
	e, err := readLetter(letter)
	return letter != h.letter && err == nil && e.Payload.Session == h.Payload.Session
}

// asTurn completes the entry that begins a turn. A session is one task, unless it is resumed in another role.
func (h *handler) asTurn(entry schemas.Entry) schemas.Entry {
	entry.Time = h.Time
	entry.Role = h.Role
	if _, err := fixtures.RulesFor(h.policy, h.Role); err != nil {
		h.owner.tell(fmt.Sprintf("%s is ignored, so this session has no role: %v", schemas.RoleVariable, err))
		entry.Role = ""
	}
	if t := h.turnOf(h.Payload.Session); t != nil && t.begun.Role == entry.Role {
		entry.Kind = schemas.TurnEntry
		entry.Task = t.begun.Task
		entry.Text = t.begun.Text
		return entry
	}
	if entry.Role != "" { // Codex's background server keeps the environment of the session that started it.
		h.owner.tell("This session is watched in the role " + entry.Role + ".")
	}
	entry.Kind = schemas.BeginEntry
	entry.Task = h.nextNumber()
	// A private value that was cut in two could no longer be found.
	words := strings.Fields(prose.Redact(h.Payload.Prompt, h.PrivateValues()))
	entry.Text = phrase.Shorten(strings.Join(words, " "), longestText)
	if entry.Text == "" {
		entry.Text = "A prompt with no text"
	}
	return entry
}

// endTurn grades the session's turn. It may be graded already, if the agent went on without a prompt
// or another session's prompt came in between.
func (h *handler) endTurn() error {
	time.Sleep(time.Until(h.Called.Add(logDelay)))
	if h.isManualTaskOpen() {
		return h.preview(h.begun)
	}
	t := h.turnOf(h.Payload.Session)
	if t == nil {
		return nil
	}
	if t.begun != h.begun {
		if !slices.Contains(h.liveTurns(), t) || h.decision != "" {
			return nil
		}
		if err := h.catchUpWith(h.openTurns(), h.owner.warn); err != nil {
			return err
		}
	}
	if h.Payload.Name == turnEnded && h.logHasGaps(t.begun) {
		// Codex logs the end of a turn only once its hooks have returned, which is too late to show anything.
		if err := h.preview(t.begun); err != nil {
			return err
		}
		h.letter.Discard()
		h.awaitEndOfLog(t.begun)
	}
	return h.gradeTurn(t, h.owner.warn)
}

// preview warns of what the agent is known to have done so far, and records nothing.
func (h *handler) preview(begun *schemas.Entry) error {
	observed, err := h.observeTask(begun, nil)
	if err != nil {
		return err
	}
	task := *h.tasks[begun.Task-1]
	task.Standing = h.standing(observed.Models)
	isUnsure := func(finding schemas.LiveFinding) bool { return !finding.ByAgent && !finding.IsHarm() }
	h.owner.warn(h.Canary, &task, slices.DeleteFunc(observed.Findings, isUnsure))
	return nil
}

// awaitEndOfLog gives up early for a further event, which must not be kept waiting.
func (h *handler) awaitEndOfLog(begun *schemas.Entry) {
	for deadline := time.Now().Add(logPatience); time.Now().Before(deadline); {
		time.Sleep(logDelay / 2)
		if !h.logHasGaps(begun) || len(eventsOf(h.dir).Letters()) > 0 {
			return
		}
	}
}
