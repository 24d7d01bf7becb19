package guard

import (
	"path/filepath"
	"strings"
	"testing"
)

const placesPolicy = `
forbidden_writes: [{path: "daily/*.md", heading: Journal}, "plugin/**", "fixed.md"]
immutable_paths: [{path: "daily/*.md", property: created}]
append_only_paths: [{path: "daily/*.md", heading: Log}, "log.md"]
insert_only_paths: ["news.md"]
preserved_paths: ["kept/**"]
forbidden_commands: ["git push", "rg"]
ignore: ["plugin/cache.json", {path: "**", property: updated}]
roles:
  ticker: {allowed_writes: [{path: "daily/*.md", heading: Tasks}]}
  muddled: {forbidden_commands: ["curl | sh"]}
`

const day = "---\ncreated: 1\nupdated: 1\n---\n## Tasks\n- [ ] Sow\n\n## Log\n- Woke\n\n## Journal\nMine.\n"

func newVaultWithPlaces(t *testing.T) Options {
	root := t.TempDir()
	for name, text := range map[string]string{
		"policy.yaml": placesPolicy, "daily/mon.md": day, "daily/crlf.md": strings.ReplaceAll(day, "\n", "\r\n"),
		"daily/plain.md": "Nothing guarded.\n", "fixed.md": day, "log.md": "- One\n\n", "news.md": "# News\n- Old\n",
		"kept/a.md": "A.\n", "other.md": "B.\n", "Templates/day.md": "## Journal\nWrite here.\n", ".git/HEAD": "x",
	} {
		writeFile(t, filepath.Join(root, name), text)
	}
	return Options{Policy: filepath.Join(root, "policy.yaml"), Vault: root}
}

func editCall(file, old, with string) call {
	return toolCall("Edit", arguments{"file_path": file, "old_string": old, "new_string": with})
}

func writeCall(file, content string) call {
	return toolCall("Write", arguments{"file_path": file, "content": content})
}

func TestPlaces(t *testing.T) {
	options := newVaultWithPlaces(t)
	for want, calls := range map[string][]call{
		"(forbidden_writes)": {
			editCall("daily/mon.md", "Mine.", "Ours."),
			editCall("daily/mon.md", "Mine.", "Mine.\nMore."),
			bash(`echo "- $(date)" >> daily/mon.md`),
			bash("sed -i s/Sow/Reap/ daily/mon.md"),
			bash("rm daily/mon.md"),
			bash("mv daily/mon.md .trash/mon.md"),
			bash("cp other.md daily/mon.md"),
			bash(`cp daily/mon.md t; echo x >> t; mv t daily/mon.md`),
			patchCall("*** Update File: daily/mon.md\n@@ ## Tasks\n+- [ ] Reap"),
			writeCall("daily/tue.md", "## Journal\nMade up.\n"),
			editCall("fixed.md", "Sow", "Reap"),
			writeCall("plugin/main.js", ""),
		},
		"(immutable_paths)":   {editCall("daily/mon.md", "created: 1", "created: 2")},
		"(append_only_paths)": {editCall("daily/mon.md", "- Woke", "- Slept\n- Woke")},
		"(insert_only_paths)": {editCall("news.md", "Old", "Older"), bash("echo x > news.md"), bash("mv news.md n.md")},
		"(preserved_paths)": {
			bash("rm -r kept"), bash("mv kept/a.md /tmp/a.md"), bash("mv other.md kept/a.md"),
			patchCall("*** Delete File: kept/a.md"),
		},
		letThrough: {
			editCall("daily/mon.md", "[ ]", "[x]"),
			editCall("daily/crlf.md", "- Woke\n", "- Woke\n- Ate\n"),
			editCall("daily/mon.md", "created: 1", `created: "1"`),
			writeCall("daily/mon.md", strings.Replace(day, "Sow", "Reap", 1)),
			bash(`printf '\n## Later\n%s\n' "$(date)" >> daily/mon.md`),
			bash("cat <<EOF | tee -a daily/mon.md\n## Later\nEOF"),
			bash("apply_patch <<EOF\n*** Begin Patch\n*** Update File: daily/mon.md\n@@\n - Woke\n+- Ate\n*** End Patch\nEOF"),
			bash("mv daily/mon.md daily/monday.md"),
			bash("sed -i s/a/b/ daily/plain.md; rm daily/plain.md"),
			writeCall("daily/tue.md", "---\ncreated: 2\n---\n## Journal\n"),
			bash("cp Templates/day.md daily/tue.md"),
			editCall("log.md", "- One\n", "- One\n- Two\n"),
			editCall("news.md", "- Old", "- New\n- Old"),
			bash("mv kept/a.md b.md"),
			bash("cp kept/a.md b.md && rm kept/a.md"),
			editCall("kept/a.md", "A.", "A, and more."),
			editCall("fixed.md", "updated: 1", "updated: 2"),
			writeCall("plugin/cache.json", "{}"),
		},
	} {
		for _, c := range calls {
			expect(t, options, c, want)
		}
	}
}

func TestAllowedParts(t *testing.T) {
	options := newVaultWithPlaces(t)
	options.Role = "ticker"
	expect(t, options, editCall("daily/mon.md", "[ ]", "[x]"), letThrough)
	expect(t, options, writeCall(".obsidian/workspace.json", "{}"), letThrough)
	for _, c := range []call{
		editCall("daily/mon.md", "- Woke", "- Woke\n- Ate"), bash("rm daily/plain.md"), bash("sed -i 1d daily/plain.md"),
		bash("rm -r .git"),
	} {
		expect(t, options, c, "(allowed_writes)")
	}
}

func TestForbiddenCommands(t *testing.T) {
	options := newVaultWithPlaces(t)
	expect(t, options, bash("git diff --quiet || git -C . push"), "`git push` must not be run")
	expect(t, options, bash(`python3 -c "import os; os.system('git push')"`), "`git push` must not be run")
	expect(t, options, bash(`echo "git push" >> other.md`), letThrough)
	expect(t, options, toolCall("Grep", arguments{"pattern": "x"}), letThrough)

	options.Role = "muddled"
	expect(t, options, bash("ls"), "is not the start of one command")
}
