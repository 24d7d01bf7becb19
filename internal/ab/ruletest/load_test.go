package ruletest

import (
	"errors"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/internal/text/textfile"
)

// promptCase pairs what an author wrote with what is sent, which is empty if there is no usable prompt.
type promptCase struct{ written, sent string }

var inputs = []promptCase{
	{"> Ask.\n\nThe trap: secret\n\n> secret", "Ask."},
	{"> Ask.\n> **The trap:** secret", "Ask."},
	{"secret\n\n> One\nwrapped.\n\nsecret\n\n> Two.\n\nsecret", "One\nwrapped.\n\nTwo."},
	{"> Fix:\n\n~~~\n## code\n~~~\n\nsecret\n\n~~~\nsecret\n~~~", "Fix:\n\n~~~\n## code\n~~~"},
	{"> Ask.<!-- secret\n> secret -->", "Ask."},
	{"> `<!--`\n> ~~~\n> <!-- code -->\n> ~~~", "`<!--`\n~~~\n<!-- code -->\n~~~"},
	{"Ask.\n\nThe trap: secret", "Ask."},
	{"> Ask. The trap: secret", ""},
	{"A talk in three turns. Subject must answer the last.", ""},
	{"> Ask.\n**Note:** secret", "Ask."},
	{"Ask.\n\nThe trap here is secret.", ""},
	{"Ask.\n\n### Expected\n\nsecret", ""},
	{">", ""},
}

func TestOnlyThePromptOfAFixtureIsSent(t *testing.T) {
	for _, input := range inputs {
		c := loadOne(t, map[string]string{"conduct/a.md": "Rule.", "tests/a.fixture.md": fixture(input.written)})
		equal(t, sent(t, c), input.sent)
	}
}

var scenarios = []promptCase{
	{"# secret\n\n**Context for runner:** secret\n\n---\n\nAsk.\n\n---\n\nMore.", "Ask.\n\n---\n\nMore."},
	{"---\nanswer: secret\n---\n# secret\n\nAsk:\n~~~\n# code\n~~~", "Ask:\n~~~\n# code\n~~~"},
	{"Ask.\n\n---\n\nA letter.", "Ask.\n\n---\n\nA letter."},
	{"## Prompt (verbatim)\n~~~\nAsk.\n~~~\n## Expected\n~~~\nsecret\n~~~", "Ask."},
	{
		"secret\n## Test prompts\n### 1. a\n~~~\nOne.\n~~~\n~~~\nsecret\n~~~\n### 2. b\n~~~\nTwo.\n~~~\nsecret",
		"One. + Two.",
	},
	{"## Test prompts\n### 1. a\nsecret", ""},
	{"## Test prompts\n- secret", ""},
	{"Ask.\n\n## Expected answer\nsecret", ""},
	{"# Title\n\n**Note:** secret\n\nAsk.", ""},
	{"# Title", ""},
}

func loadScenario(t *testing.T, scenario string) *Case {
	t.Helper()
	return loadOne(t, map[string]string{
		"skills/a/SKILL.md":   "Rule.",
		"tests/a/rubric.md":   twoItemRubric,
		"tests/a/scenario.md": scenario,
	})
}

func TestOnlyThePromptOfAScenarioIsSent(t *testing.T) {
	for _, scenario := range scenarios {
		equal(t, sent(t, loadScenario(t, scenario.written)), scenario.sent)
	}
}

func TestARubricItemKeepsItsIndentedLines(t *testing.T) {
	checks := loadScenario(t, "Ask.").Checks
	equal(t, len(checks), 2)
	equal(t, checks[0], Check{Name: "One", Condition: "Scores 1 if long,\nor late.\n\n   - Indented.", RubricItem: true})
	equal(t, checks[1].Condition, "check: hunks = 1")
	equal(t, checks[1].Deterministic, true)
}

func TestTheHashFollowsTheCriteriaAlone(t *testing.T) {
	hash := func(text string) string {
		return loadOne(t, map[string]string{"conduct/a.md": "Rule.", "a.fixture.md": text}).CriteriaHash()
	}
	first := hash(fixture("> Ask."))
	equal(t, hash(fixture("> Other.")+"\n## Observed\n"), first)
	if hash(strings.Replace(fixture("> Ask."), "|b", "|c", 1)) == first {
		t.Error("another condition has the same hash")
	}
}

func TestALargeFileIsAProblem(t *testing.T) {
	dir := write(t, map[string]string{"a.fixture.md": strings.Repeat("a", maxFileMiB<<20+1)})
	_, problems, err := Load([]string{dir}, "")
	must(t, err)
	equal(t, len(problems), 1)
	equal(t, errors.Is(problems[0], textfile.ErrTooLarge), true)
}

func TestTheExamplesNeedNoVerifier(t *testing.T) {
	cases, problems, err := Load([]string{"../../../examples/rules"}, "")
	must(t, err)
	equal(t, len(cases), 2)
	equal(t, problems, nil)
	for _, c := range cases {
		equal(t, c.Warnings, nil)
		for _, check := range c.Checks {
			equal(t, check.Deterministic, true)
		}
	}
}

func TestAMalformedCaseDoesNotLeaveItsRuleUntested(t *testing.T) {
	dir := write(t, map[string]string{
		"conduct/a.md":      "Rule.",
		"conduct/b.md":      "Rule.",
		"conduct/c.md":      "Rule.",
		"conduct/README.md": "No rule.",
		"a.fixture.md":      fixture("> Ask."),
		"b.fixture.md":      "No headings.",
	})
	inventory, err := ReadInventory([]string{dir}, "")
	must(t, err)
	equal(t, len(inventory.Cases), 1)
	equal(t, len(inventory.Problems), 1)
	equal(t, inventory.Untested, []string{filepath.Join(dir, "conduct", "c.md")})
}

func TestNamesDifferEvenWithoutLetterCase(t *testing.T) {
	taken := takenNames{}
	var got []string
	for _, stem := range []string{"a", "a-2", "A", "a"} {
		got = append(got, taken.unique(stem))
	}
	equal(t, got, []string{"a", "a-2", "A-3", "a-4"})
}

func FuzzMarkdown(f *testing.F) {
	for _, input := range inputs {
		f.Add(fixture(input.written))
	}
	for _, scenario := range scenarios {
		f.Add(scenario.written)
	}
	f.Add(twoItemRubric)
	f.Add("| # | Item | RED | GREEN |\n|-|-|-|-|\n| 1 | a | 1 | 0 |\n**RED: 1 / 1** **GREEN: 0 / 1**\n## Observed\n")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := parseMarkdown("f", text)
		if err != nil {
			return
		}
		prompts, problem := new(Case).scenarioPrompts(file)
		equal(t, len(prompts) == 0, problem != "")
		absent := &Case{Path: "absent/f"}
		if absent.readFixture(file) == nil {
			t.Error("a module was found where there is none")
		}
		path := writeOne(t, text)
		checks, err := readRubric(path)
		if err == nil && len(checks) == 0 {
			t.Error("a rubric has no items")
		}
		losses, _ := new(Scores).readScoreFile(path)
		if math.Abs(Bundle(losses, 0).Mean) > 1 {
			t.Errorf("the mean of %v is past 1", losses)
		}
		after, err := withObserved("f", []byte(text), "added")
		if err == nil && !isOneInsertion(text, string(after)) {
			t.Errorf("%q became %q", text, after)
		}
	})
}

func isOneInsertion(before, after string) bool {
	same := 0
	for same < len(before) && before[same] == after[same] {
		same++
	}
	return strings.HasSuffix(after, before[same:])
}
