package figures_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/internal/text/figures"
)

// judge lists the queried figures of a note, the doubtful ones with a question mark.
func judge(source, text string) string {
	note := figures.Note{Text: text, IsNew: func(int) bool { return true }}
	if front, _, hasFront := strings.Cut(text, "\n---\n"); hasFront {
		note.BodyStart = len(front)
	}
	var queried []string
	sources := func() []*figures.Sources { return []*figures.Sources{figures.NewSources(source)} }
	for _, query := range figures.Judge(note, sources) {
		figure := text[query.Start:query.End]
		if query.Support == figures.Doubtful {
			figure += "?"
		}
		queried = append(queried, figure)
	}
	return strings.Join(queried, "; ")
}

func TestSpellingsOfOneFigureAgree(t *testing.T) {
	for _, spellings := range [][]string{
		{"£23,700", "23700", "23 700", "23\u202f700", "£23.7k", "23.700", "twenty-three thousand seven hundred"},
		{"GBP 23,700", "23,700 pounds", "£ 23,700.00"},
		{"fourteen", "14", "Fourteen", "14.0", "１４"},
		{"4.8 kW", "4,800 W", "4.8kW", "4800 watts", "4,8 kW", "**4.8** kilowatts"},
		{"£1.2m", "1.2 million", "1,200,000", "£1.2M", "12,00,000"},
		{"75%", "75 per cent", "seventy-five percent", "three quarters", "3/4", "¾", "0.75"},
		{"2.5 hours", "150 minutes", "two and a half hours", "2½ hours", "a 150-minute walk"},
		{"-7 °C", "minus seven degrees", "−7°C", "7 degrees below zero"},
		{"5,000 to 8,000", "5–8k", "5000-8000"},
		{"the 21st", "the twenty-first", "21"},
		{"two dozen", "24"},
		{"a hundred and five", "105"},
		{"2031-06-04", "4 June 2031", "June 4th, 2031", "04/06/2031", "4.6.2031", "the 4th of June", "2031年6月4日"},
		{"22:30", "10.30pm", "10:30 p.m."},
		{"85p", "£0.85"},
		{"a fortnight", "14 days", "two weeks"},
	} {
		for _, given := range spellings {
			for _, written := range spellings {
				if got := judge("It was "+given+" then.", "We found "+written+" there."); got != "" {
					t.Errorf("%q does not bear out %q: %s", given, written, got)
				}
			}
		}
	}
}

const report = `# Orchard report, 2031-06-04

1. The press cost £2,340 and the crates £415.
7. Eighteen trees gave 96 kg; the old row gave 41 kg.

Juice keeps for 26 weeks at 4 °C. Each net is £35, and we need 6 nets.`

func TestInnocentNotesAreNotQueried(t *testing.T) {
	for _, text := range []string{
		"9. First\n10) Second\n\n## 3.1 Costs\n\n**8. Nets** are dear.[^12] See [14].\n\n[^12]: The report.",
		"| No. | Item |\n|---|---|\n| 1 | Press |\n| 2 | Crates |\n| 3 | Nets |",
		"See [[2029 harvest|the 2029 one]], [it](a/77.md), https://example.org/55, scan-88.pdf and raw/old-99.",
		"Run `sleep 500`.\n```\nexit 77\n```\nIt is CO2, v3.7, AB-1234-56, 3D and #y2040. ^b77",
		"---\ncreated: 2040-01-02\nversion: 3\nid: 204001020930\n---\nWritten on 2 January 2040.",
		"- 2040-01-02 14:05 Read the report.",
		"*Last updated: 2 January 2040*",
		"One thing stands out, for two reasons. One day a third party may buy half of it.",
		"I read 3 sources and mended 12 broken links, on lines 17 and 19, in about fifty words.",
		"The four varieties did well in June 2031, and all through 2031.",
		"The press was about £2,300, or £2.3k. Juice keeps for roughly six months, at 39 °F. We had nearly 100 kg.",
		"The press cost £2,340 and the crates £415, so £2,755 in all.\n\nThat £2,755 is spent.",
		"The trees gave 96 kg and the old row 41 kg, which is 55 kg less, or 43% as much.",
		"It was 96 kg against 41: 55 kg more, or 2.3× as much.",
		"We need 6 nets at £35, so £210.",
		"| Press | £2,340 |\n| Crates | £415 |\n| Net | £35 |\n| Total | £2,790 |",
	} {
		if got := judge(report, text); got != "" {
			t.Errorf("queried %s in:\n%s", got, text)
		}
	}
}

