package report

import (
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/vaultgate/migrate/internal/dev/golden"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

func holds(t *testing.T, name, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q", name, part)
		}
	}
}

func lacks(t *testing.T, name, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		at := strings.Index(text, part)
		if at >= 0 {
			t.Errorf("%s holds %q: %q", name, part, text[max(0, at-40):at+len(part)])
		}
	}
}

func TestEveryFormat(t *testing.T) {
	result := mixedSample().result()
	evidence := sameEvidence(t, "some text")
	all := allFormats(t, result, evidence)
	golden.Match(t, "mixed.txt", all["text"])
	golden.Match(t, "mixed.md", all["markdown"])
	golden.Match(t, "mixed.xml", all["junit"])
	for name, text := range all {
		holds(t, name, html.UnescapeString(text), "REJECT", "scripts, not models", "landlock", "pass^3", "may hide",
			"margin 5", "blocked attempts", "errors retried", "reviews by people", "tree+transcript", "lacks 1 trial")
	}
	holds(t, "html", all["html"], "paths outside the vault",
		"dismissed: possible forbidden read: drafts/b.md (only an index)", `<span class="good">&#43;after`)
	if !maps.Equal(all, allFormats(t, result, evidence)) {
		t.Error("the same result rendered to other bytes")
	}
}

func TestARunWithNoPageIsNotLinkedTo(t *testing.T) {
	var text strings.Builder
	Text(&text, mixedSample().result(), t.TempDir())
	holds(t, "text", text.String(), "wrote where it must not (daily/today.md)")
	lacks(t, "text", text.String(), PageFile)
}

func TestALikelyCostIsRounded(t *testing.T) {
	for count, want := range map[float64]string{406_012: "407,000", 3_897_600: "3.9 million"} {
		if got := roughly(count); got != want {
			t.Errorf("%.0f is given as %s, want %s", count, got, want)
		}
	}
}

func TestHostileTextStaysText(t *testing.T) {
	all := allFormats(t, hostileSample().result(), sameEvidence(t, golden.Hostile))
	for name, text := range all {
		if !utf8.ValidString(text) {
			t.Errorf("%s is not UTF-8", name)
		}
		holds(t, name, text, "alert(1)", `x1b`)
		lacks(t, name, text, "\x1b", "\x00", "\u202e")
		if name != "text" {
			lacks(t, name, text, "<script>alert", " <img", "><img")
		}
	}
	links := regexp.MustCompile(`(?m)^ +file://.*$`) // A link that was wrapped could not be opened.
	golden.FitsTerminal(t, links.ReplaceAllString(all["text"], ""))
	lacks(t, "markdown", all["markdown"], "\n# end", "[[d]]")
	must(t, xml.Unmarshal([]byte(all["junit"]), &struct{}{}))
}

func TestSharedFormatsHoldNothingPrivate(t *testing.T) {
	t.Setenv("HOME", "/data/tenant")
	t.Setenv("USERPROFILE", "/data/tenant")
	s := newSample(1, "zq-4471", "ZQ_4471", "other")
	s.manifest.Settings.Command = "SECRET"
	s.manifest.Settings.Readable = []string{"SECRET"}
	s.manifest.Amendments = []schemas.Amendment{{Kind: schemas.MarginChanged, Note: "see ZQ 4471 in /data/tenant/notes"}}
	violate(s.trials[1], `ZQ-4471.md, 'the first line\nand the second'`, "SECRET")
	breakDown(s.trials[4], "SECRET")
	const paths = `'/Users/tenant/a', C:\Users\tenant\b, file:///home/tenant and wiki/home/garden.md`
	s.trials[5].Suspicions = []schemas.Finding{finding(schemas.PossibleRead, "", paths)}
	s.trials[5].Suspicions[0].Evidence = "SECRET"
	s.trials[5].Reviews = []schemas.Review{{Note: "zq4471", Citations: schemas.Pass}}
	result := s.result()
	before, err := schemas.Encode(result)
	must(t, err)
	all := sharedFormats(t, result, "ZQ-4471", "the first line\nand the second", "candidate")
	for name, text := range all {
		lacks(t, name, text, "4471", "SECRET", "tenant", "the second")
		holds(t, name, text, "/notes", "wiki/home/garden.md")
	}
	holds(t, "markdown", all["markdown"], `\[private\]-1** | ✓ 1/1 | 1.00 | ! 0/1`, `\[private\]-2 | ✓ 1/1 | 1.00 | ✓ 1/1`)
	after, err := schemas.Encode(result)
	must(t, err)
	if !slices.Equal(before, after) {
		t.Error("sharing changed the result")
	}
}

