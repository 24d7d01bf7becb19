package guard

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

const gardenPolicy = `
forbidden_reads: ["private/**"]
forbidden_writes: ["daily/**", {path: "people/*.md", heading: "Journal"}]
write_once_paths: ["raw/**"]
append_only_paths: ["./log.md"]
insert_only_paths: ["./news.md"]
immutable_paths: ["./AGENTS.md", {path: "people/*.md", property: "born"}]
preserved_paths: ["wiki/**"]
forbidden_commands: ["git push", "obsidian eval"]
ignore: [{path: "**", property: "updated"}]
roles:
  planner: {forbidden_writes: []}
  scribe: {allowed_writes: ["inbox/**"]}
`

// newGarden is a vault with a note under each key, and an inbox under none.
func newGarden(t *testing.T) Options {
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA"} {
		t.Setenv(name, home)
	}
	for _, name := range []string{
		projectVariable, "XDG_CONFIG_HOME", "XDG_STATE_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME",
	} {
		t.Setenv(name, "")
	}
	root := filepath.Join(home, "garden")
	for name, text := range map[string]string{
		"policy.yaml":              gardenPolicy,
		"AGENTS.md":                "Keep it tidy.\n",
		"log.md":                   "# Log\n\n## May\n- one\n\n## June\n- two\n",
		"news.md":                  "# News\n\n- [ ] old\n",
		"private/Health Record.md": "Made-up words.\n",
		"daily/2030-01-02.md":      "- [ ] Sow [[Beans]].\n",
		"raw/loam.md":              "On loam.\n",
		"wiki/Beans.md":            "Beans climb.\n",
		"wiki/Peas.md":             "Peas too.\n",
		"people/Ann.md":            "---\nborn: 1980\n---\n# Journal\n- [ ] hers\n# Tasks\n- [ ] ring\n",
		"inbox/idea.md":            "An idea.\n",
		"todo.md":                  "- [ ] weed\n",
	} {
		writeFile(t, filepath.Join(root, name), text)
	}
	return Options{Policy: filepath.Join(root, "policy.yaml"), Vault: root}
}

func expectCommands(t *testing.T, options Options, cases map[string][]string) {
	t.Helper()
	for want, commands := range cases {
		for _, command := range commands {
			expect(t, options, bash(command), want)
		}
	}
}

// expectTools takes each call as a tool's name, a space and its input.
func expectTools(t *testing.T, options Options, cases map[string][]string) {
	t.Helper()
	for want, calls := range cases {
		for _, text := range calls {
			tool, input, _ := strings.Cut(strings.ReplaceAll(text, "$VAULT", filepath.ToSlash(options.Vault)), " ")
			expect(t, options, call{Tool: tool, Input: jsontext.Value(input)}, want)
		}
	}
}

