package run

import (
	"fmt"
	"slices"

	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// begin stores the plan in a new run, or checks that it continues the one that is there.
func (p *Plan) begin(run *store.Run) error {
	manifest, err := p.manifestFor(run)
	if err != nil {
		return err
	}
	for _, fixture := range p.Fixtures {
		if run.Manifest != nil && p.isStoredIn(run, &fixture.Fixture) {
			continue
		}
		if err := run.SaveInput(&fixture.Fixture, p.Before[fixture.ID]); err != nil {
			return err
		}
		if treated, isAB := p.Treated[fixture.ID]; isAB {
			if err := run.SaveTreated(fixture.ID, treated); err != nil {
				return err
			}
		}
	}
	return run.SaveManifest(manifest)
}

// isStoredIn reports whether the run's copy of a fixture and its trees is still what the plan has.
func (p *Plan) isStoredIn(run *store.Run, fixture *schemas.Fixture) bool {
	matches := func(arm schemas.Arm, planned tree.Tree) bool {
		stored, err := run.InputOf(fixture.ID, arm)
		if err != nil || hashOf(*stored.Fixture) != hashOf(*fixture) {
			return false
		}
		return isSameTree(planned, stored.Before)
	}
	if treated, isAB := p.Treated[fixture.ID]; isAB && !matches(schemas.Arm{Treated: true}, treated) {
		return false
	}
	return matches(schemas.Arm{}, p.Before[fixture.ID])
}

// manifestFor returns the manifest that the run would have under this plan. Repeats and requirements can only grow.
func (p *Plan) manifestFor(run *store.Run) (*schemas.Manifest, error) {
	planned := p.Manifest
	if run.Manifest == nil {
		return planned, nil
	}
	manifest := *run.Manifest
	trials, err := run.Trials()
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(trials, isScored) { // A wrong server may be what stopped it.
		manifest.Servers = planned.Servers
	}
	if changed := resumeChanges(&manifest, planned); len(changed) > 0 {
		problem := run.Dir + " was started with other inputs, so its trials cannot be mixed with new ones"
		return nil, refusal(problem, changed, "put them back, or start afresh with another --out")
	}
	if run.Manifest.Rounds != nil && planned.Repeats > 0 {
		return nil, fmt.Errorf("%s runs rounds until its answer is clear, by a rule that was fixed when it began; "+
			"leave --repeats out, also of migrate.yaml, or start afresh with another --out", run.Dir)
	}
	manifest.Suite.Source = planned.Suite.Source
	manifest.Context.Source = planned.Context.Source
	if manifest.Policy != "" { // A run that had none is resumed with "none", which its user never asked for.
		manifest.Policy = planned.Policy
	}
	manifest.AB = planned.AB // Only where its inputs lie, and what was skipped, can differ.
	manifest.LeftOut = planned.LeftOut
	manifest.Limits = planned.Limits
	manifest.Hidden = planned.Hidden
	// A trial that the sandbox made fail can be tried again with more allowed.
	manifest.Settings.Readable = planned.Settings.Readable
	manifest.Settings.Connectable = planned.Settings.Connectable
	manifest.Settings.Scripts = planned.Settings.Scripts

	required := slices.Concat(manifest.Require, planned.Require)
	slices.Sort(required)
	manifest.Require = slices.Compact(required)
	if planned.Repeats > manifest.Repeats {
		detail := fmt.Sprintf("from %d to %d repeats", manifest.Repeats, planned.Repeats)
		amend(&manifest, schemas.Amendment{Kind: schemas.Extended, Detail: detail})
		manifest.Repeats = planned.Repeats
		manifest.Fixtures = withNoFewerRepeats(planned.Fixtures, run.Manifest)
	}
	setMargins(&manifest, planned.Margins, "")
	return &manifest, nil
}

// withNoFewerRepeats keeps every slot that a run has, since a trial in one that went would no longer be read.
func withNoFewerRepeats(planned []schemas.PlannedFixture, stored *schemas.Manifest) []schemas.PlannedFixture {
	extended := slices.Clone(planned)
	for i, fixture := range extended {
		was, _ := stored.Fixture(fixture.ID)
		extended[i].Repeats = max(fixture.Repeats, was.Repeats)
	}
	return extended
}
