package run

import (
	"slices"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

// LoadSuite reads the suite for the run in a folder, which may be new. The embedded suite changes with the program,
// and nobody can put the old one back, so a run that was begun on an earlier one goes on with its own copy.
func LoadSuite(dir string, from fixtures.Sources) (*fixtures.Suite, error) {
	suite, err := fixtures.LoadSuite(from, harnesses.Files())
	if err != nil || suite.Name != fixtures.EmbeddedName || !store.Exists(dir) {
		return suite, err
	}
	run, err := store.Either.Open(dir)
	if err != nil {
		return nil, err
	}
	if run.Manifest.Suite.Source != fixtures.EmbeddedName || isUnchanged(suite, run.Manifest) {
		return suite, nil
	}
	return suite, takeStoredFixtures(suite, run)
}

func isUnchanged(suite *fixtures.Suite, manifest *schemas.Manifest) bool {
	if hash, _ := suite.Context.Hash(); usesEmbeddedContext(suite, manifest) && hash != manifest.Context.Hash {
		return false
	}
	differs := func(fixture *fixtures.Fixture) bool {
		was, inRun := manifest.Fixture(fixture.ID)
		now := pin(&fixture.Fixture, 0)
		return inRun && (was.PromptHash != now.PromptHash || was.ExpectedHash != now.ExpectedHash)
	}
	return manifest.Suite.Size == len(suite.Fixtures) && !slices.ContainsFunc(suite.Fixtures, differs)
}

func usesEmbeddedContext(suite *fixtures.Suite, manifest *schemas.Manifest) bool {
	return suite.ContextName == fixtures.EmbeddedName && manifest.Context.Source == fixtures.EmbeddedName
}

// takeStoredFixtures puts the run's copies in place of the suite's. Their trees hold the context already.
func takeStoredFixtures(suite *fixtures.Suite, run *store.Run) error {
	manifest := run.Manifest
	var copies []*fixtures.Fixture
	for _, planned := range manifest.Fixtures {
		if planned.Test != nil && planned.Test.Kind != schemas.VaultTest {
			continue // An A/B run adds its control to the suite itself.
		}
		input, err := commonInput(run, planned.ID)
		if err != nil {
			return err
		}
		fixture := fixtures.Stored(*input.Fixture, input.Before, input.BeforeDir)
		if suite.PolicyName != fixtures.EmbeddedName || manifest.Policy != fixtures.EmbeddedName {
			if err := suite.ApplyPolicy(fixture); err != nil {
				return err
			}
		}
		copies = append(copies, fixture)
	}
	suite.Fixtures = copies
	suite.Missing = manifest.Suite.Size - len(manifest.Fixtures)
	if usesEmbeddedContext(suite, manifest) {
		suite.Context = nil
		suite.StoredContext = &manifest.Context
	}
	return nil
}
