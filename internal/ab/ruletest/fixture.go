package ruletest

import (
	"path/filepath"
	"slices"
	"strings"
)

// moduleName finds a Markdown file's name: between backticks in the first group, and bare in the second.
var moduleName = lazy("`([^`]+\\.md)`|([^\\s`*\"'“”‘’\u00a0\\[\\]()]+\\.md)")

// readFixture reads a NAME.fixture.md, and the module that it names.
func (c *Case) readFixture(file lines) error {
	c.Kind = conduct
	c.ID = Name(c.Path)
	module := file.section("module")
	input := file.section("input")
	criterion := file.section("pass criterion", "pass criteria")
	switch {
	case module == nil:
		return errorAt(c.Path, 1, "the heading `## Module` is missing")
	case input == nil:
		return errorAt(c.Path, 1, "the heading `## Input` is missing")
	case criterion == nil:
		return errorAt(c.Path, 1, "the heading `## Pass criterion` is missing")
	}
	if err := c.readChecks(criterion); err != nil {
		return err
	}
	if recordsARun(file.section("observed")) {
		c.Status = shipped
	}
	c.Prompts, c.Problem = c.fixturePrompts(input[1:])
	return c.addModule(module)
}

func (c *Case) readChecks(section lines) error {
	for _, r := range section.tableRows() {
		if strings.Join(r.cells, "") == "" {
			continue
		}
		if len(r.cells) < 2 || len(r.cells) > r.columns || r.cells[0] == "" || r.cells[1] == "" {
			return errorAt(c.Path, r.line, `a check is | name | condition |; write \| for a bar inside a cell`)
		}
		name, condition, further := r.cells[0], r.cells[1], r.cells[2:]
		isNumbered := len(further) > 0 && strings.Trim(name, "0123456789.") == ""
		if isNumbered || slices.ContainsFunc(further, checkIntent().MatchString) {
			c.warn("line %d is read as | name | condition |, and its further columns are not read", r.line)
		}
		check, err := ParseCheck(name, condition)
		if err != nil {
			return errorAt(c.Path, r.line, "%w", err)
		}
		c.Checks = append(c.Checks, check)
	}
	if len(c.Checks) == 0 {
		return errorAt(c.Path, section[0].number, "no checks; add a table headed | Check | Pass when |")
	}
	return nil
}

// addModule reads the rule that the Module section names.
func (c *Case) addModule(section lines) error {
	body := section[1:].trim()
	match := moduleName().FindStringSubmatch(body.String())
	if match == nil {
		return errorAt(c.Path, section[0].number, "no module is named; write it as `conduct/NAME.md`")
	}
	name := strings.ReplaceAll(match[1]+match[2], `\`, "/")
	name = strings.TrimLeft(name, "./")
	if !strings.Contains("/"+name, "/conduct/") {
		name = "conduct/" + name
	}
	// The module is sent to a model, so it cannot be just any file.
	if !filepath.IsLocal(name) || strings.Contains(name, "../") {
		return errorAt(c.Path, body[0].number, "the module must be inside a conduct folder")
	}
	path, found := findAbove(filepath.Dir(c.Path), name)
	if !found {
		return errorAt(c.Path, body[0].number, "%s is not in this folder or the five above it", name)
	}
	return c.AddRule(path)
}
