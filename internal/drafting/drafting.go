// Package drafting takes a vault to a suite that a gate can trust: a context, a policy, and fixtures that the
// incumbent has passed. All of it is plain files. A step is taken again only when what it was made from has changed,
// and what a person has edited is never replaced. The vault is only read.
//
// Making up fixtures is package generate's job, reading rules from settings that of rules, and asking a model that
// of modelwriter.
package drafting

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/audit/author"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/drafting/generate"
	"github.com/vaultgate/migrate/internal/drafting/modelwriter"
	"github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// Job is what a user asks to be made of a vault.
type Job struct {
	// Vault is the folder that holds Files.
	Vault string
	Files tree.Tree
	// Spec names the suite, the context and the policy, and says how models are run.
	// With no incumbent, nothing is tried out and nothing is spent.
	Spec *run.Spec
	// Author is the model that reads the contract. It is empty for none.
	Author string
	// Seed is nil to keep the one that the suite has.
	Seed *uint64
	// Config is the file of settings, which is started if there is none.
	Config string
	// DryRun stops before the first step that would cost anything.
	DryRun  bool
	Console run.Console
}

// ErrWouldSpend ends a dry run, once it has said what the next steps would cost.
var ErrWouldSpend = errors.New("the next step would cost something")

// ErrInterrupted ends a job that the user stopped.
var ErrInterrupted = errors.New("interrupted; what was made so far is kept, and the same command goes on from there")

// drafter is a Job under way.
type drafter struct {
	Job
	out       *doc.Terminal
	record    *record
	workspace *adapter.Workspace
	budget    *run.Budget
	// context is as it stands on disk, less its policy, and shape is that of the vault.
	context tree.Tree
	shape   generate.Shape
	// costIsSaid means that the user has been told what the paid steps will cost.
	costIsSaid bool
}

// Run takes each step that is due, and leaves the spec ready for a gate.
func (j Job) Run(ctx context.Context) (*Summary, error) {
	d := &drafter{Job: j, out: j.Console.Terminal()}
	d.Spec.Suite = cmp.Or(d.Spec.Suite, author.SuiteFolder)
	d.Spec.Context = cmp.Or(d.Spec.Context, author.ContextFolder)
	d.Spec.Hidden = append(d.Spec.Hidden, j.Vault)
	if err := errors.Join(d.checkFolders(), d.checkNamedPolicy()); err != nil {
		return nil, err
	}
	taken, parts, err := TakeContext(j.Vault, j.Files)
	if err != nil {
		return nil, err
	}
	if err := d.openWorkspace(); err != nil {
		return nil, err
	}
	defer d.workspace.Close()
	if err := d.openRecord(); err != nil {
		return nil, err
	}
	defer d.record.close()
	if err := d.updateContext(taken, parts); err != nil {
		return nil, err
	}
	// The vault's settings may choose the way to the author, and so may personal ones that the context lacks.
	if err := d.workspace.Follow(j.Files, d.context); err != nil {
		return nil, err
	}
	steps := []func(context.Context) error{
		d.startConfig, d.loadEarlierFixtures, d.proveContext, d.proveSetUp, d.readShape,
		d.draftPolicy, d.generateFixtures, d.writeFixtures, d.checkFixtures, d.tryFixtures,
	}
	for _, step := range steps {
		err := step(ctx)
		if ctx.Err() != nil {
			return nil, ErrInterrupted
		}
		if err != nil {
			return nil, err
		}
	}
	return d.finish()
}

// checkFolders refuses to make anything in the vault, or one thing inside another.
func (d *drafter) checkFolders() error {
	spec := d.Spec
	folders := []string{spec.Suite, spec.Context}
	if d.triesOut() {
		folders = append(folders, tryoutsFolder, cmp.Or(spec.Dir, "."))
	}
	for _, folder := range folders {
		if folder == fixtures.EmbeddedName {
			return fmt.Errorf("%q stands for the built-in samples, which are not about this vault; "+
				"name another folder with --fixtures or --context", folder)
		}
		if tree.Holds(d.Vault, folder) {
			return fmt.Errorf("%s would be inside the vault, which is never written to; "+
				"run this from an empty folder outside it", folder)
		}
		if tree.Holds(folder, d.Vault) && folder != "." {
			return fmt.Errorf("the vault is inside %s, which would be written to; name another folder", folder)
		}
	}
	if tree.Holds(spec.Suite, spec.Context) || tree.Holds(spec.Context, spec.Suite) {
		return fmt.Errorf("the suite (%s) and the context (%s) need a folder each", spec.Suite, spec.Context)
	}
	return nil
}

func (d *drafter) triesOut() bool { return d.Spec.Incumbent != "" }

func (d *drafter) openWorkspace() (err error) {
	if d.triesOut() {
		d.workspace, err = d.Spec.IncumbentWorkspace()
		return err
	}
	d.workspace, err = adapter.NewValidationWorkspace(harnesses.Infos())
	if err == nil {
		d.workspace.Hide(d.Vault)
	}
	return err
}

func (d *drafter) openRecord() (err error) {
	d.record, err = openRecord(d.Spec.Sources)
	if err != nil {
		return err
	}
	d.budget = run.NewBudget(d.Spec.Limits(), d.record.Spent)
	d.budget.Keep = d.record.keepSpent
	return nil
}

// startConfig lets the other commands find the suite, the context and the policy.
func (d *drafter) startConfig(context.Context) error {
	_, err := os.Lstat(d.Config)
	if !errors.Is(err, fs.ErrNotExist) || tree.Holds(d.Vault, d.Config) {
		return nil
	}
	return os.WriteFile(d.Config, author.ConfigText(d.Spec.Suite, d.Spec.Context, d.namedPolicy()), 0o644)
}

// loadEarlierFixtures finds one that does not load before anything is spent. The policy may be yet to come.
func (d *drafter) loadEarlierFixtures(context.Context) error {
	sources := d.Spec.Sources
	sources.Policy = fixtures.NoPolicy
	if _, err := fixtures.LoadWhole(sources, harnesses.Files()); !errors.Is(err, fixtures.ErrNoFixtures) {
		return err
	}
	return nil
}

func (d *drafter) readShape(context.Context) (err error) {
	d.shape, err = generate.ReadShape(d.Files, d.context)
	return err
}

func (d *drafter) writer() modelwriter.Writer {
	return modelwriter.Writer{Workspace: d.workspace, Model: d.Author, Budget: d.budget, Progress: d.out}
}

// finish hands the gate what was spent, and where the incumbent's trials show what one costs.
func (d *drafter) finish() (*Summary, error) {
	if spent := d.record.Spent; spent != noSpending {
		d.Spec.Drafting = &spent
	}
	d.Spec.Tryouts = earlierTryouts()
	return d.summarise()
}
