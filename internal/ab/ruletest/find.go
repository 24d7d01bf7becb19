package ruletest

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// The names that give a file its part.
const (
	fixtureSuffix = ".fixture.md"
	scenarioFile  = "scenario.md"
	rubricFile    = "rubric.md"
	skillFile     = "SKILL.md"
	scoreFile     = "score.md"
	manifestFile  = "loss-bundle-manifest.json"
	runsFolder    = "runs"
)

// A rule is looked for in this many folders above its test's own.
const foldersAbove = 5

func isCase(path string) bool { return strings.HasSuffix(path, fixtureSuffix) || isScenario(path) }

func isScenario(path string) bool { return filepath.Base(path) == scenarioFile }

func isSkill(path string) bool { return filepath.Base(path) == skillFile }

func isModule(path string) bool {
	return folderName(path) == "conduct" && filepath.Ext(path) == ".md" && filepath.Base(path) != "README.md"
}

// find lists each wanted path under the roots once. It lists a folder too, so that reading it can fail aloud.
func find(roots []string, wanted func(path string) bool) ([]string, error) {
	var found []string
	seen := map[string]bool{}
	for _, root := range roots {
		err := walk(root, func(path string) {
			if wanted(path) && !seen[absolute(path)] {
				seen[absolute(path)] = true
				found = append(found, filepath.Clean(path))
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// walk passes over hidden names and node_modules, and enters no link to a folder. The root may be any of these.
func walk(root string, visit func(path string)) error {
	info, err := os.Stat(root)
	if err != nil {
		return err
	}
	if info.IsDir() {
		root += string(filepath.Separator) // So that a link to a folder is entered.
	}
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		passedOver := strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"
		if path == root || !passedOver {
			visit(path)
			return nil
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
}

// findAbove looks for a file in dir and the folders above it, nearest first.
func findAbove(dir, name string) (path string, found bool) {
	for range 1 + foldersAbove {
		path := filepath.Join(dir, name)
		if exists(path) {
			return path, true
		}
		dir = filepath.Join(dir, "..")
	}
	return "", false
}

// findRubricDir gives dir, or the folder above it if only that has a rubric.
func findRubricDir(dir string) string {
	parent := filepath.Join(dir, "..")
	if !exists(filepath.Join(dir, rubricFile)) && exists(filepath.Join(parent, rubricFile)) {
		return parent
	}
	return dir
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func absolute(path string) string {
	whole, err := filepath.Abs(path)
	if err != nil {
		return path
	}
	return whole
}

// folderName is the name of the folder that holds path.
func folderName(path string) string { return filepath.Base(filepath.Dir(absolute(path))) }
