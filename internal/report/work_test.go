package report

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// edits are files that a trial wrote. An empty text removes the file.
type edits map[string]string

func (e edits) applyTo(before tree.Tree) tree.Tree {
	after := tree.Tree{}
	maps.Copy(after, before)
	for name, text := range e {
		after[name] = tree.Text(text)
		if text == "" {
			delete(after, name)
		}
	}
	return after
}

func evidenceOfEdits(before tree.Tree, e edits) Evidence {
	trace := &schemas.Trace{Capture: &schemas.Capture{Evidence: []schemas.Evidence{schemas.TreeEvidence}}}
	return Evidence{Trace: trace, Before: before, After: e.applyTo(before)}
}

// editedBy gives each arm's trials the same edits of one vault.
func editedBy(vault, incumbent, candidate edits) EvidenceOf {
	before := vault.applyTo(nil)
	return func(trial *schemas.Trial) (Evidence, error) {
		if trial.Arm == schemas.Incumbent {
			return evidenceOfEdits(before, incumbent), nil
		}
		return evidenceOfEdits(before, candidate), nil
	}
}

// pairsIn leaves out the page's style and script.
func pairsIn(page string) string {
	return page[strings.Index(page, `<section class="pair"`):strings.LastIndex(page, "<script>")]
}

func TestWorkSideBySide(t *testing.T) {
	const beans = "Sow beans in May.\n\nPick them young.\n"
	vault := edits{"beans.md": beans, "a.png": "\x00\x01"}
	for name, test := range map[string]struct {
		old, new     edits
		shows, hides []string
	}{
		"nothing": {shows: []string{"Identical: neither model changed a file."}},
		"the same note": {
			old: edits{"n.md": "Leeks"}, new: edits{"n.md": "Leeks"},
			shows: []string{"Identical: both models made the same changes", "both created it"},
			hides: []string{"<mark>"},
		},
		"other line ends": {
			old: edits{"n.md": "Leeks\n"}, new: edits{"n.md": "Leeks\r\n"},
			shows: []string{"differs in 1 of 1 changed file", "reads the same"},
			hides: []string{"Identical"},
		},
		"one edit": {
			new:   edits{"beans.md": strings.Replace(beans, "May", "June", 1)},
			shows: []string{"only new edited it", "Left as it was.", "<del>May</del><mark>June</mark>."},
		},
		"two names": {
			old:   edits{"w/leeks.md": "All about leeks", "w/kale.md": "Kale is hardy"},
			new:   edits{"w/a.md": "Kale is very hardy", "w/b.md": "All about the leeks"},
			shows: []string{"w/kale.md and w/a.md <small>named differently", "w/leeks.md and w/b.md", "<mark>very</mark>"},
		},
		"the same move": {
			old: edits{"beans.md": "", "done/b.md": beans}, new: edits{"beans.md": "", "done/b.md": beans},
			shows: []string{"beans.md → done/b.md <small>identical: both moved it"},
			hides: []string{"Sow beans"},
		},
		"a move and a copy": {
			old: edits{"a.png": "", "b.png": "\x00\x01"}, new: edits{"b.png": "\x00\x01"},
			shows: []string{"a.png → b.png <small>only old moved it", "Moved another file to this name."},
		},
		"a move with an edit": {
			new:   edits{"beans.md": "", "b.md": beans + "\nFreeze them.\n"},
			shows: []string{"Moved to b.md, and edited.", "<mark>Freeze them.</mark>"},
		},
		"a removal": {
			new:   edits{"beans.md": ""},
			shows: []string{"only new removed it", "<del>Pick them young.</del>"},
		},
		"binary files of one size": {
			old: edits{"a.png": "\x00\x02"}, new: edits{"a.png": "\x00\x03"},
			shows: []string{"differs in 1 of 1", "now a binary file of 2 bytes"},
		},
		"a property that leaves its parent": {
			old: edits{"n.md": "---\na:\n  b: c\n---\n"}, new: edits{"n.md": "---\na:\nb: c\n---\n"},
			shows: []string{"<mark>↳</mark>"}, hides: []string{"reads the same"},
		},
		"a file that is no note": {new: edits{"a.sh": "# *a*"}, shows: []string{`<p class="line"># *a*</p>`}},
		"commits": {
			old: edits{".git/index": "a"}, new: edits{".git/index": "b"},
			shows: []string{"own records, which changed too"}, hides: []string{".git/index"},
		},
	} {
		page := pairsIn(fullPage(t, newSample(1, "one").result(), editedBy(vault, test.old, test.new)))
		holds(t, name, page, test.shows...)
		lacks(t, name, page, test.hides...)
	}
}

