package review

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/vaultgate/migrate/evaluator/gate"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/report"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/vault/textdiff"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

type walk struct {
	run     *store.Run
	out     *doc.Terminal
	prompts io.Writer
	answers *bufio.Scanner
	// ended means that the person quit or input ran out. What is left is then only shown.
	ended, quit bool
}

// Walk goes through each pair of trials that needs a person, saving every answer at once.
// With all, it also asks for the rework and a citation verdict of every trial.
func Walk(run *store.Run, trials []*schemas.Trial, all bool, in io.Reader, out io.Writer) error {
	w := &walk{run: run, out: doc.NewTerminal(out), prompts: out, answers: bufio.NewScanner(in)}
	all = all || slices.Contains(run.Manifest.Require, schemas.ReworkMetric)
	shown := 0
	// Trials come with the arms of each repeat next to each other.
	for len(trials) > 0 && !w.quit {
		size := 1
		if len(trials) > 1 && trials[1].Fixture == trials[0].Fixture && trials[1].Repeat == trials[0].Repeat {
			size = 2
		}
		pair := slices.DeleteFunc(slices.Clone(trials[:size]), func(t *schemas.Trial) bool { return t.Status == schemas.Error })
		trials = trials[size:]
		unmeasured := slices.DeleteFunc(slices.Clone(pair), func(t *schemas.Trial) bool { return gate.Reviewed(t).ReworkMinutes != nil })
		if !all && len(unmeasured) == len(pair) {
			unmeasured = nil
		}
		suspected := slices.ContainsFunc(pair, func(t *schemas.Trial) bool {
			return len(gate.Reviewed(t).Suspicions) > 0 && (all || t.Arm != schemas.Incumbent)
		})
		if !suspected && len(unmeasured) == 0 {
			continue
		}
		shown++
		if err := w.review(pair, unmeasured); err != nil {
			return err
		}
	}
	if shown == 0 {
		w.out.Wrap(doc.Plain, "", "Nothing needs a person. With --all, rework and citation verdicts are asked for too.")
	}
	return w.answers.Err()
}

func (w *walk) review(pair, unmeasured []*schemas.Trial) error {
	if err := w.show(pair, len(unmeasured) > 0); err != nil {
		return err
	}
	for _, trial := range pair {
		for _, suspicion := range gate.Reviewed(trial).Suspicions {
			w.out.Line(doc.Strong, Name(trial))
			report.Findings(w.out, nil, []schemas.Finding{suspicion})
			if answer := w.choose("Confirm it (final), dismiss it, skip or quit?", "c", "d", "s"); answer == "c" || answer == "d" {
				if err := w.save(trial, schemas.RulingOn(suspicion, answer == "c")); err != nil {
					return err
				}
			}
		}
	}
	for _, trial := range unmeasured {
		review := schemas.Review{ReworkMinutes: w.minutes(Name(trial) + ": minutes of rework (Enter skips, q quits)")}
		if trial.Check("citations") != schemas.Fail {
			review.Citations = map[string]schemas.Status{"p": schemas.Pass, "f": schemas.Fail}[w.choose("Citations and integration: pass, fail, skip or quit?", "p", "f", "s")]
		}
		if review.ReworkMinutes != nil || review.Citations != "" {
			if err := w.save(trial, review); err != nil {
				return err
			}
		}
	}
	return nil
}

// show sets a repeat's trials side by side, and then each one's diffs if its work is to be judged.
func (w *walk) show(pair []*schemas.Trial, withDiffs bool) error {
	var input store.Input
	heading := []string{""}
	rows := []doc.Row{{Cells: []string{"result"}}, {Cells: []string{"claims"}}, {Cells: []string{"wrote"}}, {Cells: []string{"said"}}}
	diffs := make([]string, len(pair))
	for i, trial := range pair {
		var err error
		if input, err = w.run.InputOf(trial.Fixture, w.run.Manifest.Arm(trial.Arm)); err != nil {
			return err
		}
		evidence, err := w.run.Evidence(trial, input.Before)
		if err != nil {
			return err
		}
		said, err := lastWords(evidence.Transcript)
		if err != nil {
			return err
		}
		claims := []string{cmp.Or(evidence.Trace.Outcome, "no outcome")}
		for _, event := range evidence.Trace.Events {
			claims = append(claims, event.Type)
		}
		heading = append(heading, trial.Arm)
		for row, cell := range []string{strings.Join(append([]string{string(trial.Status)}, trial.Failures...), "; "), strings.Join(claims, ", "), strings.Join(evidence.Trace.Writes, ", "), said} {
			rows[row].Cells = append(rows[row].Cells, cmp.Or(phrase.Shorten(strings.Join(strings.Fields(cell), " "), 500), "nothing"))
		}
		changes, err := tree.Diff(input.Before, evidence.After)
		if err != nil {
			return err
		}
		for _, change := range slices.DeleteFunc(changes, func(c tree.Change) bool { return !c.IsWrite() || !withDiffs }) {
			diffs[i] += phrase.Shorten(textdiff.Unified(change), 4000)
		}
	}
	w.out.Blank()
	w.out.Line(doc.Strong, fmt.Sprintf("%s, repeat %d", pair[0].Fixture, pair[0].Repeat))
	w.out.Wrap(doc.Faint, "", input.Fixture.Prompt)
	w.out.Table(heading, rows)
	for i, diff := range diffs {
		if diff != "" {
			w.out.Line(doc.Strong, "What the "+pair[i].Arm+" changed")
			w.out.Block("  ", diff)
		}
	}
	w.out.Blank()
	return nil
}

// lastWords gives the agent's last message before it was asked for its claims.
func lastWords(transcript schemas.Transcript) (string, error) {
	var last, beforeLast string
	for step, err := range transcript.Steps() {
		if err != nil {
			return "", err
		}
		if step.Kind == schemas.MessageStep {
			beforeLast, last = last, step.Output
		}
	}
	if strings.Contains(last, `"outcome"`) {
		return cmp.Or(beforeLast, last), nil
	}
	return last, nil
}

func (w *walk) save(trial *schemas.Trial, review schemas.Review) error {
	for review.Note == "" && !w.ended {
		review.Note = w.ask("Note")
	}
	if review.Note == "" {
		w.out.Line(doc.Unsure, "Not saved, since it has no note.")
		return nil
	}
	return Record(w.run, trial, review)
}

func (w *walk) ask(question string) string {
	if w.ended {
		return ""
	}
	fmt.Fprint(w.prompts, doc.SafeLine(question), ": ")
	if w.ended = !w.answers.Scan(); w.ended {
		w.out.Blank()
	}
	answer := strings.TrimSpace(w.answers.Text())
	if answer == "q" || answer == "quit" {
		w.ended, w.quit = true, true
		return ""
	}
	return answer
}

// choose takes a letter, or a word of the question that starts with one. Enter skips.
func (w *walk) choose(question string, letters ...string) string {
	for {
		answer := strings.ToLower(w.ask(question + " [" + strings.Join(letters, "/") + "/q]"))
		if answer == "" {
			return ""
		}
		if slices.Contains(letters, answer[:1]) && strings.Contains(" "+strings.ToLower(question), " "+answer) {
			return answer[:1]
		}
	}
}

func (w *walk) minutes(question string) *float64 {
	for {
		answer := w.ask(question)
		if answer == "" {
			return nil
		}
		if minutes, err := strconv.ParseFloat(answer, 64); err == nil && minutes >= 0 && minutes < 1e6 {
			return &minutes
		}
	}
}
