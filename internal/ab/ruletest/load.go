package ruletest

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Load reads every case at or under paths. A rubric file, if given, stands in for each rubric.md.
// A malformed case is one of the problems, and the rest still load. Finding nothing is an error.
func Load(paths []string, rubric string) (cases []*Case, problems []error, err error) {
	files, err := find(paths, isCase)
	if err != nil {
		return nil, nil, err
	}
	searched := strings.Join(paths, ", ")
	if len(files) == 0 {
		return nil, nil, fmt.Errorf("no *%s or scenario.md in %s", fixtureSuffix, searched)
	}
	if rubric != "" && !slices.ContainsFunc(files, isScenario) {
		return nil, nil, fmt.Errorf("%s applies to nothing: there is no scenario.md in %s", rubric, searched)
	}
	for _, path := range files {
		c, err := loadCase(path, rubric)
		if err != nil {
			problems = append(problems, err)
			continue
		}
		cases = append(cases, c)
	}
	cases = withoutRepeats(cases)
	giveUniqueNames(cases)
	return cases, problems, nil
}

func loadCase(path, rubric string) (*Case, error) {
	file, err := readMarkdown(path)
	if err != nil {
		return nil, err
	}
	c := &Case{Path: path, Status: proposed}
	if isScenario(path) {
		err = c.readScenario(file, rubric)
	} else {
		err = c.readFixture(file)
	}
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(c.Prompts, holdsInlineNote) {
		c.Prompts = nil
		c.Problem = `"The trap:" stands inside the prompt; move the note to a paragraph of its own after it`
	}
	numberRepeatedNames(c.Checks)
	c.lint()
	return c, nil
}

// numberRepeatedNames keeps checks apart, since results are matched by name.
func numberRepeatedNames(checks []Check) {
	seen := map[string]bool{}
	for i, check := range checks {
		if seen[check.Name] {
			checks[i].Name += fmt.Sprintf(" (check %d)", i+1)
		}
		seen[check.Name] = true
	}
}

// withoutRepeats drops a nested scenario whose prompt the one above it gives too, so that none counts twice.
func withoutRepeats(cases []*Case) []*Case {
	byPath := map[string]*Case{}
	for _, c := range cases {
		byPath[absolute(c.Path)] = c
	}
	return slices.DeleteFunc(cases, func(c *Case) bool {
		parent := byPath[absolute(filepath.Join(c.Path, "..", "..", scenarioFile))]
		if parent == nil || parent == c || parent.Skill != c.Skill || len(c.Prompts) != 1 {
			return false
		}
		return slices.ContainsFunc(parent.Prompts, func(p Prompt) bool { return p.Text == c.Prompts[0].Text })
	})
}

func giveUniqueNames(cases []*Case) {
	ids := takenNames{}
	skills := skillNames{}
	for _, c := range cases {
		c.ID = ids.unique(slug(c.ID))
		if c.Kind == Skill {
			c.Skill = skills.of(c.rubricDir)
		}
	}
}
