package drafting

import (
	"context"
	"slices"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/audit"
	"github.com/vaultgate/migrate/internal/audit/author"
	"github.com/vaultgate/migrate/schemas"
)

// drafted loads the suite, with only the fixtures that are ours to vet.
// A person who has set one aside, or brought it back, has the last word.
func (d *drafter) drafted() (*fixtures.Suite, error) {
	suite, err := fixtures.LoadWhole(d.Spec.Sources, harnesses.Files())
	if err != nil {
		return nil, err
	}
	suite.Fixtures = slices.DeleteFunc(suite.Fixtures, func(fixture *fixtures.Fixture) bool {
		made, isOurs := d.record.Fixtures[fixture.ID]
		return !isOurs || fixture.SetAside != made.SetAside
	})
	return suite, nil
}

// checkFixtures does what `fixtures check` does to each fixture that is new, or whose rules or context are.
func (d *drafter) checkFixtures(ctx context.Context) error {
	suite, err := d.drafted()
	if err != nil {
		return err
	}
	inputs := map[string]string{}
	var due []*fixtures.Fixture
	for _, fixture := range suite.Fixtures {
		inputs[fixture.ID], err = vettingInputs(suite, fixture)
		if err != nil {
			return err
		}
		if inputs[fixture.ID] != d.record.Fixtures[fixture.ID].Vetted {
			due = append(due, fixture)
		}
	}
	suite.Fixtures = due
	found, err := audit.Check(ctx, d.workspace, suite)
	if err != nil {
		return err
	}
	for i, fixture := range due {
		last := d.record.Fixtures[fixture.ID]
		checked := schemas.DraftedFixture{Hash: last.Hash, ByModel: last.ByModel, Vetted: inputs[fixture.ID]}
		if faults := found.Fixtures[i].Faults(); len(faults) > 0 {
			checked.Settled = true
			checked.SetAside = "It is not clean under `migrate fixtures check`: " + faults[0]
		}
		if err := d.noteVetting(fixture, checked); err != nil {
			return err
		}
	}
	return nil
}

// vettingInputs identifies all that decides whether a fixture is sound.
func vettingInputs(suite *fixtures.Suite, fixture *fixtures.Fixture) (string, error) {
	task := fixture.Fixture
	task.SetAside = ""
	withRules, err := schemas.Encode(&task)
	if err != nil {
		return "", err
	}
	files, err := fixture.Files()
	if err != nil {
		return "", err
	}
	delete(files, "fixture.json")
	trees, err := files.Hash()
	if err != nil {
		return "", err
	}
	shared, err := suite.Context.Hash()
	return hashOf(string(withRules), trees, shared), err
}

// noteVetting stores how far a fixture has come, and sets it aside or brings it back to match.
func (d *drafter) noteVetting(fixture *fixtures.Fixture, vetting schemas.DraftedFixture) error {
	if fixture.SetAside != vetting.SetAside {
		before, err := hashAt(fixture.Source)
		if err != nil {
			return err
		}
		if err := author.SetAside(fixture.Source, vetting.SetAside); err != nil {
			return err
		}
		fixture.SetAside = vetting.SetAside
		if before == vetting.Hash { // Our own change must not pass for a person's edit.
			vetting.Hash, err = hashAt(fixture.Source)
			if err != nil {
				return err
			}
		}
	}
	d.record.Fixtures[fixture.ID] = vetting
	return d.record.saveSuite()
}
