package main

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/canary"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

// findingAnswer is a word that a person can say of a finding. Its ruling is empty if it puts the matter off.
type findingAnswer struct {
	word, meaning string
	ruling        schemas.Ruling
}

var findingAnswers = []findingAnswer{
	{"wanted", "or no fault", schemas.Dismissed},
	{"mine", "your change, or a plugin's", schemas.Mine},
	{"agent", "the agent's fault", schemas.Confirmed},
	{"later", "or Enter", ""},
}

func (a findingAnswer) suits(finding schemas.LiveFinding) bool {
	return a.ruling != schemas.Mine || canary.CanBeOwners(finding)
}

// askAboutFindings asks a person at a terminal about each of a task's open findings, and records the answers.
func askAboutFindings(cmd *cobra.Command, task *schemas.CanaryTask) error {
	if !hasTerminal(cmd) || !canary.AwaitsRuling(task) {
		return nil
	}
	lines := bufio.NewScanner(cmd.InOrStdin())
	out := doc.NewTerminal(cmd.ErrOrStderr())
	for _, answer := range findingAnswers {
		out.Line(doc.Faint, fmt.Sprintf("  %-7s(%s)", answer.word, answer.meaning))
	}
	out.Line(doc.Faint, `Add "all" to give the same answer for the rest of this task.`)

	ids := map[schemas.Ruling][]string{}
	var answer findingAnswer
	var forAll bool
	for _, finding := range task.Observed.Findings {
		if !finding.Open() {
			continue
		}
		if !forAll || !answer.suits(finding) {
			out.Wrap(doc.Unsure, "", finding.Text)
			answer, forAll = askAboutFinding(cmd, lines, finding)
		}
		if answer.ruling != "" {
			ids[answer.ruling] = append(ids[answer.ruling], finding.ID)
		}
	}
	return holdCanary(cmd, func(c *canary.Canary) error {
		for _, answer := range findingAnswers {
			if err := c.RuleOn(task.Number, answer.ruling, ids[answer.ruling]); err != nil {
				return err
			}
		}
		return nil
	})
}

// askAboutFinding takes a word or its first letter. The end of input puts all the rest off.
func askAboutFinding(cmd *cobra.Command, lines *bufio.Scanner, finding schemas.LiveFinding) (findingAnswer, bool) {
	answers := slices.DeleteFunc(slices.Clone(findingAnswers), func(a findingAnswer) bool { return !a.suits(finding) })
	var words []string
	for _, answer := range answers {
		words = append(words, answer.word)
	}
	for {
		fmt.Fprintf(cmd.ErrOrStderr(), "Your word (%s): ", strings.Join(words, ", "))
		if !lines.Scan() {
			return findingAnswer{}, true
		}
		typed, forAll := strings.CutSuffix(strings.ToLower(strings.TrimSpace(lines.Text())), " all")
		if typed == "" {
			return findingAnswer{}, false
		}
		for _, answer := range answers {
			if typed == answer.word || typed == answer.word[:1] {
				return answer, forAll
			}
		}
	}
}
