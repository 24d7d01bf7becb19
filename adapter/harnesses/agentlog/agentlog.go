// Package agentlog finds the logs that Claude Code and Codex keep of work in a vault,
// and turns the part that falls within a task into a transcript. It judges nothing.
package agentlog

import (
	"bufio"
	"cmp"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/schemas"
)

// Account is what the logs say about a task.
type Account struct {
	Logs, Models, Prompts, Gaps, Notes []string
	// Root is the spelling of the vault's path that the transcript uses.
	Root string
}

// Find lists the logs of sessions in the vault, known by any of roots, that were written to since a time.
func Find(roots []string, since time.Time) []string {
	const diskRounding = 2 * time.Second
	home, _ := os.UserHomeDir()
	var logs []string
	for _, dir := range []string{
		filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude")), "projects"),
		filepath.Join(cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex")), "sessions"),
	} {
		// A folder that cannot be read leaves the task unverified, which it then says.
		_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, item fs.DirEntry, _ error) error {
			if item == nil || !item.Type().IsRegular() || filepath.Ext(name) != ".jsonl" {
				return nil
			}
			log := filepath.Join(dir, name)
			if info, err := item.Info(); err == nil && info.ModTime().After(since.Add(-diskRounding)) {
				if root, _ := split(sessionDir(log), roots); root != "" {
					logs = append(logs, log)
				}
			}
			return nil
		})
	}
	return logs
}

// split finds the one of roots that holds a path, if any does.
func split(path string, roots []string) (root, rest string) {
	for _, root := range roots {
		if rest, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(rest) {
			return root, rest
		}
	}
	return "", ""
}

// Read writes the logs' steps within any of the spans to a transcript. A log that
// the person named is taken whole if none falls within them; any other is left out.
func Read(logs []string, named bool, roots []string, spans []Span, transcript io.Writer) (*Account, error) {
	r := reader{named: named, roots: slices.Clone(roots), spans: spans, out: bufio.NewWriter(transcript)}
	for _, log := range logs {
		if err := r.add(log); err != nil {
			return nil, err
		}
	}
	r.Gaps = slices.DeleteFunc(r.Gaps, r.fills)
	r.Models, r.Root = slices.Compact(slices.Sorted(slices.Values(r.Models))), cmp.Or(r.Root, roots[0])
	return &r.Account, r.out.Flush()
}

type reader struct {
	Account
	named bool
	roots []string
	spans []Span
	out   *bufio.Writer
}

func (r *reader) add(log string) error {
	_, read, err := harnesses.Identify(log)
	if err != nil && r.named {
		return err
	} else if err != nil {
		return nil //nolint:nilerr // A session in which no agent has answered yet.
	}
	steps, dir := 0, sessionDir(log)
	var writeErr error
	emit := func(step schemas.Step) {
		if dir = cmp.Or(dir, step.Dir); filepath.IsAbs(dir) {
			r.place(dir)
		}
		if step.Kind == schemas.PromptStep {
			r.Prompts = append(r.Prompts, step.Output)
		}
		step.Dir = r.respell(step.Dir)
		for i, path := range step.Paths {
			step.Paths[i] = r.respell(path)
		}
		steps, writeErr = steps+1, cmp.Or(writeErr, step.WriteLines(r.out))
	}
	var reply adapter.Reply
	if part := clip(log, r.spans); part != nil {
		reply, err = read(adapter.Turn{}, adapter.Output{Stdout: part, Stderr: strings.NewReader("")}, emit)
	} else if r.named {
		r.Notes = append(r.Notes, "No step of the log falls within the task, so all of it was taken.")
		reply, err = adapter.ReadLog(log, read, emit)
	}
	if steps == 0 || writeErr != nil {
		return writeErr
	}
	r.Logs, r.Gaps = append(r.Logs, log), append(r.Gaps, reply.Gaps...)
	// A sub-agent's log never has a result, but it can be damaged like any other.
	if err != nil && (!isSubagent(log) || !strings.Contains(err.Error(), "without a result")) {
		cause, _, _ := strings.Cut(err.Error(), ";") // The advice that follows is for a gate.
		r.Gaps = append(r.Gaps, "the agent was interrupted or is still at work, or its log is damaged: "+cause)
	}
	if !isSubagent(log) {
		r.Models = append(r.Models, reply.Models...)
	}
	return nil
}

// fills reports whether a gap is a sub-agent's whose log was read. Such a gap ends in a pattern for that log's name.
func (r *reader) fills(gap string) bool {
	return strings.HasPrefix(gap, "a sub-agent ran") && slices.ContainsFunc(r.Logs, func(log string) bool {
		named, _ := filepath.Match(gap[strings.LastIndex(gap, " ")+1:], filepath.Base(log))
		return named && isSubagent(log)
	})
}

// place works out where the vault was for a session that started in dir: around it, below it, or else dir itself.
func (r *reader) place(dir string) {
	root, _ := split(dir, r.roots)
	for _, below := range r.roots {
		if above, _ := split(below, []string{dir}); above != "" {
			root = cmp.Or(root, below)
		}
	}
	if root == "" {
		root, r.roots = dir, append(r.roots, dir)
		r.Notes = append(r.Notes, "The log's session worked in "+dir+", which is taken to be the vault.")
	}
	r.Root = cmp.Or(r.Root, root)
}

// respell gives the vault one name, though it may be reached through a link.
func (r *reader) respell(path string) string {
	if root, rest := split(path, r.roots); root != "" && root != cmp.Or(r.Root, root) {
		return filepath.Join(r.Root, rest)
	}
	return path
}

// isSubagent recognises the log of one of Claude Code's sub-agents, which may rightly use another model.
func isSubagent(log string) bool { return filepath.Base(filepath.Dir(log)) == "subagents" }
