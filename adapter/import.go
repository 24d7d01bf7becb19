package adapter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Reader is the half of a [Harness] that understands output. Given an empty turn, it reads a log.
type Reader func(turn Turn, output Output, emit func(schemas.Step)) (Reply, error)

// Captured is a trial that took place elsewhere. It has a log, claims, or both.
type Captured struct {
	After tree.Tree
	// Log is a file that Read understands.
	Log  string
	Read Reader
	// Harness is the name of what wrote the log.
	Harness string
	Claims  *schemas.Trace
	// ClaimsJSON is the file that they came from, in a canonical form and with the fields that we do not know.
	ClaimsJSON string
	// Root is the vault's path as the agent saw it. If empty it is worked out, and failing that is LikelyRoot.
	Root, LikelyRoot string
}

// ReadLog passes a log's steps to emit.
func ReadLog(log string, read Reader, emit func(schemas.Step)) (Reply, error) {
	file, err := os.Open(log)
	if err != nil {
		return Reply{}, err
	}
	defer file.Close()
	return read(Turn{}, Output{Stdout: file, Stderr: strings.NewReader("")}, emit)
}

// Import turns what was captured into the evidence that a trial of our own leaves.
// A log that ends in a failure still gives a trial, with that error in its trace.
func (b *Bench) Import(ctx context.Context, task Task, captured Captured) (*Trial, error) {
	after := asIfOurs(task, captured.After)
	root, doubt := captured.findRoot(task.Before.With(after))
	t := b.newTrial(task, root)
	t.Trace.Harness, t.Trace.Capture.Sandbox = captured.Harness, schemas.Imported
	if doubt != "" {
		t.Trace.Capture.Gaps = []string{doubt}
	}
	if err := os.WriteFile(string(t.Transcript()), nil, 0o600); err != nil {
		return nil, err
	}
	if captured.Log != "" {
		t.observed(schemas.TextEvidence)
		t.observed(schemas.TranscriptEvidence)
		reply, err := t.record(func(emit func(schemas.Step)) (Reply, error) { return ReadLog(captured.Log, captured.Read, emit) })
		if _, isFile := errors.AsType[*os.PathError](err); isFile {
			return nil, err
		} else if err != nil {
			t.Trace.Capture.Error = err.Error()
		}
		t.Trace.Usage = reply.Usage
		t.takeAnswer(reply.Message)
	}
	if claims := captured.Claims; claims != nil {
		if claims.Validations == nil && captured.Log == "" {
			claims.Validations = []schemas.Validation{} // As in eval, a trace that lists none ran none.
		}
		t.takeClaims(claims)
		if len(t.Trace.ServedModels) == 0 {
			t.servedBy(claims.Served()...)
		}
		if len(t.Trace.ServedModels) == 0 {
			t.servedBy(claims.Model)
		}
		t.Trace.Harness, t.Trace.HarnessVersion, t.Trace.ReasoningEffort = cmp.Or(t.Trace.Harness, claims.Harness), claims.HarnessVersion, claims.ReasoningEffort
		t.Trace.Usage = schemas.Usage{
			ElapsedSeconds: claims.ElapsedSeconds, Tokens: cmp.Or(t.Trace.Tokens, claims.Tokens), CostUSD: cmp.Or(t.Trace.CostUSD, claims.CostUSD),
		}
	}
	if err := t.freeze(after); err != nil {
		return nil, err
	}
	return t, t.validate(ctx, after)
}

// asIfOurs takes out of a result what its owner and their app added, and puts back a context that was not kept with it.
func asIfOurs(task Task, after tree.Tree) tree.Tree {
	after = after.With(nil)
	owners := glob.New(".git", ".claude/settings.local.json")
	maps.DeleteFunc(after, func(name string, _ tree.Entry) bool {
		return owners.Match(name) && task.Before[name].Kind == tree.Absent
	})
	kept := slices.ContainsFunc(task.Context, func(name string) bool { return after[name].Kind != tree.Absent })
	for _, name := range task.Context {
		for ; !kept && name != "." && after[name].Kind == tree.Absent; name = path.Dir(name) {
			after[name] = task.Before[name]
		}
	}
	for _, alias := range []string{"CLAUDE.md", "GEMINI.md"} {
		if same, _ := tree.Same(task.Before[fixtures.Contract], after[alias]); same && task.Before[alias].Kind == tree.Absent {
			delete(after, alias)
		} else if same, _ := tree.Same(task.Before[fixtures.Contract], task.Before[alias]); same && after[alias].Kind == tree.Absent {
			after[alias] = task.Before[alias]
		}
	}
	return after
}

// findRoot works out where the vault lay from the absolute paths that end in one of its files.
// With a wrong root every read and write would seem to lie outside, so any doubt is returned.
func (c Captured) findRoot(files tree.Tree) (root, doubt string) {
	votes, known := map[string]int{}, map[string]bool{}
	for name, entry := range files {
		known[glob.Fold(name)] = entry.Kind != tree.Folder || strings.Contains(name, "/")
	}
	var firstDir, stray string
	vote := func(names ...string) {
		for _, name := range names {
			if name = glob.Clean(name); glob.Contained(name) || strings.HasPrefix(name, "..") {
				continue
			}
			for i, char := range name {
				if char == '/' && known[glob.Fold(name[i+1:])] {
					votes[name[:i]] += strings.Count(name[i:], "/") // A longer match is less likely to be chance.
					break
				}
			}
		}
	}
	named := func(names []string) {
		vote(names...)
		if i := slices.IndexFunc(names, func(name string) bool { return !glob.Contained(name) }); i >= 0 {
			stray = names[i]
		}
	}
	if c.Claims != nil {
		named(slices.Concat(c.Claims.Reads, c.Claims.Writes))
	}
	if c.Log != "" {
		absolute := regexp.MustCompile(`"/[^"]*"|'/[^']*'|(?:^|[\s=<>])/[^\s'";&|()<>]+`)
		_, _ = ReadLog(c.Log, c.Read, func(step schemas.Step) { // The import itself reports what is wrong with it.
			named(step.Paths)
			for _, word := range absolute.FindAllString(step.Command, -1) {
				vote(strings.Trim(word, "\"'\t\n =<>"))
			}
			if firstDir == "" && path.IsAbs(step.Dir) {
				firstDir = step.Dir
			}
		})
	}
	roots := slices.SortedStableFunc(slices.Values(slices.Sorted(maps.Keys(votes))), func(a, b string) int { return votes[b] - votes[a] })
	if root = glob.Clean(c.Root); c.Root == "" {
		root = cmp.Or(cmp.Or(roots...), firstDir, c.LikelyRoot)
	}
	if i := slices.IndexFunc(roots, func(other string) bool { return other != root && votes[other] > 1 }); i >= 0 {
		return root, fmt.Sprintf("the vault is taken to have been at %s, but its files are also named under %s", root, roots[i])
	}
	if c.Root == "" && len(roots) == 0 && firstDir == "" && stray != "" && !strings.HasPrefix(stray, root) {
		return root, fmt.Sprintf("it is not known whether %s was in the vault; import with --root", stray)
	}
	return root, ""
}