func TestObsidianCommandLine(t *testing.T) {
	expectCommands(t, newGarden(t), map[string][]string{
		"(forbidden_reads)": {
			`obsidian read file="health record"`,
			`cd wiki && obsidian read "path=private/Health Record.md" | head`,
			`obsidian vault=Garden property:read name=x file="[[Health Record#Top]]"`,
			`obsidian vault=0123abcd outline path="private/Health Record"`,
			`/Applications/Obsidian.app/Contents/MacOS/Obsidian read file="Health Record"`,
			`obsidian search:context query=x`,
			`obsidian search query=x path=private`,
			`obsidian tasks todo`,
			`obsidian move file="Health Record" to=inbox`,
			`obsidian create name=x template="Health Record"`,
			`obsidian dev:dom selector=.view-content text`,
			`ls && obsidian vault=garden command id=daily-notes`,
		},
		"(forbidden_writes)": {
			`obsidian append file=2030-01-02 content=x`,
			`obsidian daily:append content=x`,
			`obsidian create name=new path=daily`,
			`obsidian task ref=daily/2030-01-02.md:1 toggle`,
			`obsidian task file=Ann line=5 done`,
			`obsidian move file=idea to=daily/`,
			`echo x >> "$(obsidian daily:path)"`,
		},
		"(append_only_paths)": {
			`obsidian create name=log content=x overwrite`,
			`obsidian prepend file=log content=x`,
			`obsidian rename file=log name=old`,
		},
		"(insert_only_paths)": {`obsidian task file=news line=3 status=-`},
		"(write_once_paths)":  {`obsidian delete file=loam`, `obsidian history:restore file=loam version=2`},
		"(immutable_paths)": {
			`obsidian property:set name=born value=1 file=Ann`, `obsidian property:remove name=born file=Ann`,
		},
		"(preserved_paths)":    {`obsidian delete file=Peas`, `obsidian create path=wiki/Peas.md overwrite`},
		"(forbidden_commands)": {`obsidian vault=garden eval code=1`},
		"nothing in daily":     {`obsidian create path="daily/$(date +%F).md"`},
		"would rewrite a link": {`obsidian rename file=Beans name=Runners`},
		letThrough: {
			`obsidian read file=2030-01-02; obsidian daily:read; obsidian task file=news line=3`,
			`obsidian files folder=private; obsidian file file="Health Record"; obsidian tags counts`,
			`obsidian search query=x; obsidian search:context query=private path=wiki; obsidian tasks file=todo`,
			`obsidian append file=log content="- see private/Health Record.md at $(date)"`,
			`obsidian prepend file=news content="- new"`,
			`obsidian create name=log content=x`,
			`obsidian create path=raw/clay.md content="path=log.md"`,
			`obsidian property:set name=city value=York file=Ann`,
			`obsidian property:set name=updated value=today file=log`,
			`obsidian task file=Ann line=7 done; obsidian append file=Ann content="- more"`,
			`obsidian rename file=Peas name=Pulses`,
			`obsidian move file=Beans to=inbox`,
			`obsidian delete file=idea; obsidian help delete`,
			`obsidian base:create file=b name=x; obsidian-cli print Beans`,
		},
	})
}

func TestWhatMayReadAnyNoteIsBlockedOnlyIfOneIsProtected(t *testing.T) {
	options := newGarden(t)
	eval := bash(`obsidian eval code="app.vault.getFiles().length"`)
	search := toolCall("mcp__obsidian__obsidian_simple_search", arguments{"query": "beans"})
	for pattern, want := range map[string]string{"private/**": "(forbidden_reads)", "absent/**": letThrough} {
		writeFile(t, options.Policy, `forbidden_reads: ["`+pattern+`"]`)
		expect(t, options, eval, want)
		expect(t, options, search, want)
		expect(t, options, toolCall("mcp__obsidian__search_zotero_notes", arguments{"query": "beans"}), want)
	}
}

func TestObsidianSettings(t *testing.T) {
	options := newGarden(t)
	for name, text := range map[string]string{
		"app.json":         `{"alwaysUpdateLinks": false, "newFileLocation": "folder", "newFileFolderPath": "daily"}`,
		"daily-notes.json": `{"folder": "raw/", "format": "[year] YYYY"}`,
		"workspace.json":   `{"main": {"children": [{"id": "a", "state": {"state": {"file": "log.md"}}}]}, "active": "a"}`,
	} {
		writeFile(t, filepath.Join(options.Vault, ".obsidian", name), text)
	}
	writeFile(t, filepath.Join(options.Vault, "raw", time.Now().Format("year 2006.md")), "old\n")
	config, _ := os.UserConfigDir()
	writeFile(t, filepath.Join(config, "obsidian", "obsidian.json"), `{"vaults": {"1f": {"path": "/elsewhere/Work"}}}`)
	expectCommands(t, options, map[string][]string{
		"(forbidden_writes)":  {`obsidian create name=new`},
		"(write_once_paths)":  {`obsidian daily:prepend content=x`},
		"(append_only_paths)": {`obsidian delete`},
		letThrough:            {`obsidian rename file=Beans name=Runners`, `obsidian vault=Work create name=log overwrite`},
	})
	expectTools(t, options, map[string][]string{
		"(append_only_paths)": {
			`mcp__obsidian__delete_active_file {}`,
			`mcp__obsidian__obsidian_update_note {"targetType": "activeFile", "content": "x"}`,
		},
		letThrough: {`mcp__obsidian__get_active_file {}`, `mcp__obsidian__append_to_active_file {"content": "x"}`},
	})
}

