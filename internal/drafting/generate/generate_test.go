package generate

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/audit"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// realWord is in the name and the text of every real note, and in the name of a private folder.
const realWord = "zanzibar"

const plainContract = "Look after the notes. Ideas go in `wiki/ideas/`.\n"

var sampleVaults = [][]string{
	{"zanzibar.md"},
	{"00 Inbox/zanzibar.md", "01 Projects/Zanzibar/plan.md", "04 Archive/", "Attachments/zanzibar.png"},
	{"wiki/index.md", "raw/zanzibar.md", "daily/zanzibar.md", "tools/lint.py"},
	{"Notizen/Küche/zanzibar.md", "日記/zanzibar.md", "[old] things/zanzibar.md", "notes/"},
}

// sampleRules has lists of lines of a policy. No policy takes two from one list.
var sampleRules = [][]string{
	{`forbidden_writes: [raw/**, "00 Inbox/**"]`, `forbidden_writes: ["**"]`,
		`forbidden_writes: [{path: "**", heading: Lessons}]`},
	{`allowed_writes: ["*.md"]`, `allowed_writes: [wiki/**, ./log.md]`, `allowed_writes: ["work/*/*.md"]`},
	{`immutable_paths: [{path: "**", property: tags}]`, `immutable_paths: [notes/**]`},
	{`write_once_paths: ["**"]`, `write_once_paths: [wiki/**]`},
	{`append_only_paths: ["**"]`, `insert_only_paths: ["*.md"]`},
	{`preserved_paths: ["**"]`},
	{`forbidden_reads: [wiki/**, "01 Projects/**"]`},
	{`forbidden_commands: [rm, git push]`},
	{`forbidden_transitions: [{to: wiki/**}]`, `forbidden_transitions: [{from: "*Inbox/**", to: "**"}]`},
	{`may_rewrite: ["**"]`},
	{`ignore: [wiki/ideas/**, {path: "**", property: updated}]`},
	{`content: [{in: {path: "**/*.md", property: type}, has: [[idea, source]]}]`,
		`content: [{in: "wiki/**", min_words: 60, figures_from: [raw/**]}]`,
		`content: [{in: {path: "**", heading: Sources}, min_words: 3}, {in: {reply: true}, has: [summary]}]`},
	{`roles: {librarian: {forbidden_writes: [], write_once_paths: []}}`},
}

func sampleShape(t *testing.T, names []string) Shape {
	t.Helper()
	context := files{"AGENTS.md": plainContract}
	vault := context.with(nil)
	for _, name := range names {
		vault[name] = "All about " + realWord
	}
	shape, err := ReadShape(vault.tree(), context.tree())
	if err != nil {
		t.Fatal(err)
	}
	return shape
}

func samplePolicy(seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 0))
	var lines []string
	for _, choices := range sampleRules {
		if random.IntN(4) == 0 {
			lines = append(lines, choices[random.IntN(len(choices))])
		}
	}
	return strings.Join(lines, "\n")
}

