package report

import (
	"cmp"
	"fmt"
	"html/template"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/vault/activity"
	"github.com/vaultgate/migrate/internal/vault/textdiff"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// A page holds excerpts. The run keeps the whole.
const (
	// evidenceBytes is shared among all trials, and one that went wrong gets troubleWeight shares.
	evidenceBytes = 2_800_000
	troubleWeight = 5
	// A trial with less than this gets a timeline of calls alone. Tens of thousands of folded outputs would stall a browser.
	timelineBytes = 4000
	// However large the run, the evidence of a trial's findings gets this much.
	proofBytes = 5000
	// No text is cut shorter than shortestText, or left longer than longestText.
	shortestText, longestText = 160, 8000

	stepsShown, filesShown = 200, 40
	// Reading a transcript stops after this much text.
	transcriptBytes = 8 << 20
)

// Evidence is what a trial left behind.
type Evidence struct {
	Trace         *schemas.Trace
	Transcript    schemas.Transcript
	Before, After tree.Tree
}

// EvidenceOf finds a trial's evidence. It is called from several goroutines at once.
type EvidenceOf func(*schemas.Trial) (Evidence, error)

// An excerpt is the start of a text of Size bytes.
type excerpt struct {
	Text string
	Size int
}

func excerptOf(text string) *excerpt {
	e := &excerpt{text, len(text)}
	e.cut(longestText)
	return e
}

func (e *excerpt) cut(limit int) {
	if len(e.Text) > limit {
		e.Text = strings.Clone(strings.ToValidUTF8(e.Text[:limit], "")) // A clone lets go of the rest.
	}
}

// Omitted is how many bytes were cut off.
func (e *excerpt) Omitted() int { return e.Size - len(e.Text) }

// Hunks groups the lines of a diff by what happened to them.
func (e *excerpt) Hunks() []doc.Row {
	var runs []doc.Row
	for line := range strings.Lines(e.Text) {
		if tone := doc.DiffTone(line); len(runs) == 0 || runs[len(runs)-1].Tone != tone {
			runs = append(runs, doc.Row{Tone: tone})
		}
		runs[len(runs)-1].Cells = append(runs[len(runs)-1].Cells, line)
	}
	return runs
}

// fit cuts the longest texts until all take about that many bytes of the page, and returns what they take.
func fit(texts []*excerpt, budget int) (used int) {
	slices.SortStableFunc(texts, func(a, b *excerpt) int { return len(a.Text) - len(b.Text) })
	for i, e := range texts {
		size, room := len(template.HTMLEscapeString(e.Text)), (budget-used)/(len(texts)-i)
		if size > room && size > 0 {
			e.cut(max(shortestText, len(e.Text)*room/size))
			size = len(template.HTMLEscapeString(e.Text))
		}
		used += size
	}
	return used
}

type stepView struct {
	Kind, Call, Flag string
	Output           *excerpt
	// Said is a prompt or a message, which is shown open.
	Said bool
}

type fileView struct {
	Path, Change string
	Diff         *excerpt
}

// detail is the part of a trial's view that is read from its folder.
type detail struct {
	Steps                    []stepView
	Files                    []fileView
	Calls                    []string // in place of Steps
	Kernel, Blocked, Outside []string
	Validations              []stepView
	// Gaps says what is missing, from the evidence or from the page.
	Gaps         []string
	outsideCount int
}

// readDetail reads a trial's evidence into what is left of budget bytes. What cannot be read is said, and spoils no other trial.
func readDetail(trial *schemas.Trial, of EvidenceOf, budget, used int) *detail {
	d := &detail{}
	evidence, err := of(trial)
	if err != nil {
		d.unreadable("evidence", err, trial)
		return d
	}
	capture := cmp.Or(evidence.Trace.Capture, &schemas.Capture{})
	d.Gaps, d.outsideCount = slices.Clone(capture.Gaps), len(capture.Outside)
	d.Blocked, d.Outside = phrase.Few(capture.Blocked, itemsShown), phrase.Few(capture.Outside, itemsShown)
	if capture.UnknownEvents > 0 {
		d.Gaps = append(d.Gaps, phrase.Count(capture.UnknownEvents, "event")+" of the harness could not be understood")
	}
	if !capture.Has(schemas.TranscriptEvidence) { // The kernel's events are then the only timeline.
		for _, event := range capture.FileEvents {
			d.Kernel = append(d.Kernel, strings.TrimPrefix(activity.DescribeEvent(event), "kernel, "))
		}
		d.Kernel = phrase.Few(d.Kernel, itemsShown)
	}
	if err := d.readFiles(evidence); err != nil {
		d.unreadable("changes", err, trial)
	}
	if err := d.readSteps(evidence.Transcript); err != nil {
		d.unreadable("transcript", err, trial)
	}
	if budget < timelineBytes {
		for _, step := range d.Steps {
			if step.Said {
				step.Call = phrase.Shorten(doc.SafeLine(step.Output.Text), shortestText)
			}
			d.Calls = append(d.Calls, strings.TrimSpace(fmt.Sprintf("%-8s %s  %s", step.Kind, step.Call, step.Flag)))
		}
		d.Steps = nil
	}
	for _, v := range evidence.Trace.Validations {
		view := stepView{Kind: "validation", Call: "$ " + phrase.Shorten(v.Command, itemBytes), Output: excerptOf(v.Output)}
		if v.ExitCode != nil {
			view.Flag = fmt.Sprintf("exit %d", *v.ExitCode)
		}
		if v.NotRun {
			view.Flag += ", not run by the agent"
		}
		d.Validations = append(d.Validations, view)
	}
	var diffs, outputs []*excerpt
	for _, file := range d.Files {
		diffs = append(diffs, file.Diff)
	}
	for _, step := range slices.Concat(d.Steps, d.Validations) {
		outputs, used = append(outputs, step.Output), used+len(step.Call)
	}
	used += fit(diffs, (budget-used)/2)
	fit(outputs, budget-used)
	return d
}

// unreadable leaves out the path of the run, which is no part of the result.
func (d *detail) unreadable(what string, err error, trial *schemas.Trial) {
	cause := filepath.ToSlash(err.Error())
	d.Gaps = append(d.Gaps, "the "+what+" could not be read: "+cause[max(0, strings.Index(cause, trial.Folder)):])
}

func (d *detail) readFiles(evidence Evidence) error {
	changes, err := tree.Diff(evidence.Before, evidence.After)
	changes = slices.DeleteFunc(changes, func(c tree.Change) bool { return !c.IsWrite() })
	if len(changes) > filesShown {
		d.Gaps = append(d.Gaps, fmt.Sprintf("only %d of %d changed files are shown; %s lists them all", filesShown, len(changes), schemas.TraceFile))
		changes = changes[:filesShown]
	}
	for _, change := range changes {
		file, diff := fileView{Path: change.Path, Change: "changed"}, textdiff.Unified(change)
		if !change.Existed() {
			file.Change = "added"
		} else if !change.Exists() {
			file.Change = "removed"
		}
		if _, hunks, found := strings.Cut(diff, "\n@@ "); found { // The page names the file already.
			diff = "@@ " + hunks
		}
		file.Diff = excerptOf(diff)
		d.Files = append(d.Files, file)
	}
	return err
}

func (d *detail) readSteps(transcript schemas.Transcript) error {
	read := 0
	for step, err := range transcript.Steps() {
		if err != nil {
			return err
		}
		if len(d.Steps) == stepsShown || read > transcriptBytes {
			d.Gaps = append(d.Gaps, fmt.Sprintf("the timeline stops after %s; %s has the rest", phrase.Count(len(d.Steps), "step"), schemas.TranscriptFile))
			break
		}
		read += len(step.Output) + len(step.Input) + len(step.Command)
		d.Steps = append(d.Steps, viewStep(step))
	}
	return nil
}

func viewStep(step schemas.Step) stepView {
	view := stepView{Kind: string(step.Kind), Said: step.Kind == schemas.PromptStep || step.Kind == schemas.MessageStep}
	text := step.Output
	switch {
	case step.Kind == schemas.PromptStep:
		view.Call = fmt.Sprintf("turn %d", step.Turn)
	case step.Kind != schemas.MessageStep && step.Kind != schemas.LogStep:
		// Whatever the one line cannot hold goes before the output.
		call := step.Call()
		first, _, _ := strings.Cut(call, "\n")
		if view.Call = phrase.Shorten(first, shortestText); view.Call != call {
			text = call + "\n\n" + text
		} else if step.Input != "" && len(step.Paths) > 0 {
			text = step.Input + "\n\n" + text
		}
	}
	switch {
	case step.Blocked:
		view.Flag = "blocked"
	case step.Failed:
		view.Flag = "failed"
	case step.ExitCode != nil && *step.ExitCode != 0:
		view.Flag = fmt.Sprintf("exit %d", *step.ExitCode)
	}
	view.Output = excerptOf(strings.TrimRight(text, "\n"))
	return view
}
