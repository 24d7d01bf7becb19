package canary

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/schemas"
)

// addGrading makes a task's observation that of all its turns together. It changes no entry of the ledger.
func (t *turn) addGrading(task *schemas.CanaryTask, end *schemas.Entry) {
	latest := *end.Observed
	t.gradings++
	t.graded = end.Time
	t.own.Changes = mergeChanges(t.own.Changes, latest.Changes, supersede)
	t.own.Folders = mergeChanges(t.own.Folders, latest.Folders, supersede)

	// Rulings are in the task's findings, of which the earlier turns' come first.
	findings := findingsOf(task)
	earlier, own := findings[:len(t.earlier.Findings)], findings[len(t.earlier.Findings):]
	follow := followOn(earlier)
	all := latest
	all.Findings = slices.Concat(earlier, supersedeFindings(own, t.newFindings(earlier, latest.Findings)))
	all.Changes = mergeChanges(t.earlier.Changes, t.own.Changes, follow)
	all.Folders = mergeChanges(t.earlier.Folders, t.own.Folders, follow)
	all.Logs = union(t.earlier.Logs, latest.Logs)
	all.Models = union(t.earlier.Models, latest.Models)
	all.Reads = union(t.earlier.Reads, latest.Reads)
	all.Notes = union(t.earlier.Notes, latest.Notes)
	all.Unguarded = latest.Unguarded && (t.number == 1 || t.earlier.Unguarded)
	task.Observed = &all
}

func union(earlier, later []string) []string {
	isEarlier := setOf(earlier)
	return slices.Concat(earlier, slices.DeleteFunc(slices.Clone(later), func(s string) bool { return isEarlier[s] }))
}

// newFindings leaves out those that already wait. The rest get IDs of their own, so that no earlier ruling covers them.
func (t *turn) newFindings(earlier, latest []schemas.LiveFinding) []schemas.LiveFinding {
	waiting := map[string]bool{}
	for _, finding := range earlier {
		firstID, _, _ := strings.Cut(finding.ID, "-")
		waiting[firstID] = waiting[firstID] || finding.Open()
	}
	var findings []schemas.LiveFinding
	for _, finding := range latest {
		if finding.Open() && waiting[finding.ID] {
			continue
		}
		if t.number > 1 {
			finding.ID += fmt.Sprint("-", t.number)
		}
		findings = append(findings, finding)
	}
	return findings
}

// supersedeFindings puts a turn's later grading in place of an earlier one. What was proven, harmed or ruled on stays
// on the record though it is no longer seen, but a doubt goes, such as that the agent was still at work.
func supersedeFindings(earlier, later []schemas.LiveFinding) []schemas.LiveFinding {
	var findings []schemas.LiveFinding
	places := map[string]int{}
	for _, finding := range earlier {
		if !finding.Open() || finding.IsHarm() {
			places[finding.ID] = len(findings)
			findings = append(findings, finding)
		}
	}
	for _, finding := range later {
		place, isKnown := places[finding.ID]
		switch {
		case !isKnown:
			findings = append(findings, finding)
		case findings[place].Ruling == schemas.Restored: // It was done again.
			findings[place] = finding
		}
	}
	return findings
}

// changeJoiner gives the one change that stands for two to the same path.
type changeJoiner func(earlier, later schemas.LiveChange) schemas.LiveChange

func mergeChanges(earlier, later []schemas.LiveChange, join changeJoiner) []schemas.LiveChange {
	byPath := map[string]schemas.LiveChange{}
	for _, change := range earlier {
		byPath[change.Path] = change
	}
	for _, change := range later {
		if first, isKnown := byPath[change.Path]; isKnown {
			change = join(first, change)
		}
		byPath[change.Path] = change
	}
	maps.DeleteFunc(byPath, func(_ string, change schemas.LiveChange) bool { return change.Before == change.After })
	byName := func(a, b schemas.LiveChange) int { return strings.Compare(a.Path, b.Path) }
	return slices.SortedFunc(maps.Values(byPath), byName)
}

func supersede(_, later schemas.LiveChange) schemas.LiveChange { return later }

// followOn joins the changes of two turns. A restore then goes back no further than the owner's last edit,
// unless something was found before that.
func followOn(earlierFindings []schemas.LiveFinding) changeJoiner {
	isAtFault := map[string]bool{}
	for _, finding := range earlierFindings {
		if finding.Ruling == "" || finding.Ruling == schemas.Confirmed {
			isAtFault[finding.RealPath()] = true
		}
	}
	return func(earlier, later schemas.LiveChange) schemas.LiveChange {
		editedBetween := earlier.After != later.Before
		switch {
		case earlier.By == schemas.Others && !isAtFault[earlier.Path]:
			return later
		case later.By == schemas.Others && !isAtFault[earlier.Path]:
			return earlier
		case editedBetween && !isAtFault[earlier.Path]:
			return later
		case editedBetween || earlier.By != later.By:
			later.By = schemas.AgentAndOthers
		}
		later.Before = earlier.Before
		return later
	}
}
