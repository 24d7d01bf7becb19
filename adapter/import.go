package adapter

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/vault/activity"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Reader is the half of a [Harness] that understands output. Given an empty turn, it reads a log.
type Reader func(turn Turn, output Output, emit func(schemas.Step)) (Reply, error)

// In gives a reader that knows the vault as the work began, whose skills say what loading one of them ran.
func (read Reader) In(vault tree.Tree) Reader {
	return func(turn Turn, output Output, emit func(schemas.Step)) (Reply, error) {
		turn.Before = vault
		return read(turn, output, emit)
	}
}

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
	text := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	return read(Turn{}, Output{Stdout: text, Stderr: strings.NewReader("")}, emit)
}

// Import turns what was captured into the evidence that a trial of our own leaves.
// A log that ends in a failure still gives a trial, with that error in its trace.
func (w *Workspace) Import(ctx context.Context, task Task, captured Captured) (*Trial, error) {
	after := normaliseImportedTree(task, captured.After, FilesOf(w.clis))
	root, doubt := captured.findRoot(task.Before.With(after))
	t := w.newTrial(task, root)
	t.Trace.Harness = captured.Harness
	t.Trace.Capture.Sandbox = schemas.Imported
	if doubt != "" {
		t.addGaps(doubt)
	}
	if err := t.createTranscript(); err != nil {
		return nil, err
	}
	if captured.Log != "" {
		if err := t.importLog(captured); err != nil {
			return nil, err
		}
	}
	if captured.Claims != nil {
		if captured.Claims.Validations == nil && captured.Log == "" {
			captured.Claims.Validations = []schemas.Validation{} // As in eval, a trace that lists none ran none.
		}
		t.importClaims(captured.Claims)
	}
	if err := t.freeze(after); err != nil {
		return nil, err
	}
	after, err := w.WithRepository(task.Fixture, task.Before, after)
	if err != nil {
		return nil, err
	}
	return t, t.validate(ctx, after)
}

// importLog fails only if a file does. What is wrong within the log goes into the trace.
func (t *Trial) importLog(captured Captured) error {
	t.addEvidence(schemas.TextEvidence)
	t.addEvidence(schemas.TranscriptEvidence)
	reply, err := t.record(func(emit func(schemas.Step)) (Reply, error) {
		return ReadLog(captured.Log, captured.Read.In(t.Before), func(step schemas.Step) {
			// No kernel saw what such a tool did. The reader of a trajectory has its own list of tools.
			if captured.Harness != "" && activity.HasUnknownEffect(step) {
				t.addGaps("what the tool " + step.Tool + " does to files is not known")
			}
			emit(step)
		})
	})
	if _, isFileError := errors.AsType[*os.PathError](err); isFileError {
		return err
	}
	if err != nil {
		t.Trace.Capture.Error = err.Error()
	}
	t.Trace.Usage = reply.Usage
	if answer, found := findAnswer(reply.Message); found {
		t.setAnswer(answer)
	}
	return nil
}

// importClaims also takes from the claims what a trial of our own would have measured, unless a log gave that.
func (t *Trial) importClaims(claims *schemas.Trace) {
	t.addClaims(claims)
	if len(t.Trace.ServedModels) == 0 {
		t.addServedModels(claims.Served()...)
	}
	if len(t.Trace.ServedModels) == 0 {
		t.addServedModels(claims.Model)
	}
	t.Trace.Harness = cmp.Or(t.Trace.Harness, claims.Harness)
	t.Trace.HarnessVersion = claims.HarnessVersion
	t.Trace.ReasoningEffort = claims.ReasoningEffort
	t.Trace.Usage = schemas.Usage{
		ElapsedSeconds: claims.ElapsedSeconds,
		Tokens:         cmp.Or(t.Trace.Tokens, claims.Tokens),
		CostUSD:        cmp.Or(t.Trace.CostUSD, claims.CostUSD),
	}
}

// normaliseImportedTree removes from a result the differences that are no work of the agent's.
func normaliseImportedTree(task Task, after tree.Tree, cliFiles fixtures.CLIFiles) tree.Tree {
	after = after.With(nil)
	personal := glob.New(slices.Concat([]string{".git"}, cliFiles.Personal)...)
	maps.DeleteFunc(after, func(name string, _ tree.Entry) bool {
		return personal.Match(name) && task.Before[name].Kind == tree.Absent
	})
	restoreContext(task, after)
	for _, alias := range cliFiles.ContractAliases {
		alignContractAlias(task.Before, after, alias)
	}
	return after
}

// restoreContext puts the context back into a result that was kept without any of it.
func restoreContext(task Task, after tree.Tree) {
	isPresent := func(name string) bool { return after[name].Kind != tree.Absent }
	if slices.ContainsFunc(task.Context, isPresent) {
		return
	}
	for _, file := range task.Context {
		for name := file; name != "." && !isPresent(name); name = path.Dir(name) {
			after[name] = task.Before[name]
		}
	}
}

// alignContractAlias lets a plain copy of the contract be in both trees or in neither.
func alignContractAlias(before, after tree.Tree, alias string) {
	isCopy := func(entry tree.Entry) bool {
		same, _ := tree.Same(before[fixtures.Contract], entry) // One that cannot be read stays as it is.
		return same
	}
	switch {
	case before[alias].Kind == tree.Absent && isCopy(after[alias]):
		delete(after, alias)
	case after[alias].Kind == tree.Absent && isCopy(before[alias]):
		after[alias] = before[alias]
	}
}
