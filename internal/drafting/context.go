package drafting

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/audit/author"
	"github.com/vaultgate/migrate/internal/audit/probe"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// updateContext brings the context up to date with what was taken from the vault just now.
func (d *drafter) updateContext(taken tree.Tree, parts fixtures.Parts) error {
	dir := d.Spec.Context
	present, err := tree.Read(tree.Dir(dir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	isNew := len(present.Paths()) == 0 || d.record.contextIsPartial()
	if isNew {
		err = d.record.beginContext(taken)
	} else {
		err = d.adoptContext(present, taken)
	}
	if err != nil {
		return err
	}
	updated, edited, err := d.putContext(taken)
	if err != nil {
		return err
	}
	switch {
	case isNew:
		author.ShowParts(d.out, parts)
		d.out.Wrap(doc.Plain, "", "What was taken is in "+author.AsFolder(dir)+". Every model under test will see it.")
	case len(updated) > 0:
		d.out.Wrap(doc.Plain, "", "Brought "+dir+" up to date with the vault: "+listFew(updated)+".")
	}
	if len(edited) > 0 {
		d.out.Wrap(doc.Unsure, "Not as in the vault: ", listFew(edited)+". Trials use your version in "+dir+".")
	}
	d.context, err = fixtures.LoadContext(dir, harnesses.Files())
	delete(d.context, fixtures.PolicyFile)
	return err
}

func listFew(names []string) string { return strings.Join(phrase.Few(names, 5), ", ") }

// adoptContext refuses another vault's context. In one with no record,
// whatever differs from the vault is taken for an edit.
func (d *drafter) adoptContext(present, taken tree.Tree) error {
	isRecorded := len(d.record.Context) > 0
	related, err := shareContract(present, taken)
	if err != nil {
		return err
	}
	if !related {
		return fmt.Errorf("%s holds another contract than that of %s, so a verdict would not be about this vault; "+
			"run this from an empty folder", d.Spec.Context, d.Vault)
	}
	if isRecorded {
		return nil
	}
	d.record.Context, err = hashEach(taken)
	return err
}

// shareContract reports whether at least half of the shorter contract's lines are in the other.
func shareContract(one, other tree.Tree) (bool, error) {
	lines, err := contractLines(one)
	if err != nil {
		return false, err
	}
	otherLines, err := contractLines(other)
	shared := 0
	for line := range lines {
		if otherLines[line] {
			shared++
		}
	}
	return shared > 0 && 2*shared >= min(len(lines), len(otherLines)), err
}

func contractLines(files tree.Tree) (map[string]bool, error) {
	contract, _, err := fixtures.RuleFiles(files, harnesses.Files())
	if err != nil {
		return nil, err
	}
	lines := map[string]bool{}
	for _, name := range contract {
		data, err := files[name].Bytes()
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(prose.Decode(data)) {
			lines[strings.TrimSpace(line)] = true
		}
	}
	delete(lines, "")
	return lines, nil
}

// putContext writes each file that the vault has now, and removes each that it no longer has.
func (d *drafter) putContext(taken tree.Tree) (updated, edited []string, err error) {
	last := d.record.Context
	if taken[fixtures.PolicyFile].Kind == tree.File && d.record.Policy.Hash != "" {
		last[fixtures.PolicyFile] = d.record.Policy.Hash // The vault's own takes the place of a draft.
		d.record.Policy = schemas.DraftedPolicy{}
	}
	names := slices.Concat(taken.Paths(), slices.Collect(maps.Keys(last)))
	slices.Sort(names)
	now := map[string]string{}
	for _, name := range slices.Compact(names) {
		if !filepath.IsLocal(name) {
			continue // Only an edited record could name it.
		}
		hash, did, err := fileDraft(taken[name]).put(filepath.Join(d.Spec.Context, name), last[name])
		if err != nil {
			return nil, nil, err
		}
		if hash != "" {
			now[name] = hash
		}
		switch did {
		case replaced:
			updated = append(updated, name)
		case keptAsEdited:
			edited = append(edited, name)
		}
	}
	d.record.Context = now
	return updated, edited, d.record.saveContext()
}

// proveSetUp comes before the author is paid. It does nothing without an agent CLI, or once that is proven.
func (d *drafter) proveSetUp(ctx context.Context) error {
	if d.DryRun {
		return nil
	}
	return run.Prove(ctx, d.workspace, d.Console)
}

// proveContext stops for a hook that an arm's CLI would run, since trials without it are not the user's set-up.
func (d *drafter) proveContext(ctx context.Context) error {
	failures, err := probe.Context(ctx, d.workspace, d.context)
	if err != nil {
		return err
	}
	probe.Show(d.out, probe.AgainstVault(failures, d.Files))
	isRun := func(failure probe.Failure) bool {
		return failure.Harness != "" && slices.Contains(d.Spec.ArmHarnesses(), failure.Harness)
	}
	if !d.triesOut() || !slices.ContainsFunc(failures, isRun) {
		return nil
	}
	return fmt.Errorf("a hook of the vault's cannot start, so trials would go without it; nothing was spent.\n"+
		"Mend it, or take it out of the settings in %s, and repeat the command", d.Spec.Context)
}
