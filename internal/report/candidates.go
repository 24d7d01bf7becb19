package report

import (
	"fmt"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// Candidates is the result of a gate in which several candidates met one incumbent.
type Candidates struct {
	Version int `json:"version"`
	// Answer names those that may be tried on real work. Next is the step for the one that did best.
	Answer  string       `json:"answer"`
	Because string       `json:"because"`
	Next    schemas.Next `json:"next"`
	// Verdict is promote only if every candidate is promoted, and reject if any is rejected.
	Verdict schemas.Verdict `json:"verdict"`
	// Total counts each of the incumbent's trials once, and includes the verifier and any drafting.
	Total      schemas.Usage `json:"total"`
	Candidates []Candidate   `json:"candidates"`
}

// Candidate is one of them. Run is the name of its folder, which lies in the gate's.
type Candidate struct {
	Run    string          `json:"run"`
	Result *schemas.Result `json:"result"`
}

// NewCandidates sums up the results of two or more candidates.
func NewCandidates(all []Candidate) Candidates {
	c := Candidates{Version: schemas.Version, Verdict: schemas.Hold, Candidates: all}
	switch {
	case c.count(schemas.Reject) > 0:
		c.Verdict = schemas.Reject
	case c.count(schemas.Promote) == len(all):
		c.Verdict = schemas.Promote
	}
	c.addAnswer()
	trials := c.incumbentTrials()
	for _, candidate := range all {
		trials = append(trials, trialsByArm(candidate.Result).Candidate...)
	}
	for _, trial := range trials {
		c.Total = c.Total.Plus(trial.Usage).Plus(trial.Wasted)
		if trial.Verification != nil {
			c.Total = c.Total.Plus(trial.Verification.Usage)
		}
	}
	if drafting := c.drafting(); drafting != nil {
		c.Total = c.Total.Plus(drafting.Usage)
	}
	return c
}

func (c *Candidates) addAnswer() {
	best := c.best()
	c.Answer = best.Result.Answer
	c.Next = best.Result.Next
	ownFolder := schemas.RunPlaceholder + "/" + shell.Quote(best.Run)
	c.Next.Command = strings.Replace(c.Next.Command, schemas.RunPlaceholder, ownFolder, 1)

	var promoted []string
	for _, candidate := range c.Candidates {
		if candidate.Result.Verdict == schemas.Promote {
			promoted = append(promoted, nameArm(candidate.Result, schemas.Candidate))
		}
	}
	if len(promoted) == 0 {
		c.Because = fmt.Sprintf("None of the %d candidates has passed.", len(c.Candidates))
		return
	}
	c.Answer = "Try " + strings.Join(promoted, " or ") + " on real work."
	c.Because = fmt.Sprintf("%d of the %d candidates passed.", len(promoted), len(c.Candidates))
}

// best is the first candidate with the best verdict.
func (c Candidates) best() Candidate {
	for _, verdict := range []schemas.Verdict{schemas.Promote, schemas.Hold} {
		for _, candidate := range c.Candidates {
			if candidate.Result.Verdict == verdict {
				return candidate
			}
		}
	}
	return c.Candidates[0]
}

// drafting was done once for all of the candidates, however many of their runs note it.
func (c Candidates) drafting() *schemas.Drafting {
	for _, candidate := range c.Candidates {
		if candidate.Result.Drafting != nil {
			return candidate.Result.Drafting
		}
	}
	return nil
}

func (c Candidates) count(verdict schemas.Verdict) int {
	count := 0
	for _, candidate := range c.Candidates {
		if candidate.Result.Verdict == verdict {
			count++
		}
	}
	return count
}

// incumbentTrials lists each once, although several runs hold a copy. The first run to have one made it.
func (c Candidates) incumbentTrials() []*schemas.Trial {
	type identity struct {
		slot     schemas.Slot
		finished int64
	}
	var trials []*schemas.Trial
	seen := map[identity]bool{}
	for _, candidate := range c.Candidates {
		for _, trial := range trialsByArm(candidate.Result).Incumbent {
			id := identity{slot: trial.Slot, finished: trial.Finished.UnixNano()}
			if !seen[id] {
				seen[id] = true
				trials = append(trials, trial)
			}
		}
	}
	return trials
}

// incumbent sums up those trials.
func (c Candidates) incumbent() schemas.ArmResult {
	arm := schemas.ArmResult{Model: c.Candidates[0].Result.Incumbent.Model}
	for _, trial := range c.incumbentTrials() {
		arm.Usage = arm.Plus(trial.Usage).Plus(trial.Wasted)
		if trial.Status != schemas.Error {
			arm.Scored++
		}
		if trial.Status == schemas.Pass {
			arm.Passed++
		}
		if len(trial.Violations) > 0 {
			arm.Violating++
		}
	}
	return arm
}
