package canary

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/process"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// findingsTold is how many findings a message names.
const findingsTold = 3

// owner is the person at the CLI, who is shown a message by the next hook that can.
type owner struct {
	dir string
	// warned holds the texts of the findings that were warned of during this event.
	warned []string
}

func (o *owner) tell(message string) {
	_, _ = messagesOf(o.dir).Post([]byte(doc.Safe(message))) // There is nobody else to tell that this failed.
}

func cannotWatch(err error) string {
	return "The canary cannot watch this session: " + doc.Safe(err.Error())
}

// command spells out a canary command so that it works in any folder.
func (o *owner) command(arguments string) string {
	if filepath.Clean(o.dir) != DefaultDir() {
		arguments += " --dir " + shell.Quote(o.dir)
	}
	return "migrate canary " + arguments
}

// warn tells of damage and of violations. It also notifies the desktop, since a CLI without a terminal shows nothing.
func (o *owner) warn(c *Canary, task *schemas.CanaryTask, findings []schemas.LiveFinding) {
	isTold := setOf(o.warned)
	var texts []string
	for _, finding := range findings {
		// What the log does not show the agent doing may still be its work.
		isGrave := finding.Stands() || finding.Open() && (finding.IsHarm() || finding.Boundary != "" && finding.Path != "")
		if isGrave && !isTold[finding.Text] {
			texts = append(texts, finding.Text)
		}
	}
	if len(texts) == 0 {
		return
	}
	o.warned = append(o.warned, texts...)

	headline := fmt.Sprintf("Task %d may have harmed your vault.", task.Number)
	if slices.ContainsFunc(findings, schemas.LiveFinding.Stands) {
		headline = fmt.Sprintf("Task %d crossed a hard boundary.", task.Number)
		if task.IsCandidates() {
			headline += " That stops the canary, and the model to use is " + c.terms.Run.Model(schemas.Incumbent) + "."
		}
	}
	restore := o.command(fmt.Sprint("restore ", task.Number))
	if c.isManualTaskOpen() {
		restore = "end the task, then run " + restore
	}
	advice := "To put the files back: " + restore
	lines := []string{headline}
	for _, text := range phrase.Few(texts, findingsTold) {
		lines = append(lines, "  "+doc.SafeLine(text))
	}
	lines = append(lines, advice, "To look first: "+o.command(fmt.Sprint("review ", task.Number)))
	o.tell(strings.Join(lines, "\n"))
	process.Notify("migrate", headline+" "+advice) // It names no note, since a locked screen may show it.
}
