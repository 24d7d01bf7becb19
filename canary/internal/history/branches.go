package history

import (
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter/sandbox"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// This file asks git which commits a repository's branches and tags hold. No command here changes the repository.

// ErrNoGit means that nothing can be said of any repository on this machine.
var ErrNoGit = errors.New("git is not on PATH")

// Tips gives the object that each branch and tag points to, by its full name, such as refs/heads/main.
type Tips map[string]string

// ReadTips lists those of the repository at the top of a folder. It fails if the object of one is missing.
func ReadTips(folder string) (Tips, error) {
	// To give an object's type, git has to find the object.
	const format = "--format=%(refname) %(objectname) %(objecttype)"
	lines, err := reader{folder: folder}.git(nil, "for-each-ref", format, "refs/heads", "refs/tags")
	if err != nil {
		return nil, err
	}
	tips := Tips{}
	for _, line := range lines {
		fields := strings.Split(line, " ")
		tips[fields[0]] = fields[1]
	}
	return tips, nil
}

// Loss is a branch or a tag that held commits which none holds now.
type Loss struct {
	// Name is as a person would type it, and Tip is the object that it pointed to.
	Name, Tip string
	Commits   int
}

// Losses compares the repository in a folder with its earlier tips. What git has cleared away is sought in the copy,
// which is a folder like the first. A commit that was amended or rebased keeps its author's time, and is not lost.
func Losses(folder, copied string, earlier Tips) ([]Loss, error) {
	present, err := ReadTips(folder)
	if err != nil || maps.Equal(present, earlier) {
		return nil, err
	}
	r := reader{folder: folder, copied: copied}
	gained, err := r.authorTimes(slices.Collect(maps.Values(present)), earlier)
	if err != nil {
		return nil, err
	}
	var losses []Loss
	for _, name := range slices.Sorted(maps.Keys(earlier)) {
		if present[name] == earlier[name] {
			continue
		}
		lost, err := r.authorTimes([]string{earlier[name]}, present)
		if err != nil {
			return nil, err
		}
		lost = slices.DeleteFunc(lost, func(time string) bool { return slices.Contains(gained, time) })
		if len(lost) > 0 {
			shortName := strings.SplitN(name, "/", 3)[2]
			losses = append(losses, Loss{Name: shortName, Tip: earlier[name], Commits: len(lost)})
		}
	}
	return losses, nil
}

// reader runs git on the repository in a folder. If copied is set, git can use the objects of that one too.
type reader struct{ folder, copied string }

// authorTimes has one for each commit that the objects hold and the tips do not. Like a rebase, it skips merges.
func (r reader) authorTimes(objects []string, excluded Tips) ([]string, error) {
	for _, tip := range excluded {
		objects = append(objects, "^"+tip)
	}
	lines, err := r.git(objects, "rev-list", "--no-merges", "--format=%at", "--stdin")
	isHeading := func(line string) bool { return strings.HasPrefix(line, "commit ") }
	return slices.DeleteFunc(lines, isHeading), err
}

// git takes and gives lines. It runs with none of the user's variables, and fetches nothing.
func (r reader) git(input []string, args ...string) ([]string, error) {
	program := sandbox.RealProgram("git")
	if program == "" {
		return nil, ErrNoGit
	}
	cmd := exec.Command(program, args...)
	cmd.Stdin = strings.NewReader(strings.Join(input, "\n") + "\n")
	cmd.Env = []string{
		"GIT_DIR=" + filepath.Join(r.folder, tree.GitFolder),
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_ALLOW_PROTOCOL=none",
	}
	if r.copied != "" {
		objects := filepath.Join(r.copied, tree.GitFolder, objectsFolder)
		cmd.Env = append(cmd.Env, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+quotedForGit(objects))
	}
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("git %s: %w", args[0], err)
	}
	return strings.FieldsFunc(string(output), func(char rune) bool { return char == '\n' }), nil
}

// quotedForGit keeps a colon in a path from being taken for the end of it.
func quotedForGit(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(path) + `"`
}
