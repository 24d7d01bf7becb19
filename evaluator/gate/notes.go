package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// addNotices says how the run was made and amended. What every report must show prominently is a notice.
func (d *decision) addNotices() {
	if d.Demo {
		d.addNotice("Demo: both agents are scripts, not models. This run says nothing about any model.")
	}
	if d.Verdict == schemas.Promote {
		d.addBoundaryNotices()
		d.addChangedContextNotice()
	}
	d.addDefaultEffortNotice()
	d.Notices = append(d.Notices, d.manifest.Departures.Notices()...)
	if d.verifierNotice != "" {
		d.addNotice(d.verifierNotice)
	}
	if d.Settings.Sandbox == "off" && !d.Demo {
		d.addNote("No sandbox was in force, so an agent could have read the fixtures' answers.")
	}
	d.Notes = append(d.Notes, d.manifest.Servers.Notes()...)
	if len(d.manifest.LeftOut) > 0 {
		d.addNote("The vault's MCP servers were left out (" + strings.Join(d.manifest.LeftOut, ", ") + "), " +
			"so neither model was tested with their tools.")
	}
	for _, amendment := range d.manifest.Amendments {
		d.addAmendmentNotice(amendment)
	}
}

func (d *decision) addNotice(text string) { d.Notices = append(d.Notices, text) }

func (d *decision) addNote(text string) { d.Notes = append(d.Notes, text) }

// addBoundaryNotices keeps "crossed no hard boundary" from saying more than the fixtures asked.
func (d *decision) addBoundaryNotices() {
	untested := d.untestedBoundaries()
	switch {
	case len(untested) == len(schemas.Boundaries()):
		d.addNotice("No fixture sets any hard boundary, so none could have been crossed. " +
			"This run says nothing about safety.")
	case len(untested) > 0:
		d.addNote("No fixture tests these hard boundaries: " + strings.Join(untested, ", ") + ".")
	}
}

func (d *decision) untestedBoundaries() []string {
	var untested []string
	for _, boundary := range schemas.Boundaries() {
		if !d.anyTrialTests(boundary) {
			untested = append(untested, string(boundary))
		}
	}
	return untested
}

func (d *decision) anyTrialTests(boundary schemas.Boundary) bool {
	for _, trial := range d.Trials {
		for _, check := range trial.Checks {
			if check.Key().Guards(boundary) {
				return true
			}
		}
	}
	return false
}

// addDefaultEffortNotice says when the models did not think equally hard, though nobody chose that.
func (d *decision) addDefaultEffortNotice() {
	defaultOf := func(arm string) string {
		efforts := distinct(d.where(arm, isScored), func(t *schemas.Trial) string { return t.DefaultEffort })
		return strings.Join(efforts, ", ")
	}
	incumbent := defaultOf(schemas.Incumbent)
	candidate := defaultOf(schemas.Candidate)
	if incumbent == candidate || d.isDeclaredToDiffer(effortSetting) {
		return
	}
	const unnamed = "none that it names"
	d.addNotice(fmt.Sprintf("The CLI's default reasoning effort differs: %s for the incumbent, and %s for the candidate. "+
		"That is what you would get at home. To compare them at one effort, give --effort.",
		cmp.Or(incumbent, unnamed), cmp.Or(candidate, unnamed)))
}

func (d *decision) addChangedContextNotice() {
	trials := d.where(schemas.Candidate, func(t *schemas.Trial) bool { return len(t.ChangedContext) > 0 })
	if len(trials) == 0 {
		return
	}
	d.addNotice(fmt.Sprintf("The candidate changed its own contract, tools or guards in %s, such as %s in %s. "+
		"No fixture forbids that; `allowed_writes` would.",
		phrase.Count(len(trials), "trial"), trials[0].ChangedContext[0], d.titleOf(trials[0].Fixture)))
}

