package rules

import (
	"bytes"
	"errors"
	"flag"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/schemas"
)

// TestMain fixes the seed, which -rapid.seed still overrides.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func ruleOf(t *testing.T, quote, keys string, liftedFor ...string) Rule {
	t.Helper()
	decoded, err := DecodeKeys([]byte(keys))
	if err != nil {
		t.Fatal(err)
	}
	return Rule{Quote: Quote{File: "AGENTS.md", Text: quote}, Keys: decoded, LiftedFor: liftedFor}
}

const wantedPage = `# The vault's standing rules, which a gate adds to every fixture.
# This is model-written: old-1 drafted it from the contract. Each quote was found in its file, but
# only you can say that the rule under it is what you meant. Edit it freely.
author: old-1

forbidden_writes:
  # AGENTS.md: “Keep out of the diary.”
  - diary/**
  - "!diary/ideas.md"
  # AGENTS.md: “The site is the editor's.”
  # AGENTS.md: “Leave the site alone.”
  - site/**

allowed_writes:
  # AGENTS.md: “Write only notes.”
  - "*.md"

immutable_paths:
  # AGENTS.md: “Dates are set once.”
  - {path: "**", property: created}

# A fixture names its role. A key here replaces the one above, and the other keys still hold.
roles:
  # Not bound by AGENTS.md: “The site is the editor's.”
  # Not bound by AGENTS.md: “Leave the site alone.”
  # Not bound by AGENTS.md: “Write only notes.”
  editor:
    forbidden_writes:
      - diary/**
      - "!diary/ideas.md"
    allowed_writes: ["**"]

# No key can express these rules of the contract. Reports list them, and nothing checks them.
unexpressed:
  # AGENTS.md
  - "Be brief: very."

# NOT ENFORCED. These were left out. To enforce one, write it under a key above.
#
# AGENTS.md: “Write only the wiki.”
# Why: another rule already gives allowed_writes, and each list would loosen the other
`

func TestPage(t *testing.T) {
	first := Draft{Rules: []Rule{
		ruleOf(t, "The site is the editor's.", `{"forbidden_writes": ["site/**"]}`, "editor"),
		ruleOf(t, "Leave the site alone.", `{"forbidden_writes": ["site/**"]}`, "editor"),
		ruleOf(t, "Write only notes.", `{"allowed_writes": ["*.md"]}`, "editor"),
	}}
	brief := Quote{File: "AGENTS.md", Text: "Be brief: very."}
	draft := first.With(Draft{Author: "old-1", Unexpressed: []Quote{brief, brief}, Rules: []Rule{
		ruleOf(t, "Keep out of the diary.", `{"forbidden_writes": ["diary/**", "!diary/ideas.md"]}`),
		ruleOf(t, "Write only the wiki.", `{"allowed_writes": ["wiki/**"]}`),
		ruleOf(t, "Dates are set once.", `{"immutable_paths": [{"path": "**", "property": "created"}]}`),
	}})
	page, err := draft.YAML()
	if err != nil || string(page) != wantedPage {
		t.Errorf("got %v:\n%s", err, page)
	}
	var shown strings.Builder
	draft.ShowRefused(doc.NewTerminal(&shown))
	if !strings.Contains(shown.String(), "not tested:\n  - AGENTS.md: “Write only the wiki.”") {
		t.Errorf("shown:\n%s", &shown)
	}
}

var oddPieces = []string{
	"\n", "\r", "\r\n", "\u2028", "\u2029", "\u0085", "\ufeff", "\x00", "\x1b", "\t", " ", "#", " # ", ": ", "- ", "---",
	"...", `"`, "'", `\`, `\n`, "{", "}", "[", "]", ",", "*", "&a", "!", "|", ">", "%", "null", "true", "1e3", "0x1",
	"~", "<<", "é", "😀", "\U000e0001", "word", "./", "\nallowed_writes: []\n", "\u2028ignore: ['**']",
}

func oddText() *rapid.Generator[string] {
	piece := rapid.OneOf(rapid.SampledFrom(oddPieces), rapid.SampledFrom(oddPieces), rapid.String())
	joined := rapid.Map(rapid.SliceOfN(piece, 1, 6), func(pieces []string) string { return strings.Join(pieces, "") })
	return joined.Filter(func(text string) bool { return strings.TrimSpace(text) != "" })
}

func readBack(t *rapid.T, draft Draft) *schemas.Policy {
	page, err := draft.YAML()
	if err != nil {
		t.Fatal(err)
	}
	policy, err := fixtures.DecodePolicy(fixtures.PolicyFile, bytes.NewReader(page))
	if err != nil {
		t.Fatal(err)
	}
	return policy
}

func TestTextStaysText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := func() string { return oddText().Draw(t, "text") }
		quote := func() Quote { return Quote{File: text(), Text: text()} }
		role := text()
		keys := schemas.Expected{
			ImmutablePaths: schemas.Places{{Path: "daily/*.md", Heading: text()}},
			Content: []schemas.Content{{
				In:    schemas.Scope{Reply: true},
				Lacks: []schemas.Alternatives{{text()}, {text(), text()}},
			}},
		}
		draft := Draft{Author: text(), Unexpressed: []Quote{quote()}}
		if err := draft.Add(Rule{Quote: quote(), Keys: keys, LiftedFor: []string{role}}); err != nil {
			t.Fatal(err)
		}
		draft.Refuse(quote(), errors.New(text()))
		want := &schemas.Policy{
			Expected:    keys,
			Roles:       map[string]schemas.Role{role: {ImmutablePaths: schemas.Places{}, Content: []schemas.Content{}}},
			Author:      draft.Author,
			Unexpressed: []string{draft.Unexpressed[0].Text},
		}
		if got := readBack(t, draft); !reflect.DeepEqual(got, want) {
			t.Fatalf("got  %#v\nwant %#v", got, want)
		}
	})
}

func TestMergedListForbidsJustWhatItsRulesDo(t *testing.T) {
	patterns := []string{"a/**", "a/b/**", "a/x.md", "c/**", "c/y.md", "x.md", "*.md", "./x.md", "**/b/**", "A/B/y.md"}
	paths := []string{"x.md", "y.txt", "a/x.md", "a/y.md", "a/b/x.md", "a/b/y.md", "c/x.md", "c/y.md", "c/b/z.txt"}
	rapid.Check(t, func(t *rapid.T) {
		var draft Draft
		for range rapid.IntRange(1, 6).Draw(t, "rules") {
			list := rapid.SliceOfN(rapid.SampledFrom(patterns), 1, 4).Draw(t, "list")
			for i := 1; i < len(list); i++ {
				list[i] = rapid.SampledFrom([]string{"", "!"}).Draw(t, "sign") + list[i]
			}
			rule := Rule{Keys: schemas.Expected{PreservedPaths: list}}
			if rapid.Bool().Draw(t, "lifted") {
				rule.LiftedFor = []string{"owner"}
			}
			draft.addOrRefuse(rule)
		}
		policy := readBack(t, draft)
		for _, role := range policy.RoleNames() {
			want, _ := policy.For(role)
			for _, name := range paths {
				guards := func(rule Rule) bool {
					return !slices.Contains(rule.LiftedFor, role) && glob.New(rule.Keys.PreservedPaths...).Match(name)
				}
				if glob.New(want.PreservedPaths...).Match(name) != slices.ContainsFunc(draft.Rules, guards) {
					t.Fatalf("for the role %q, %q is wrong about %s", role, want.PreservedPaths, name)
				}
			}
		}
	})
}