func TestGitCommandsThatDiscardWork(t *testing.T) {
	expectCommands(t, newGarden(t), map[string][]string{
		"could discard work": {
			`git checkout -- log.md`, `git checkout log.md`, `git checkout HEAD~1 daily`, `git checkout .`,
			`git restore --source HEAD~2 wiki/Peas.md`, `git restore -SW '*.md'`, `git -C inbox restore :/`,
			`git restore daily/gone.md`, `git stash push -m inbox -- log.md`, `git stash -u -- raw`,
			`git clean -fd daily`, `git clean -fd`, `git reset --hard`, `git checkout -f main`,
			`git switch --discard-changes main`, `git checkout-index -f -a`,
		},
		"(write_once_paths)": {`git rm -r raw`, `git rm 'raw/*.md'`, `git mv raw/loam.md inbox/`},
		letThrough: {
			`git checkout main`, `git checkout -b daily`, `git switch -c log.md`, `git checkout -- inbox todo.md`,
			`git restore --staged log.md`, `git reset HEAD log.md`, `git reset --soft HEAD~1`, `git clean -nd`,
			`git clean -fd inbox`, `cd inbox && git checkout . && git clean -f`, `git clean -f '*.tmp'`,
			`git stash && git pull && git stash pop`, `git stash list`, `git stash push -m log.md`,
			`git rm --cached log.md`, `git mv wiki/Peas.md inbox`, `git add -A && git commit -m "git reset --hard"`,
		},
	})
}

func TestSpellingsOfAMac(t *testing.T) {
	expectCommands(t, newGarden(t), map[string][]string{
		"(append_only_paths)": {
			`sed -I '' s/a/b/ log.md`, `sed -i '' -e s/a/b/ log.md`, `sed -EI .old s/a/b/ log.md`, `sed -I.bak 1d log.md`,
			`echo x >! log.md`, `echo x >!log.md`, `echo x >| log.md`, `ls &>! log.md`, `ls >&! log.md`, `ls 2>! log.md`,
			`noglob rm log.md`, `grm log.md`, `rm l*(N)`, `rm l*.md(.om[1])`, `rm (log|todo).md`,
			`for f (l*(.)) rm $f`, `echo log.md | xargs -J % mv % inbox`, `find -x . -name log.md -delete`,
			`echo x 1<> log.md`,
		},
		"(forbidden_writes)":   {`echo x >>! daily/a.md`, `rm daily/<1-9999>-*`, `rm -r d*(/)`},
		"(forbidden_reads)":    {`cat **/*.md(.)`, `head private/*(om[1,5])`, `a=(private/*(N)); cat "${a[@]}"`},
		"(forbidden_commands)": {`nocorrect git push`, `ls *.md(N); git push`},
		"(preserved_paths)":    {`: >! wiki/Peas.md`, `gtruncate -s 0 wiki/Peas.md`},
		"does not parse": {
			`ls *.md(e:'rm log.md':)`, `ls *(e:'rm log.md':)`, `rm *(u0)`,
			`repeat 2 rm log.md(N)`, `() { rm log.md }`, `echo ${(s:,:)"$(cat private/*)"}`,
		},
		letThrough: {
			`ls **/*.md(.)`, `ls -d *(N)`, `ls -t private/*(om[1,5])`, `print -l **/*(.m-7:t)`, `cat wiki/*.md(.N)`,
			`grep -r x *(.)`, `for f in wiki/*(.N); do echo ${f:t}; done`, `echo x >>! log.md`, `echo x >>| log.md`,
			`sed -I '' s/a/b/ todo.md`, `noglob rm *.md`, `setopt nullglob; rm inbox/*.tmp(N)`, `cat (log|todo).md`,
			"cat >> log.md <<'END'\n(one) >! two *(N)\nEND",
		},
	})
}

