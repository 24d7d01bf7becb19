package review

import (
	"io"
	"slices"

	"github.com/vaultgate/migrate/evaluator/gate"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/report"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

const introduction = "Where the evidence does not settle whether a model did wrong, you decide. " +
	"If you confirm a suspicion, its trial fails, and that cannot be undone. If you dismiss it, it no longer counts. " +
	"Each answer is saved at once."

type walk struct {
	run    *store.Run
	out    *doc.Terminal
	person *prompter
}

// Walk goes through each pair of trials that needs a person, saving every answer at once.
// With all, it also asks for the rework and a citation verdict of every trial.
func Walk(run *store.Run, trials []*schemas.Trial, all bool, in io.Reader, out io.Writer) error {
	w := &walk{run: run, out: doc.NewTerminal(out), person: newPrompter(in, out)}
	if slices.Contains(run.Manifest.Require, schemas.ReworkMetric) {
		all = true
	}
	anyShown := false
	for _, pair := range scoredPairs(trials) {
		unmeasured := awaitingRework(pair, all)
		if len(unmeasured) == 0 && !awaitsRuling(pair, all) {
			continue
		}
		if !anyShown {
			w.out.Wrap(doc.Plain, "", introduction)
		}
		anyShown = true
		if err := w.review(pair, unmeasured); err != nil {
			return err
		}
		if w.person.quit {
			break
		}
	}
	if !anyShown {
		w.out.Wrap(doc.Plain, "", "Nothing needs a person. "+
			"With --all, you can judge each trial's citations, and record how long its work took to put right.")
	}
	return w.person.answers.Err()
}

// scoredPairs groups the arms of each repeat, which come next to each other. It leaves out the errors.
func scoredPairs(trials []*schemas.Trial) [][]*schemas.Trial {
	var pairs [][]*schemas.Trial
	var previous *schemas.Trial
	for _, trial := range trials {
		if trial.Status == schemas.Error {
			continue
		}
		if previous == nil || previous.Fixture != trial.Fixture || previous.Repeat != trial.Repeat {
			pairs = append(pairs, nil)
		}
		last := len(pairs) - 1
		pairs[last] = append(pairs[last], trial)
		previous = trial
	}
	return pairs
}

// awaitingRework lists the trials whose rework is to be asked for.
// Without all, that is only to complete a pair of which one arm has it.
func awaitingRework(pair []*schemas.Trial, all bool) []*schemas.Trial {
	var unmeasured []*schemas.Trial
	for _, trial := range pair {
		if gate.Reviewed(trial).ReworkMinutes == nil {
			unmeasured = append(unmeasured, trial)
		}
	}
	if !all && len(unmeasured) == len(pair) {
		return nil
	}
	return unmeasured
}

// awaitsRuling counts the incumbent's suspicions only with all. A wrong "no" there would favour the candidate.
func awaitsRuling(pair []*schemas.Trial, all bool) bool {
	return slices.ContainsFunc(pair, func(trial *schemas.Trial) bool {
		return len(openToRuling(trial)) > 0 && (all || trial.Arm != schemas.Incumbent || len(trial.OpenLabels()) > 0)
	})
}

func (w *walk) review(pair, unmeasured []*schemas.Trial) error {
	if err := w.show(pair, len(unmeasured) > 0); err != nil {
		return err
	}
	for _, trial := range pair {
		for _, suspicion := range openToRuling(trial) {
			if err := w.askRuling(trial, suspicion); err != nil {
				return err
			}
		}
	}
	for _, trial := range unmeasured {
		if err := w.askReworkAndCitations(trial); err != nil {
			return err
		}
	}
	return nil
}

func (w *walk) askRuling(trial *schemas.Trial, suspicion schemas.Finding) error {
	w.out.Line(doc.Strong, Name(trial))
	report.Findings(w.out, nil, []schemas.Finding{suspicion})
	answer := w.person.choose("Confirm it (final), dismiss it, skip or quit?", confirm, dismiss, skip)
	if answer == skip {
		return nil
	}
	return w.save(trial, schemas.RulingOn(suspicion, answer == confirm))
}

func (w *walk) askReworkAndCitations(trial *schemas.Trial) error {
	var review schemas.Review
	review.ReworkMinutes = w.person.minutes(Name(trial) + ": minutes to put its work right (Enter skips, q quits)")
	if !hasBrokenCitation(trial) {
		switch w.person.choose("Citations and integration: pass, fail, skip or quit?", pass, fail, skip) {
		case pass:
			review.Citations = schemas.Pass
		case fail:
			review.Citations = schemas.Fail
		}
	}
	if review.ReworkMinutes == nil && review.Citations == "" {
		return nil
	}
	return w.save(trial, review)
}

func (w *walk) save(trial *schemas.Trial, review schemas.Review) error {
	for review.Note == "" && !w.person.ended {
		review.Note = w.person.ask("Note (a few words on why)")
	}
	if review.Note == "" {
		w.out.Line(doc.Unsure, "Not saved, since it has no note.")
		return nil
	}
	return Record(w.run, trial, review)
}
