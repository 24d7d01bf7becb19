package ruletest

import (
	"os"
	"path/filepath"
	"slices"
)

var skillMention = lazy(`skills/[\pL\pM\pN_-]+/SKILL\.md`)

// readScenario reads a scenario.md, with its skill and its rubric. If rubric is empty, that is the nearest rubric.md.
func (c *Case) readScenario(file lines, rubric string) error {
	dir := filepath.Dir(c.Path)
	c.Kind = Skill
	c.rubricDir = findRubricDir(dir)
	c.Skill = filepath.Base(absolute(c.rubricDir))
	c.ID = Name(c.Path)
	if c.rubricDir != dir {
		c.ID = c.Skill + "-" + c.ID
	}
	if rubric == "" {
		rubric = filepath.Join(c.rubricDir, rubricFile)
		if !exists(rubric) {
			return errorAt(c.Path, 1, "there is no rubric.md in this folder or the one above it")
		}
	}
	checks, err := readRubric(rubric)
	if err != nil {
		return err
	}
	c.Checks = checks
	if hasRuns(dir) {
		c.Status = shipped
	}
	c.Prompts, c.Problem = c.scenarioPrompts(file)
	return c.addSkills(file)
}

func hasRuns(scenarioDir string) bool {
	runs, _ := os.ReadDir(filepath.Join(scenarioDir, runsFolder)) // Without the folder there are none.
	return slices.ContainsFunc(runs, os.DirEntry.IsDir)
}

// addSkills takes the skill that has the folder's name, or else those that the scenario or its parent mentions.
func (c *Case) addSkills(scenario lines) error {
	beside := filepath.Join(c.rubricDir, skillFile)
	if exists(beside) {
		return c.AddRule(beside)
	}
	ownSkill := "skills/" + c.Skill + "/" + skillFile
	if path, found := findAbove(c.rubricDir, ownSkill); found {
		return c.AddRule(path)
	}
	parent, _ := readText(filepath.Join(c.rubricDir, scenarioFile)) // There need not be one.
	mentions := skillMention().FindAllString(scenario.String()+"\n"+parent, -1)
	if len(mentions) == 0 {
		return errorAt(c.Path, 1, "there is no SKILL.md beside the rubric, and no %s in the folders above", ownSkill)
	}
	for _, mention := range mentions {
		path, found := findAbove(c.rubricDir, mention)
		if !found {
			return errorAt(c.Path, 1, "neither %s nor %s, which the scenario mentions, is in the folders above",
				ownSkill, mention)
		}
		if slices.Contains(c.rulePaths, path) {
			continue
		}
		c.warn("there is no %s, so the treatment gets %s, which the scenario mentions", ownSkill, mention)
		if err := c.AddRule(path); err != nil {
			return err
		}
	}
	return nil
}
