package run

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/harnesses"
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

	workspace *adapter.Workspace
	plan      *Plan
	// manifest is the one that the run will have. On a resume it differs from the plan's.
	manifest *schemas.Manifest
	// stored lists the trials that the run has, reusable those that it will copy from earlier, and open what is left.
	stored   []*schemas.Trial
	earlier  *store.Run
	reusable []*schemas.Trial
	open     []schemas.Slot
}

func (j *gateJob) Plan(ctx context.Context) (*Plan, error) {
	if err := j.makePlan(); err != nil {
		return nil, err
	}
	if err := j.plan.CheckOutputDir(j.spec.Dir); err != nil {
		return nil, err
	}
	if err := j.checkCommand(); err != nil {
		return nil, err
	}
	if err := j.plan.Survey(j.workspace); err != nil {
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
	warnings, err := audit.Unpassable(ctx, j.workspace, j.plan.Suite, j.plan.Fixtures, resumed)
	for _, warning := range warnings {
		j.console.Terminal().Wrap(doc.Unsure, "Warning: ", warning)
	}
	if err != nil {
		return nil, err
	}
	if j.spec.Unnamed {
		j.mentionUnfinished()
	}
	j.console.AnnounceReach(j.manifest, j.workspace)
	return j.plan, nil
}

func (j *gateJob) Fill(ctx context.Context, run *store.Run) (bool, error) {
	if err := reuse(run, j.earlier, j.reusable); err != nil {
		return false, err
	}
	j.workspace.Hide(append(j.plan.HiddenPaths(run.Dir), j.spec.Reuse)...)
	remote := IsRemote(j.workspace.Harness)
	verifier := &verifier{run: run, workspace: j.workspace, retry: Retry{times: j.spec.Retries, remote: remote}}
	attempter, err := NewAgents(run, j.workspace, j.plan.Suite, verifier.grade)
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

func (j *gateJob) Close() {
	if j.workspace != nil {
		_ = j.workspace.Close()
	}
}

// makePlan also prepares the workspace, since the plan pins the harness's version and the sandbox.
func (j *gateJob) makePlan() error {
	harness, err := harnesses.Find(j.spec.Harness, j.spec.Command)
	if err != nil {
		return err
	}
	suite, err := LoadSuite(j.spec.Dir, j.spec.Sources)
	if err != nil {
		return err
	}
	workspace, err := j.spec.NewWorkspace(harness)
	if err != nil {
		return err
	}
	j.workspace = workspace
	manifest := j.spec.gateManifest()
	manifest.Settings, err = j.spec.Settings(workspace)
	if err != nil {
		return err
	}
	j.plan, err = NewPlan(manifest, suite, j.spec.Only, harness.Info().Contract)
	return err
}

// checkCommand catches a script that is named from here, where the agent will not be.
func (j *gateJob) checkCommand() error {
	programs, _ := shell.Programs(j.spec.Command) // sh will say what is wrong with it.
	// A longer line may make its own script.
	if len(programs) != 1 || strings.ContainsAny(j.spec.Command, ";&|\n") {
		return nil
	}
	program := programs[0]
	for _, before := range j.plan.Before {
		if before[program].Kind != tree.Absent {
			return nil
		}
	}
	absolute, _ := filepath.Abs(program)
	if _, err := os.Stat(absolute); err == nil {
		return fmt.Errorf("--command starts in a copy of the fixture, which has no %s; name it as %s",
			program, shell.Quote(absolute))
	}
	return nil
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

func (j *gateJob) findReusable() error {
	if j.spec.Reuse == "" {
		return nil
	}
	var err error
	j.earlier, err = store.Open(j.spec.Reuse)
	if err != nil {
		return err
	}
	j.reusable, err = reusable(j.manifest, pending(j.manifest, j.stored), j.earlier)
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
