package codex

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/setup"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/adapter/internal/vaultconfig"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// The CLI carries on after a hook fails, and shows it nowhere.
// So each of the vault's hooks runs inside a few lines of shell that keep its exit status and its complaint.

const (
	commandHook = "command"

	// hookFailures holds a file for each failure, named after the hook's place among those that the vault came with.
	hookFailures = stateFolder + "/hook-failures"
	// trialStart has the time at which the trial began.
	trialStart = hookFailures + "/start"

	// watchScript passes on the hook's input, its output and its exit status.
	watchScript = `{ hook_said=$( (eval %s) 2>&1 >&3 3>&- ); hook_exit=$?; } 3>&1
printf '%%s' "$hook_said" >&2
[ $hook_exit = 0 ] || { printf '%%s\n%%s' $hook_exit "$hook_said" >%s.$$; } 2>/dev/null
exit $hook_exit`
)

// watchHooks replaces each hook that the vault came with by one that notes its failures.
func watchHooks(turn adapter.Turn, current []hook) ([]string, error) {
	if turn.Number == 1 {
		if err := setup.WriteFiles(turn.Home, map[string]string{trialStart: ""}); err != nil {
			return nil, err
		}
	}
	original := originalHooks(turn)
	var off, watched []hook
	for _, each := range current {
		number := slices.IndexFunc(original, each.sameAs)
		if number < 0 || each.Type != commandHook {
			continue
		}
		off = append(off, each)
		record := filepath.Join(turn.Home, hookFailures, strconv.Itoa(number))
		if turn.Confiner != "" { // The CLI starts hooks outside its sandbox. $0 is the shell that it chose.
			each.Command = shell.Quote(turn.Confiner) + " " + shell.Quote(each.Command) + ` "$0"`
		}
		each.Command = fmt.Sprintf(watchScript, shell.Quote(each.Command), shell.Quote(record))
		watched = append(watched, each)
	}
	replaced, err := replaceHooks(turn, off, watched)
	return []string{replaced}, err
}

func originalHooks(turn adapter.Turn) []hook {
	hooks, _ := hooksIn(vaultconfig.InTree(turn.Before)) // The CLI reports those that it cannot read.
	return hooks
}

func (h hook) sameAs(other hook) bool { return h.event == other.event && h.Command == other.Command }

// checkHooks returns a fault that names a hook which could not run. One that the agent broke leaves a gap instead.
func (r *reader) checkHooks() *adapter.Fault {
	if r.Turn.Closing { // None of them ran.
		return nil
	}
	for number, each := range originalHooks(r.Turn) {
		records, _ := fs.Glob(os.DirFS(r.Turn.Home), fmt.Sprintf("%s/%d.*", hookFailures, number))
		for _, name := range records {
			exitCode, said := readFailure(r.Turn.Home, name)
			cause := stream.WhyHookDidNotRun(&exitCode, said)
			if cause == "" {
				continue
			}
			if !agentChanged(r.Turn, each.Command+"\n"+said) {
				return stream.Faultf(adapter.Fatal, "the vault's %s hook `%.200s` cannot run (%.300s); put what it "+
					"needs in the context or on PATH, open it with --allow-read, or take the hook out of %s",
					each.event, each.Command, strings.ReplaceAll(cause, r.Turn.Work+"/", ""), each.file)
			}
			r.Gap("the vault's " + each.event + " hook could not run after the agent changed a file that it needs")
		}
	}
	return nil
}

// readFailure reads what watchScript wrote. A record that the agent spoilt shows no cause.
func readFailure(home, name string) (exitCode int, said string) {
	record, _ := setup.ReadFile(home, name)
	status, said, _ := strings.Cut(string(record), "\n")
	exitCode, _ = strconv.Atoi(status)
	return exitCode, said
}

// agentChanged reports whether the text names a file of the vault's that was touched in the trial, if only for a while.
func agentChanged(turn adapter.Turn, text string) bool {
	began, err := changeTime(filepath.Join(turn.Home, trialStart))
	if err != nil {
		return true // Only the agent could have removed it.
	}
	for name, entry := range turn.Before {
		if entry.Kind == tree.Folder || !namesProgram(text, name) {
			continue
		}
		changed, err := changeTime(filepath.Join(turn.Work, name))
		if err != nil || changed.After(began) {
			return true
		}
	}
	return namesNewFile(turn, text)
}

// namesNewFile is for a hook that checks a script of the agent's, and passes on what its interpreter said.
func namesNewFile(turn adapter.Turn, text string) (found bool) {
	_ = fs.WalkDir(os.DirFS(turn.Work), ".", func(name string, entry fs.DirEntry, err error) error {
		isNew := err == nil && !entry.IsDir() && turn.Before[name].Kind == tree.Absent
		found = found || isNew && path.Ext(name) != "" && namesProgram(text, name)
		return nil
	})
	return found
}

// namesProgram also knows a module, which an interpreter names in quotes and without its extension.
func namesProgram(text, name string) bool {
	file := path.Base(name)
	module := strings.TrimSuffix(file, path.Ext(file))
	return path.Ext(file) != ".md" && stream.ContainsAny(text, file, "'"+module+"'", "/"+module+"'", "."+module+"'")
}
