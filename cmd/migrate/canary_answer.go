package main

import (
	"bufio"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/canary"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/report"
	"github.com/vaultgate/migrate/schemas"
)

func newCanaryAnswerCommand() *cobra.Command {
	var o accountOptions
	cmd := &cobra.Command{
		Use:   "answer",
		Short: "Say how the watched sessions went, all in one sitting",
		Long: `Say how the sessions that hooks watched went, in one sitting. On a terminal it
shows each task, and asks for what the flags leave out and about each open
finding. The flags answer for every task alike.

Exit status: 0 recorded, 1 the canary is stopped, 2 could not run.`,
		Example: "  migrate canary answer\n  migrate canary answer --outcome complete --corrections 0 --rework 0",
		Args:    arguments(0, 0),
		RunE:    o.answer,
	}
	o.addAccountFlags(cmd)
	return cmd
}

// answer lets go of the canary while it waits for a person.
func (o *accountOptions) answer(cmd *cobra.Command, _ []string) error {
	if _, err := o.account(cmd); err != nil {
		return err
	}
	var tasks []*schemas.CanaryTask
	err := holdCanary(cmd, func(c *canary.Canary) error {
		err := c.CatchUp()
		tasks = c.Unsettled()
		return err
	})
	if err != nil {
		return err
	}
	out := doc.NewTerminal(cmd.OutOrStdout())
	if len(tasks) == 0 {
		out.Line(doc.Plain, "No task waits for an answer.")
	}
	if slices.ContainsFunc(tasks, canary.AwaitsAnswer) && !hasTerminal(cmd) {
		if err := require(cmd, "outcome"); err != nil {
			return err
		}
	}
	for _, task := range tasks {
		goOn, err := o.answerTask(cmd, out, task)
		if err != nil {
			return err
		}
		if !goOn {
			break
		}
	}
	return holdCanary(cmd, func(c *canary.Canary) error { return showWhatIsNext(out, c) })
}

// answerTask reports whether to go on, which is not so once the input has ended.
func (o *accountOptions) answerTask(cmd *cobra.Command, out *doc.Terminal, task *schemas.CanaryTask) (bool, error) {
	out.Wrap(doc.Strong, "", task.Time.Local().Format(time.DateTime)+"  "+task.Text)
	report.LiveTask(out, task)
	defer out.Blank()
	if canary.AwaitsAnswer(task) {
		account, err := o.askAnew(cmd)
		if err != nil || account.Outcome == "" {
			return false, err
		}
		var recorded bool
		err = holdCanary(cmd, func(c *canary.Canary) (err error) {
			recorded, err = c.Answer(task.Number, account)
			return err
		})
		if err != nil {
			return false, err
		}
		if recorded {
			out.Line(doc.Plain, fmt.Sprintf("Task %d is recorded as %s.", task.Number, account.Outcome))
		} else {
			out.Wrap(doc.Unsure, "", "That is not recorded, since the task was answered or went on in the meantime.")
		}
	}
	return true, askAboutFindings(cmd, task)
}

func showWhatIsNext(out *doc.Terminal, c *canary.Canary) error {
	status, err := c.Status()
	if err != nil {
		return err
	}
	summary := report.Canary(status)
	out.Wrap(summary.Tone, "", summary.FirstLine())
	out.Next(summary.Next)
	if status.State == schemas.Stopped {
		return failed
	}
	return nil
}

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