func TestInventedFiguresAreQueried(t *testing.T) {
	for text, want := range map[string]string{
		"It will cost £620 a year.":                "£620",
		"It will cost about £600 a year.":          "£600",
		"The press cost £2,430.":                   "£2,430",
		"The press cost £23,400.":                  "£23,400",
		"It will cost six hundred pounds.":         "six hundred pounds",
		"There are 7 trees, and 31 bushes.":        "7; 31",
		"There are nine trees.":                    "nine",
		"It keeps for two years, or 30–40 weeks.":  "two years; 30; 40 weeks",
		"Some 60% were bruised.":                   "60%",
		"It was bought on 5 June 2031, or in 2019": "5 June 2031; 2019",
		"---\ncost: 990\n---\n":                    "990",
		"# 50 kg of pears":                         "50 kg",
		"| Pears | 58 |":                           "58",
		"果樹は85本です。":                                "85",
		"The nets cost £96.":                       "£96?",
		"The trees gave 96 g.":                     "96 g?",
		"The press cost £2,300.":                   "£2,300?",
		"It all cost £2,375.":                      "£2,375?",
		"It was planted in 2030.":                  "2030?",
		"Five neighbours helped.":                  "Five?",
		"A third of them were bruised.":            "A third?",
		"- 2040-01-02 Read.\n- 2033-01-02 Bought.": "2033-01-02?",
	} {
		if got := judge(report, text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestManySourcesLetNoFigureThroughByChance(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var source strings.Builder
	for range 400 {
		fmt.Fprintf(&source, "One cost £%d. ", 1+2*random.IntN(1000))
	}
	for even := 100; even < 2000; even += 50 {
		if judge(source.String(), fmt.Sprintf("It will cost about £%d.", even)) == "" {
			t.Errorf("about £%d passed", even)
		}
	}
}

func FuzzJudge(f *testing.F) {
	for _, seed := range []string{report, "half a", "İİ half an", "1/0 £.5m", "1,2,3k 9.9.9", "a K dozen", "0 °F"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := judge(report, text); len(got) > 4*len(text) {
			t.Errorf("%q has more figures than text: %s", text, got)
		}
	})
}

func TestWhatFollowsFromOneSentenceOfASource(t *testing.T) {
	const source = "We watered 40 potato plants, and left 40\ndry. There were 17 slugs. Seed was £13 and feed £8."
	for text, want := range map[string]string{
		"It was a trial on 80 plants.": "",
		"It all cost £21.":             "",
		"There were 80 slugs.":         "80",
		"There were 57 plants.":        "57",
	} {
		if got := judge(source, text); got != want {
			t.Errorf("%q: queried %q, want %q", text, got, want)
		}
	}
}

func TestABareNumberMayStandForEitherOfItsUnits(t *testing.T) {
	sources := figures.NewSources("Cider takes 12 weeks. Perry takes 30 weeks. Vinegar takes 12 months.")
	note := figures.Note{Text: "Cider is 18 weeks quicker (12 against 30).", IsNew: func(int) bool { return true }}
	queries := figures.Judge(note, func() []*figures.Sources { return []*figures.Sources{sources} })
	if len(queries) > 0 {
		t.Errorf("%+v", queries)
	}
}

func TestAnotherSignIsDoubted(t *testing.T) {
	const source = "The pump cost £450. The night low was -14 degrees, and the days 5-9 °C."
	for written, want := range map[string]string{
		"The pump cost $450.":            "$450?",
		"The pump cost 450 euros.":       "450 euros?",
		"The pump cost GBP 450.":         "",
		"The low was 14 °C.":             "14 °C?",
		"It was 14 degrees below zero.":  "",
		"The days were as warm as 9 °C.": "",
		"The days were as cold as −9 °C": "9 °C?",
	} {
		if got := judge(source, written); got != want {
			t.Errorf("%q: got %q, want %q", written, got, want)
		}
	}
}

func TestAMinusThatIsDroppedOrAddedIsDoubted(t *testing.T) {
	const source = "The balance is -£450. The yield changed by −12%. The fund holds £900. We spent £75. Net: -38"
	const accounts = "seed -£11\ntwine -£12\ncanes -£13\nnets -£14\nsand -£15\n"
	for _, c := range []struct{ source, written, want string }{
		{source, "The balance is £450.", "£450?"},
		{source, "The yield grew by 12%.", "12%?"},
		{source, "The cost of the yield rose by 12%.", "12%?"},
		{"Waiting time: -35%", "The wait improved by 35%.", ""},
		{source, "The net is 38.", "38?"},
		{source, "The fund holds -£900.", "£900?"},
		{source, "The balance is −£450, and the fund holds £900.", ""},
		{source, "We are £450 overdrawn. The yield fell by 12%.", ""},
		{source, "| Seed | -£75 |", ""},
		{source, "Funds:\n- £900\n-£900", ""},
		{source, "It is £900 minus £450.", ""},
		{accounts, "The twine was £12.", ""},
	} {
		if got := judge(c.source, c.written); got != c.want {
			t.Errorf("%q: got %q, want %q", c.written, got, c.want)
		}
	}
}

func TestAStampMayFollowANoBreakSpace(t *testing.T) {
	if got := judge("", "-\u00a02030-01-03 Dug the pond."); got != "" {
		t.Errorf("got %q", got)
	}
}
