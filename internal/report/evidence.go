package report

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/vault/activity"
	"github.com/vaultgate/migrate/internal/vault/textdiff"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// A page holds excerpts. The run keeps the whole.
const (
	// evidenceBytes is divided among all trials. One that passed gets one share, and any other troubleShares.
	evidenceBytes = 2_800_000
	troubleShares = 5
	// A trial with less than this gets a timeline of calls alone.
	// Tens of thousands of folded outputs would stall a browser.
	timelineBytes = 4000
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
	Steps []stepView
	// Calls takes the place of Steps in a large run, and Kernel where there is no transcript.
	Calls  []string
	Kernel []string

	Validations []stepView
	Files       []fileView
	Blocked     []string
	// Outside has the first of outsideCount paths outside the vault.
	Outside      []string
	outsideCount int
	// Gaps says what is missing, from the evidence or from the page.
	Gaps []string
}

type fileView struct {
	Path, Change string
	Diff         *excerpt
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
	if err := d.readFiles(evidence.Before, evidence.After); err != nil {
		d.addUnreadable("changes", err, trial)
	}
	if err := d.readSteps(evidence.Transcript); err != nil {
		d.addUnreadable("transcript", err, trial)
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

// readFiles keeps the changes that were found, even if there was an error too.
func (d *detail) readFiles(before, after tree.Tree) error {
	changes, err := tree.Diff(before, after)
	writes := slices.DeleteFunc(changes, func(change tree.Change) bool { return !change.IsWrite() })
	if len(writes) > filesShown {
		d.Gaps = append(d.Gaps, fmt.Sprintf("only %d of %d changed files are shown; %s lists them all",
			filesShown, len(writes), schemas.TraceFile))
		writes = writes[:filesShown]
	}
	for _, change := range writes {
		d.Files = append(d.Files, viewFile(change))
	}
	return err
}

func viewFile(change tree.Change) fileView {
	diff := textdiff.Unified(change)
	if _, hunks, found := strings.Cut(diff, "\n@@ "); found { // Drop the header: the page names the file already.
		diff = "@@ " + hunks
	}
	view := fileView{Path: change.Path, Diff: excerptOf(diff)}
	switch {
	case !change.Existed():
		view.Change = "added"
	case !change.Exists():
		view.Change = "removed"
	default:
		view.Change = "changed"
	}
	return view
}

// fitInto leaves the calls whole. Diffs get up to half of the room that remains, and outputs the rest.
func (d *detail) fitInto(room int) {
	var diffs, outputs []*excerpt
	for _, file := range d.Files {
		diffs = append(diffs, file.Diff)
	}
	for _, step := range slices.Concat(d.Steps, d.Validations) {
		outputs = append(outputs, step.Output)
		room -= len(step.Call)
	}
	room -= fit(diffs, room/2)
	fit(outputs, room)
}
