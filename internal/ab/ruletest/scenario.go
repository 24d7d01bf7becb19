package ruletest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

var (
	skillMention  = lazy(`skills/[\pL\pM\pN_-]+/SKILL\.md`)
	operatorNote  = lazy(`(?i)^[\s>*_]*(context|notes?)\s+(for|to)\s+(the\s+)?(runner|operator)\b`)
	plainNote     = lazy(`(?i)^[\s>*_]*note[*_]*\s*:`)
	contextReset  = lazy(`(?i)^[*_]*context reset`)
	ruleLine      = lazy(`^(-{3,}|\*{3,}|_{3,})\s*$`)
	answerHeading = lazy(`(?i)^#+\s+(expected|anti-expect|rubric|answer|scoring|red\b.*\bgreen)`)
	rubricItem    = lazy(`^ ?\d+[.)][\s\xa0]+`)
	boldTitle     = lazy(`(?s)^\*\*(.+?)\*\*[.:]?(.*)`)
	rubricSize    = lazy(`(?i)^\**max violations\W*(\d+)`)
)

func (c *Case) readScenario(doc lines, rubric string) (err error) {
	dir := filepath.Dir(c.Path)
	c.Kind, c.ID, c.home = Skill, Name(c.Path), rubricHome(dir)
	if c.Skill = filepath.Base(absolute(c.home)); c.home != dir {
		c.ID = c.Skill + "-" + c.ID
	}
	if rubric == "" {
		if rubric = filepath.Join(c.home, "rubric.md"); !exists(rubric) {
			return errorAt(c.Path, 1, "there is no rubric.md in this folder or the one above it")
		}
	}
	if c.Checks, err = readRubric(rubric); err != nil {
		return err
	}
	if runs, _ := os.ReadDir(filepath.Join(dir, "runs")); slices.ContainsFunc(runs, os.DirEntry.IsDir) { // No folder, no runs.
		c.Status = Shipped
	}
	c.readPrompts(doc)
	return c.findSkills(doc)
}

// rubricHome gives dir, or the folder above it if only that has a rubric.
func rubricHome(dir string) string {
	if parent := filepath.Join(dir, ".."); !exists(filepath.Join(dir, "rubric.md")) && exists(filepath.Join(parent, "rubric.md")) {
		return parent
	}
	return dir
}

// findSkills takes the skill that has the folder's name, or else those that the scenario or its parent mentions.
func (c *Case) findSkills(doc lines) error {
	name := "skills/" + c.Skill + "/SKILL.md"
	if beside := filepath.Join(c.home, "SKILL.md"); exists(beside) {
		return c.AddRule(beside)
	}
	if path := climb(c.home, name); path != "" {
		return c.AddRule(path)
	}
	parent, _ := readText(filepath.Join(c.home, "scenario.md")) // There need not be one.
	for _, mention := range skillMention().FindAllString(doc.String()+"\n"+parent, -1) {
		path := climb(c.home, mention)
		if path == "" {
			return errorAt(c.Path, 1, "neither %s nor %s, which the scenario mentions, is in the folders above", name, mention)
		}
		if !slices.Contains(c.rulePaths, path) {
			c.warn("there is no %s, so the treatment gets %s, which the scenario mentions", name, mention)
			if err := c.AddRule(path); err != nil {
				return err
			}
		}
	}
	if c.Rule == "" {
		return errorAt(c.Path, 1, "there is no SKILL.md beside the rubric, and no %s in the folders above", name)
	}
	return nil
}

func (c *Case) readPrompts(doc lines) {
	section := doc.section("test prompts", "prompts", "prompt")
	if section == nil {
		c.readPlainPrompt(doc.before(authorNote).trim())
		return
	}
	sections := section.sections(3)
	if _, title := section[0].heading(); len(sections) == 0 || !strings.Contains(strings.ToLower(title), "prompts") {
		sections = []lines{section[:len(section[1:].before(headingMark))+1]}
	}
	taken := names{}
	for _, s := range sections {
		fence := slices.IndexFunc(s, func(l line) bool { return l.fence != 0 })
		var code lines
		for _, l := range s[fence+1:] {
			if fence >= 0 && l.fence == s[fence].fence {
				code = append(code, l)
			}
		}
		if len(code) < 2 || code[:len(code)-1].String() == "" {
			c.Prompts, c.Problem = nil, fmt.Sprintf("the heading on line %d has no prompt in a code fence", s[0].number)
			return
		}
		_, title := s[0].heading()
		title, _, _ = strings.Cut(title, "(")
		c.Prompts = append(c.Prompts, Prompt{taken.unique(slug(title)), code[:len(code)-1].String()})
	}
}

