package generate

import (
	"slices"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/internal/vault/tree"
)

func TestReadShape(t *testing.T) {
	tests := []struct {
		name, contract, vault, folders, inbox string
		git                                   bool
	}{
		{name: "flat", vault: "a.md"},
		{
			name: "a deeper folder only if it is named", contract: "Use Projects/Active. A divorce is private.",
			vault: "Projects/Active/a.md Projects/Divorce/a.md Projects/Act/a.md", folders: "Projects Projects/Active",
		},
		{
			name: "a folder in a private one", contract: "Drafts go in a drafts/ folder.",
			vault: "Projects/Divorce/drafts/a.md", folders: "Projects",
		},
		{
			name:    "ordinary notes first, and no code or attachments",
			vault:   "Archive/a.md 0-Inbox/ Zoo/a.md app/a.py app/b.py app/a.md Attachments/a.png .obsidian/a.md",
			folders: "Zoo 0-Inbox Archive", inbox: "0-Inbox",
		},
		{
			name: "a starter", contract: "Use `ideas/<slug>.md`, `inbox/` and `log/YYYY/`. Then git commit.",
			folders: "ideas inbox", inbox: "inbox", git: true,
		},
		{
			name: "what exists comes first", contract: "See `references/`.",
			vault: "work/a.md", folders: "work references",
		},
		{
			name:     "a drawn tree, as Windows saves it",
			contract: "\ufeff```\r\nvault/\r\n├── wiki/\r\n│   ├── concepts/  # Ideas\r\n└── raw/\r\n```\r\nSee `concepts/`.",
			vault:    "wiki/index.md", folders: "wiki/concepts wiki raw",
		},
		{name: "a repository", vault: ".git/HEAD", git: true},
	}
	for _, test := range tests {
		context := files{"AGENTS.md": test.contract}
		vault := context.with(nil)
		for name := range strings.FieldsSeq(test.vault) {
			vault[name] = ""
		}
		shape, err := ReadShape(vault.tree(), context.tree())
		isRight := slices.Equal(shape.Folders, strings.Fields(test.folders)) && shape.Inbox == test.inbox
		if err != nil || !isRight || shape.Git != test.git {
			t.Errorf("%s: got %+v, %v", test.name, shape, err)
		}
	}
}

func TestReadShapeOpensNoNote(t *testing.T) {
	vault := files{"notes/": ""}.tree()
	vault["notes/unreadable.md"] = tree.FileIn(t.TempDir(), "missing.md")
	shape, err := ReadShape(vault, nil)
	if err != nil || !slices.Equal(shape.Folders, []string{"notes"}) {
		t.Errorf("got %+v, %v", shape, err)
	}
}
