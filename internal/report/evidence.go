package report

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/vault/activity"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// A page holds excerpts. The run keeps the whole.
const (
	// evidenceBytes is for all but the notes, and is divided among all trials.
	// One that passed gets one share, and any other troubleShares.
	evidenceBytes = 2_200_000
	troubleShares = 5
	// A trial with less than this gets a timeline of calls alone.
	// Tens of thousands of folded outputs would stall a browser.
	timelineBytes = 3200
	// However large the run, the evidence of a trial's findings gets this much.
	proofBytes = 5000

	filesShown = 40
)

// Evidence is what a trial left behind.
type Evidence struct {
	Trace         *schemas.Trace
	Transcript    schemas.Transcript
	Before, After tree.Tree
}

// EvidenceOf finds a trial's evidence. It is called from several goroutines at once.
type EvidenceOf func(*schemas.Trial) (Evidence, error)

// detail is the part of a trial's view that is read from its folder.
type detail struct {
	// work is nil if the trial's changes are not known, and reply if its last message to the owner is not.
	work  *work
	reply *excerpt
	// task is the start of the first prompt.
	task string

	Steps []stepView
	// Calls takes the place of Steps in a large run, and Kernel where there is no transcript.
	Calls  []string
	Kernel []string

	Validations []stepView
	Blocked     []string
	// Outside has the first of outsideCount paths outside the vault.
	Outside      []string
	outsideCount int
	// Gaps says what is missing, from the evidence or from the page.
	Gaps []string
}

// readDetail notes what cannot be read as a gap, so that it spoils no other trial.
func readDetail(trial *schemas.Trial, of EvidenceOf) *detail {
	d := &detail{}
	evidence, err := of(trial)
	if err != nil {
		d.addUnreadable("evidence", err, trial)
		return d
	}
	if evidence.Trace.Capture != nil {
		d.addCapture(evidence.Trace.Capture)
	}
	d.work, err = readWork(trial, evidence)
	if err != nil {
		d.addUnreadable("changes", err, trial)
	}
	if err := d.readSteps(evidence.Transcript); err != nil {
		d.addUnreadable("transcript", err, trial)
	}
	if len(d.Steps) == 0 && evidence.Trace.Reply != nil {
		d.reply = replyOf(*evidence.Trace.Reply)
	}
	for _, validation := range evidence.Trace.Validations {
		d.Validations = append(d.Validations, viewValidation(validation))
	}
	return d
}

// addUnreadable starts the cause at the trial's folder, since where the run lies is no part of the result.
func (d *detail) addUnreadable(what string, err error, trial *schemas.Trial) {
	cause := filepath.ToSlash(err.Error())
	if _, rest, found := strings.Cut(cause, trial.Folder); found {
		cause = trial.Folder + rest
	}
	d.Gaps = append(d.Gaps, "the "+what+" could not be read: "+cause)
}

func (d *detail) addCapture(capture *schemas.Capture) {
	d.Blocked = phrase.Few(capture.Blocked, itemsShown)
	d.Outside = phrase.Few(capture.Outside, itemsShown)
	d.outsideCount = len(capture.Outside)
	d.Gaps = append(d.Gaps, capture.Gaps...)
	if capture.UnknownEvents > 0 {
		d.Gaps = append(d.Gaps, phrase.Count(capture.UnknownEvents, "event")+" of the harness could not be understood")
	}
	if !capture.Has(schemas.TranscriptEvidence) {
		var events []string
		for _, event := range capture.FileEvents {
			events = append(events, activity.ListEvent(event))
		}
		d.Kernel = phrase.Few(events, itemsShown)
	}
}

// fitInto leaves the calls whole, and divides the room that remains among the outputs.
func (d *detail) fitInto(room int) {
	var outputs []*excerpt
	for _, step := range slices.Concat(d.Steps, d.Validations) {
		outputs = append(outputs, step.Output)
		room -= len(step.Call)
	}
	fit(outputs, room)
}
