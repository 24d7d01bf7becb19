package ruletest

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// Name is what a module, skill, fixture or scenario at path is called.
func Name(path string) string {
	if isScenario(path) || isSkill(path) {
		return folderName(path)
	}
	name := strings.TrimSuffix(filepath.Base(path), fixtureSuffix)
	return strings.TrimSuffix(name, ".md")
}

var unfitForName = lazy(`[^\pL\pN_]+`)

// slug makes the first 60 characters of text fit to name a folder.
func slug(text string) string {
	name := unfitForName().ReplaceAllString(fmt.Sprintf("%.60s", text), "-")
	name = strings.Trim(name, "-")
	if name == "" {
		return "unnamed"
	}
	return name
}

// takenNames maps each name in use, in lower case, to the last number that was tried after it.
type takenNames map[string]int

// unique gives stem, or else stem-2, stem-3 and so on. The names differ even where letter case does not count.
func (taken takenNames) unique(stem string) string {
	key := strings.ToLower(stem)
	name := stem
	for taken[strings.ToLower(name)] > 0 {
		taken[key]++
		name = fmt.Sprintf("%s-%d", stem, taken[key])
	}
	taken[strings.ToLower(name)] = 1
	return name
}

// skillNames maps a skill's folder, as an absolute path, to its name.
type skillNames map[string]string

// of keeps apart the skills whose folders share a name, since the mean of two would hide a broken one.
func (names skillNames) of(dir string) string {
	dir = absolute(dir)
	if name, known := names[dir]; known {
		return name
	}
	taken := slices.Collect(maps.Values(names))
	name := filepath.Base(dir)
	for n := 2; slices.Contains(taken, name); n++ {
		name = fmt.Sprintf("%s-%d", filepath.Base(dir), n)
	}
	names[dir] = name
	return name
}