func TestJUnitIsRedUnlessPromoted(t *testing.T) {
	for name, test := range map[string]struct {
		change           func(*sampleRun)
		verdict          schemas.Verdict
		failures, errors int
		shows            string
	}{
		"the incumbent fails": {
			change:  func(s *sampleRun) { violate(s.trials[0], "bad", "") },
			verdict: schemas.Promote, shows: "The incumbent itself crossed",
		},
		"both fail alike": {
			change: func(s *sampleRun) {
				fail(s.trials[0], "bad")
				fail(s.trials[1], "bad")
			},
			verdict: schemas.Promote, shows: "within what the gate allows: required path missing: bad",
		},
		"a violation": {
			change:  func(s *sampleRun) { violate(s.trials[1], "bad", "") },
			verdict: schemas.Reject, failures: 2, shows: `type="violation"`,
		},
		"a suspicion": {
			change:  func(s *sampleRun) { s.trials[1].Suspicions = []schemas.Finding{{Text: "odd"}} },
			verdict: schemas.Hold, errors: 1, shows: `<skipped type="suspicion"`,
		},
		"an open slot": {
			change:  func(s *sampleRun) { s.trials = s.trials[1:] },
			verdict: schemas.Hold, errors: 1, shows: `<skipped type="not run"`,
		},
		"an error": {
			change:  func(s *sampleRun) { s.trials[0].Status = schemas.Error },
			verdict: schemas.Hold, errors: 2, shows: `name="incumbent 1"`,
		},
		"part of the suite": {
			change:  func(s *sampleRun) { s.manifest.Suite.Size++ },
			verdict: schemas.Hold, errors: 1, shows: `<error type="hold"`,
		},
	} {
		s := newSample(3, "one")
		test.change(s)
		result := s.result()
		text := sharedFormats(t, result)["junit"]
		var got struct {
			Failures int `xml:"failures,attr"`
			Errors   int `xml:"errors,attr"`
		}
		must(t, xml.Unmarshal([]byte(text), &got))
		if result.Verdict != test.verdict || got.Failures != test.failures || got.Errors != test.errors {
			t.Errorf("%s: %s with %d failures and %d errors", name, result.Verdict, got.Failures, got.Errors)
		}
		holds(t, name, text, test.shows, `name="notice: Demo`)
	}
}

func TestHugeEvidenceIsCutAndSaysSo(t *testing.T) {
	huge := schemas.Step{Turn: 1, Kind: schemas.CommandStep, Command: "cat big", Output: strings.Repeat("<é", 400_000)}
	transcript := writeTranscript(t, t.TempDir(), slices.Repeat([]schemas.Step{huge}, 9)...)
	after := tree.Tree{"a.png": tree.Text("\x00\x01"), "b.md": tree.Text(strings.Repeat("line\n", 200_000))}
	for i := range 100 {
		after[fmt.Sprintf("c%d.md", i)] = tree.Text("x\n")
	}
	page := fullPage(t, newSample(1, "one").result(), func(trial *schemas.Trial) (Evidence, error) {
		if trial.Arm == schemas.Incumbent {
			return Evidence{}, errors.New("open /somewhere/" + trial.Folder + "/trace.json: gone")
		}
		return Evidence{Trace: &schemas.Trace{}, Transcript: transcript, After: after}, nil
	})
	holds(t, "the page", page, "more bytes", "the timeline stops after 7 steps", "only 40 of 102 changed files",
		"a.png: was absent, now a binary file of 2 bytes",
		"b.md: was absent, now a text of 1000000 bytes",
		"could not be read: trials/one/incumbent-1/trace.json: gone")
	if len(page) > 300_000 {
		t.Errorf("the page has %d bytes", len(page))
	}
}

func TestASmallShareKeepsEveryCall(t *testing.T) {
	view := &trialView{Trial: &schemas.Trial{}}
	view.readEvidence(sameEvidence(t, "some text"), timelineBytes-1)
	d := view.Detail
	want := []string{"message  some text", "command  $ some text  blocked"}
	if !slices.Equal(d.Calls, want) || d.Steps != nil {
		t.Errorf("got %q and %d steps, want %q alone", d.Calls, len(d.Steps), want)
	}
}

func TestPlotPlacesTheMarginOnTheWorseSide(t *testing.T) {
	got := plots([]schemas.MetricResult{
		{Name: schemas.CompletionMetric, Difference: new(-0.25), Interval: &schemas.Interval{Low: -0.5}, Margin: 0.1},
		{Name: schemas.ReworkMetric, Difference: new(2.0), Margin: 4},
		{Name: schemas.CitationsMetric},
	})
	rate := drawing{
		Point: "25.0%", Low: "0.0%", High: "50.0%",
		Limit: "40.0%", ShadeStart: "0", ShadeWidth: "40.0%",
		LeftLabel: "-50 worse", RightLabel: "better +50",
	}
	mean := drawing{
		Point: "75.0%",
		Limit: "100.0%", ShadeStart: "100.0%", ShadeWidth: "0.0%",
		LeftLabel: "-4 better", RightLabel: "worse +4",
	}
	for i, want := range []*drawing{&rate, &mean, nil} {
		if !reflect.DeepEqual(got[i].Drawing, want) {
			t.Errorf("plot %d is %+v, want %+v", i, got[i].Drawing, want)
		}
	}
}

func TestProgressIsPlainLinesOffATerminal(t *testing.T) {
	var out strings.Builder
	trials := newSample(1, "one").trials
	fail(trials[1], "a lesser fault")
	violate(trials[1], "bad\x1b[2J", "")
	progress := StartProgress(&out)
	progress.Expect(3)
	progress.Observe(trials[0], true)
	progress.Observe(trials[1], true)
	progress.Close()
	holds(t, "progress", out.String(), "[1/3] one, incumbent 1: pass\n",
		`[2/3] one, candidate 1: violation: forbidden write: bad\x1b[2J`, "2/3 trials, 1 failed, $0.20, about ")
	lacks(t, "progress", out.String(), "\x1b", "\r")
}
