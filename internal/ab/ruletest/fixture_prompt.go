package ruletest

import "fmt"

// fixturePrompts gives the one prompt in the body of a fixture's Input section, or else says why there is none.
func (c *Case) fixturePrompts(input lines) (prompts []Prompt, problem string) {
	const advice = "; put the exact prompt in a blockquote"
	input = input.before(trapNote)
	var text string
	if input.has(quoteMark) {
		text = c.quotedInput(input)
	} else {
		text, problem = c.unquotedInput(input)
	}
	if problem != "" {
		return nil, problem + advice
	}
	if text == "" {
		return nil, "Input is empty" + advice
	}
	return []Prompt{{Name: "input", Text: text}}, ""
}

// unquotedInput takes all of the input, unless some of it seems not to be meant for the subject.
func (c *Case) unquotedInput(input lines) (text, problem string) {
	text = input.String()
	words := wordsAboutTheTest(text)
	if words != "" {
		return "", fmt.Sprintf("Input describes the test (%q) instead of giving a prompt", words)
	}
	if note, found := firstNote(input); found {
		return "", fmt.Sprintf("line %d looks like a note that gives the answer away", note.number)
	}
	if text != "" {
		c.warn("Input has no blockquote, so all of it is sent")
	}
	return text, ""
}

func (c *Case) quotedInput(input lines) string {
	quoted, outside := splitQuoted(input)
	if len(outside) > 0 {
		c.warn("line %d is outside the blockquote and is not sent", outside[0].number)
	}
	return quoted.String()
}

// splitQuoted joins the blockquotes and the code that belongs to them: a fence before the first or straight after one.
func splitQuoted(input lines) (quoted, outside lines) {
	seenQuote := false
	inParagraph := false // A quoted paragraph may go on without its mark.
	codeBelongs := true
	for _, l := range input {
		switch {
		case l.matches(quoteMark) || inParagraph && continuesParagraph(l):
			l.text = quoteMark().ReplaceAllString(l.text, "")
			quoted = append(quoted, l)
			seenQuote = true
			inParagraph = !l.isBlank()
			codeBelongs = true
		case l.isCode() && codeBelongs:
			quoted = append(quoted, l)
			inParagraph = false
		case l.isBlank():
			if len(quoted) > 0 && !quoted.last().isBlank() {
				quoted = append(quoted, l)
			}
			inParagraph = false
		default:
			outside = append(outside, l)
			inParagraph = false
			codeBelongs = !seenQuote
		}
	}
	return quoted, outside
}

func continuesParagraph(l line) bool {
	isNote := l.matches(plainNote) || l.matches(operatorNote)
	return !l.isCode() && !l.isBlank() && !l.matches(headingMark) && !isNote
}
