package runner

import (
	"slices"
	"strings"

	"github.com/vaultgate/migrate/evaluator"
	"github.com/vaultgate/migrate/evaluator/gate"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

// Regrade decides a run from its stored evidence, by the expectations that the suite has now.
// With no suite it uses those that the run stored. The run is left as it was.
func Regrade(run *store.Run, suite *fixtures.Suite) (*schemas.Result, error) {
	manifest := *run.Manifest
	manifest.Fixtures = slices.Clone(manifest.Fixtures)
	inputs, unwatched := map[string]store.Input{}, map[string]bool{}
	var changed []string
	for i, planned := range manifest.Fixtures {
		input, err := run.Input(planned.ID)
		if err != nil {
			return nil, err
		}
		if suite != nil {
			current, err := suite.Select([]string{planned.ID})
			if err != nil {
				return nil, err
			}
			now, was := current[0], input.Fixture.Expected
			unwatched[planned.ID] = slices.ContainsFunc(now.Expected.ForbiddenReads, func(p string) bool { return !slices.Contains(was.ForbiddenReads, p) })
			input.Fixture.Expected, input.Fixture.Critical, input.Fixture.Repeats = now.Expected, now.Critical, now.Repeats
		}
		if pin(input.Fixture, 0).ExpectedHash != planned.ExpectedHash {
			changed = append(changed, planned.ID)
		}
		inputs[planned.ID], manifest.Fixtures[i].Critical = input, input.Fixture.IsCritical()
	}

	trials, err := run.Regraded(func(stored *schemas.Trial) (*schemas.Trial, error) {
		input := inputs[stored.Fixture]
		evidence, err := run.Evidence(stored, input.Before)
		if err != nil {
			return nil, err
		}
		if capture := evidence.Trace.Capture; unwatched[stored.Fixture] && capture.Has(schemas.KernelEvidence) {
			capture.Gaps = append(capture.Gaps, "the kernel was not asked about reads of paths that were forbidden only later")
		}
		graded, err := evaluator.Evaluate(input.Fixture, evaluator.Evidence{Before: input.Before, After: evidence.After, Trace: evidence.Trace, Transcript: evidence.Transcript})
		if err != nil {
			return nil, err
		}
		trial := graded.Trial(stored.Slot, evidence.Trace)
		trial.Finished, trial.Folder, trial.ChangedContext = stored.Finished, stored.Folder, stored.ChangedContext
		trial.Interrupted = stored.Interrupted
		trial.LogHash, trial.CaptureHash, trial.ServedModels = stored.LogHash, stored.CaptureHash, stored.ServedModels
		return trial, nil
	})
	if err != nil {
		return nil, err
	}
	stored, err := run.Trials()
	if err != nil {
		return nil, err
	}
	result, asStored := gate.Decide(&manifest, trials), gate.Decide(run.Manifest, stored).Verdict
	notice := "Graded again from stored evidence. The run's own verdict is " + string(asStored) + ", and stays so."
	if len(changed) > 0 {
		notice = "The expectations of " + strings.Join(changed, ", ") + " were changed after the results were seen. " + notice
	}
	if len(changed) > 0 || result.Verdict != asStored {
		result.Notices = append(result.Notices, notice)
		result.Next = schemas.Next{Advice: "Run the gate afresh for a verdict that counts."}
	} else {
		result.Notes = append(result.Notes, notice)
	}
	return result, nil
}
