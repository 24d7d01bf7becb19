// Package ruletest reads tests of whether a written rule changes behaviour: conduct fixtures, skill scenarios,
// recorded scores and agreement events. It decides deterministic checks, but calls no model and starts no process.
package ruletest

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The formats that a case can come from.
const (
	conduct = "conduct" // NAME.fixture.md and its module
	Skill   = "skill"   // scenario.md, rubric.md and SKILL.md
)

// Shipped is the status of a case that has a recorded run.
const Shipped = "Shipped"

const fixtureSuffix = ".fixture.md"

// Prompt is exactly what may be sent. Name is unique in its case and can name a folder.
type Prompt struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Case is one fixture or scenario. `migrate ab list` prints its JSON.
type Case struct {
	// ID is unique in a load and can name a folder.
	ID     string `json:"id"`
	Kind   string `json:"kind"`
	Status string `json:"status"`
	Path   string `json:"path"`
	// Rule is the module or skill, whole. If a scenario names several skills, RulePath is the first.
	RulePath string `json:"rule"`
	Rule     string `json:"-"`
	// Prompts is empty if the file has no usable prompt, and then Problem says why.
	Prompts  []Prompt `json:"prompts"`
	Checks   []Check  `json:"checks"`
	Warnings []string `json:"warnings"`
	Problem  string   `json:"problem,omitzero"`
	// Skill is the name under which a scenario's loss is totalled. Scenarios that share a rubric share it.
	Skill string `json:"-"`

	rulePaths []string
	// home is the folder of a scenario's rubric.md.
	home string
}