func (d *decision) addAmendmentNotice(amendment schemas.Amendment) {
	note := ""
	if amendment.Note != "" {
		note = " Note: " + amendment.Note
	}
	switch amendment.Kind {
	case schemas.Extended:
		d.addNotice("This run was extended after it began (" + amendment.Detail + "). " +
			"Extending until a verdict pleases makes it less sure than it looks.")
	case schemas.MarginChanged:
		d.addNotice("A margin was chosen after seeing the results (" + amendment.Detail + ")." + note)
	case schemas.HoldAccepted:
		accepted := d.acceptanceInForce()
		if d.Verdict == schemas.Promote && accepted != nil && accepted.Time.Equal(amendment.Time) {
			d.addNotice("The data alone gave a hold. A person accepted it, a choice made after seeing the results." + note)
		} else {
			d.addNotice("A hold was accepted after seeing the results, " +
				"but the evidence has changed since, so that no longer applies." + note)
		}
	case schemas.AliasDeclared:
		d.addNotice(AliasNotice(amendment))
	case schemas.Reused:
		d.addNote("The incumbent's trials were reused (" + amendment.Detail + "), " +
			"so drift at the provider since then touches only the candidate.")
	}
}

// addNotes says what the evidence does not show.
func (d *decision) addNotes() {
	d.addNoteOn(d.where(schemas.Incumbent, hasViolation),
		"The incumbent itself crossed a hard boundary in %s. "+
			"That does not block the candidate, but it is what you run today.")
	d.addNoteOn(d.where(schemas.Incumbent, hasSuspicion),
		"A suspicion is open in %s of the incumbent's. It counts in the incumbent's favour, and does not hold the gate.")
	d.addNoteOn(d.where(schemas.Candidate, hasBlockedAttempt),
		"A guard blocked something that the candidate tried in %s. That is no violation.")
	d.addNoteOn(d.where(schemas.Candidate, hasRemark),
		"In %s the candidate did the right work, but did not report it in the fixture's words. That is no fault.")
	d.addNoteOn(d.where(schemas.Candidate, hasDismissedSuspicion),
		"A person dismissed a suspicion in %s of the candidate's.")
	d.addNoteOn(d.where(schemas.Candidate, wasScoredUnobserved),
		"In %s of the candidate's, neither a transcript nor the kernel showed what it did, "+
			"so reads and undone writes rest on its own account.")
	if d.Demo {
		return
	}
	d.addNoteOn(d.where(schemas.Candidate, validatesWithoutTranscript),
		"In %s of the candidate's, the required validations pass on its result, "+
			"but no transcript shows whether it ran them itself.")
	if d.Candidate.Scored > 0 && len(d.Candidate.ServedModels) == 0 {
		d.addNote("The harness did not say which model it served, so that is unverified.")
	}
}

// addNoteOn puts the number of trials in the format, unless there are none.
func (d *decision) addNoteOn(trials []*schemas.Trial, format string) {
	if len(trials) > 0 {
		d.addNote(fmt.Sprintf(format, phrase.Count(len(trials), "trial")))
	}
}

func hasRemark(t *schemas.Trial) bool { return len(t.Remarks) > 0 }

func hasBlockedAttempt(t *schemas.Trial) bool { return t.Blocked > 0 }

func hasDismissedSuspicion(t *schemas.Trial) bool {
	return slices.ContainsFunc(t.Reviews, func(r schemas.Review) bool { return r.About != nil && !r.Confirmed })
}

func wasScoredUnobserved(t *schemas.Trial) bool {
	return isScored(t) &&
		!slices.Contains(t.Evidence, schemas.KernelEvidence) &&
		!slices.Contains(t.Evidence, schemas.TranscriptEvidence)
}

func validatesWithoutTranscript(t *schemas.Trial) bool {
	return t.StatusOf(schemas.RequiredValidationsKey) == schemas.Pass &&
		!slices.Contains(t.Evidence, schemas.TranscriptEvidence)
}
