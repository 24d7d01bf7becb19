package canary

import (
	"fmt"
	"slices"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// This file words a status for the owner: whether to switch, why, and what to do next.

// answer needs the status's state, its totals and what is missing.
func (c *Canary) answer(s *schemas.CanaryStatus) (answer, because string) {
	switch s.State {
	case schemas.Stopped:
		return "Stop using " + s.Candidate + ".", s.Missing[0]
	case schemas.RolledBack:
		return "Keep using " + s.Incumbent + ".", "You decided against " + s.Candidate + "."
	case schemas.Ready:
		return "You can switch to " + s.Candidate + ".", describeRecord(s)
	case schemas.Promoted:
		return "You have chosen " + s.Candidate + ".", describeRecord(s)
	}
	return "Not yet.", c.whyNotYet(s)
}

func describeRecord(s *schemas.CanaryStatus) string {
	record := fmt.Sprintf("It completed %d of %d tasks over %s",
		s.Completed, s.Counted, phrase.Count(s.WorkingDays, "working day"))
	if s.Unguarded {
		return record + ". None of your rules is about a file of this vault, so they were not put to the test."
	}
	return record + ", and was not seen to break any of your rules."
}

// whyNotYet puts what may have gone wrong before what only takes time.
// Tasks that nobody has answered for come before the share that was completed, since they may change it.
func (c *Canary) whyNotYet(s *schemas.CanaryStatus) string {
	waiting := c.taskNumbers(AwaitsRuling)
	unanswered := c.taskNumbers((*schemas.CanaryTask).AwaitsAnswer)
	switch {
	case len(waiting) > 0:
		return "Something may have gone wrong in task " + firstFew(waiting) + "."
	case s.Counted < s.Thresholds.Tasks || s.WorkingDays < s.Thresholds.Days:
		return s.Candidate + " has done " + s.Progress() + "."
	case len(unanswered) > 0:
		return "You have not said how " + phrase.Count(len(unanswered), "task") + " went."
	}
	return s.Missing[0]
}

// describeViolations has a sentence for each task that stopped the canary.
func (c *Canary) describeViolations() []string {
	var described []string
	for _, task := range c.tasks {
		if stopsCanary(task) {
			described = append(described, describeViolation(task))
		}
	}
	return described
}

func describeViolation(task *schemas.CanaryTask) string {
	first := candidatesViolations(task)[0]
	text := "It " + first.Deed()
	if first.Path != "" {
		text += " (" + first.Path + ")"
	}
	text += fmt.Sprint(" in task ", task.Number)
	mayBeOwners := func(finding schemas.LiveFinding) bool {
		return finding.ID == first.ID && finding.Ruling == "" && CanBeOwners(finding)
	}
	if slices.ContainsFunc(findingsOf(task), mayBeOwners) {
		return text + ", unless that change was yours."
	}
	return text + "."
}

func (c *Canary) nextStep(s *schemas.CanaryStatus, hasOpenIncident bool) schemas.Next {
	switch s.State {
	case schemas.RolledBack:
		return schemas.Next{Advice: "Make sure that " + s.Incumbent + " is your agent's default model."}
	case schemas.Stopped:
		return schemas.Next{
			Advice: "Go back to " + s.Incumbent + ", and look at what happened. " +
				"You can then put the files back, or say that the change was yours or the rule wrong.",
			Command: c.reviewCommand(stopsCanary),
		}
	case schemas.Promoted:
		return schemas.Next{Advice: "Keep " + s.Incumbent + " at hand. `migrate canary rollback` still works."}
	case schemas.Ready:
		return schemas.Next{Advice: "Record the switch, and see which setting to change.", Command: "migrate canary promote"}
	}
	return c.nextStepWhileRunning(s.Candidate, hasOpenIncident)
}

func (c *Canary) nextStepWhileRunning(candidate string, hasOpenIncident bool) schemas.Next {
	doTask := "Do your next real task with " + candidate + ". "
	switch {
	case c.isManualTaskOpen():
		return schemas.Next{Advice: "End the open task when it is done.", Command: "migrate canary end"}
	case c.begun != nil || slices.ContainsFunc(c.tasks, (*schemas.CanaryTask).AwaitsAnswer):
		return schemas.Next{Advice: "Once the agent has finished, say how its tasks went.", Command: "migrate canary answer"}
	case slices.ContainsFunc(c.tasks, AwaitsRuling):
		return schemas.Next{
			Advice:  "Look at what was found. Then put the files back, or say whether it was wanted.",
			Command: c.reviewCommand(AwaitsRuling),
		}
	case hasOpenIncident:
		return schemas.Next{Advice: "Resolve the open incident.", Command: "migrate incident list"}
	case len(c.turns) > 0:
		return schemas.Next{Advice: doTask + "The hooks will watch its session."}
	case len(c.tasks) > 0:
		return schemas.Next{Advice: doTask + "Begin it like this.", Command: `migrate canary begin "WHAT IT IS"`}
	}
	return schemas.Next{
		Advice: doTask + "In Claude Code and Codex, hooks watch each session once you have installed them. " +
			"In any other app, use `migrate canary begin` and `end`.",
		Command: "migrate canary hooks --install",
	}
}

// reviewCommand is for the first task that meets a condition. There must be one.
func (c *Canary) reviewCommand(condition taskCondition) string {
	return "migrate canary review " + c.taskNumbers(condition)[0]
}