// readPlainPrompt leaves out the title and the note to the operator, either of which can give the answer away.
func (c *Case) readPlainPrompt(body lines) {
	if len(body) > 0 {
		if level, _ := body[0].heading(); level == 1 {
			body = body[1:].trim()
		}
	}
	if head := body.before(ruleLine); len(head) < len(body) {
		rest := body[len(head)+1:].trim()
		if len(head) == 0 || head[0].matches(operatorNote) || head[0].matches(plainNote) || len(rest) > 0 && rest[0].matches(contextReset) {
			body = rest
		} else {
			c.warn("the text above line %d is sent too; start it with **Note:** if it is for the operator", body[len(head)].number)
		}
	}
	i := firstNote(body)
	if len(body) > 0 && body[0].matches(plainNote) { // Nothing says where it ends.
		i = 0
	}
	if i < len(body) {
		c.Problem = fmt.Sprintf("line %d looks like a note that gives the answer away; put the exact prompt in a code fence under `## Prompt`", body[i].number)
	} else if len(body) == 0 {
		c.Problem = "the scenario has no text to send"
	} else {
		c.Prompts = []Prompt{{"scenario", body.String()}}
	}
}

// firstNote gives the index of the first line that is not meant for the subject, or else the number of lines.
func firstNote(ls lines) int { return len(ls.before(operatorNote).before(answerHeading)) }

// withoutRepeats drops a nested scenario whose prompts the one above it gives too, so that none counts twice.
func withoutRepeats(cases []*Case) []*Case {
	byPath := map[string]*Case{}
	for _, c := range cases {
		byPath[absolute(c.Path)] = c
	}
	return slices.DeleteFunc(cases, func(c *Case) bool {
		parent := byPath[absolute(filepath.Join(c.Path, "..", "..", "scenario.md"))]
		return parent != nil && parent != c && parent.Skill == c.Skill && len(c.Prompts) == 1 &&
			slices.ContainsFunc(parent.Prompts, func(p Prompt) bool { return p.Text == c.Prompts[0].Text })
	})
}

// readRubric reads the numbered list under an Items heading, or else the first one. Later lists are commentary.
func readRubric(path string) (checks []Check, err error) {
	doc, err := readMarkdown(path)
	if err != nil {
		return nil, err
	}
	list := doc.section("items", "rubric items")
	if list == nil {
		list = doc
	}
	var items []lines
	open := false
	for _, l := range list[len(list.before(rubricItem)):] {
		if level, _ := l.heading(); level == 1 || level == 2 {
			break
		}
		if l.matches(rubricItem) {
			items, open = append(items, nil), true
		} else if last := items[len(items)-1]; l.fence == 0 && !l.blank() && l.plain[0] != ' ' && l.plain[0] != '\t' &&
			(last[len(last)-1].blank() || l.matches(rubricSize)) {
			open = false
		}
		if open {
			items[len(items)-1] = append(items[len(items)-1], l)
		}
	}
	for i, item := range items {
		title, body := fmt.Sprintf("Item %d", i+1), rubricItem().ReplaceAllString(item.String(), "")
		if m := boldTitle().FindStringSubmatch(body); m != nil {
			title, body = strings.TrimRight(m[1], ".:"), m[2]
		}
		check, err := ParseCheck(title, body)
		if err != nil {
			return nil, errorAt(path, item[0].number, "%w", err)
		}
		check.RubricItem = true
		checks = append(checks, check)
	}
	if len(checks) == 0 {
		return nil, errorAt(path, 1, "no items; write each as `1. **Title.** Condition`")
	}
	if i := len(doc.before(rubricSize)); i < len(doc) && rubricSize().FindStringSubmatch(doc[i].plain)[1] != strconv.Itoa(len(checks)) {
		return nil, errorAt(path, doc[i].number, "this maximum is not the number of items, which is %d", len(checks))
	}
	return checks, nil
}
