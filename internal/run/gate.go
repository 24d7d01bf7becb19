package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/vaultgate/migrate/internal/audit"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/run/incident"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Gate runs two models on a suite, or goes on with the run that is in the spec's folder.
func Gate(ctx context.Context, spec *Spec, console Console) (*Outcome, error) {
	outcome, err := Execute(ctx, spec.Dir, store.Gate, &gateJob{spec: spec, console: console})
	return outcome, explainFullDisk(err)
}

// gateJob is the [Job] of a gate.
type gateJob struct {
	spec    *Spec
	console Console

	workspaces workspaces
	plan       *Plan
	// candidateTrees maps a fixture's id to the candidate's before-state. It is nil where that is the incumbent's.
	candidateTrees map[string]tree.Tree
	// manifest is the one that the run will have. On a resume it differs from the plan's.
	manifest *schemas.Manifest
	// stored lists the trials that the run has, reusable those that it will copy from others, and open what is left.
	stored   []*schemas.Trial
	reusable []*schemas.Trial
	open     []schemas.Slot
}

func (j *gateJob) Plan(ctx context.Context) (*Plan, error) {
	plan, err := j.examine(ctx)
	if err != nil || len(j.open) == 0 {
		return plan, err
	}
	return plan, j.workspaces.prove(ctx, j.console)
}

// examine is as much of planning as a dry run does. It starts no trial.
func (j *gateJob) examine(ctx context.Context) (*Plan, error) {
	if !store.Exists(j.spec.Dir) {
		if err := j.spec.refuseIdenticalArms(); err != nil {
			return nil, err
		}
	}
	if err := j.makePlan(); err != nil {
		return nil, err
	}
	if err := j.plan.CheckOutputDir(j.spec.Dir); err != nil {
		return nil, err
	}
	if err := j.checkCommand(); err != nil {
		return nil, err
	}
	if err := j.survey(); err != nil {
		return nil, err
	}
	if err := j.compareWithStored(); err != nil {
		return nil, err
	}
	if err := j.findReusable(); err != nil {
		return nil, err
	}
	j.open = pending(j.manifest, slices.Concat(j.stored, j.reusable))
	resumed := len(j.stored) > 0
	if len(j.open) == 0 && !resumed {
		return nil, fmt.Errorf("shard %s has no trials; use fewer shards", j.spec.Shard)
	}
	warnings, err := audit.Unpassable(ctx, j.workspaces.candidate(), j.plan.Suite, j.plan.Fixtures, resumed)
	for _, warning := range warnings {
		j.console.Terminal().Wrap(doc.Unsure, "Warning: ", warning)
	}
	if err != nil {
		return nil, err
	}
	if err := j.checkHooks(ctx); err != nil {
		return nil, err
	}
	if j.spec.Unnamed {
		j.mentionUnfinished()
	}
	j.workspaces.announce(j.console, j.manifest)
	return j.plan, nil
}

func (j *gateJob) Fill(ctx context.Context, run *store.Run) (bool, error) {
	if err := j.saveCandidateTrees(run); err != nil {
		return false, err
	}
	if err := j.copyReusable(run); err != nil {
		return false, err
	}
	j.workspaces.hide(append(j.plan.HiddenPaths(run.Dir), incident.Folder(run.Dir))...)
	j.workspaces.hide(slices.Concat(j.spec.earlierRuns(), j.spec.Hidden, j.spec.Tryouts)...)
	remote := j.workspaces.anyIsRemote()
	retry := Retry{times: j.spec.Retries, remote: remote}
	verifier := &verifier{run: run, workspace: j.workspaces.verifier, retry: retry}
	attempter, err := newArmAgents(run, j.workspaces.ofArm, j.plan.Suite, verifier.grade)
	if err != nil {
		return false, err
	}
	if j.spec.Demo {
		j.console.Terminal().Line(doc.Unsure, "Demo: both agents are scripts, not models.")
	}
	trials := Trials{
		Attempter: attempter,
		Remote:    remote,
		// At once, in case the run is killed. Any failure comes up again when it concludes.
		Stored: func(trial *schemas.Trial) { _ = incident.Open(run, trial) },
	}
	earlier, err := run.Trials()
	if err != nil {
		return false, err
	}
	maySpend, err := Fill(ctx, run, j.spec, trials, j.console)
	if err != nil {
		return true, err
	}
	return true, verifier.askAgain(ctx, earlier, maySpend)
}

func (j *gateJob) Conclude(run *store.Run) (*Outcome, error) { return Conclude(run) }

func (j *gateJob) Close() { j.workspaces.close() }

// makePlan also prepares the workspaces, since the plan pins each harness's version and sandbox.
func (j *gateJob) makePlan() error {
	suite, err := LoadSuite(cmp.Or(j.spec.Recheck, j.spec.Dir), j.spec.Sources)
	if err != nil {
		return err
	}
	if err := j.workspaces.open(j.spec); err != nil {
		return err
	}
	manifest := j.spec.gateManifest()
	if err := j.workspaces.pin(&manifest, j.spec); err != nil {
		return err
	}
	if j.spec.Recheck != "" {
		earlier, err := store.Open(j.spec.Recheck)
		if err != nil {
			return err
		}
		takeMargins(&manifest, earlier.Manifest)
	}
	contract := j.workspaces.ofArms()[0].Harness.Info().Contract
	j.plan, err = NewPlan(manifest, suite, j.spec.Only, contract)
	if err != nil {
		return err
	}
	return j.planCandidateTrees()
}

// compareWithStored reads the run that is there, if any, and refuses a plan that does not continue it.
func (j *gateJob) compareWithStored() error {
	run, err := store.Gate.OpenOrNew(j.spec.Dir)
	if err != nil {
		return err
	}
	if run.Manifest != nil {
		j.stored, err = run.Trials()
		if err != nil {
			return err
		}
	}
	j.manifest, err = j.plan.manifestFor(run)
	return err
}

// mentionUnfinished keeps someone who repeats an interrupted command from paying twice unawares.
// Only the latest run with the same inputs counts.
func (j *gateJob) mentionUnfinished() {
	for _, dir := range slices.Backward(store.Beside(j.spec.Dir)) {
		run, err := store.Open(dir)
		if err != nil || len(resumeChanges(run.Manifest, j.plan.Manifest)) > 0 {
			continue
		}
		trials, err := run.Trials()
		if err == nil && len(trials) > 0 && len(pending(run.Manifest, trials)) > 0 {
			messages := j.console.Terminal()
			messages.Line(doc.Unsure, "This starts afresh. An unfinished run has the same inputs; to go on with that:")
			messages.Line(doc.Unsure, "  migrate gate --resume "+shell.Quote(dir))
		}
		return
	}
}
