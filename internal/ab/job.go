package ab

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/adapter/modelapi"
	"github.com/vaultgate/migrate/internal/audit"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// job is the [run.Job] of an A/B run.
type job struct {
	spec    *Spec
	console run.Console

	inputs *inputs
	plan   *run.Plan
	// The subject is either an API or a harness.
	subject *modelapi.Client
	harness adapter.Harness
	// workspace is nil if nothing starts a process, and verifier if none was named.
	workspace *adapter.Workspace
	verifier  *modelapi.Verifier
}

func (j *job) Plan(ctx context.Context) (*run.Plan, error) {
	spec := j.spec
	if spec.Control && spec.Marker == "" {
		spec.Marker = newMarker()
	}
	var err error
	j.inputs, err = load(spec)
	if err != nil {
		return nil, err
	}
	spec.makePathsAbsolute()
	if err := j.connect(); err != nil {
		return nil, err
	}
	manifest, err := j.newManifest()
	if err != nil {
		return nil, err
	}
	j.plan, err = j.inputs.plan(manifest, j.contract(), store.Beside(spec.Dir))
	if err != nil {
		return nil, err
	}
	if err := j.auditVault(ctx); err != nil {
		return nil, err
	}
	if err := j.plan.CheckOutputDir(spec.Dir); err != nil {
		return nil, err
	}
	if j.harness == nil {
		return j.plan, nil
	}
	return j.plan, j.checkSetUp(ctx)
}

// checkSetUp stops a run on an agent CLI whose trials would not be what they seem.
func (j *job) checkSetUp(ctx context.Context) error {
	if err := j.plan.Survey(j.workspace); err != nil {
		return err
	}
	if err := run.CheckHooks(ctx, j.workspace, j.plan.Before, j.console); err != nil {
		return err
	}
	return run.Prove(ctx, j.workspace, j.console)
}

func (j *job) Fill(ctx context.Context, stored *store.Run) (started bool, err error) {
	if j.workspace != nil {
		j.workspace.Hide(append(j.plan.HiddenPaths(stored.Dir), j.inputs.hiddenPaths()...)...)
	}
	j.announce(stored.Manifest)
	attempter, err := j.attempter(stored)
	if err != nil {
		return true, err
	}
	trials := run.Trials{
		Attempter: attempter,
		Remote:    j.harness == nil || run.IsRemote(j.harness),
		Stored:    func(trial *schemas.Trial) { logCalls(j.console.Messages, trial, trial.Calls) },
	}
	maySpend, err := run.Fill(ctx, stored, &j.spec.Spec, trials, j.console)
	if err != nil {
		return true, err
	}
	judgesCitations := j.verifier != nil && j.inputs.vault != nil
	if judgesCitations && maySpend(nil) && ctx.Err() == nil {
		// The verdict counts the citations that are left unscored.
		_, err := VerifyCitations(ctx, stored, j.verifier, j.spec.TokenCap, maySpend, j.console.Messages)
		return true, err
	}
	return true, nil
}

func (j *job) Conclude(stored *store.Run) (*Outcome, error) { return Conclude(stored) }

func (j *job) Close() {
	if j.workspace != nil {
		_ = j.workspace.Close()
	}
}

// connect gives the trials their subject, and what the checks need. It makes no call.
func (j *job) connect() error {
	spec := j.spec
	if err := j.findSubject(); err != nil {
		return err
	}
	if spec.Verifier == "" && j.inputs.needsVerifier {
		return errors.New("some checks are in plain words, which only a model can decide; " +
			"name a cheap one with --verifier MODEL, or write them as `check: ...`")
	}
	if spec.Verifier != "" {
		var vault tree.Tree
		if j.inputs.vault != nil {
			vault = j.inputs.vault.Context
		}
		verifier, err := newVerifier(&spec.ABSettings, spec.Harness, vault, spec.Timeout)
		if err != nil {
			return err
		}
		j.verifier = verifier
	}
	if j.harness == nil && !j.inputs.runsCommands {
		return nil
	}
	workspace, err := spec.NewWorkspace(j.harness)
	if err != nil {
		return err
	}
	j.workspace = workspace
	return nil
}

func (j *job) findSubject() error {
	spec := j.spec
	if !spec.IsDirect() {
		harness, err := harnesses.Find(spec.Harness, spec.Command)
		if err != nil {
			return fmt.Errorf("%w; or an API: anthropic, openai", err)
		}
		j.harness = harness
		return nil
	}
	client, err := modelapi.New(spec.Harness, spec.BaseURL, spec.Timeout)
	if err != nil {
		return err
	}
	client.Prices = spec.Prices
	spec.BaseURL = client.URL // The run pins it, wherever it came from.
	j.subject = client
	return nil
}

// contract is the name under which the harness reads a vault's instructions. An API reads none.
func (j *job) contract() string {
	if j.harness == nil {
		return ""
	}
	return j.harness.Info().Contract
}

func (j *job) newManifest() (schemas.Manifest, error) {
	spec := j.spec
	manifest := schemas.Manifest{
		Migrate:  spec.Version,
		Demo:     spec.Demo,
		Arms:     arms(spec.Models),
		Settings: schemas.Settings{Harness: spec.Harness, Timeout: spec.Timeout.String()},
		Repeats:  spec.Repeats,
		Limits:   spec.Limits(),
		AB:       &spec.ABSettings,
	}
	if j.workspace == nil {
		return manifest, nil
	}
	var err error
	manifest.Settings, err = spec.Settings(j.workspace)
	return manifest, err
}

// auditVault refuses vault fixtures that no agent could pass.
func (j *job) auditVault(ctx context.Context) error {
	vault := j.inputs.vault
	if vault == nil {
		return nil
	}
	selected, err := vault.Select(j.spec.Only)
	if err != nil {
		return err
	}
	warnings, err := audit.Unpassable(ctx, j.workspace, vault, selected, store.Exists(j.spec.Dir))
	j.inputs.warnings = append(j.inputs.warnings, warnings...)
	return err
}

func (j *job) announce(manifest *schemas.Manifest) {
	if j.harness != nil {
		j.console.AnnounceReach(manifest, j.workspace)
	}
	warnings := slices.Concat(j.inputs.warnings, j.spec.Skipped)
	if j.spec.Demo {
		warnings = append(warnings, demoNotice)
	}
	for _, warning := range warnings {
		j.console.Terminal().Line(doc.Unsure, warning)
	}
}

func (j *job) attempter(stored *store.Run) (run.Attempter, error) {
	checker := &checker{inputs: j.inputs, workspace: j.workspace, verifier: j.verifier}
	if j.harness == nil {
		return &apiTrials{checker: checker, run: stored, subject: j.subject}, nil
	}
	return run.NewAgents(stored, j.workspace, j.inputs.suite, checker.gradeAgent)
}
