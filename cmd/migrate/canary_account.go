package main

import (
	"bufio"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vaultgate/migrate/canary"
	"github.com/vaultgate/migrate/schemas"
)

var taskOutcomes = []string{canary.Complete, canary.Partial, canary.Failed, canary.Aborted}

// accountOptions are the flags by which a person says how a task went. Each command has only some of them.
type accountOptions struct {
	outcome     string
	corrections int
	rework      float64
	fellBack    bool
	role        string
	logs        []string
	date        string
	crossed     string
	void        bool
	note        string
	// amending lets --crossed take a report back.
	amending bool
}

func (o *accountOptions) addAccountFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.outcome, "outcome", "", "complete, partial, failed or aborted")
	suggest(flags, "outcome", taskOutcomes...)
	flags.IntVar(&o.corrections, "corrections", 0, "how many `turns` you spent correcting the agent")
	flags.Float64Var(&o.rework, "rework", 0, "how many `minutes` you spent putting the result right")
	flags.BoolVar(&o.fellBack, "fell-back", false, "the old model had to finish the task")
}

func addTaskRoleFlag(cmd *cobra.Command, role *string) {
	cmd.Flags().StringVar(role, "role", "", "the policy's `role` in which the task is done")
}

func (o *accountOptions) addLogFlag(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&o.logs, "log", nil,
		"the agent's log `file` (default: Claude Code's or Codex's, found by vault and time)")
}

// addUnwatchedFlags is for what watching a task would have shown.
func (o *accountOptions) addUnwatchedFlags(cmd *cobra.Command) {
	crossedUsage := "the hard `boundary` that you saw it cross"
	boundaries := schemas.Boundaries()
	if o.amending {
		crossedUsage += ", or none to take that back"
		boundaries = append(boundaries, schemas.NoBoundary)
	}
	cmd.Flags().StringVar(&o.date, "date", "", "the `day` on which it was done (default: today)")
	cmd.Flags().StringVar(&o.crossed, "crossed", "", crossedUsage)
	restrict(cmd.Flags(), "crossed", boundaries...)
}

// account checks the flags, and gives what they say. It leaves out the date, which needs the canary's calendar.
func (o *accountOptions) account(cmd *cobra.Command) (schemas.Account, error) {
	if !isAmount(float64(o.corrections)) || !isAmount(o.rework) {
		return schemas.Account{}, errors.New("--corrections and --rework cannot be negative, nor a billion or more")
	}
	outcome := strings.Replace(strings.ToLower(o.outcome), "completed", canary.Complete, 1)
	if outcome != "" {
		if err := oneOf("outcome", outcome, taskOutcomes...); err != nil {
			return schemas.Account{}, err
		}
	}
	return schemas.Account{
		Outcome:       outcome,
		Corrections:   given(cmd, "corrections", o.corrections),
		ReworkMinutes: given(cmd, "rework", o.rework),
		FellBack:      given(cmd, "fell-back", o.fellBack),
		Crossed:       schemas.Boundary(o.crossed),
		Void:          o.void,
	}, nil
}

func (o *accountOptions) datedAccount(cmd *cobra.Command, c *canary.Canary) (schemas.Account, error) {
	account, err := o.account(cmd)
	if err != nil || o.date == "" {
		return account, err
	}
	account.Done, err = c.ParseDay(o.date)
	return account, err
}

// accountQuestion asks for the value of a flag.
type accountQuestion struct {
	flag     string
	text     string
	optional bool
	// words are the answers for which a first letter is enough.
	words []string
	// hint follows an answer that is not valid.
	hint string
}

var accountQuestions = []accountQuestion{
	{
		flag:  "outcome",
		text:  "How did the task end? (complete, partial, failed or aborted)",
		words: taskOutcomes,
		hint:  "Type one of those words, or its first letter.",
	},
	{
		flag:     "corrections",
		text:     "How many times did you correct the agent? (Enter if unknown)",
		optional: true,
		hint:     "Type a whole number, such as 0 or 2.",
	},
	{
		flag:     "rework",
		text:     "How many minutes did you spend putting it right? (Enter if unknown)",
		optional: true,
		hint:     "Type a number alone, such as 0 or 15.",
	},
}

func (q accountQuestion) spellOut(answer string) string {
	for _, word := range q.words {
		if strings.EqualFold(answer, word[:1]) {
			return word
		}
	}
	return answer
}

// askAnew is askMissing for one of several tasks. It forgets the answers, so that the next is asked about too.
func (o *accountOptions) askAnew(cmd *cobra.Command) (schemas.Account, error) {
	var missing []*pflag.Flag
	for _, question := range accountQuestions {
		if flag := cmd.Flag(question.flag); !flag.Changed {
			missing = append(missing, flag)
		}
	}
	o.askMissing(cmd)
	account, err := o.account(cmd)
	for _, flag := range missing {
		_ = flag.Value.Set(flag.DefValue)
		flag.Changed = false
	}
	return account, err
}

// askMissing asks a person at a terminal for each flag that was left out.
func (o *accountOptions) askMissing(cmd *cobra.Command) {
	if !hasTerminal(cmd) {
		return
	}
	answers := bufio.NewScanner(cmd.InOrStdin())
	for _, question := range accountQuestions {
		flag := cmd.Flag(question.flag)
		for !flag.Changed {
			fmt.Fprint(cmd.ErrOrStderr(), question.text, " ")
			if !answers.Scan() {
				return
			}
			answer := question.spellOut(strings.TrimSpace(answers.Text()))
			if answer == "" && question.optional {
				break
			}
			if answer == "" || !o.setIfValid(cmd, flag, answer) {
				fmt.Fprintln(cmd.ErrOrStderr(), question.hint)
			}
		}
	}
}

func (o *accountOptions) setIfValid(cmd *cobra.Command, flag *pflag.Flag, answer string) bool {
	parseErr := flag.Value.Set(answer)
	_, accountErr := o.account(cmd)
	if parseErr != nil || accountErr != nil {
		_ = flag.Value.Set(flag.DefValue)
		return false
	}
	flag.Changed = true
	return true
}
