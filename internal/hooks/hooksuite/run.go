package hooksuite

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/vaultgate/migrate/internal/process"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// runner is what all the fixtures of one run share.
type runner struct {
	root string
	bash string
	// scratch holds each fixture's state folder.
	scratch string
	// start is the time at which each fixture's clock starts.
	start time.Time
}

// result is a fixture's verdict, with the warnings about its steps.
type result struct {
	schemas.HookVerdict
	warnings []stepWarning
}

type stepWarning struct{ step, text string }

// Run plays every fixture, up to jobs at a time. The report's order does not depend on that.
func (s *Suite) Run(ctx context.Context, jobs int) (*schemas.HookReport, error) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		return nil, fmt.Errorf("hooks are run through bash: %w", err)
	}
	scratch, err := os.MkdirTemp("", "migrate-hooks-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	// Each process group ends with its step. Looking for what left its group is slow, so it is done once.
	defer process.KillWithin(scratch)

	r := runner{root: s.root, bash: bash, scratch: scratch, start: time.Now()}
	results, err := r.playAll(ctx, s.hooks, jobs)
	if err != nil {
		return nil, err
	}
	return s.report(results), nil
}

func (r runner) playAll(ctx context.Context, hooks []*hook, jobs int) ([]*result, error) {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(jobs)
	var results []*result
	for _, h := range hooks {
		complaint, parses := r.checkSyntax(groupCtx, h)
		for _, f := range h.fixtures {
			result := &result{HookVerdict: schemas.HookVerdict{Hook: h.name, Name: f.name}}
			results = append(results, result)
			if parses {
				group.Go(func() error { return r.play(groupCtx, h, f, result) })
			} else {
				result.Detail = brokenHook
				result.Output = phrase.Shorten(complaint, shownOutputBytes)
			}
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	// A syntax check that was interrupted must not be reported as a broken hook.
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return results, nil
}

// checkSyntax has bash read a hook without running it, because a syntax error exits 2 just as a block does.
func (r runner) checkSyntax(ctx context.Context, h *hook) (complaint string, ok bool) {
	args := []string{"-n", "-O", "extglob"}
	if h.Command != "" {
		args = append(args, "-c", h.Command)
	} else {
		args = append(args, h.script())
	}
	check := exec.CommandContext(ctx, r.bash, args...)
	check.Dir = r.root
	output, err := check.CombinedOutput()
	return string(output), err == nil
}

func (s *Suite) report(results []*result) *schemas.HookReport {
	report := &schemas.HookReport{LeftOut: s.leftOut}
	report.Warnings = append(report.Warnings, s.warnings...)
	report.Warnings = append(report.Warnings, mergeWarnings(results)...)
	for _, result := range results {
		report.Fixtures = append(report.Fixtures, result.HookVerdict)
		if result.Passed {
			report.Passed++
		} else {
			report.Failed++
		}
	}
	addAdvice(report)
	return report
}

// mergeWarnings gives one line for all of a hook's steps that have the same warning.
func mergeWarnings(results []*result) []string {
	type kind struct{ hook, text string }
	var kinds []kind // In the order in which they first came.
	stepsOf := map[kind][]string{}
	for _, result := range results {
		for _, warning := range result.warnings {
			k := kind{hook: result.Hook, text: warning.text}
			if len(stepsOf[k]) == 0 {
				kinds = append(kinds, k)
			}
			stepsOf[k] = append(stepsOf[k], warning.step)
		}
	}
	var lines []string
	for _, k := range kinds {
		steps := stepsOf[k]
		where := k.hook + "/" + steps[0]
		if len(steps) > 1 {
			where += fmt.Sprintf(" and %d more", len(steps)-1)
		}
		lines = append(lines, where+": "+k.text)
	}
	return lines
}