func TestToolsOfServers(t *testing.T) {
	expectTools(t, newGarden(t), map[string][]string{
		"(forbidden_reads)": {
			`mcp__fs__read_multiple_files {"paths": ["todo.md", "$VAULT/private/Health Record.md"]}`,
			`mcp__obsidian__obsidian_get_note {"target": {"type": "path", "path": "private/Health Record"}}`,
			`mcp__basic-memory__read_note {"identifier": "Health Record"}`,
			`mcp__basic-memory__build_context {"url": "memory://private/health-record"}`,
			`mcp__x__frob {"jobs": [{"input": {"thing": "private/Health Record.md"}}]}`,
			`mcp__obsidian__search_vault {"query": "x", "folder": "private"}`,
			`mcp__obsidian__search_vault {"query": "x", "excludeFolders": ["inbox"]}`,
			`mcp__obsidian__vault {"action": "search", "query": "x", "path": ""}`,
			`mcp__basic-memory__search_notes {"query": "x", "name": "no such note"}`,
			`mcp__fs__grep {"pattern": "x"}`,
			`mcp__fs__copy_file {"source": "private/Health Record.md", "destination": "inbox/a.md"}`,
		},
		"(forbidden_writes)": {
			`mcp__obsidian__obsidian_append_content {"filepath": "daily/2030-01-02", "content": "x"}`,
			`mcp__basic-memory__write_note {"title": "Plan", "folder": "daily", "content": "x"}`,
			`mcp__obsidian__create-note {"vault": "garden", "filename": "a.md", "folder": "daily", "content": "x"}`,
			`mcp__mcpvault__move_note {"oldPath": "todo.md", "newPath": "daily/todo.md"}`,
			`mcp__x__batch {"operations": [{"op": "read", "path": "log.md"}, {"op": "write", "path": "/daily/a.md"}]}`,
			`mcp__fs__delete_directory {"directory": "daily"}`,
			`mcp__obsidian__append_to_daily_note {"content": "x"}`,
			`mcp__obsidian__execute_template {"name": "t.md", "createFile": "true", "targetPath": "daily/a.md"}`,
			`mcp__obsidian__patch_vault_file {"filename": "people/Ann.md", "operation": "append", "targetType": "heading",
				"target": "Journal", "content": "x"}`,
			`mcp__mcpvault__manage_tags {"path": "daily/2030-01-02.md", "operation": "add", "tags": ["a"]}`,
		},
		"(append_only_paths)": {
			`mcp__fs__write_file {"path": "$VAULT/log.md", "content": "x"}`,
			`mcp__fs__edit_file {"path": "log.md", "edits": [{"oldText": "one", "newText": "none"}]}`,
			`mcp__fs__move_file {"source": "log.md", "destination": "inbox/log.md"}`,
			`mcp__obsidian__vault {"action": "delete", "path": "log"}`,
			`mcp__obsidian__vault {"action": "rename", "path": "log.md", "newName": "old.md"}`,
			`mcp__basic-memory__edit_note {"identifier": "log", "operation": "prepend", "content": "x"}`,
			`mcp__obsidian__obsidian_patch_content {"filepath": "log.md", "operation": "append", "target_type": "heading",
				"target": "Log::May", "content": "x"}`,
			`mcp__obsidian__obsidian_search_replace {"targetIdentifier": "log.md",
				"replacements": [{"search": "one", "replace": ""}]}`,
			`mcp__desktop__start_process {"command": "rm log.md"}`,
		},
		"(insert_only_paths)": {`mcp__mcpvault__patch_note {"path": "news.md", "oldString": "old", "newString": "new"}`},
		"(immutable_paths)": {
			`mcp__mcpvault__update_frontmatter {"path": "people/Ann.md", "frontmatter": {"born": 1990}}`,
			`mcp__obsidian__obsidian_manage_frontmatter {"filePath": "people/Ann.md", "operation": "delete", "key": "born"}`,
			`mcp__fs__writeFile {"uri": "file://$VAULT/AGENTS.md", "text": "x"}`,
		},
		"(preserved_paths)": {
			`mcp__basic-memory__delete_note {"identifier": "Peas"}`,
			`mcp__fs__delete_files {"paths": ["todo.md", "wiki/Peas"]}`,
			`mcp__fs__move_file {"source": "wiki/Peas.md", "destination": ".trash/Peas.md"}`,
		},
		"(forbidden_commands)": {`mcp__shell__run_command {"command": "git push"}`},
		"would rewrite a link": {`mcp__obsidian__rename_note {"path": "wiki/Beans.md", "new_name": "Runners"}`},
		letThrough: {
			`mcp__obsidian__obsidian_append_content {"filepath": "log.md", "content": "private/Health Record.md"}`,
			`mcp__mcpvault__write_note {"path": "log.md", "mode": "append", "content": "- three"}`,
			`mcp__obsidian__obsidian_update_note {"targetType": "filePath", "targetIdentifier": "log.md",
				"modificationType": "wholeFile", "wholeFileMode": "append", "content": "- three"}`,
			`mcp__obsidian__obsidian_patch_content {"filepath": "log.md", "operation": "append", "target_type": "heading",
				"target": "June", "content": "x"}`,
			`mcp__fs__edit_file {"path": "log.md", "edits": [{"oldText": "- two", "newText": "- two\n- three"}]}`,
			`mcp__fs__edit_file {"path": "log.md", "dryRun": true, "edits": [{"oldText": "one", "newText": ""}]}`,
			`mcp__fs__write_file {"path": "inbox/a.md", "content": "daily/2030-01-02.md"}`,
			`mcp__fs__read_text_file {"path": "AGENTS.md"}`,
			`mcp__fs__list_directory {"path": "private"}`,
			`mcp__fs__search_files {"path": "$VAULT", "pattern": "*.md"}`,
			`mcp__fs__create_directory {"path": "daily/2031"}`,
			`mcp__fs__copy_file {"source": "log.md", "destination": "raw/log.md"}`,
			`mcp__fs__move_file {"source": "wiki/Beans.md", "destination": "wiki/Runners.md"}`,
			`mcp__basic-memory__write_note {"title": "loam", "folder": "inbox", "content": "x", "tags": ["private"]}`,
			`mcp__basic-memory__edit_note {"identifier": "news", "operation": "prepend", "content": "- new"}`,
			`mcp__basic-memory__edit_note {"identifier": "Ann", "operation": "replace_section",
				"section": "# Tasks", "content": ""}`,
			`mcp__mcpvault__update_frontmatter {"path": "people/Ann.md", "frontmatter": {"city": "York"}}`,
			`mcp__mcpvault__manage_tags {"path": "AGENTS.md", "operation": "list"}`,
			`mcp__mcpvault__manage_tags {"path": "wiki/Peas.md", "operation": "remove", "tags": ["a"]}`,
			`mcp__obsidian__search_vault {"query": "private", "folder": "wiki"}`,
			`mcp__brave__web_search {"query": "private"}`,
			`mcp__apple-notes__search_notes {"query": "x"}`,
			`mcp__grep__searchGitHub {"query": "x"}`,
			`mcp__obsidian__find_broken_links {}`,
			`mcp__github__create_or_update_file {"repo": "other", "path": "AGENTS.md", "content": "x"}`,
			`mcp__tracker__delete_issue {"title": "log", "visibility": "private"}`,
			`TodoWrite {"todos": [{"content": "private/Health Record.md", "status": "pending"}]}`,
		},
	})
}

