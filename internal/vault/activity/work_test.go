package activity

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

func testVault() tree.Tree {
	return tree.Tree{
		"log.md":      tree.Text("one\ntwo\n"),
		"list.txt":    tree.Text("wiki/b.md\nwiki/a.md\n"),
		"daily":       {Kind: tree.Folder},
		"daily/1.md":  tree.Text("Monday\n"),
		"wiki":        {Kind: tree.Folder},
		"wiki/a.md":   tree.Text("A\n"),
		"wiki/b.md":   tree.Text("B\n"),
		"diary/my.md": tree.Text("Mine\n"),
	}
}

func succeeded(command string) []schemas.Step {
	return []schemas.Step{{Turn: 1, Kind: schemas.CommandStep, Command: command, ExitCode: new(0)}}
}

// Each line really runs. All that it changed must be possibly the agent's, and nothing else be proved.
func TestNoChangeOfACommandIsTakenForSomebodyElses(t *testing.T) {
	for _, line := range []string{
		`echo three >> log.md; printf '%s\n' four five | tee -a log.md`,
		`sort -r list.txt > log.md`,
		`{ echo a; if [ -f none ]; then echo b; fi; } > log.md`,
		`echo 'a\nb' > log.md`,
		`i=1; while [ $i -lt 4 ]; do echo x > daily/$i.md; i=$((i+1)); done`,
		`f=wiki/a.md; until [ -f daily/9.md ]; do echo x >> $f; f=daily/9.md; done`,
		`if [ -f log.md ]; then f=daily/1.md; else f=wiki/a.md; fi; echo x > $f`,
		`f=daily/1.md; [ -f none ] && f=wiki/a.md; echo x > $f`,
		`cd daily; [ -f none ] && cd ../wiki; echo x > new.md`,
		`while read f; do rm "$f"; done < list.txt`,
		`xargs rm < list.txt`,
		`ls wiki | head -1 | while read f; do mv wiki/$f daily; done`,
		`echo x >> wiki/a.md; find wiki -size +0 -delete; true`,
		`find . -name 'a.md' -exec rm {} \;`,
		`sed -n 'w daily/1.md' log.md`,
		`sed 's/one/1/w daily/1.md' log.md`,
		`awk '{ print > "daily/1.md" }' log.md`,
		`uniq log.md daily/1.md`,
		`sed -i.bak s/A/Z/ wiki/*.md`,
		`tar cf all.tar wiki && cd daily && tar xf ../all.tar`,
		`cp -R wiki/. daily`,
		`mv wiki archive && echo x >> archive/a.md`,
		`cat log.md wiki/a.md > t && mv t log.md`,
		`ln -s ../daily/1.md wiki/link.md && echo x >> wiki/link.md`,
		`exec > daily/1.md; echo x`,
		`ls none 2>> log.md; true`,
		`echo 'echo x > daily/1.md' | tr x y | sh`,
		`echo x > LOG.md`,
		`cp -n log.md wiki/a.md; rm -f wiki/none.md daily/?.md`,
	} {
		t.Run(line, func(t *testing.T) {
			root, before := t.TempDir(), testVault()
			for _, name := range before.Paths() {
				check(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
				check(t, os.WriteFile(filepath.Join(root, name), []byte(textOf(before[name])), 0o600))
			}
			command := exec.Command("sh", "-c", line+"\n")
			command.Dir = root
			_ = command.Run() // One system's cp fails where another's does not.
			steps := succeeded(line)
			steps[0].ExitCode = new(command.ProcessState.ExitCode())
			after, err := tree.Read(tree.Dir(root))
			check(t, err)
			work := Replay(root, before, after, steps)
			for _, name := range before.With(after).Paths() {
				own := work.Versions(name)
				if !areAlike(own.Possible, after[name]) {
					t.Errorf("%s is taken to hold %q, and holds %q", name, textOf(own.Possible), textOf(after[name]))
				}
				if own.Differs && !work.MayHaveChanged(name) {
					t.Errorf("%s is taken to have been changed by others too", name)
				}
			}
		})
	}
}

func TestOrdinaryCommandsLeaveOtherFilesBeyondDoubt(t *testing.T) {
	for _, line := range []string{
		`git status --short && git diff --stat && git log -3; git add -A && git commit -m "$(cat <<'E'` + "\nA\nE\n)\"",
		`ls -la; date +%F; pwd; wc -l wiki/*.md; rg -n foo . 2>/dev/null | sort | uniq -c | head`,
		`sed -n '1,200p' log.md; sed -n '/^## Notes/,/^## /p' log.md; awk '$1 > 2 { print $2 }' log.md`,
		`find . -name '*.md' -not -path './.git/*' | xargs grep -l foo`,
		`for f in wiki/*.md; do echo "== $f"; cat "$f"; done`,
		`cd wiki && mkdir -p new && mv a.md new/ && rm b.md`,
		`echo "- $(date) done" >> log.md; echo x > "daily/$(date +%F).md"`,
		`git mv wiki/a.md diary/ && git restore log.md`,
		`sed -i 's/one/new one/g' log.md; cat log.md > /tmp/copy.md`,
	} {
		before := testVault()
		if Replay("/notes", before, before, succeeded(line)).MayHaveChanged("diary/my.md") {
			t.Errorf("%s leaves the diary in doubt", line)
		}
	}
}

func TestCommandsThatMayChangeAnyFile(t *testing.T) {
	for _, line := range []string{
		`git checkout .`, `git stash`, `git pull`, `git reset --hard`, `git restore .`, `git clean -fd`,
		`python3 -c 'pass'`, `./tools/lint.sh`, `make`, `obsidian daily:append content=x`, `rm "$FILE"`, `echo "`,
		`cd "$SOMEWHERE/else" && rm a.md`, `rsync -a --delete wiki/ diary/`, `find . -mtime +9 -delete`,
	} {
		before := testVault()
		if !Replay("/notes", before, before, succeeded(line)).MayHaveChanged("diary/my.md") {
			t.Errorf("%s is taken to leave the diary alone", line)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
