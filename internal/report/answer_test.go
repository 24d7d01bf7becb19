package report

import (
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

// firstWords gives the start of what a reader of that format sees, without markup or line ends.
func firstWords(format, report string) string {
	switch format {
	case "html", "redacted":
		_, report, _ = strings.Cut(report, "<main>")
		report = regexp.MustCompile(`<[^>]*>`).ReplaceAllString(report, " ")
	case "junit":
		_, report, _ = strings.Cut(report, `<failure `)
		_, report, _ = strings.Cut(report, ">")
	case "markdown":
		report = strings.NewReplacer("# ", "", "**", "").Replace(report)
	}
	return strings.Join(strings.Fields(html.UnescapeString(report)), " ")
}

func TestEveryFormatOpensWithTheAnswerAndTheNextStep(t *testing.T) {
	const opening = "Do not switch. new wrote where it must not. Next: Keep using old."
	for format, report := range allFormats(t, mixedSample().result(), sameEvidence(t, "some text")) {
		got := firstWords(format, report)
		if !strings.HasPrefix(got, opening) {
			t.Errorf("%s opens with %.120q", format, got)
		}
		holds(t, format, got, "“About crossed”")
		holds(t, format, report, "#crossed.candidate-2")
	}
}

func TestAReasonLinksToItsTrialWhereTheFixturesNameIsPrivate(t *testing.T) {
	s := newSample(1, "zq-4471", "ZQ_4471")
	violate(s.at("ZQ_4471", schemas.Candidate, 1), "a.md", "")
	page := sharedFormats(t, s.result(), "ZQ-4471")["redacted"]
	const id = "%5Bprivate%5D-2.candidate-1"
	holds(t, "the page", page, `<a href="#`+id+`">See the trial`, `id="`+id+`"`)
}

func TestSeveralCandidatesAnswerWithTheBest(t *testing.T) {
	rejected := newSample(1, "one")
	violate(rejected.at("one", schemas.Candidate, 1), "a.md", "")
	held := newSample(1, "one")
	held.trials = held.trials[:1]
	promoted := newSample(1, "one")
	promoted.manifest.Demo = false
	promoted.manifest.Arms[1].Model = "newer"
	all := []Candidate{{"a", rejected.result()}, {"b", held.result()}, {"c", promoted.result()}}
	for count, want := range map[int]string{
		2: "Do not switch yet. None of the 2 candidates has passed. migrate gate --resume RUN/b",
		3: "Try newer on real work. 1 of the 3 candidates passed. migrate canary start --run RUN/c",
	} {
		c := NewCandidates(all[:count])
		holds(t, "the answer", c.Answer+" "+c.Because+" "+c.Next.Command, want)
	}

	shared, err := NewCandidates(all).Share(nil)
	must(t, err)
	var text strings.Builder
	NewCandidates(all).Text(&text, "/gate")
	for _, report := range []string{
		text.String(), rendered(t, shared.Markdown), rendered(t, shared.HTML), rendered(t, shared.JUnit),
	} {
		holds(t, "the table", report, "a/report.html#one.candidate-1")
	}
}

func TestProgressDoesNotCountABaselinesFailure(t *testing.T) {
	var out strings.Builder
	trial := passingTrial(schemas.Slot{Fixture: "one", Arm: schemas.Baseline, Repeat: 1})
	fail(trial, "a.md")
	progress := StartProgress(&out)
	progress.Expect(1)
	progress.Observe(trial, true)
	progress.Close()
	holds(t, "progress", out.String(), "missed without the rule", "1/1 trials, 0 failed")
}

func TestAPValueOfOneIsLeftOut(t *testing.T) {
	s := newSample(1, "one", "two")
	fail(s.at("one", schemas.Candidate, 1), "a.md")
	result := s.result()
	if metric := result.Metrics[0]; metric.State != schemas.MaybeWorse || *metric.P < 1 {
		t.Fatalf("completion is %s, with p = %v", metric.State, *metric.P)
	}
	lacks(t, "the caption", aboutMetrics(result), "p =")
}