// CriteriaHash changes with the checks' words or order, and with nothing else.
func (c *Case) CriteriaHash() string {
	hash := sha256.New()
	for _, check := range c.Checks {
		fmt.Fprintf(hash, "%q %q\n", check.Name, check.Condition)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// Load reads every case at or under paths. A rubric file, if given, stands in for each rubric.md.
// A malformed case is one of the problems, and the rest still load. Finding nothing is an error.
func Load(paths []string, rubric string) (cases []*Case, problems []error, err error) {
	files, err := find(paths, isCase)
	if err != nil {
		return nil, nil, err
	}
	if len(files) == 0 {
		return nil, nil, fmt.Errorf("no *%s or scenario.md in %s", fixtureSuffix, strings.Join(paths, ", "))
	} else if rubric != "" && !slices.ContainsFunc(files, isScenario) {
		return nil, nil, fmt.Errorf("%s applies to nothing: there is no scenario.md in %s", rubric, strings.Join(paths, ", "))
	}
	for _, path := range files {
		if c, err := load(path, rubric); err != nil {
			problems = append(problems, err)
		} else {
			cases = append(cases, c)
		}
	}
	cases = withoutRepeats(cases)
	ids, skills := names{}, skillNames{}
	for _, c := range cases {
		if c.ID = ids.unique(slug(c.ID)); c.Kind == Skill {
			c.Skill = skills.of(c.home)
		}
	}
	return cases, problems, nil
}

func isScenario(path string) bool { return filepath.Base(path) == "scenario.md" }

func isCase(path string) bool { return strings.HasSuffix(path, fixtureSuffix) || isScenario(path) }

func load(path, rubric string) (*Case, error) {
	doc, err := readMarkdown(path)
	if err != nil {
		return nil, err
	}
	c := &Case{Path: path, Status: "Proposed"}
	if isScenario(path) {
		err = c.readScenario(doc, rubric)
	} else {
		err = c.readFixture(doc)
	}
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(c.Prompts, func(p Prompt) bool { return inlineNote().MatchString(plain(p.Text)) }) {
		c.Prompts, c.Problem = nil, `"The trap:" stands inside the prompt; move the note to a paragraph of its own after it`
	}
	seen := map[string]int{}
	for i, check := range c.Checks { // Results are matched by name.
		if seen[check.Name]++; seen[check.Name] > 1 {
			c.Checks[i].Name += fmt.Sprintf(" (check %d)", i+1)
		}
	}
	c.lint()
	return c, nil
}

// AddRule reads a rule file into the case.
func (c *Case) AddRule(path string) error {
	text, err := readText(path)
	if err != nil {
		return err
	}
	if strings.TrimSpace(text) == "" {
		return errorAt(path, 1, "the rule is empty, so both arms would be the same")
	}
	if c.rulePaths = append(c.rulePaths, path); c.Rule != "" {
		c.Rule += "\n\n"
	}
	c.RulePath, c.Rule = c.rulePaths[0], c.Rule+text
	c.lintFrontMatter(path, text)
	return nil
}

// find lists the wanted names once each, even a folder's. It enters no hidden folder, node_modules or link to a folder, unless named.
func find(paths []string, wanted func(path string) bool) (files []string, err error) {
	seen := map[string]bool{}
	for _, root := range paths {
		if info, err := os.Stat(root); err != nil {
			return nil, err
		} else if info.IsDir() {
			root += string(filepath.Separator) // So that a link to a folder is entered.
		}
		err := filepath.WalkDir(root, func(path string, item fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			passedOver := path != root && (strings.HasPrefix(item.Name(), ".") || item.Name() == "node_modules")
			if passedOver && item.IsDir() {
				return fs.SkipDir
			}
			if !passedOver && wanted(path) && !seen[absolute(path)] {
				files, seen[absolute(path)] = append(files, filepath.Clean(path)), true
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

func folderName(path string) string { return filepath.Base(filepath.Dir(absolute(path))) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// climb looks for a file in dir and the five folders above it, nearest first.
func climb(dir string, name string) string {
	for range 6 {
		if path := filepath.Join(dir, name); exists(path) {
			return path
		}
		dir = filepath.Join(dir, "..")
	}
	return ""
}

// names hands out names that differ even where letter case does not count. It counts how often each was asked for.
type names map[string]int

func (taken names) unique(stem string) string {
	name := stem
	for key := strings.ToLower(stem); taken[strings.ToLower(name)] > 0; name = fmt.Sprintf("%s-%d", stem, taken[key]) {
		taken[key]++
	}
	taken[strings.ToLower(name)] = 1
	return name
}

var unfitForName = lazy(`[^\pL\pN_]+`)

// slug makes text fit to name a folder.
func slug(text string) string {
	return cmp.Or(strings.Trim(unfitForName().ReplaceAllString(fmt.Sprintf("%.60s", text), "-"), "-"), "unnamed")
}

// skillNames keeps apart the skills whose folders share a name, since the mean of two would hide a broken one.
type skillNames map[string]string

func (given skillNames) of(dir string) string {
	if dir = absolute(dir); given[dir] == "" {
		name := filepath.Base(dir)
		for n := 2; slices.Contains(slices.Collect(maps.Values(given)), name); n++ {
			name = fmt.Sprintf("%s-%d", filepath.Base(dir), n)
		}
		given[dir] = name
	}
	return given[dir]
}

// Untested lists the modules and skills under paths that no case uses.
func Untested(paths []string, cases []*Case) ([]string, error) {
	files, err := find(paths, func(path string) bool {
		return isCase(path) || filepath.Base(path) == "SKILL.md" ||
			folderName(path) == "conduct" && filepath.Ext(path) == ".md" && filepath.Base(path) != "README.md"
	})
	tested := map[string]bool{}
	for _, path := range files {
		tested[Name(path)] = tested[Name(path)] || isCase(path) // A malformed case is a problem, not a gap.
	}
	for _, c := range cases {
		tested[Name(c.Path)] = false
		for _, path := range c.rulePaths {
			tested[absolute(path)] = true
		}
	}
	return slices.DeleteFunc(files, func(path string) bool { return isCase(path) || tested[Name(path)] || tested[absolute(path)] }), err
}

// Name is what a module, skill, fixture or scenario at path is called.
func Name(path string) string {
	if isScenario(path) || filepath.Base(path) == "SKILL.md" {
		return folderName(path)
	}
	return strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), fixtureSuffix), ".md")
}
