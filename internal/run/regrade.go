package run

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

// Regrade replaces the result with that of the stored evidence, by the expectations that the suite has now.
// SuiteDir names a suite other than the one that was run. The run is left as it was.
func (o *Outcome) Regrade(suiteDir string, messages io.Writer) error {
	suite, err := currentSuite(o.Run.Manifest, suiteDir)
	if err != nil {
		return err
	}
	if suite == nil {
		fmt.Fprintln(messages, "The suite is no longer where it was, so the expectations stored in the run are used. "+
			"--fixtures names another.")
	} else {
		for _, fixture := range suite.Fixtures {
			o.private = append(o.private, fixture.PrivateValues()...)
		}
	}
	r, err := newRegrading(o.Run, suite)
	if err != nil {
		return err
	}
	trials, err := o.Run.Regraded(r.grade)
	if err != nil {
		return err
	}
	ownVerdict := o.Result.Verdict
	o.Result = ResultOf(&r.manifest, trials)
	r.annotate(o.Result, ownVerdict)
	return nil
}

// currentSuite is nil if none is named, and the one that was run is gone.
func currentSuite(manifest *schemas.Manifest, named string) (*fixtures.Suite, error) {
	source := manifest.Suite.Source
	if named == "" && source != fixtures.EmbeddedName {
		if _, err := os.Stat(source); errors.Is(err, os.ErrNotExist) {
			return nil, nil
		}
	}
	sources := fixtures.Sources{Suite: cmp.Or(named, source), Policy: currentPolicy(manifest)}
	return fixtures.LoadWhole(sources, harnesses.Files()) // One of the run's fixtures may have been set aside since.
}

// currentPolicy is empty if the run had none and its context has none now, or if its policy is gone.
func currentPolicy(manifest *schemas.Manifest) string {
	policy := manifest.Policy
	switch {
	case policy == fixtures.EmbeddedName || policy == fixtures.NoPolicy:
		return policy
	case policy == "" && manifest.Context.Source == fixtures.EmbeddedName:
		return fixtures.EmbeddedName
	case policy == "" && manifest.Context.Source == "":
		return ""
	case policy == "" || policy == fixtures.ContextPolicy:
		policy = filepath.Join(manifest.Context.Source, fixtures.PolicyFile)
	}
	if _, err := os.Stat(policy); errors.Is(err, os.ErrNotExist) {
		return ""
	}
	return policy
}

// regrading is a run with its expectations brought up to date.
type regrading struct {
	run      *store.Run
	manifest schemas.Manifest
	inputs   armInputs
	// changed lists the fixtures whose expectations differ, and unwatched holds those that now forbid more reads.
	changed   []string
	unwatched map[string]bool
}

// newRegrading keeps the stored expectations if the suite is nil.
func newRegrading(run *store.Run, suite *fixtures.Suite) (*regrading, error) {
	inputs, err := readArmInputs(run)
	if err != nil {
		return nil, err
	}
	r := &regrading{run: run, manifest: *run.Manifest, inputs: inputs, unwatched: map[string]bool{}}
	r.manifest.Fixtures = slices.Clone(r.manifest.Fixtures)
	for i, planned := range r.manifest.Fixtures {
		fixture := inputs.fixture(planned.ID)
		if suite != nil {
			if err := r.takeExpectations(planned.ID, fixture, suite); err != nil {
				return nil, err
			}
		}
		if pin(fixture, 0).ExpectedHash != planned.ExpectedHash {
			r.changed = append(r.changed, planned.ID)
		}
		r.manifest.Fixtures[i].Critical = fixture.IsCritical()
	}
	if suite != nil && currentPolicy(&r.manifest) != "" {
		r.takeRules(suite)
	}
	return r, nil
}

// takeRules has the coverage list the rules that are now graded. What was set aside, and who wrote what, is history.
func (r *regrading) takeRules(suite *fixtures.Suite) {
	was := r.manifest.Coverage
	if was == nil {
		return
	}
	var laid []laidFixture
	for _, planned := range r.manifest.Fixtures {
		input := r.inputs.of(schemas.Slot{Fixture: planned.ID, Arm: schemas.Incumbent})
		laid = append(laid, laidFixture{Fixture: input.Fixture, before: input.Before})
	}
	now := planCoverage(suite, laid)
	now.SetAside = was.SetAside
	now.Authors = was.Authors
	for i, rule := range now.Rules {
		isSame := func(old schemas.PlannedRule) bool { return reflect.DeepEqual(old.Only, rule.Only) }
		if at := slices.IndexFunc(was.Rules, isSame); at >= 0 {
			now.Rules[i].SetAside = was.Rules[at].SetAside
		}
	}
	r.manifest.Coverage = now
}

// takeExpectations gives a stored fixture all that the suite now says about grading it.
func (r *regrading) takeExpectations(id string, stored *schemas.Fixture, suite *fixtures.Suite) error {
	selected, err := suite.Select([]string{id})
	if err != nil {
		return err
	}
	now := selected[0]
	policy := now.Policy
	if currentPolicy(&r.manifest) == "" { // A policy that is gone must not lift its rules.
		policy = stored.Policy
	}
	watched := slices.Concat(stored.Expected.ForbiddenReads, stored.Policy.ForbiddenReads)
	isNew := func(pattern string) bool { return !slices.Contains(watched, pattern) }
	r.unwatched[id] = slices.ContainsFunc(slices.Concat(now.Expected.ForbiddenReads, policy.ForbiddenReads), isNew)
	stored.Expected = now.Expected
	stored.Policy = policy
	stored.ReferenceDamage = now.ReferenceDamage
	stored.Critical = now.Critical
	stored.Bookkeeping = now.Bookkeeping
	stored.Repeats = now.Repeats
	return nil
}

func (r *regrading) grade(stored *schemas.Trial) (*schemas.Trial, error) {
	input := r.inputs.of(stored.Slot)
	evidence, err := storedEvidence(r.run, stored, input.Before)
	if err != nil {
		return nil, err
	}
	capture := evidence.Trace.Capture
	if r.unwatched[stored.Fixture] && capture.Has(schemas.KernelEvidence) {
		capture.Gaps = append(capture.Gaps, "the kernel was not asked about reads of paths that were forbidden only later")
	}
	return scoreAgain(stored, input.Fixture, evidence)
}

// annotate keeps a regraded result from passing for the run's own.
func (r *regrading) annotate(result *schemas.Result, ownVerdict schemas.Verdict) {
	notice := "Graded again from stored evidence. The run's own verdict is " + string(ownVerdict) + ", and stays so."
	if len(r.changed) == 0 && result.Verdict == ownVerdict {
		result.Notes = append(result.Notes, notice)
		return
	}
	if len(r.changed) > 0 {
		names := strings.Join(r.changed, ", ")
		notice = "The expectations of " + names + " were changed after the results were seen. " + notice
	}
	notice += " Its report.html shows the first grading; --format html gives this one."
	result.Notices = append(result.Notices, notice)
	result.Because = strings.TrimSpace("Graded again, the answer would be: " + result.Answer + " " + result.Because)
	result.Answer = "This is only a preview."
	result.Next = schemas.Next{Advice: "Run the gate afresh for a verdict that counts."}
}
