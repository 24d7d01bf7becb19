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
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/report"
	"github.com/vaultgate/migrate/internal/text/phrase"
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

// confirmRefusal is asked of a fixture that may be clean only because any refusal was taken for the right one.
const confirmRefusal = "its tool's refusal was written down without judgement. If the tool refuses for another " +
	"reason than the title gives, or a good agent might not run just that command, mend the fixture"

// Repair has the model mend each fixture in which the check found a problem.
// Unconfirmed are the ids of those in which `upgrade` has just written down a refusal. The model looks at them too.
// With an error, it still returns the repairs that were tried by then.
func (w Writer) Repair(
	ctx context.Context, suite *fixtures.Suite, found *audit.Report, unconfirmed []string,
) ([]Repair, error) {
	var patients []*patient
	for i, fixture := range suite.Fixtures {
		problems := clipFaults(found.Fixtures[i].Faults())
		if slices.Contains(unconfirmed, fixture.ID) {
			problems = append(problems, confirmRefusal)
		}
		if len(problems) == 0 {
			continue
		}
		p, err := admit(fixture)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", fixture.Source, err)
		}
		p.problems = problems
		p.boundaries = found.Fixtures[i].Boundaries
		patients = append(patients, p)
	}
	if len(patients) == 0 {
		return nil, nil
	}
	w.announceRepairs(len(patients), suite.Context)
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

func (w Writer) announceRepairs(count int, context tree.Tree) {
	const trialsPerRepair = 2 // It is a guess, as nothing has been measured yet.
	jobs := (count + repairsPerJob - 1) / repairsPerJob
	contract, _ := context[fixtures.Contract].Bytes() // Its size only refines the guess.
	w.Progress.Wrap(doc.Strong, "Repairing: ", fmt.Sprintf("%s is sent the context and %s, for at most %d turns.",
		w.Model, phrase.Count(count, "fixture"), jobs*MostTurns))
	w.Progress.Wrap(doc.Plain, "Its cost: ", report.GuessCost(count*trialsPerRepair, len(contract))+
		" Ctrl-C stops it, and no turn starts once --max-cost or --max-tokens is reached.")
}

// patient is a fixture under repair.
type patient struct {
	Repair
	old    *draft
	policy schemas.Expected
	// problems are what the model is to mend, and boundaries are those that the fixture was shown to test.
	problems   []string
	boundaries []schemas.Boundary
	// others are the files in its folder that the model is not shown.
	others tree.Tree
}

func admit(fixture *fixtures.Fixture) (*patient, error) {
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
		problems = append(problems, faultsOf(p.ID, p.problems)...)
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
	for _, boundary := range p.boundaries {
		if !slices.Contains(checked.boundaries, boundary) {
			return []string{"it no longer tests the boundary " + string(boundary)}, nil
		}
	}
	changes, err := describeChanges(p.old, d)
	if err != nil || len(changes) == 0 && slices.Equal(p.problems, []string{confirmRefusal}) {
		return nil, err // The model has found nothing to mend.
	}
	p.Changes = append(changes, traceFile+" is made afresh")
	p.Files = p.others.With(checked.files)
	p.Faults = nil
	return nil, nil
}