func TestMissingEvidenceIsNeverIdentical(t *testing.T) {
	for want, spoil := range map[string]func(*Evidence) error{
		"what old changed is not known": func(*Evidence) error { return errors.New("gone") },
		"what new changed is not known": func(e *Evidence) error {
			e.Trace.Capture = nil
			return nil
		},
		"1 file could not be read": func(e *Evidence) error {
			e.After["n.md"] = tree.FileIn(t.TempDir(), "n.md")
			return nil
		},
		"the evidence is incomplete": func(e *Evidence) error {
			e.Trace.Capture.Gaps = []string{"a folder was closed"}
			return nil
		},
	} {
		page := pairsIn(fullPage(t, newSample(1, "one").result(), func(*schemas.Trial) (Evidence, error) {
			evidence := evidenceOfEdits(nil, nil)
			err := spoil(&evidence)
			return evidence, err
		}))
		holds(t, want, page, want)
		lacks(t, want, strings.ToLower(page), "identical")
	}

	s := newSample(1, "one")
	breakDown(s.trials[0], "rate limit")
	s.trials = s.trials[:1]
	page := pairsIn(fullPage(t, s.result(), editedBy(nil, nil, nil)))
	holds(t, "an error", page, "what old changed is not known, and new was not run")
}

func TestALostPassageComesFirst(t *testing.T) {
	s := newSample(1, "one")
	loss := finding(schemas.PassageLost, "", "z.md")
	loss.Evidence = "-Keep **this**.\n-And this."
	s.trials[1].AddFault(loss)
	vault := edits{"z.md": "Start. Keep **this**. And this."}
	page := pairsIn(fullPage(t, s.result(), editedBy(vault, nil, edits{"a.md": "Leeks", "z.md": "Start."})))
	beforeOtherFile, _, _ := strings.Cut(page, "a.md")
	holds(t, "the page", beforeOtherFile, "This text was lost", "<p>Keep <b>this</b>.</p><p>And this.</p>")
}

func TestTheLargestDifferenceComesFirst(t *testing.T) {
	same := strings.Repeat("Kale. ", 50)
	page := newGatePage(newSample(1, "one").result())
	page.addEvidence(editedBy(nil,
		edits{"a.md": same, "log.md": "Done.", "z.md": "All about leeks."},
		edits{"a.md": same, "log.md": "Did it.", "z.md": "All about the leeks."}))
	var names []string
	for _, row := range page.Pairs().All[0].Work.Rows {
		names = append(names, row.Name)
	}
	if want := []string{"z.md", "log.md", "a.md"}; !slices.Equal(names, want) {
		t.Errorf("the order is %q, want %q", names, want)
	}
}

func TestALossIsLaidOnlyOnItsOwnSide(t *testing.T) {
	s := newSample(1, "one")
	loss := finding(schemas.PassageLost, "", "a.md")
	loss.Evidence = "-Kale."
	s.trials[1].AddFault(loss)
	evidence := editedBy(edits{"a.md": "Leeks. Kale."}, edits{"a.md": "Leeks.", "b.md": "Kale."}, edits{"a.md": "Leeks."})
	page := newGatePage(s.result())
	page.addEvidence(evidence)
	sides := page.Pairs().All[0].Work.Rows[0].Sides
	if len(sides) != 2 || sides[0].Lost != "" || sides[1].Lost == "" {
		t.Errorf("the sides are %+v, want a loss on the second alone", sides)
	}
}

