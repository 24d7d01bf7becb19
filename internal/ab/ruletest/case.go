// Package ruletest reads tests of whether a written rule changes behaviour, and what people recorded of them.
//
// [Load] reads conduct fixtures and skill scenarios, and [Check.Apply] decides the checks that need no model.
// [ReadInventory], [ReadScores] and [Calibrate] give the results of `migrate ab list`, `score` and `calibrate`.
// It calls no model and starts no process: running a test is package ab's job.
package ruletest

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// Kind is the format that a case comes from.
type Kind string

// The formats.
const (
	conduct Kind = "conduct" // NAME.fixture.md and its module
	Skill   Kind = "skill"   // scenario.md, rubric.md and SKILL.md
)

// status says whether a case has a recorded run.
type status string

// The statuses.
const (
	proposed status = "Proposed"
	shipped  status = "Shipped"
)

// Prompt is exactly what may be sent. Name is unique in its case and can name a folder.
type Prompt struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Case is one fixture or scenario. `migrate ab list` prints its JSON.
type Case struct {
	// ID is unique in a load and can name a folder.
	ID     string `json:"id"`
	Kind   Kind   `json:"kind"`
	Status status `json:"status"`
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
	// rubricDir is the folder of a scenario's rubric.md, which stands for its skill.
	rubricDir string
}

// CriteriaHash changes with the checks' words or order, and with nothing else.
func (c *Case) CriteriaHash() string {
	hash := sha256.New()
	for _, check := range c.Checks {
		fmt.Fprintf(hash, "%q %q\n", check.Name, check.Condition)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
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
	if c.Rule == "" {
		c.RulePath = path
		c.Rule = text
	} else {
		c.Rule += "\n\n" + text
	}
	c.rulePaths = append(c.rulePaths, path)
	if err := checkFrontMatter(path, text); err != nil {
		c.warn("bad front matter: %v", err)
	}
	return nil
}

func (c *Case) warn(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}