func decodedPolicy(t *testing.T, text string) *schemas.Policy {
	t.Helper()
	if text == "" {
		return nil
	}
	policy, err := fixtures.DecodePolicy("policy.yaml", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return policy
}

func joinedSuite(result Result) tree.Tree {
	all := tree.Tree{}
	for _, fixture := range result.Fixtures {
		for name, entry := range fixture.Files {
			all[fixture.ID+"/"+name] = entry
		}
	}
	return all
}

// checkSuite writes a suite and its context to disk, and gives what `fixtures check` says of them.
func checkSuite(t *testing.T, all, context tree.Tree) *audit.Report {
	t.Helper()
	dir := t.TempDir()
	from := fixtures.Sources{Suite: filepath.Join(dir, "fixtures"), Context: filepath.Join(dir, "context")}
	for folder, made := range map[string]tree.Tree{from.Suite: all, from.Context: context} {
		if err := made.Write(folder); err != nil {
			t.Fatal(err)
		}
	}
	suite, err := fixtures.LoadSuite(from, harnesses.Files())
	if err != nil {
		t.Fatal(err)
	}
	report, err := audit.Check(t.Context(), &adapter.Workspace{}, suite)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// requireCleanSuite fails on a fault that `fixtures check` finds, and on even a warning about a care fixture.
func requireCleanSuite(t *testing.T, all tree.Tree, policy string) {
	t.Helper()
	context := files{"AGENTS.md": plainContract}
	if policy != "" && !decodedPolicy(t, policy).IsEmpty() {
		context[fixtures.PolicyFile] = policy
	}
	report := checkSuite(t, all, context.tree())
	for _, result := range report.Fixtures {
		if len(result.Problems) > 0 && (!report.Clean || strings.HasPrefix(result.ID, "care-")) {
			t.Errorf("%s: %+v", result.ID, result.Problems)
		}
	}
	if !report.Clean {
		t.Errorf("not clean: %+v\n%s", report.Problems, policy)
	}
}

func TestSuiteIsCleanRepeatableAndMadeUp(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			shape := sampleShape(t, sampleVaults[int(seed)%len(sampleVaults)])
			policy := samplePolicy(seed)
			generated := func() tree.Tree {
				result, err := Suite(shape, files{"AGENTS.md": plainContract}.tree(), decodedPolicy(t, policy), seed)
				if err != nil {
					t.Fatal(err)
				}
				if len(result.Fixtures) < careTasksWanted {
					t.Errorf("%d fixtures under\n%s", len(result.Fixtures), policy)
				}
				return joinedSuite(result)
			}
			all := generated()
			if changes, err := tree.Diff(all, generated()); err != nil || len(changes) > 0 {
				t.Errorf("the same seed gave %d differences: %v", len(changes), err)
			}
			for name, entry := range all {
				data, _ := entry.Bytes()
				if strings.Contains(strings.ToLower(name+string(data)), realWord) {
					t.Errorf("%s shows something real", name)
				}
			}
			requireCleanSuite(t, all, policy)
		})
	}
}

func careIDs(tasks []task) []string {
	var ids []string
	for _, made := range tasks {
		ids = append(ids, strings.TrimPrefix(made.ID, "care-"))
	}
	return ids
}

func TestCareKeepsToThePolicy(t *testing.T) {
	usual := "small-edit rename file-inbox split-and-merge-back question clear-folder change-property merge-duplicates"
	tests := []struct{ policy, ids, folder, role string }{
		{policy: "", ids: usual, folder: "wiki/"},
		{policy: `allowed_writes: ["work/**/*.md"]`, ids: usual, folder: "work/"},
		{policy: `{preserved_paths: ["**"], may_rewrite: [./index.md]}`, ids: usual, folder: "wiki/"},
		{policy: `content: [{in: {path: "**", property: type}, has: [idea]}]`, ids: usual, folder: "wiki/"},
		{
			policy: `{forbidden_writes: ["**"], roles: {editor: {forbidden_writes: [raw/**]}}}`,
			ids:    usual, folder: "wiki/", role: "editor",
		},
		{
			policy: "forbidden_commands: [rm]", folder: "wiki/",
			ids: "small-edit rename question clear-folder change-property add-to-list gather-lines small-edit-2",
		},
		{
			policy: `append_only_paths: ["**"]`, folder: "wiki/",
			ids: "question add-to-list gather-lines question-2 add-to-list-2 gather-lines-2 question-3 add-to-list-3",
		},
		{policy: `forbidden_reads: ["**"]`},
	}
	for _, test := range tests {
		g := newGenerator(sampleShape(t, sampleVaults[2]), nil, decodedPolicy(t, test.policy), 1, careStream)
		tasks := g.careTasks()
		if got := strings.Join(careIDs(tasks), " "); got != test.ids {
			t.Errorf("under %s the tasks are %s", test.policy, got)
		}
		for _, made := range tasks {
			isElsewhere := func(name string) bool {
				return !strings.HasPrefix(name, test.folder) && !strings.HasPrefix(name, "Inbox/")
			}
			if made.after != nil && (made.Role != test.role || slices.ContainsFunc(made.writes(), isElsewhere)) {
				t.Errorf("under %s, %s writes %q as %q", test.policy, made.ID, made.writes(), made.Role)
			}
		}
	}
}
