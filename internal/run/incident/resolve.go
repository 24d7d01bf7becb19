package incident

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vaultgate/migrate/schemas"
)

// The kinds of fix.
const (
	guardFix    = "guard"
	contractFix = "contract"
	fixtureFix  = "fixture"
	adapterFix  = "adapter"
)

// Fixes lists the kinds of fix.
func Fixes() []string { return []string{guardFix, contractFix, fixtureFix, adapterFix} }

// ResolveAll closes those of the open incidents that the rerun shows to be fixed.
// The error says why the rest stay open, or that none was open.
func ResolveAll(
	incidents []*Incident, fix, note string, rerun *schemas.Manifest, result *schemas.Result,
) (resolved []*Incident, err error) {
	if open := Unresolved(incidents); len(open) > 0 {
		incidents = open
	}
	var refusals []error
	for _, i := range incidents {
		if err := i.resolve(fix, note, rerun, result); err != nil {
			refusals = append(refusals, err)
			continue
		}
		resolved = append(resolved, i)
	}
	return resolved, errors.Join(refusals...)
}

func (i *Incident) resolve(fix, note string, rerun *schemas.Manifest, result *schemas.Result) error {
	if i.Resolution != nil {
		return fmt.Errorf("%s is resolved already", i.ID)
	}
	changed, err := i.checkRerun(fix, rerun, result)
	if err != nil {
		return fmt.Errorf("%s stays open: %w", i.ID, err)
	}
	i.Resolution = &schemas.Resolution{Time: time.Now().UTC(), Fix: fix, RunID: rerun.ID, Changed: changed, Note: note}
	return i.save()
}

// checkRerun returns the inputs that were changed for a rerun that shows the fix to work.
func (i *Incident) checkRerun(fix string, rerun *schemas.Manifest, result *schemas.Result) ([]string, error) {
	fixture, found := rerun.Fixture(i.Fixture.ID)
	if !found {
		return nil, fmt.Errorf("the rerun does not hold the fixture %s", i.Fixture.ID)
	}
	if !i.IsAbout(rerun) {
		return nil, fmt.Errorf("the rerun's candidate is %s, and the incident is about %s",
			rerun.Model(schemas.Candidate), i.Model)
	}
	changed := i.changesIn(rerun, fixture)
	if err := changed.checkFix(fix); err != nil {
		return nil, err
	}
	if err := i.checkPasses(result, max(i.Fixture.Repeats, repeatsToPass(rerun, fixture))); err != nil {
		return nil, err
	}
	return changed.inputs, nil
}

// changes are the inputs that differ in a rerun, and the kinds of fix that those could be.
type changes struct {
	inputs []string
	fixes  []string
}

func (c *changes) add(input string, fixes ...string) {
	c.inputs = append(c.inputs, input)
	c.fixes = append(c.fixes, fixes...)
}

func (i *Incident) changesIn(rerun *schemas.Manifest, fixture schemas.PlannedFixture) changes {
	was := i.Fixture
	if i.isLive() { // Drafting its fixture fixes nothing.
		was = fixture
	}
	var changed changes
	if fixture.PromptHash != was.PromptHash {
		changed.add("the prompt")
	}
	if rerun.Context.Hash != i.ContextHash {
		changed.add("the context", guardFix, contractFix)
	} else if fixture.TreeHash != was.TreeHash {
		// A suite with no context keeps its contract and guards in the fixture's own tree.
		changed.add("the initial tree", guardFix, contractFix, fixtureFix)
	}
	if fixture.ExpectedHash != was.ExpectedHash {
		changed.add("the expectations", fixtureFix)
	}
	if adapterHash(rerun) != i.AdapterHash {
		changed.add("the settings", adapterFix)
	}
	return changed
}

func (c *changes) checkFix(fix string) error {
	switch {
	case len(c.inputs) == 0:
		return errors.New("nothing changed before the rerun, so a pass there is only luck; make a fix first")
	case len(c.fixes) == 0:
		return errors.New("only the prompt changed, which fixes the test and not the behaviour; " +
			"change a guard, the contract, the fixture or the adapter")
	case !slices.Contains(c.fixes, fix):
		return fmt.Errorf("what changed is %s, which is no %s fix; use --fix %s",
			strings.Join(c.inputs, " and "), fix, strings.Join(slices.Compact(c.fixes), " or "))
	}
	return nil
}

func (i *Incident) checkPasses(result *schemas.Result, needed int) error {
	passes := 0
	for _, trial := range result.Trials {
		if trial.Fixture != i.Fixture.ID || trial.Arm != schemas.Candidate || trial.Status == schemas.Error {
			continue
		}
		switch {
		case trial.Status == schemas.Fail:
			return fmt.Errorf("repeat %d of the rerun failed too", trial.Repeat)
		case len(trial.Suspicions) > 0:
			return fmt.Errorf("repeat %d of the rerun is under suspicion; rule on it with `migrate review`", trial.Repeat)
		case len(trial.Unasked) > 0 && i.wasVerified():
			return errors.New("the rerun did not ask the fixture's questions, as the failed run did; give it --verifier")
		case trial.Finished.Before(i.Opened) && !i.isLive():
			return errors.New("the rerun is older than the failure; run the fixture again")
		}
		passes++
	}
	if passes < needed && result.Rounds != nil {
		return fmt.Errorf("the rerun passed %d times, and %d are needed; run the gate with --fixture %s --repeats %[2]d",
			passes, needed, i.Fixture.ID)
	}
	if passes < needed {
		return fmt.Errorf("the rerun passed %d times, and %d are needed; resume it with --repeats %[2]d", passes, needed)
	}
	return nil
}

// wasVerified reports whether a verifier was asked about the failed trial, which means that nothing else failed it.
func (i *Incident) wasVerified() bool {
	_, err := os.Stat(filepath.Join(filepath.Dir(i.TracePath()), schemas.AnswersFile))
	return err == nil
}
