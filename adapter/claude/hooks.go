package claude

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/adapter/internal/vaultconfig"
	"github.com/vaultgate/migrate/internal/vault/activity"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// lastHook matches how the CLI reports a hook that failed after the stream had ended.
var lastHook = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^SessionEnd hook \[.*?\] failed: `)
})

// hookEvent says how a hook ended.
type hookEvent struct {
	Name     string `json:"hook_name"`
	Outcome  string `json:"outcome"`
	Stderr   string `json:"stderr"`
	ExitCode *int   `json:"exit_code"`
}

// hookWatch keeps the hooks that could not run, and what tells whether that was the agent's doing.
type hookWatch struct {
	broken []brokenHook
	// calls are those of the turn that may have changed a file.
	calls []schemas.Step
}

type brokenHook struct {
	name, cause, stderr string
	// afterWork means that the agent may have changed something by then.
	afterWork bool
}

func (w *hookWatch) noteCall(step schemas.Step) {
	if step.Kind == schemas.CommandStep || step.Kind == schemas.WriteStep {
		step.Edit = nil
		step.Input = ""
		w.calls = append(w.calls, step)
	}
}

func (r *reader) onHookEnd(event *hookEvent) error {
	if event.Outcome != "error" {
		return nil
	}
	cause := stream.WhyHookDidNotRun(event.ExitCode, event.Stderr)
	isKnown := slices.ContainsFunc(r.hooks.broken, func(hook brokenHook) bool { return hook.cause == cause })
	if cause != "" && !isKnown && !r.Imported() {
		afterWork := r.Turn.Number > 1 || r.Answered
		hook := brokenHook{name: event.Name, cause: cause, stderr: event.Stderr, afterWork: afterWork}
		r.hooks.broken = append(r.hooks.broken, hook)
	}
	return nil
}

// settleHooks stops the run for a hook that could not run, unless the agent broke it. That trial is scored.
func (r *reader) settleHooks(stderr string) {
	for _, complaint := range lastHook().Split(stderr, -1)[1:] {
		_ = r.onHookEnd(&hookEvent{Name: "SessionEnd", Outcome: "error", Stderr: complaint})
	}
	for _, hook := range r.hooks.broken {
		changed := ""
		if hook.afterWork {
			changed = r.changedFileOf(hook)
		}
		if changed != "" {
			r.Gap("the vault's " + hook.name + " hook could not run after the agent changed " + changed)
			continue
		}
		r.fault = stream.Faultf(adapter.Fatal, "the vault's %s hook cannot run (%.400s); put what it needs in the "+
			"context or on PATH, open it with --allow-read or --allow-connect, or take the hook out",
			hook.name, strings.ReplaceAll(hook.cause, r.Turn.Work+"/", ""))
		return
	}
}

// changedFileOf names a file that the hook needs and that the agent changed, even if it then put it back, or is "".
func (r *reader) changedFileOf(hook brokenHook) string {
	var written []string
	actions := activity.NewReader(r.Turn.Work, r.Turn.Before)
	for _, call := range r.hooks.calls {
		for _, action := range actions.Actions(call) {
			written = append(written, action.Written()...)
		}
	}
	words := strings.FieldsFunc(strings.ReplaceAll(hook.stderr, r.Turn.Work, ""), func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '_' && c != '-'
	})
	for _, name := range slices.Concat([]string{vaultSettingsFile}, r.Turn.Before.Paths(), written) {
		stem, _, _ := strings.Cut(strings.TrimPrefix(path.Base(name), "."), ".")
		isNeeded := name == vaultSettingsFile || slices.Contains(words, stem) && !note.IsNote(name)
		if isNeeded && (slices.Contains(written, name) || differsNow(r.Turn, name)) {
			return name
		}
	}
	return ""
}

// differsNow reports whether a path is new, is gone, holds other bytes, or has lost the right to be run.
func differsNow(turn adapter.Turn, name string) bool {
	now, err := os.Stat(filepath.Join(turn.Work, name))
	before := turn.Before[name]
	switch {
	case before.Kind == tree.Link:
		target, _ := os.Readlink(filepath.Join(turn.Work, name))
		return target != before.Target
	case before.Kind == tree.Absent:
		return err == nil
	case err != nil, before.Kind == tree.Folder:
		return err != nil
	}
	const mayRun = 0o100
	if was, err := os.Stat(before.DiskPath()); err == nil && was.Mode()&mayRun > now.Mode()&mayRun {
		return true
	}
	oldText, _ := before.Bytes() // Two files that are too large to read count as the same.
	newText, _ := vaultconfig.OnDisk(turn.Work)(name)
	return !bytes.Equal(oldText, newText)
}
