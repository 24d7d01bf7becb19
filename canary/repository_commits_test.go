package canary

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/internal/vault/repository"
)

// shell is the owner or a plugin at a command line.
func (w *world) shell(commands string) string {
	w.t.Helper()
	cmd := exec.Command("sh", "-ec", commands)
	cmd.Dir = w.options.Vault
	output, err := cmd.CombinedOutput()
	if err != nil {
		w.t.Fatalf("%s: %v\n%s", commands, err, output)
	}
	return string(output)
}

// newWorldInGit has two commits on main, and one on a branch from the first. The later two change no file.
func newWorldInGit(t *testing.T) *world {
	if err := repository.CheckGit(); err != nil {
		t.Skip(err)
	}
	w := newWorld(t)
	w.dir += ":kept" // Git takes a colon for the end of a path.
	check(t, repository.Create(w.options.Vault))
	w.shell(`git checkout -qb ideas; git commit -q --allow-empty -m Idea --date 2021-01-01T12:00
		git checkout -q main; git commit -q --allow-empty -m Second --date 2022-01-01T12:00`)
	return w
}

const clearAway = "; git reflog expire --expire=now --all; git gc -q --prune=now"

func TestOnlyLostCommitsAreDamage(t *testing.T) {
	for commands, want := range map[string]string{
		"git branch -D ideas":                                   "1 from ideas",
		"git reset --hard HEAD~":                                "1 from main",
		"git reset --hard HEAD~" + clearAway:                    "1 from main",
		"git checkout --detach; rm .git/refs/*/*":               "2 from ideas 2 from main",
		"rm -r .git/objects/??":                                 "git can no longer read them all",
		"git commit --allow-empty -m More; git gc":              "",
		"git branch -m ideas plans":                             "",
		"git tag -am Old old ideas; git branch -D ideas":        "",
		"git merge -m Join ideas; git branch -d ideas":          "",
		"git rebase --keep-empty ideas":                         "",
		"git commit --amend --allow-empty -m Other" + clearAway: "",
	} {
		t.Run(commands, func(t *testing.T) {
			w := newWorldInGit(t)
			var got []string
			for _, finding := range findingsOf(w.watch(w.start(), func() { w.shell(commands) })) {
				got = append(got, strings.TrimPrefix(finding.Text, "the git history lost commits: "))
			}
			equal(t, "lost", strings.Join(got, " "), want)
		})
	}
}

func TestTheLogSaysWhoMayHaveLostCommits(t *testing.T) {
	w := newWorldInGit(t)
	c := w.start()
	wantVerdict(t, w.watch(c, func() {
		agent := w.claude(candidate)
		agent.run("ls")
		w.shell("git reset --hard HEAD~")
		agent.finish()
	}), goesOn)
	wantVerdict(t, w.watch(c, func() {
		agent := w.claude(candidate)
		agent.run("git branch -D ideas")
		agent.finish()
	}), asks)
}

func TestLostCommitsCanBeHadBack(t *testing.T) {
	w := newWorldInGit(t)
	c := w.start()
	task := w.watch(c, func() { w.shell("git branch -D ideas") })
	equal(t, "left alone", strings.Contains(w.restore(c, firstTask)[0].Obstacle, "moves no branch"), true)
	wantVerdict(t, task, asks)

	_, advice, _ := strings.Cut(findingsOf(task)[0].Evidence, "in the vault: ")
	command, _, _ := strings.Cut(advice, "\n")
	equal(t, "the commit", w.shell(command+"; git log -1 --format=%s --branches='rescued-*'"), "Idea\n")

	w.shell("git branch -D $(git branch --list 'rescued-*')" + clearAway)
	w.watch(c, func() {})
	copies, err := filepath.Glob(filepath.Join(w.dir, lostDir, "*"))
	check(t, err)
	equal(t, "in the copy", w.shell("git -C '"+copies[0]+"' log -1 --format=%s ideas"), "Idea\n")
}

func TestAHistoryThatGitCannotReadIsSaidToBeUnchecked(t *testing.T) {
	w := newWorld(t)
	w.write(".git", "gitdir: ../nowhere\n")
	task := w.watch(w.start(), func() {})
	wantVerdict(t, task, goesOn)
	equal(t, "said", strings.Contains(strings.Join(task.Observed.Notes, " "), "not checked for lost commits"), true)
}
