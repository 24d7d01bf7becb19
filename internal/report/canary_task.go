package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

// Beyond this many findings, each is only named.
const liveFindingsShown = 20

// LiveTask shows what watching a task found, with its evidence.
func LiveTask(t *doc.Terminal, task *schemas.CanaryTask) {
	outcome := cmp.Or(task.Outcome, "not answered")
	if task.Standing == schemas.Unfinished {
		outcome = "not ended"
	}
	standing := string(task.Standing)
	if task.Standing == schemas.Verified { // The word alone would seem to call the work good.
		standing += " as the new model's work"
	}
	t.Wrap(doc.Strong, "", fmt.Sprintf("Task %d: %s, %s", task.Number, outcome, standing))
	if task.Observed == nil {
		return
	}
	t.Wrap(doc.Plain, "", describeObservation(task))
	for _, note := range task.Observed.Notes {
		t.Wrap(doc.Plain, "", note)
	}
	for i, finding := range task.Observed.Findings {
		if i >= liveFindingsShown {
			t.Line(doc.Plain, fmt.Sprintf("[%s] %s", findingLabel(finding), finding.Text))
			continue
		}
		writeLiveFinding(t, finding)
	}
}

func describeObservation(task *schemas.CanaryTask) string {
	observed := task.Observed
	text := fmt.Sprintf("Files changed: %d.", len(observed.Changes))
	if len(observed.Logs) == 0 {
		text += " No log was found, so reads were not observed and the model is not known."
	} else {
		models := cmp.Or(strings.Join(observed.Models, " and "), "no model's name")
		text += " The log shows " + models + "."
	}
	if fellBack(task) {
		text += " It counts as falling back."
	}
	return text
}

func writeLiveFinding(t *doc.Terminal, finding schemas.LiveFinding) {
	switch {
	case finding.Stands():
		Findings(t, []schemas.Finding{finding.Finding}, nil)
	case finding.Open():
		Findings(t, nil, []schemas.Finding{finding.Finding})
	default:
		t.Wrap(doc.Faint, "", fmt.Sprintf("[%s] %s", finding.Ruling, finding.Text))
	}
}
