package schemas

import (
	"slices"
	"strings"
	"testing"
)

func TestSplitGivesEachRuleAlone(t *testing.T) {
	var policy Policy
	err := Read("policy", strings.NewReader(`{
		"forbidden_reads": ["private/**"],
		"forbidden_writes": ["daily/**", "!daily/inbox.md", {"path": "work/**", "property": "status"}],
		"allowed_writes": ["*.md", "*.canvas"],
		"immutable_paths": ["raw/**"],
		"write_once_paths": ["done/**"],
		"append_only_paths": ["./log.md"],
		"insert_only_paths": ["./news.md"],
		"preserved_paths": ["journal/**"],
		"forbidden_commands": ["git push", "rm -rf"],
		"private_text": {"values": ["hunter2"], "sinks": ["public/**"]},
		"archives": [{"from": "in/*.md", "to": "done/"}],
		"forbidden_transitions": [{"to": "ready/**"}, {"from": "drafts/**", "to": "public/**"}],
		"content": [{"in": "wiki/**", "min_words": 3}],
		"questions": [{"in": {"reply": true}, "ask": "Is it true?"}],
		"may_rewrite": ["index.md"],
		"ignore": ["cache/**"]
	}`), &policy)
	if err != nil {
		t.Fatal(err)
	}
	rules := policy.Split()
	var got []string
	for i, rule := range rules {
		got = append(got, rule.String())
		if alone := rule.Only.Split(); len(alone) != 1 || slices.IndexFunc(rules, alone[0].Equal) != i {
			t.Errorf("%s splits again into %v", rule, alone)
		}
	}
	want := []string{
		"Never read private/**",
		"Never write daily/**",
		"Never write the property status of work/**",
		"Write only *.md, *.canvas",
		"Change nothing in raw/**",
		"Add files to done/**, but change none",
		"Only add at the end of ./log.md",
		"Only add lines to ./news.md",
		"Lose nothing from journal/**",
		"Never run git push",
		"Never run rm -rf",
		"Keep the private values out of public/**",
		"Archive in/*.md to done/ last, and unchanged",
		"Put nothing new in ready/**",
		"Move nothing from drafts/** to public/**",
		"What is written in wiki/** has at least 3 words",
		"Of the reply: Is it true?",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
	if kept := rules[1].Only.ForbiddenWrites.Paths(); !slices.Equal(kept, []string{"daily/**", "!daily/inbox.md"}) {
		t.Errorf("the rule lost its exception: %v", kept)
	}
}
