package report

import (
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

type trialView struct {
	schemas.Slot
	ID, Model string
	Mark      mark
	// Trial is nil in a slot that was not run.
	Trial  *schemas.Trial
	Facts  []string
	Faults []faultView
	// Detail is nil on a page that has no evidence.
	Detail *detail
}

type faultView struct {
	fault
	Proof *excerpt
}

func viewTrial(slot schemas.Slot, model string, trial *schemas.Trial) *trialView {
	view := &trialView{
		Slot:  slot,
		ID:    trialID(slot),
		Model: model,
		Mark:  markOf(trial),
		Trial: trial,
	}
	if trial != nil {
		view.Facts = facts(trial)
		view.Faults = viewFaults(trial)
	}
	return view
}

// viewFaults shows each piece of evidence once. A later fault with the same evidence names the first.
func viewFaults(trial *schemas.Trial) []faultView {
	var views []faultView
	shownWith := map[string]string{}
	for _, f := range fewFaults(trial, itemsShown) {
		f.Text = phrase.Shorten(f.Text, longestText)
		proof := f.Evidence
		earlier, shown := shownWith[f.Evidence]
		switch {
		case shown:
			proof = "The evidence is that of: " + earlier
		case f.Evidence != "":
			shownWith[f.Evidence] = f.Text
		}
		views = append(views, faultView{fault: f, Proof: excerptOf(proof)})
	}
	return views
}

// faultsAbove is how many faults are named above the notes. All of them follow below, with their evidence.
const faultsAbove = 3

// FirstFaults gives the gravest faults in brief.
func (v *trialView) FirstFaults() []fault {
	first := fewFaults(v.Trial, faultsAbove)
	for i := range first {
		first[i].Text = phrase.Shorten(first[i].Text, shortestText)
	}
	return first
}

// shares is the trial's part of the room that the page has for evidence.
func (v *trialView) shares() int {
	if v.Mark == passMark {
		return 1
	}
	return troubleShares
}

// readEvidence takes about budget bytes of the page. The proofs of faults have the first claim on them.
func (v *trialView) readEvidence(of EvidenceOf, budget int) {
	var proofs []*excerpt
	for _, f := range v.Faults {
		proofs = append(proofs, f.Proof)
	}
	used := fit(proofs, max(budget/2, proofBytes))
	v.Detail = readDetail(v.Trial, of)
	if budget < timelineBytes {
		v.Detail.keepOnlyCalls()
	}
	v.Detail.fitInto(budget - used)
}
