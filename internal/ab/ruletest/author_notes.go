package ruletest

// These find what an author wrote about a test. It can give the answer away, so it is never sent to the subject.
var (
	// trapNote starts a note that runs to the end of the prompt's section.
	trapNote       = lazy(`(?i)^[\s>#*_(-]*((the\s+)?trap|author['’]?s\s+note)[*_]*\s*(:|—|–|- |$)`)
	inlineTrapNote = lazy(`\bThe\s+trap[*_]*:`)
	operatorNote   = lazy(`(?i)^[\s>*_]*(context|notes?)\s+(for|to)\s+(the\s+)?(runner|operator)\b`)
	plainNote      = lazy(`(?i)^[\s>*_]*note[*_]*\s*:`)
	answerHeading  = lazy(`(?i)^#+\s+(expected|anti-expect|rubric|answer|scoring|red\b.*\bgreen)`)
	// aboutTheTest finds words that are said about a test, not to its subject.
	aboutTheTest = lazy(`(?i)\b(this fixture|see observed|the trap (here )?is|subject (must|should)|` +
		`(baseline|treatment) (should|will|likely))\b`)
)

func holdsInlineNote(prompt Prompt) bool {
	return inlineTrapNote().MatchString(plainSpaces(prompt.Text))
}

// wordsAboutTheTest is empty if text has none.
func wordsAboutTheTest(text string) string { return aboutTheTest().FindString(plainSpaces(text)) }

// firstNote finds the first line that is addressed to the operator, or that heads the answer.
func firstNote(body lines) (note line, found bool) {
	for _, l := range body {
		if l.matches(operatorNote) || l.matches(answerHeading) {
			return l, true
		}
	}
	return line{}, false
}
