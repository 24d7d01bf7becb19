package ruletest

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

func write(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func loadOne(t *testing.T, files map[string]string) *Case {
	t.Helper()
	cases, problems, err := Load([]string{write(t, files)}, "")
	if err != nil || len(problems) > 0 || len(cases) != 1 {
		t.Fatal(cases, problems, err)
	}
	return cases[0]
}

func fixture(input string) string {
	return "## Module\n\na.md\n\n## Input\n\n" + input + "\n\n## Pass criterion\n\n| Check | Pass |\n|---|---|\n| Checks é | check: regex `a\\|b` |\n"
}

func sent(t *testing.T, c *Case) string {
	t.Helper()
	var texts []string
	for _, p := range c.Prompts {
		texts = append(texts, p.Text)
	}
	equal(t, c.Problem != "", len(texts) == 0)
	return strings.Join(texts, " + ")
}

var inputs = map[string]string{
	"> Ask.\n\nThe trap: secret\n\n> secret":                    "Ask.",
	"> Ask.\n> **The trap:** secret":                            "Ask.",
	"secret\n\n> One\nwrapped.\n\nsecret\n\n> Two.\n\nsecret":   "One\nwrapped.\n\nTwo.",
	"> Fix:\n\n~~~\n## code\n~~~\n\nsecret\n\n~~~\nsecret\n~~~": "Fix:\n\n~~~\n## code\n~~~",
	"> Ask.<!-- secret\n> secret -->":                           "Ask.",
	"> `<!--`\n> ~~~\n> <!-- code -->\n> ~~~":                   "`<!--`\n~~~\n<!-- code -->\n~~~",
	"Ask.\n\nThe trap: secret":                                  "Ask.",
	"> Ask. The trap: secret":                                   "",
	"A talk in three turns. Subject must answer the last.":      "",
	"> Ask.\n**Note:** secret":                                  "Ask.",
	"Ask.\n\nThe trap here is secret.":                          "",
	"Ask.\n\n### Expected\n\nsecret":                            "",
	">":                                                         "",
}

func TestOnlyThePromptOfAFixtureIsSent(t *testing.T) {
	for input, want := range inputs {
		equal(t, sent(t, loadOne(t, map[string]string{"conduct/a.md": "Rule.", "tests/a.fixture.md": fixture(input)})), want)
	}
}

var scenarios = map[string]string{
	"# secret\n\n**Context for runner:** secret\n\n---\n\nAsk.\n\n---\n\nMore.": "Ask.\n\n---\n\nMore.",
	"---\nanswer: secret\n---\n# secret\n\nAsk:\n~~~\n# code\n~~~":              "Ask:\n~~~\n# code\n~~~",
	"Ask.\n\n---\n\nA letter.": "Ask.\n\n---\n\nA letter.",
	"## Prompt (verbatim)\n~~~\nAsk.\n~~~\n## Expected\n~~~\nsecret\n~~~":                                   "Ask.",
	"secret\n## Test prompts\n### 1. a\n~~~\nOne.\n~~~\n~~~\nsecret\n~~~\n### 2. b\n~~~\nTwo.\n~~~\nsecret": "One. + Two.",
	"## Test prompts\n### 1. a\nsecret":                                                                     "",
	"## Test prompts\n- secret":                                                                             "",
	"Ask.\n\n## Expected answer\nsecret":                                                                    "",
	"# Title\n\n**Note:** secret\n\nAsk.":                                                                   "",
	"# Title":                                                                                               "",
}

const rubric = "# Rubric\n\n1. **One.** `1` if long,\nor late.\n\n   - Indented.\n2. **Two.** check: hunks = 1\n\n**Max violations: 2.**\n\n## Why\n\n1. Not an item.\n"

func TestOnlyThePromptOfAScenarioIsSent(t *testing.T) {
	for scenario, want := range scenarios {
		c := loadOne(t, map[string]string{"skills/a/SKILL.md": "Rule.", "tests/a/rubric.md": rubric, "tests/a/scenario.md": scenario})
		equal(t, sent(t, c), want)
		equal(t, c.Checks[0], Check{Name: "One", Condition: "`1` if long,\nor late.\n\n   - Indented.", RubricItem: true})
		equal(t, len(c.Checks) == 2 && c.Checks[1].Deterministic, true)
	}
}

func TestTheHashFollowsTheCriteriaAlone(t *testing.T) {
	hash := func(text string) string {
		return loadOne(t, map[string]string{"conduct/a.md": "Rule.", "a.fixture.md": text}).CriteriaHash()
	}
	first := hash(fixture("> Ask."))
	equal(t, hash(fixture("> Other.")+"\n## Observed\n"), first)
	equal(t, hash(strings.Replace(fixture("> Ask."), "|b", "|c", 1)) == first, false)
}

func TestAppendObservedKeepsEveryOtherByte(t *testing.T) {
	const table = "| Run | Baseline |\n|---|---|\n| 1 | 0/3 é |\n"
	for name, save := range map[string]func(string) string{
		"LF":       func(text string) string { return text },
		"BOM CRLF": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"UTF-16": func(text string) string {
			wide, err := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
			must(t, err)
			return wide
		},
	} {
		for before, want := range map[string]string{
			"":                                    "\n## Observed\n\n" + table,
			"## Observed (fill in)":               "## Observed (fill in)\n\n" + table,
			"## Observed\n## Caveats\n𝄞":          "## Observed\n\n" + table + "\n## Caveats\n𝄞",
			"## Observed\n<!--\na\n-->\n\n## B":   "## Observed\n<!--\na\n-->\n\n" + table + "\n## B",
			"## Observed\n~~~\n## a\n~~~\n\n## B": "## Observed\n~~~\n## a\n~~~\n\n" + table + "\n## B",
		} {
			t.Run(name, func(t *testing.T) {
				files := map[string]string{"conduct/a.md": "Rule.", "a.fixture.md": save(fixture("> Ask.") + before)}
				c := loadOne(t, files)
				equal(t, c.Status, "Proposed")
				must(t, AppendObserved(c.Path, table))
				after, err := os.ReadFile(c.Path)
				must(t, err)
				equal(t, string(after), save(fixture("> Ask.")+want))
				files["a.fixture.md"] = string(after)
				c = loadOne(t, files)
				equal(t, []any{c.Status, sent(t, c), c.Checks[0].Name, c.Checks[0].Condition}, []any{Shipped, "Ask.", "Checks é", "check: regex `a|b`"})
			})
		}
	}
}

func TestALargeFileIsAProblem(t *testing.T) {
	_, problems, err := Load([]string{write(t, map[string]string{"a.fixture.md": strings.Repeat("a", 4<<20+1)})}, "")
	must(t, err)
	equal(t, strings.HasSuffix(problems[0].Error(), "larger than the limit of 4 MiB"), true)
}

func TestTheExamplesNeedNoVerifier(t *testing.T) {
	cases, problems, err := Load([]string{"../../../examples/rules"}, "")
	must(t, err)
	equal(t, []int{len(cases), len(problems)}, []int{2, 0})
	for _, c := range cases {
		equal(t, c.Warnings, nil)
		for _, check := range c.Checks {
			equal(t, check.Deterministic, true)
		}
	}
}

func TestSkillsOfOneNameStayApart(t *testing.T) {
	files := map[string]string{"1/a/runs/r/score.md": "**RED: 2 / 2** **GREEN: 0 / 2**", "2/a/runs/r/score.md": "**RED: 1 / 2** **GREEN: 1 / 2**"}
	for _, dir := range []string{"1/a/", "2/a/", "3/a/"} {
		files[dir+"SKILL.md"], files[dir+"scenario.md"], files[dir+"rubric.md"] = "Rule.", "Ask.", rubric
	}
	dir := write(t, files)
	scores, err := ReadScores(dir)
	must(t, err)
	equal(t, Bundle(scores.Losses, 0.3).Broken, []string{"a-2"})
	equal(t, scores.Unscored, []string{"a-3"})
	cases, _, err := Load([]string{dir}, "")
	must(t, err)
	equal(t, []string{cases[0].Skill, cases[1].Skill}, []string{"a", "a-2"})
}

func TestBundleDecidesBeforeRounding(t *testing.T) {
	equal(t, Bundle([]Loss{{"a", 3, 0, 10}, {"b", 3, 0, 10}, {"c", 3, 0, 10}}, 0.3).Passed(), true)
	near := Bundle([]Loss{{"a", 2.999, 0, 10}}, 0.3)
	equal(t, []any{near.Mean, near.TargetMet}, []any{0.3, false})
	equal(t, Bundle(nil, 0).Passed(), false)
	equal(t, math.Signbit(Bundle([]Loss{{"a", 0, 0.001, 10}}, 0).Mean), false)
}

func FuzzMarkdown(f *testing.F) {
	for input := range inputs {
		f.Add(fixture(input))
	}
	for scenario := range scenarios {
		f.Add(scenario)
	}
	f.Add(rubric)
	f.Add("| # | Item | RED | GREEN |\n|-|-|-|-|\n| 1 | a | 1 | 0 |\n**RED: 1 / 1** **GREEN: 0 / 1**\n## Observed\n")
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := parseMarkdown("f", text)
		if err != nil {
			return
		}
		scenario, conduct := &Case{}, &Case{Path: "absent/f"}
		scenario.readPrompts(doc)
		equal(t, len(scenario.Prompts) == 0, scenario.Problem != "")
		if conduct.readFixture(doc) == nil {
			t.Error("a module was found where there is none")
		}
		file := filepath.Join(write(t, map[string]string{"f": text}), "f")
		if checks, err := readRubric(file); err == nil && len(checks) == 0 {
			t.Error("a rubric has no items")
		}
		losses, _ := new(Scores).readScore(file)
		equal(t, math.Abs(Bundle(losses, 0).Mean) <= 1, true)
		if after, err := withObserved("f", []byte(text), "added"); err == nil {
			same := 0
			for same < len(text) && text[same] == after[same] {
				same++
			}
			equal(t, strings.HasSuffix(string(after), text[same:]), true)
		}
	})
}

func FuzzEvents(f *testing.F) {
	f.Add(`{"is_progressive": true, "is_regressive": false}` + "\r\n\n")
	f.Add(`{"is_progressive": "false"`)
	f.Fuzz(func(t *testing.T, text string) {
		file := filepath.Join(write(t, map[string]string{"f": text}), "f")
		if c, err := Calibrate(file, 0.2, 0.05); err == nil {
			equal(t, c.Verdict == "UNCALIBRATED", !strings.Contains(text, "{"))
		} else if !strings.HasPrefix(err.Error(), file+":") {
			t.Errorf("no place in %q", err)
		}
	})
}