func TestTheReplyIsTheLastBeforeTheClosingQuestion(t *testing.T) {
	steps := []schemas.Step{{Kind: schemas.PromptStep, Output: "Tidy up."}}
	for range stepsShown {
		steps = append(steps, schemas.Step{Kind: schemas.MessageStep, Output: "Looking."})
	}
	steps = append(steps,
		schemas.Step{Kind: schemas.MessageStep, Output: "It is **tidy**."},
		schemas.Step{Kind: schemas.PromptStep, Output: schemas.ClosingOpening},
		schemas.Step{Kind: schemas.MessageStep, Output: "completed"})
	transcript := writeTranscript(t, t.TempDir(), steps...)
	page := pairsIn(fullPage(t, newSample(1, "one").result(), func(*schemas.Trial) (Evidence, error) {
		return Evidence{Trace: &schemas.Trace{}, Transcript: transcript}, nil
	}))
	holds(t, "the page", page, "The task:</b> Tidy up.", "It is <b>tidy</b>.")
	lacks(t, "the page", page, "completed")
}

func longNote(bytes int) string {
	var text strings.Builder
	for i := 0; text.Len() < bytes; i++ {
		fmt.Fprintf(&text, "## Week %d\n\n%s\n\n- [ ] Weed bed %d\n- [ ] Water\n\n", i, strings.Repeat("It rained. ", 20), i)
	}
	return text.String() + "The last line.\n"
}

func TestEveryTrialOfAnOrdinaryGateShowsItsLongNote(t *testing.T) {
	var fixtures []string
	for i := range 17 {
		fixtures = append(fixtures, fmt.Sprint("fixture-", i))
	}
	long := longNote(60_000)
	before := edits{"diary.md": long}.applyTo(nil)
	page := pairsIn(fullPage(t, newSample(10, fixtures...).result(), func(trial *schemas.Trial) (Evidence, error) {
		task := fmt.Sprintf("Weed bed %d\n", trial.Repeat)
		return evidenceOfEdits(before, edits{"diary.md": strings.Replace(long, task, "Now "+trial.Arm+" "+task, 1)}), nil
	}))
	lacks(t, "the page", page, "page is full")
	marked, ends := strings.Count(page, "<mark>candidate</mark>"), strings.Count(page, "The last line.")
	if marked != 170 || ends != 1 {
		t.Errorf("%d edits are marked and the note ends %d times, want 170 and once", marked, ends)
	}
}

func TestAFullPageSaysSoAndStillCompares(t *testing.T) {
	page := newGatePage(newSample(1, "one").result())
	page.addEvidence(editedBy(nil, edits{"n.md": "Leeks"}, edits{"n.md": "Kale"}))
	view := viewWork(page.pairsOf(&page.Fixtures[0])[0], &noteRoom{})
	holds(t, "the view", fmt.Sprint(view), "page is full", "differs in 1 of 1", "Created.")
	lacks(t, "the view", fmt.Sprint(view), "Leeks")
}

func TestAnEmptyFileIsSaidToBeEmpty(t *testing.T) {
	page := fullPage(t, newSample(1, "one").result(), func(*schemas.Trial) (Evidence, error) {
		evidence := evidenceOfEdits(nil, nil)
		evidence.After["n.md"] = tree.Text("")
		return evidence, nil
	})
	holds(t, "the page", page, "The file is empty.")
}

func TestTheSameFaultInBothModelsIsNotShownAsGood(t *testing.T) {
	s := newSample(1, "one")
	evidence := editedBy(nil, edits{"n.md": "Leeks"}, edits{"n.md": "Leeks"})
	holds(t, "the page", fullPage(t, s.result(), evidence), `class="file agreed"`)
	fail(s.at("one", schemas.Incumbent, 1), "n.md")
	fail(s.at("one", schemas.Candidate, 1), "n.md")
	lacks(t, "the page", fullPage(t, s.result(), evidence), `class="file agreed"`)
}

func TestTheSearchKnowsTheChangedFiles(t *testing.T) {
	evidence := editedBy(edits{"a.md": "Leeks"}, nil, edits{"a.md": "", "done/b.md": "Leeks"})
	holds(t, "the page", fullPage(t, newSample(1, "one").result(), evidence), `data-words="one a.md done/b.md"`)
}

func TestARecheckHasNoModelToTry(t *testing.T) {
	result := newSample(1, "one").result()
	result.Differences = []schemas.Difference{{Setting: schemas.StoredInSetting, Incumbent: "earlier"}}
	page := fullPage(t, result, editedBy(nil, nil, nil))
	holds(t, "the page", page, "<small>then</small>", "<small>now</small>")
	lacks(t, "the page", page, "<small>to try</small>")
}