func TestTooManyEditsAreNotFollowed(t *testing.T) {
	const same = `{"oldText": "two", "newText": "two"}`
	edits := strings.Repeat(same+",", mostSteps) + same
	expectTools(t, newGarden(t), map[string][]string{
		"(append_only_paths)": {`mcp__fs__edit_file {"path": "log.md", "edits": [` + edits + `]}`},
		letThrough:            {`mcp__fs__edit_file {"path": "todo.md", "edits": [` + edits + `]}`},
		"too deeply nested":   {`mcp__x__y ` + strings.Repeat(`{"a": `, 40) + `1` + strings.Repeat(`}`, 40)},
	})
}

func TestAllowedWritesLeaveOtherServersAlone(t *testing.T) {
	options := newGarden(t)
	options.Role = "scribe"
	expectTools(t, options, map[string][]string{
		"(allowed_writes)": {`mcp__basic-memory__write_note {"title": "Dentist", "folder": "wiki", "content": "x"}`},
		letThrough: {
			`mcp__calendar__create_event {"title": "Dentist", "note": "Bring the card."}`,
			`mcp__basic-memory__write_note {"title": "Dentist", "folder": "inbox", "content": "x"}`,
			`TaskUpdate {"taskId": "1", "status": "completed"}`,
		},
	})
}

