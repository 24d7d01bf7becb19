package ruletest

import (
	"fmt"
	"strings"
)

var (
	divider      = lazy(`^(-{3,}|\*{3,}|_{3,})\s*$`)
	contextReset = lazy(`(?i)^[*_]*context reset`)
)

// scenarioPrompts takes the code fences of the scenario's section of prompts, or without one the scenario's own text.
// If it gives none, it says why.
func (c *Case) scenarioPrompts(file lines) (prompts []Prompt, problem string) {
	section := file.section("test prompts", "prompts", "prompt")
	if section == nil {
		return c.wholeScenario(file)
	}
	names := takenNames{}
	for _, part := range partPerPrompt(section) {
		text := part.firstCodeBlock().String()
		if text == "" {
			return nil, fmt.Sprintf("the heading on line %d has no prompt in a code fence", part[0].number)
		}
		_, title := part[0].heading()
		title, _, _ = strings.Cut(title, "(")
		prompts = append(prompts, Prompt{Name: names.unique(slug(title)), Text: text})
	}
	return prompts, ""
}

// partPerPrompt gives the ### sections under a title that is in the plural.
// Otherwise there is one part, which ends at the next heading. Each part starts with its own heading.
func partPerPrompt(section lines) []lines {
	_, title := section[0].heading()
	subsections := section.sections(3)
	if len(subsections) > 0 && strings.Contains(strings.ToLower(title), "prompts") {
		return subsections
	}
	body := section[1:].before(headingMark)
	return []lines{section[:1+len(body)]}
}

// wholeScenario leaves out the title and the note to the operator, either of which can give the answer away.
func (c *Case) wholeScenario(file lines) (prompts []Prompt, problem string) {
	body := withoutTitle(file.before(trapNote).trim())
	body = c.withoutPreamble(body)
	if len(body) == 0 {
		return nil, "the scenario has no text to send"
	}
	note, found := firstNote(body)
	if body.startsWith(plainNote) { // No divider says where this note ends.
		note, found = body[0], true
	}
	if found {
		return nil, fmt.Sprintf("line %d looks like a note that gives the answer away; "+
			"put the exact prompt in a code fence under `## Prompt`", note.number)
	}
	return []Prompt{{Name: "scenario", Text: body.String()}}, ""
}

func withoutTitle(body lines) lines {
	if len(body) == 0 {
		return body
	}
	level, _ := body[0].heading()
	if level != 1 {
		return body
	}
	return body[1:].trim()
}

// withoutPreamble drops what stands above the first divider, if that is for the operator.
func (c *Case) withoutPreamble(body lines) lines {
	above, fromDivider := body.cut(divider)
	if len(fromDivider) == 0 {
		return body
	}
	below := fromDivider[1:].trim()
	forOperator := above.startsWith(operatorNote) || above.startsWith(plainNote) || below.startsWith(contextReset)
	if len(above) == 0 || forOperator {
		return below
	}
	c.warn("the text above line %d is sent too; start it with **Note:** if it is for the operator",
		fromDivider[0].number)
	return body
}
