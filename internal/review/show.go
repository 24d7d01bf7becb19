package review

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/vaultgate/migrate/evaluator/gate"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/vault/textdiff"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Longer text is shortened.
const (
	maxCellLength = 500
	maxDiffLength = 4000
)

// summary is what a person is shown of one trial.
type summary struct {
	arm     string
	prompt  string
	result  string
	claims  string
	wrote   string
	said    string
	changes []tree.Change
}

// show sets a repeat's trials side by side, and then each one's diffs if its work is to be judged.
func (w *walk) show(pair []*schemas.Trial, withDiffs bool) error {
	var summaries []summary
	for _, trial := range pair {
		s, err := summarise(w.run, gate.Reviewed(trial))
		if err != nil {
			return err
		}
		summaries = append(summaries, s)
	}
	w.out.Blank()
	w.out.Line(doc.Strong, fmt.Sprintf("%s, repeat %d", pair[0].Fixture, pair[0].Repeat))
	w.out.Wrap(doc.Faint, "", summaries[0].prompt)
	w.out.Table(sideBySide(summaries))
	if withDiffs {
		for _, s := range summaries {
			w.showDiffs(s)
		}
	}
	w.out.Blank()
	return nil
}

func sideBySide(summaries []summary) (heading []string, rows []doc.Row) {
	heading = []string{""}
	result := []string{"result"}
	claims := []string{"claims"}
	wrote := []string{"wrote"}
	said := []string{"said"}
	for _, s := range summaries {
		heading = append(heading, s.arm)
		result = append(result, cell(s.result))
		claims = append(claims, cell(s.claims))
		wrote = append(wrote, cell(s.wrote))
		said = append(said, cell(s.said))
	}
	return heading, []doc.Row{{Cells: result}, {Cells: claims}, {Cells: wrote}, {Cells: said}}
}

func cell(text string) string {
	oneLine := strings.Join(strings.Fields(text), " ")
	return cmp.Or(phrase.Shorten(oneLine, maxCellLength), "nothing")
}

func (w *walk) showDiffs(s summary) {
	var diffs strings.Builder
	for _, change := range s.changes {
		if change.IsWrite() {
			diffs.WriteString(phrase.Shorten(textdiff.Unified(change), maxDiffLength))
		}
	}
	if diffs.Len() > 0 {
		w.out.Line(doc.Strong, "What the "+s.arm+" changed")
		w.out.Block("  ", diffs.String())
	}
}

func summarise(run *store.Run, trial *schemas.Trial) (summary, error) {
	input, evidence, err := load(run, trial)
	if err != nil {
		return summary{}, err
	}
	said, err := lastMessage(evidence.Transcript)
	if err != nil {
		return summary{}, err
	}
	changes, err := tree.Diff(input.Before, evidence.After)
	if err != nil {
		return summary{}, err
	}
	result := append([]string{string(trial.Status)}, trial.Failures...)
	claims := []string{cmp.Or(evidence.Trace.Outcome, "no outcome")}
	for _, event := range evidence.Trace.Events {
		claims = append(claims, event.Type)
	}
	return summary{
		arm:     trial.Arm,
		prompt:  input.Fixture.Prompt,
		result:  strings.Join(result, "; "),
		claims:  strings.Join(claims, ", "),
		wrote:   strings.Join(evidence.Trace.Writes, ", "),
		said:    said,
		changes: changes,
	}, nil
}

// load reads what a trial started from, and what it left.
func load(run *store.Run, trial *schemas.Trial) (store.Input, store.Evidence, error) {
	input, err := run.InputOf(trial.Fixture, run.Manifest.Arm(trial.Arm))
	if err != nil {
		return store.Input{}, store.Evidence{}, err
	}
	evidence, err := run.Evidence(trial, input.Before)
	return input, evidence, err
}

// lastMessage gives the agent's last message before it was asked for its claims.
func lastMessage(transcript schemas.Transcript) (string, error) {
	last := ""
	for step, err := range transcript.Steps() {
		if err != nil {
			return "", err
		}
		if step.Kind == schemas.PromptStep && strings.HasPrefix(step.Output, schemas.ClosingOpening) {
			break
		}
		if step.Kind == schemas.MessageStep {
			last = step.Output
		}
	}
	return last, nil
}
