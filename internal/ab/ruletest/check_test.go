package ruletest

import (
	"errors"
	"strings"
	"testing"
)

// ticks lets a raw string hold backticks.
func ticks(text string) string { return strings.ReplaceAll(text, "'", "`") }

var decided = []struct{ condition, passes, fails string }{
	{"check: contains 'a.b'", "x a.b", "axb A.B"},
	{"Check: not contains 'a'", "b", "a"},
	{"check: contains '' 'x' ''", "a'x'b", "x"},
	{"check: regex '^done$'", "ok\r\ndone\r\n", "not done"},
	{"check: heading '## Open questions'", "### **open questions:**", "'''\n# Open questions\n'''\nOpen questions"},
	{"check: count '^- ' >= 2", "- a\n- b", "- a - b"},
	{"check: count 'a' > 1", "aa", "a"},
	{"check: count 'a' < 1", "b", "a"},
	{"check: count 'a' ≤ 1", "a", "aa"},
	{"check: count 'a' <= 1", "a", "aa"},
	{"check: count 'a' ≥ 1", "a", "b"},
	{"check: hunks = 1", "@@ -1 +1 @@\n-a\n+b @@", "@@ -1 +1 @@\n@@ -5 +5 @@"},
	{"check: hunks ' ' < 1", "prose", "@@ -1 +1 @@"},
	{"check: not hunks = 0", "@@ -1 +1 @@", "prose"},
}

func TestDeterministicChecks(t *testing.T) {
	for _, c := range decided {
		check, err := ParseCheck("name", ticks(c.condition))
		must(t, err)
		expect := func(output string, want bool) {
			got, err := check.Apply(ticks(output), nil)
			if err != nil || got != want {
				t.Errorf("%s on %q: %v, %v", c.condition, output, got, err)
			}
		}
		expect(c.passes, true)
		expect(c.fails, false)
	}
}

func TestProseIsForTheVerifier(t *testing.T) {
	for _, condition := range []string{
		"contains 'x' or equivalent",
		"checks stated as booleans",
		"check contains a date",
		"0 (no new functions)",
	} {
		check, err := ParseCheck("name", ticks(condition))
		must(t, err)
		_, err = check.Apply("x", nil)
		if check.Deterministic || err == nil {
			t.Errorf("%s was decided", condition)
		}
	}
}

func TestAMistypedCheckIsAnError(t *testing.T) {
	for _, condition := range []string{
		"check:",
		"check: contain 'a'",
		"check: contains a",
		"check: contains ' '",
		"check: contains 'a' or 'b'",
		"check: contains 'a' > 1",
		"check contains 'a'",
		"'check: hunks < 2'",
		"**check**: hunks < 2",
		"check : hunks < 2",
		"check: regex '('",
		"check: count 'a'",
		"check: hunks 'a' < 2",
		"check: hunks exits 1",
		"check: command 'true'",
		"check: command 'true' = 0",
		"check: contains ''a'",
		"check\u00a0: contains 'a'",
		"check contains “a”",
	} {
		if _, err := ParseCheck("name", ticks(condition)); err == nil {
			t.Errorf("%s was accepted", condition)
		}
	}
}

func TestACommandThatCannotRunDecidesNothing(t *testing.T) {
	check, err := ParseCheck("name", "check: not command `grep -q x` exits 0")
	must(t, err)
	for _, c := range []struct {
		status           int
		err              error
		passes, unscored bool
	}{
		{status: 0},
		{status: 1, passes: true},
		{status: 126, unscored: true},
		{status: 127, unscored: true},
		{status: -1, unscored: true},
		{status: 1, err: errors.New("timed out"), unscored: true},
	} {
		got, err := check.Apply("$(output)", func(command string) (int, error) {
			equal(t, command, "grep -q x")
			return c.status, c.err
		})
		if got != c.passes || (err != nil) != c.unscored {
			t.Errorf("%+v: %v, %v", c, got, err)
		}
	}
}

func FuzzParseCheck(f *testing.F) {
	for _, c := range decided {
		f.Add(ticks(c.condition), c.passes)
	}
	f.Fuzz(func(t *testing.T, condition, output string) {
		check, err := ParseCheck("name", condition)
		if err != nil {
			return
		}
		if strings.HasPrefix(condition, "check:") && !check.Deterministic {
			t.Fatal("handed to the verifier in silence")
		}
		_, err = check.Apply(output, func(string) (int, error) { return 0, nil })
		if (err == nil) != check.Deterministic {
			t.Fatal(err)
		}
	})
}

func TestAnAccentMatchesHoweverItWasSaved(t *testing.T) {
	const composed, decomposed = "caf\u00e9", "cafe\u0301"
	for _, verb := range []string{"contains", "regex", "heading"} {
		for wanted, output := range map[string]string{composed: decomposed, decomposed: composed} {
			check, err := ParseCheck("name", "check: "+verb+" `"+wanted+"`")
			must(t, err)
			equal(t, check.passes("# "+output), true)
		}
	}
}
