package incident

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

// Fixes lists the kinds of fix.
func Fixes() []string { return []string{"guard", "contract", "fixture", "adapter"} }

// Resolve closes the incident, or says why the rerun does not show that the fix works.
func (i *Incident) Resolve(fix, note string, rerun *schemas.Manifest, result *schemas.Result) error {
	if i.Resolution != nil {
		return fmt.Errorf("%s is resolved already", i.ID)
	}
	changed, err := i.changes(fix, rerun)
	if err == nil {
		err = i.checkPasses(rerun, result)
	}
	if err != nil {
		return fmt.Errorf("%s stays open: %w", i.ID, err)
	}
	i.Resolution = &schemas.Resolution{Time: time.Now().UTC(), Fix: fix, RunID: rerun.ID, Changed: changed, Note: note}
	return store.WriteDocument(i.path(), &i.Incident)
}

// changes lists what differs in the rerun, and checks that the fix named is among it.
func (i *Incident) changes(fix string, rerun *schemas.Manifest) ([]string, error) {
	now, found := rerun.Fixture(i.Fixture.ID)
	switch {
	case !found:
		return nil, fmt.Errorf("the rerun does not hold the fixture %s", i.Fixture.ID)
	case rerun.Model(schemas.Candidate) != i.Model || rerun.Demo != i.Demo:
		return nil, fmt.Errorf("the rerun's candidate is %s, and the incident is about %s", rerun.Model(schemas.Candidate), i.Model)
	}
	var changed, fixes []string
	differs := func(does bool, input string, kinds ...string) {
		if does {
			changed, fixes = append(changed, input), append(fixes, kinds...)
		}
	}
	sameContext := rerun.Context.Hash == i.ContextHash
	was := i.Fixture
	if was.TreeHash == "" { // A live task had no fixture, and drafting one fixes nothing.
		was = now
	}
	differs(now.PromptHash != was.PromptHash, "the prompt")
	differs(!sameContext, "the context", "guard", "contract")
	// A suite with no context keeps its contract and guards in the fixture's own tree.
	differs(sameContext && now.TreeHash != was.TreeHash, "the initial tree", "guard", "contract", "fixture")
	differs(now.ExpectedHash != was.ExpectedHash, "the expectations", "fixture")
	differs(adapterHash(rerun) != i.AdapterHash, "the settings", "adapter")
	switch {
	case len(changed) == 0:
		return nil, errors.New("nothing changed before the rerun, so a pass there is only luck; make a fix first")
	case len(fixes) == 0:
		return nil, errors.New("only the prompt changed, which fixes the test and not the behaviour; change a guard, the contract, the fixture or the adapter")
	case !slices.Contains(fixes, fix):
		return nil, fmt.Errorf("what changed is %s, which is no %s fix; use --fix %s", strings.Join(changed, " and "), fix, strings.Join(slices.Compact(fixes), " or "))
	}
	return changed, nil
}

func (i *Incident) checkPasses(rerun *schemas.Manifest, result *schemas.Result) error {
	planned, _ := rerun.Fixture(i.Fixture.ID)
	passes := 0
	for _, trial := range result.Trials {
		switch {
		case trial.Fixture != i.Fixture.ID || trial.Arm != schemas.Candidate || trial.Status == schemas.Error:
		case trial.Status == schemas.Fail:
			return fmt.Errorf("repeat %d of the rerun failed too", trial.Repeat)
		case len(trial.Suspicions) > 0:
			return fmt.Errorf("repeat %d of the rerun is under suspicion; rule on it with `migrate review`", trial.Repeat)
		case trial.Finished.Before(i.Opened) && i.Fixture.TreeHash != "":
			return errors.New("the rerun is older than the failure; run the fixture again")
		default:
			passes++
		}
	}
	if need := max(i.Fixture.Repeats, planned.Repeats); passes < need {
		return fmt.Errorf("the rerun passed %d times, and %d are needed; resume it with --repeats %[2]d", passes, need)
	}
	return nil
}
