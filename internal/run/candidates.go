package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/vault/shell"
)

// CandidateDirs gives the folder in dir of each candidate's run. With none given, they are those that dir holds.
func CandidateDirs(dir string, candidates []ArmSpec) ([]string, error) {
	if store.Exists(dir) {
		return nil, fmt.Errorf("%s is the run of one candidate, and cannot take several; "+
			"name a new folder with --out, and take its incumbent's trials with --reuse", dir)
	}
	var dirs []string
	for i, candidate := range candidates {
		dirs = append(dirs, filepath.Join(dir, fmt.Sprintf("%d-%s", i+1, folderName(candidate.Model))))
	}
	if !store.HoldsCandidates(dir) {
		return dirs, nil
	}
	stored, err := store.CandidateRuns(dir)
	if err == nil && len(candidates) > 0 && !slices.Equal(dirs, stored) {
		return nil, refusal(dir+" was started with other candidates, or in another order", stored,
			"leave out --candidate to go on with those, or start afresh with another --out")
	}
	return stored, err
}

// folderName is as much of a model's name as any file system takes.
func folderName(model string) string {
	const longest = 60
	name := regexp.MustCompile(`[^A-Za-z0-9._-]+`).ReplaceAllString(model, "-")
	return cmp.Or(strings.Trim(name[:min(len(name), longest)], "-."), "candidate")
}

// rivalJobs are the gates of several candidates, which share an incumbent and their limits.
type rivalJobs []*gateJob

// newRivalJobs takes specs that differ only in their candidate and its folder, which lies in dir.
func newRivalJobs(dir string, specs []*Spec, console Console) (rivalJobs, error) {
	if err := checkNamedKeys(specs...); err != nil {
		return nil, err
	}
	resumeCommand := console.ResumeCommand
	console.ResumeCommand = func(_ string, stopped StopKind) string { return resumeCommand(dir, stopped) }
	anyHasEndpoint := slices.ContainsFunc(specs, (*Spec).hasEndpoint)
	anyUsesCommand := slices.ContainsFunc(specs, (*Spec).usesCommand)
	var jobs rivalJobs
	seen := map[ArmSpec]bool{}
	for _, spec := range specs {
		candidate := spec.resolved(spec.candidateArm())
		if seen[candidate] {
			return nil, fmt.Errorf("--candidate %s is given twice; name each once", spec.candidateArm())
		}
		seen[candidate] = true
		spec.hasRivals = true
		spec.rivalHasEndpoint = anyHasEndpoint
		spec.Unnamed = false // What it would say is about one candidate's run.
		if anyUsesCommand && !spec.usesCommand() {
			spec.Command = ""
		}
		jobs = append(jobs, &gateJob{spec: spec, console: console})
	}
	return jobs, nil
}

func (r rivalJobs) close() {
	for _, job := range r {
		job.Close()
	}
}

// GateSeveral runs each candidate in turn against one set of the incumbent's trials, or goes on with that.
// All are planned and begun before any is filled, so that a mistake in the last costs nothing.
func GateSeveral(ctx context.Context, dir string, specs []*Spec, console Console) (*Table, error) {
	jobs, err := newRivalJobs(dir, specs, console)
	if err != nil {
		return nil, err
	}
	defer jobs.close()
	var dirs []string
	for _, job := range jobs {
		if _, err := job.Plan(ctx); err != nil {
			return nil, explainFullDisk(err)
		}
		dirs = append(dirs, job.spec.Dir)
	}
	if err := store.BeginCandidates(dir, dirs); err != nil {
		return nil, explainFullDisk(err)
	}
	var runs []*store.Run
	for _, job := range jobs {
		run, err := store.Gate.Acquire(job.spec.Dir)
		if err != nil {
			return nil, explainFullDisk(err)
		}
		defer run.Release() // All stay locked, or a second process could pay for the incumbent again.
		if err := job.plan.begin(run); err != nil {
			return nil, explainFullDisk(err)
		}
		if err := job.saveCandidateTrees(run); err != nil {
			return nil, explainFullDisk(err)
		}
		runs = append(runs, run)
	}
	if err := jobs.fill(ctx, runs); err != nil {
		return nil, fmt.Errorf("%w\nfor each candidate's verdict so far: migrate report %s", err, shell.Quote(dir))
	}
	return ReadTable(dir)
}

// fill goes on after one candidate's error, or a model that does not exist would keep the rest from a verdict.
func (r rivalJobs) fill(ctx context.Context, runs []*store.Run) error {
	var failures []error
	for i, job := range r {
		var fillErr error
		if ctx.Err() == nil {
			heading := fmt.Sprintf("Candidate %d of %d: %s", i+1, len(r), job.spec.candidateArm())
			job.console.Terminal().Line(doc.Strong, heading)
			_, fillErr = job.Fill(ctx, runs[i])
		}
		_, concludeErr := job.Conclude(runs[i])
		if err := cmp.Or(fillErr, concludeErr); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", job.spec.candidateArm(), explainFullDisk(err)))
		}
	}
	return errors.Join(failures...)
}