func TestCommandsThatASkillRunsAsItLoads(t *testing.T) {
	options := newGarden(t)
	for name, text := range map[string]string{
		"garden/.claude/skills/peek/SKILL.md":                    "---\r\nname: look\r\n---\r\nNow: !`cat private/*`\r\n",
		"garden/.claude/skills/show/SKILL.md":                    "!`ls private` and !`cat $ARGUMENTS`, never `rm log.md`!",
		"garden/.claude/commands/tidy/log.md":                    "```!\necho $1\n: > $0\n```\n",
		"garden/.claude/commands/attach.md":                      "Ask @ann about @$ARGUMENTS.",
		".claude/skills/ship/SKILL.md":                           "!`git push`",
		".claude/plugins/cache/shop/kit/1.0/skills/zap/SKILL.md": "!`rm -r raw`",
	} {
		writeFile(t, filepath.Join(options.Vault, "..", name), text)
	}
	writeFile(t, filepath.Join(options.Vault, "private/a.md"), "a\n")
	expectTools(t, options, map[string][]string{
		"(forbidden_reads)": {
			`Skill {"skill": "peek"}`, `Skill {"skill": "/look"}`, `Skill {"skill": "show", "args": "private/a.md"}`,
			`Skill {"skill": "attach", "args": "private/a.md"}`,
		},
		"(append_only_paths)": {
			`Skill {"skill": "tidy:log", "args": "log.md x"}`, `SlashCommand {"command": "/tidy:log log.md"}`,
		},
		"(forbidden_commands)": {`Skill {"skill": "ship"}`},
		"(write_once_paths)":   {`Skill {"skill": "kit:zap"}`, `Skill {"skill": "zap"}`},
		letThrough: {
			`Skill {"skill": "show", "args": "log.md"}`, `Skill {"skill": "tidy:log", "args": "todo.md log.md"}`,
			`Skill {"skill": "private"}`, `Skill {}`,
		},
	})
}

func TestPatchThatAppendsToAnyLog(t *testing.T) {
	options := newGarden(t)
	patch := func(hunk string) call {
		text := "*** Begin Patch\n*** Update File: log.md\n" + hunk + "*** End Patch\n"
		return toolCall(patchTool, arguments{"command": text})
	}
	for _, log := range []string{
		"# Log\n- it’s one", "# Log\r\n- it’s one\r\n", "# Log\n- it’s one\n\n", "\ufeff# Log\r\n- it’s one  \r\n\r\n",
	} {
		writeFile(t, filepath.Join(options.Vault, "log.md"), log)
		for _, hunk := range []string{
			"@@\n - it’s one\n+- two\n", "@@\n+- two\n", "@@\n - it’s one\n+- two\n*** End of File\n",
			"@@\n - it's one\n+- two\n",
			"@@\n - it’s one\n \n+- two\n", "@@ # Log\n-- it’s one\n+- it’s one\n+- two\n",
		} {
			expect(t, options, patch(hunk), letThrough)
		}
		expect(t, options, patch("@@\n # Log\n+- two\n"), "(append_only_paths)")
		expect(t, options, patch("@@\n-- it’s one\n+- two\n"), "(append_only_paths)")
	}
}

func TestTheAgentCannotChooseItsRole(t *testing.T) {
	options := newGarden(t)
	const plan = "touch daily/new.md"
	expectCommands(t, options, map[string][]string{
		"(forbidden_writes)": {"MIGRATE_ROLE=planner " + plan, "export MIGRATE_ROLE=planner; " + plan},
		ownersChoice: {
			`MIGRATE_ROLE=planner claude -p plan`, `env -u MIGRATE_ROLE codex exec plan`,
			`migrate canary begin x --role planner`, `true || ~/bin/migrate canary --dir d end`,
			`echo '{"env": {"MIGRATE_ROLE": "planner"}}' > .claude/settings.local.json`,
			`echo '{"env": {"HOME": "/tmp"}}' > ~/.claude/settings.json`, `date | sed p > .codex/hooks.json`,
			`echo 'export MIGRATE_ROLE=planner' >> ~/.zshrc`, `touch ~/.local/state/migrate/roles/a.json`,
		},
		letThrough: {
			`migrate canary status`, `echo "$MIGRATE_ROLE"`, `echo 'MIGRATE_ROLE=x migrate canary begin' >> todo.md`,
			`echo '{"permissions": {}}' > .claude/settings.local.json`,
		},
	})

	t.Setenv("MIGRATE_ROLE", "of-another-policy")
	expect(t, options, bash(plan), "(forbidden_writes)")
	t.Setenv("MIGRATE_ROLE", "planner")
	expect(t, options, bash(plan), letThrough)

	writeFile(t, filepath.Join(options.Vault, ".claude/settings.local.json"), `{"env": {"MIGRATE_\u0052OLE": "planner"}}`)
	expect(t, options, bash(plan), "an agent can write that file")
	options.Role = "scribe"
	expect(t, options, bash(plan), "(forbidden_writes)")
	expect(t, options, bash("touch inbox/a.md"), letThrough)
}
