package modelwriter

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/audit"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

var safeID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,59}$`) })

// vetter takes in a model's fixtures, one at a time.
type vetter struct {
	Writer
	context tree.Tree
	// sources names the context and the policy on disk.
	sources fixtures.Sources
}

// read takes a fixture out of the model's folder, and finds the faults that need nothing to be run.
// Old is what the model started from, which is a person's and so is trusted. The draft is nil if it cannot be read.
func (v vetter) read(folder tree.Tree, old *draft) (*draft, []string) {
	in := intake{context: v.context, old: old}
	specEntry := in.takeFile(specFile, folder[specFile])
	reply, _ := in.takeFile(replyFile, folder[replyFile]).Bytes() // It is in memory.
	d := &draft{
		initial: in.takeTree(folder, initialFolder),
		after:   in.takeTree(folder, afterFolder),
		reply:   strings.TrimSpace(prose.Decode(reply)),
	}
	if len(in.faults) > 0 {
		return nil, clipFaults(in.faults)
	}
	var err error
	d.spec, err = readSpec(specEntry)
	if err != nil {
		return nil, clipFaults([]string{err.Error()})
	}
	d.spec.keepSettings(old.spec)
	d.spec.Author = v.Model
	return d, clipFaults(slices.Concat(v.validationFaults(d, old), keyFaults(d, old), v.nameFaults(d, old)))
}

// checked is a fixture's folder, with what `fixtures check` finds of it.
type checked struct {
	files      tree.Tree
	faults     []string
	boundaries []schemas.Boundary
}

// check audits a draft in a suite of its own, so that one which cannot be loaded loses no other.
// It runs the validations, so the draft must have been read without a fault.
func (v vetter) check(ctx context.Context, d *draft) (checked, error) {
	files, err := d.folder()
	if err != nil {
		return checked{}, err
	}
	dir, err := os.MkdirTemp("", "migrate-fixture-")
	if err != nil {
		return checked{}, err
	}
	defer func() { _ = tree.Remove(dir) }()
	result, err := v.audit(ctx, files, dir)
	if ctx.Err() != nil {
		return checked{}, ctx.Err()
	}
	faults := result.Faults()
	if err != nil {
		faults = []string{strings.NewReplacer(dir+string(filepath.Separator), "", dir, ".").Replace(err.Error())}
	}
	return checked{files: files, faults: clipFaults(faults), boundaries: result.Boundaries}, nil
}

func (v vetter) audit(ctx context.Context, files tree.Tree, dir string) (audit.Result, error) {
	if err := files.Write(dir); err != nil {
		return audit.Result{}, err
	}
	sources := v.sources
	sources.Suite = dir
	suite, err := fixtures.LoadSuite(sources, harnesses.Files())
	if err != nil {
		return audit.Result{}, err
	}
	report, err := audit.Check(ctx, v.Workspace, suite)
	if err != nil {
		return audit.Result{}, err
	}
	return report.Fixtures[0], nil
}
