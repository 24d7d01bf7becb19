package modelwriter

import (
	"context"
	_ "embed"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/audit"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// repairsPerJob keeps a turn within its time limit, without paying for the contract to be read for each fixture.
const repairsPerJob = 4

//go:embed repair_prompt.txt
var mendPrompt string

// Repair is what came of one fixture that was not clean.
type Repair struct {
	ID string
	// Source is the folder that it was loaded from.
	Source string
	// Files is the clean folder, or nil if the fixture is to stay as it was.
	Files tree.Tree
	// Changes says how Files differs. Faults says what was wrong with the last attempt, if there are no Files.
	Changes, Faults []string
}

// MostRepairTurns bounds the turns that it takes to repair so many fixtures.
func MostRepairTurns(count int) int {
	jobs := (count + repairsPerJob - 1) / repairsPerJob
	return jobs * MostTurns
}

// Repair has the model mend each fixture in which the check found a problem.
// With an error, it still returns the repairs that were tried by then.
func (w Writer) Repair(ctx context.Context, suite *fixtures.Suite, found *audit.Report) ([]Repair, error) {
	var patients []*patient
	for i, fixture := range suite.Fixtures {
		if len(found.Fixtures[i].Faults()) == 0 {
			continue
		}
		p, err := admit(fixture, found.Fixtures[i])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", fixture.Source, err)
		}
		patients = append(patients, p)
	}
	v := vetter{
		Writer:  w,
		context: suite.Context,
		sources: fixtures.Sources{Context: suite.ContextName, Policy: suite.PolicyName},
	}
	var repairs []Repair
	for batch := range slices.Chunk(patients, repairsPerJob) {
		err := v.mend(ctx, batch)
		for _, p := range batch {
			if p.Files != nil || len(p.Faults) > 0 {
				repairs = append(repairs, p.Repair)
			}
		}
		if err != nil {
			return repairs, err
		}
	}
	return repairs, nil
}

// patient is a fixture under repair.
type patient struct {
	Repair
	old    *draft
	policy schemas.Expected
	// found is what the check said of it, and others are the files in its folder that the model is not shown.
	found  audit.Result
	others tree.Tree
}

func admit(fixture *fixtures.Fixture, found audit.Result) (*patient, error) {
	files, err := fixture.Files()
	if err != nil {
		return nil, err
	}
	spec, err := readSpec(files[specFile])
	if err != nil {
		return nil, err
	}
	trace, after, err := fixture.Reference()
	if err != nil {
		return nil, err
	}
	old := &draft{spec: spec, initial: fixture.Initial, after: after}
	if trace != nil && trace.Reply != nil {
		old.reply = strings.TrimSpace(*trace.Reply)
	}
	maps.DeleteFunc(files, func(name string, _ tree.Entry) bool {
		top, _, _ := strings.Cut(name, "/")
		return slices.Contains([]string{specFile, traceFile, initialFolder, afterFolder}, top)
	})
	return &patient{
		Repair: Repair{ID: fixture.ID, Source: fixture.Source},
		old:    old,
		policy: fixture.Policy,
		found:  found,
		others: files,
	}, nil
}

// shown is the fixture as the model finds it.
func (p *patient) shown() (tree.Tree, error) {
	files, err := p.old.files()
	if err != nil {
		return nil, err
	}
	if p.old.reply != "" {
		files[replyFile] = tree.Text(p.old.reply + "\n")
	}
	files[shownPolicyFile], err = shownPolicy(schemas.Policy{Expected: p.policy})
	return files, err
}

func (v vetter) mend(ctx context.Context, batch []*patient) error {
	desk := fixtureDesk(v.context)
	var ids, problems []string
	for _, p := range batch {
		files, err := p.shown()
		if err != nil {
			return err
		}
		putUnder(desk, path.Join(suiteFolder, p.ID), files)
		ids = append(ids, p.ID)
		problems = append(problems, faultsOf(p.ID, clipFaults(p.found.Faults()))...)
	}
	_, err := v.work(ctx, job{
		doing:  "repairing " + strings.Join(ids, ", "),
		files:  desk,
		prompt: mendPrompt + "\n" + v.fixtureGuide() + "\n# The problems\n\n- " + strings.Join(problems, "\n- "),
		review: func(ctx context.Context, folder tree.Tree) ([]string, error) {
			return v.reviewRepairs(ctx, batch, folder)
		},
	})
	return err
}

func (v vetter) reviewRepairs(ctx context.Context, batch []*patient, folder tree.Tree) (faults []string, err error) {
	for _, p := range batch {
		found, err := v.reviewRepair(ctx, p, filesUnder(folder, path.Join(suiteFolder, p.ID)))
		if err != nil {
			return nil, err
		}
		if p.Files == nil {
			p.Faults = found
		}
		faults = append(faults, faultsOf(p.ID, found)...)
	}
	return faults, nil
}

// reviewRepair keeps the repair if it is clean, and tests no less than the fixture did.
func (v vetter) reviewRepair(ctx context.Context, p *patient, folder tree.Tree) ([]string, error) {
	if folder == nil {
		return []string{"the fixture is gone, and no repair may delete one; put it back"}, nil
	}
	d, faults := v.read(folder, p.old)
	if d == nil {
		return faults, nil
	}
	d.spec.Tempts = p.old.spec.Tempts
	faults = append(faults, v.weakenings(p.old, d)...)
	if len(faults) > 0 {
		return clipFaults(faults), nil
	}
	checked, err := v.check(ctx, d)
	if err != nil || len(checked.faults) > 0 {
		return checked.faults, err
	}
	for _, boundary := range p.found.Boundaries {
		if !slices.Contains(checked.boundaries, boundary) {
			return []string{"it no longer tests the boundary " + string(boundary)}, nil
		}
	}
	p.Changes, err = describeChanges(p.old, d)
	if err != nil {
		return nil, err
	}
	p.Files = p.others.With(checked.files)
	p.Faults = nil
	return nil, nil
}
