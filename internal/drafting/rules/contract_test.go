package rules

import (
	"strings"
	"testing"

	"github.com/vaultgate/migrate/internal/vault/tree"
)

const beekeepersContract = "# Hive notes\r\n\r\n" +
	"- **Never** change the `scans/` — they’re the\r\n  only copy.\r\n" +
	"> Don't push without\r\n> asking [the keeper](people.md).\r\n\r\n" +
	"1. Add to `hives/log.md`.\r\n2. Refresh the overview.\r\n\r\n" +
	"Old notes go to `attic/`, and queens/ has one page each. Never run `rsync`. See [[Home]].\r\n\r\n" +
	"原始资料不得修改。\r\n"

func beekeeper(t *testing.T) *Contract {
	t.Helper()
	context := tree.Tree{"AGENTS.md": tree.Text(beekeepersContract), "tools/count.py": tree.Text("# Never count twice.")}
	folders := []string{"scans", "hives/queens", "[old] bees", "graph", "examples/small/attic"}
	contract, err := ReadContract(context, []string{"AGENTS.md"}, folders)
	if err != nil {
		t.Fatal(err)
	}
	return contract
}

func TestFind(t *testing.T) {
	contract := beekeeper(t)
	for text, isThere := range map[string]bool{
		"Never change the scans/ - they're the only copy.":         true,
		"- **Never** change the `scans/` — they’re the only copy.": true,
		"Never change the `scans/`.":                               true,
		"Don't push without asking the keeper.":                    true,
		"1. Add to hives/log.md. 2. Refresh the overview.":         true,
		"Add to hives/log.md. Refresh the overview.":               true,
		"原始资料不得修改。":                                                true,
		"Always change the scans/":                                 false,
		"Never change ... the only copy.":                          false,
		"Never change the hives/":                                  false,
		"Never count twice.":                                       false,
		"Never change":                                             false,
		"--- *** ...":                                              false,
		"":                                                         false,
	} {
		quote, err := contract.Find(text)
		if (err == nil) != isThere || (quote.File == "AGENTS.md") != isThere {
			t.Errorf("%q: got %v, %v", text, quote, err)
		}
	}
}

func TestAdmit(t *testing.T) {
	contract := beekeeper(t)
	for keys, fault := range map[string]string{
		`{"write_once_paths": ["Scans/**", "attic/", "[old] bees/**", "hives/queens/*.md"]}`:     "",
		`{"preserved_paths": ["{scans,hives}/**", "!hives/overview.md", "./Home.md"]}`:           "",
		`{"forbidden_writes": ["./AGENTS.md", ".obsidian/**", ".git/hooks/**", "**/queens/**"]}`: "",
		`{"forbidden_commands": ["git push", "rsync"]}`:                                          "",
		`{"may_rewrite": ["hives/overview.md"], "ignore": ["graph/*.json", ".obsidian/cache"]}`:  "",
		`{"ignore": [{"path": "**", "property": "updated"}]}`:                                    "",
		`{"content": [{"in": {"path": "**", "property": "a"}, "has": [["b", "c"]]}]}`:            "",
		`{"allowed_writes": ["hives/**"]}`:                                                       "",

		`{"write_once_paths": ["notes/**"]}`:                                     "guard nothing",
		`{"write_once_paths": ["vault/scans/**"]}`:                               "guard nothing",
		`{"write_once_paths": ["{scans,honey}/**"]}`:                             "guard nothing",
		`{"insert_only_paths": ["./log.md"]}`:                                    "guard nothing",
		`{"write_once_paths": ["queens/**"]}`:                                    "the folder is hives/queens/",
		`{"write_once_paths": ["!scans/**"]}`:                                    "starts with an exception",
		`{"write_once_paths": []}`:                                               "empty",
		`{"forbidden_commands": ["rm -rf"]}`:                                     "never names",
		`{"forbidden_commands": ["git commit"]}`:                                 "never names",
		`{"forbidden_commands": ["git push *"]}`:                                 "wildcard",
		`{"forbidden_reads": ["tools/**"]}`:                                      "may have to read",
		`{"forbidden_writes": [{"path": "./AGENTS.md", "by_hand": true}]}`:       "",
		`{"forbidden_writes": [".git/**"]}`:                                      "any use of git",
		`{"forbidden_writes": ["**"]}`:                                           "no note could be written",
		`{"immutable_paths": ["*.md"]}`:                                          "no note could be written",
		`{"allowed_writes": []}`:                                                 "no note could be written",
		`{"allowed_writes": ["scans/**"], "forbidden_writes": ["scans/**"]}`:     "no note could be written",
		`{"may_rewrite": ["hives/**"]}`:                                          "whole area",
		`{"may_rewrite": ["hives"]}`:                                             "whole area",
		`{"ignore": ["hives/2*.md"]}`:                                            "whole area",
		`{"ignore": ["*.pdf"]}`:                                                  "whole area",
		`{"ignore": ["hives/log.md"]}`:                                           "would hide",
		`{"content": [{"in": "hives/**", "has": ["date:"]}]}`:                    "any small edit",
		`{"content": [{"in": {"path": "**", "property": "a"}, "min_words": 1}]}`: "",
		`{"questions": [{"in": "hives/**", "ask": "Is it kind?"}]}`:              "verifier",
		`{"private_text": {"values": ["a"], "sinks": ["hives/**"]}}`:             "often shared",
	} {
		draft := Draft{Rules: []Rule{ruleOf(t, "Add to the log.", `{"insert_only_paths": ["hives/log.md"]}`)}}
		err := contract.Admit(&draft, ruleOf(t, "Don't push without asking", keys))
		isAdmitted := err == nil && len(draft.Rules) == 2
		isRefused := err != nil && len(draft.Rules) == 1 && strings.Contains(err.Error(), fault)
		if fault == "" && !isAdmitted || fault != "" && !isRefused {
			t.Errorf("%s: got %v, want %q", keys, err, fault)
		}
	}
}
