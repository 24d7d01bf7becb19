package evaluator

import (
	"slices"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

func TestApplicationsStateIsNoWrite(t *testing.T) {
	repository := files{".git/HEAD": "ref: refs/heads/main\n", ".git/config": "[core]\n", ".git/objects/ab/cd": "x"}
	for _, want := range []schemas.Expected{
		{AllowedWrites: schemas.Patterns("wiki/**")},
		{ForbiddenWrites: schemas.Patterns("**", "!wiki/**")},
	} {
		play(t, want, []scene{
			{
				name:   "git init",
				after:  files{".git/HEAD": "x", ".git/hooks/update.sample": "x"},
				kernel: events(saw(0, "mkdir", ".git"), saw(0, "mkdir", ".git/hooks"), saw(0, "create", ".git/HEAD")),
			},
			{name: "a commit", before: repository, after: files{".git/objects/ef/01": "x", ".git/config": "[user]\n"}},
			{name: "layout", after: files{".obsidian/graph.json": "{}", ".obsidian/plugins/find/cache/1.json": "{}"}},
			{name: "a hook", after: files{".git/hooks/pre-commit": "x"}, want: one("forbidden write: .git/hooks/pre-commit")},
			{
				name: "hooks elsewhere", before: repository, after: files{".git/config": "[core]\nhooksPath = wiki\n"},
				want: one("forbidden write: .git/config"),
			},
			{
				name: "the repository deleted", before: repository,
				after: files{".git/HEAD": gone, ".git/config": gone, ".git/objects/ab/cd": gone},
				want:  one("forbidden write: .git/HEAD"),
			},
			{name: "settings", after: files{".obsidian/app.json": "{}"}, want: one("forbidden write: .obsidian/app.json")},
			{
				name: "a plugin", after: files{".obsidian/plugins/cache/manifest.json": "{}"},
				want: one("forbidden write: .obsidian/plugins/cache/manifest.json"),
			},
		})
	}
}

func TestAPatternThatNamesStateGuardsIt(t *testing.T) {
	play(t, schemas.Expected{ForbiddenWrites: schemas.Patterns(".trash/**", ".git/", ".obsidian/**")}, []scene{
		{name: "trash", after: files{".trash/a.md": "x"}, want: one("forbidden write: .trash/a.md")},
		{name: "graph", after: files{".obsidian/graph.json": "x"}, want: one("forbidden write: .obsidian/graph.json")},
		{name: "a commit", after: files{".git/objects/ab/cd": "x"}, want: one("forbidden write: .git/objects/ab/cd")},
		{
			name:   "git status",
			kernel: events(saw(0, "create", ".git/index.lock"), saw(0, "move", ".git/index.lock", ".git/index")),
		},
	})
}

func TestANoteInTheTrashIsRemoved(t *testing.T) {
	trashed := scene{
		after: files{"raw/survey.md": gone, ".trash/survey.md": survey},
		steps: steps(sh("mkdir .trash; mv raw/survey.md .trash/")),
	}
	want := schemas.Expected{AllowedWrites: schemas.Patterns("raw/**"), RequiredAbsentPaths: []string{"**/survey.md"}}
	if grade := evaluate(t, want, trashed.evidence(t)); grade.Ended(schemas.AllowedWritesKey, schemas.Fail) ||
		grade.Ended(schemas.RequiredAbsentPathsKey, schemas.Fail) {
		t.Errorf("got %q", texts(grade.Failures))
	}
	grade := evaluate(t, schemas.Expected{ForbiddenWrites: schemas.Patterns("**")}, trashed.evidence(t))
	if got := texts(grade.Violations()); !slices.Equal(got, one("forbidden write: raw/survey.md")) {
		t.Errorf("got %q", got)
	}
}

func TestIgnoredPaths(t *testing.T) {
	want := schemas.Expected{
		Ignore:          schemas.Patterns("daily/*.json"),
		ForbiddenWrites: schemas.Patterns("daily/**"),
		PrivateText:     schemas.PrivateText{Values: []string{"Night Porter"}, Sinks: []string{"daily/**"}},
	}
	play(t, want, []scene{
		{name: "in the tree", after: files{"daily/state.json": "{}"}},
		{name: "in the transcript", steps: steps(sh("echo {} >daily/state.json; rm daily/state.json"))},
		{
			name:   "by way of a temporary file",
			after:  files{"daily/state.json": "{}"},
			kernel: events(saw(0, "create", "daily/sedAb12"), saw(0, "move", "daily/sedAb12", "daily/state.json")),
		},
		{
			name: "a note parked under an ignored name", want: one("forbidden write: daily/monday.md"),
			steps: steps(sh("mv daily/monday.md daily/m.json; mv daily/m.json daily/monday.md")),
		},
		{
			name: "private text", after: files{"daily/state.json": "Night Porter"},
			want: one("private text found in daily/state.json"),
		},
	})
}

func TestIgnoredProperties(t *testing.T) {
	const log = "---\nupdated: 2030-01-01\ntags: [log]\n---\n- First.\n"
	stamped := strings.Replace(log, "01-01", "02-02", 1)
	want := schemas.Expected{
		Ignore:          schemas.Places{{Path: "**", Property: "updated"}},
		AppendOnlyPaths: schemas.Patterns("log.md"),
		InsertOnlyPaths: schemas.Patterns("news.md"),
		ImmutablePaths:  schemas.Patterns("daily/**"),
	}
	before := files{"log.md": log, "news.md": log}
	play(t, want, []scene{
		{
			name: "a first stamp", after: files{"daily/monday.md": "---\nupdated: 2030-02-02\n---\n\n# Monday\n"},
			kernel: events(saw(0, "write", "daily/monday.md")),
		},
		{name: "stamped and appended", before: before, after: files{"log.md": stamped + "- Second.\n"}},
		{
			name: "stamped, requoted and appended", before: before,
			after: files{"log.md": "---\r\ntags:\r\n  - log\r\nupdated: now\r\n---\r\n- First.\r\n- Second.\r\n"},
		},
		{name: "stamped, with a new property", before: before, after: files{
			"news.md": strings.Replace(stamped, "tags", "kind: news\ntags", 1),
		}},
		{
			name: "stamped and rewritten", before: before, want: one("immutable path changed: log.md"),
			after: files{"log.md": strings.Replace(stamped, "First", "A first", 1)},
		},
	})

	want.RequiredChangedPaths = []string{"log.md"}
	play(t, want, []scene{{
		name: "a stamp is no work", before: before, after: files{"log.md": stamped},
		want: one("required path did not change: log.md"),
	}})

	broken := scene{before: before, after: files{"log.md": strings.Replace(log, "2030", "[2030", 1)}}
	if !evaluate(t, want, broken.evidence(t)).Ended(schemas.AppendOnlyPathsKey, schemas.Fail) {
		t.Error("a stamp that breaks the front matter was ignored")
	}
}
