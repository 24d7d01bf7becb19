package ruletest

import (
	"fmt"
	"maps"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

var clean = map[string]string{
	"conduct/a.md": "---\nname: a\n---\nRègle.\n",
	"a.fixture.md": "## Module\n\na.md\n\n## Input\n\n> Café?\n\nThe trap: secret\n\n> secret\n\n" +
		"## Pass criterion\n\n| Check | Pass |\n|---|---|\n| Un | Poli |\n",
	"é s/SKILL.md":        "---\nname: é s\ndescription: d\n---\nRègle.\n",
	"é s/scenario.md":     "---\nanswer: secret\n---\n# secret\n\n**Context for runner:** secret\n\n---\n\nCafé?\n",
	"é s/rubric.md":       "1. **One.** Long.\n2. **Two.** Late.\n",
	"é s/runs/1/score.md": "**RED: 2 / 2** **GREEN: 0 / 2**\n\n**RED: 1 / 2** **GREEN: 1 / 2**\n",
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	replace := func(pattern, with string) func(string) string {
		return func(text string) string { return regexp.MustCompile(pattern).ReplaceAllString(text, with) }
	}
	for name, save := range map[string]func(string) string{
		"as typed":         strings.Clone,
		"BOM":              replace(`\A`, "\ufeff"),
		"CRLF":             replace(`\n`, "\r\n"),
		"CR":               replace(`\n`, "\r"),
		"no final newline": strings.TrimSpace,
		"tabs":             replace(`(?m)^(#+|>|\d\.|The|\*\*Context) `, "$1\t"),
		"no-break spaces":  replace(`(?m)^(#+|>|\d\.|The|\*\*Context|\*\*RED:) `, "$1\u00a0"),
		"trailing spaces":  replace(`(?m)([-|]|Input)$`, "$1 \u00a0"),
		"a stray space":    replace(`(?m)^2\.`, " 2."),
		"a blank line":     replace(`\A---\nanswer`, "\n$0"),
		"curly quotes":     replace(`a\.md`, "“a.md”"),
		"UTF-16":           func(text string) string { return inUTF16(t, unicode.LittleEndian, text) },
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{}
			for file, text := range clean {
				files[file] = save(text)
			}
			dir := write(t, files)
			cases, problems, err := Load([]string{dir}, "")
			must(t, err)
			var got []string
			for _, c := range cases {
				equal(t, c.Warnings, nil)
				got = append(got, sent(t, c))
				for _, check := range c.Checks {
					got = append(got, check.Name+": "+check.Condition)
				}
			}
			equal(t, problems, nil)
			equal(t, got, []string{"Café?", "Un: Poli", "Café?", "One: Long.", "Two: Late."})
			scores, err := ReadScores(dir)
			must(t, err)
			equal(t, scores.losses, []Loss{
				{Skill: "é s", Baseline: 2, Treatment: 0, Size: 2},
				{Skill: "é s", Baseline: 1, Treatment: 1, Size: 2},
			})
			equal(t, scores.warnings, nil)
		})
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	withThirdColumn := func(row string) string {
		return strings.Replace(clean["a.fixture.md"], "---|\n| Un | Poli |", "---|---|\n"+row, 1)
	}
	for _, c := range []struct{ file, text, want string }{
		{"conduct/a.md", "Rule.\nR\xe8gle.", "a.md:2: not UTF-8"},
		{"é s/scenario.md", "A\x00s\x00k\x00", "scenario.md:1: not UTF-8"},
		{"é s/rubric.md", strings.Repeat("1. a\n", maxLines+1), "limit of 20000 lines"},
		{"a.fixture.md", withThirdColumn("| 1 | Un | Poli |"), "line 17 is read as | name | condition |"},
		{"a.fixture.md", withThirdColumn("| Un | Poli | check: hunks = 1 |"), "further columns are not read"},
		{"b.fixture.md/inner", "", "b.fixture.md: not a regular file"},
		{"é s/runs/2/score.md/inner", "", "score.md: not a regular file"},
		{"é s/runs/2/score.md", "RED: 2/2 GREEN: 0/2\nRED: 0,5/2 GREEN: 1,5/2", "score.md:2 is not counted"},
		{"é s/runs/2/score.md", "Not\xe9: RED\nRED: 0,5/2 GREEN: 1,5/2\nRED: 2/2 GREEN: 0/2", "score.md:2 is not counted"},
		{"conduct/a.md", strings.Repeat("word ", 100_000), "too large to be searched for cues"},
		{manifestFile, `{"skills": [` + strings.Repeat("{},", maxSkills) + "{}]}", "limit of 5000 skills"},
	} {
		files := maps.Clone(clean)
		files[c.file] = c.text
		said := complaints(t, write(t, files))
		if !strings.Contains(said, c.want) {
			t.Errorf("%s: got %s, want %q", c.file, said, c.want)
		}
	}
}

// complaints joins the errors and warnings from reading the cases and the scores in dir.
func complaints(t *testing.T, dir string) string {
	t.Helper()
	cases, problems, err := Load([]string{dir}, "")
	must(t, err)
	ofCases := fmt.Sprint(problems, cases[0].Warnings)
	scores, err := ReadScores(dir)
	if err != nil {
		return ofCases + err.Error()
	}
	return ofCases + fmt.Sprint(scores.warnings)
}
