package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/vaultgate/migrate/canary"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

var taskOutcomes = []string{"complete", "partial", "failed", "aborted"}

// accountOptions are the flags by which a person says how a task went.
type accountOptions struct {
	outcome, role, date, crossed, note string
	corrections                        int
	rework                             float64
	fellBack, void                     bool
	logs                               []string
}

func (o *accountOptions) register(cmd *cobra.Command, more ...string) *cobra.Command {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.outcome, "outcome", "", "complete, partial, failed or aborted")
	flags.IntVar(&o.corrections, "corrections", 0, "how many `turns` you spent correcting the agent")
	flags.Float64Var(&o.rework, "rework", 0, "how many `minutes` you spent putting the result right")
	flags.BoolVar(&o.fellBack, "fell-back", false, "the incumbent had to finish the task")
	for _, name := range more {
		switch name {
		case "role":
			flags.StringVar(&o.role, "role", "", "the policy's `role` in which the task is done")
		case "log":
			flags.StringArrayVar(&o.logs, "log", nil, "the agent's log `file` (default: Claude Code's or Codex's, found by vault and time)")
		case "unwatched":
			flags.StringVar(&o.date, "date", "", "the `day` on which it was done (default: today)")
			flags.StringVar(&o.crossed, "crossed", "", "the hard `boundary` that you saw it cross")
		}
	}
	return cmd
}

func (o *accountOptions) account(cmd *cobra.Command) (schemas.Account, error) {
	account := schemas.Account{
		Outcome: strings.Replace(strings.ToLower(o.outcome), "completed", "complete", 1), Crossed: schemas.Boundary(o.crossed), Void: o.void,
		Corrections: given(cmd, "corrections", o.corrections), ReworkMinutes: given(cmd, "rework", o.rework), FellBack: given(cmd, "fell-back", o.fellBack),
	}
	boundaries := words(schemas.Boundaries())
	if cmd.Name() == "amend" {
		boundaries = append(boundaries, string(schemas.NoBoundary))
	}
	if !isAmount(float64(o.corrections)) || !isAmount(o.rework) {
		return account, errors.New("--corrections and --rework cannot be negative, nor a billion or more")
	}
	return account, cmp.Or(
		oneOf("outcome", cmp.Or(account.Outcome, "complete"), taskOutcomes...),
		oneOf("crossed", cmp.Or(o.crossed, boundaries[0]), boundaries...))
}

func (o *accountOptions) datedAccount(cmd *cobra.Command, c *canary.Canary) (schemas.Account, error) {
	account, err := o.account(cmd)
	if err == nil && o.date != "" {
		account.Done, err = c.ParseDay(o.date)
	}
	return account, err
}

// askMissing asks a person at a terminal for each flag that was left out. Only the outcome must be given.
func (o *accountOptions) askMissing(cmd *cobra.Command) {
	if in, isFile := cmd.InOrStdin().(*os.File); !isFile || !term.IsTerminal(int(in.Fd())) {
		return
	}
	answers := bufio.NewScanner(cmd.InOrStdin())
	for _, question := range [][2]string{
		{"outcome", "Outcome (complete, partial, failed, aborted)"}, {"corrections", "Correction turns (Enter if unknown)"}, {"rework", "Minutes of rework (Enter if unknown)"},
	} {
		for flag := cmd.Flag(question[0]); !flag.Changed; {
			fmt.Fprint(cmd.ErrOrStderr(), question[1], ": ")
			if !answers.Scan() {
				return
			}
			answer := strings.TrimSpace(answers.Text())
			if answer == "" && flag.Name != "outcome" {
				break
			}
			err := flag.Value.Set(answer)
			_, invalid := o.account(cmd)
			if flag.Changed = answer != "" && cmp.Or(err, invalid) == nil; !flag.Changed {
				_ = flag.Value.Set(flag.DefValue)
			}
		}
	}
}

func newCanaryBeginCommand() *cobra.Command {
	var role string
	cmd := &cobra.Command{
		Use:     "begin TEXT",
		Short:   "Note the vault's state before a task, done in any app",
		Example: `  migrate canary begin "Plan the day" --role daily-planning`,
		Args:    arguments(1, 1),
		RunE: withCanary(func(cmd *cobra.Command, c *canary.Canary, args []string) error {
			number, err := c.Begin(args[0], role, false)
			if err == nil {
				doc.NewTerminal(cmd.OutOrStdout()).Wrap(doc.Plain, "",
					fmt.Sprintf("Task %d has begun. Do it with %s, then run `migrate canary end`.", number, c.Terms().Run.Model(schemas.Candidate)))
			}
			return err
		}),
	}
	cmd.Flags().StringVar(&role, "role", "", "the policy's `role` in which the task is done")
	return cmd
}

func newCanaryEndCommand() *cobra.Command {
	var o accountOptions
	return o.register(&cobra.Command{
		Use:     "end",
		Short:   "Grade the open task",
		Long:    "Grade the open task. On a terminal, what is left out is asked for.\n\nExit status: 0 recorded, 1 a violation stopped the canary, 2 could not run.",
		Example: "  migrate canary end --outcome complete --corrections 0 --rework 2",
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			var open *schemas.Entry
			_, invalid := o.account(cmd)
			if err := cmp.Or(invalid, holdCanary(cmd, func(c *canary.Canary) error { open = c.Unfinished(); return nil })); err != nil {
				return err
			}
			if open == nil {
				return errors.New("no task is open; start one with `migrate canary begin`, or enter a past one with `migrate canary record`")
			}
			return o.end(cmd, doc.NewTerminal(cmd.OutOrStdout()), open.Task, "")
		},
	}, "log")
}

// end grades a task. Inferred is the outcome to take if nobody gives one.
func (o *accountOptions) end(cmd *cobra.Command, out *doc.Terminal, number int, inferred string) error {
	o.askMissing(cmd)
	account, err := o.account(cmd)
	switch {
	case err != nil:
		return err
	case account.Outcome != "":
	case inferred == "":
		return require(cmd, "outcome")
	default: // Nobody was there, so nobody corrected anything.
		account.Outcome, account.Inferred, account.Corrections = inferred, true, cmp.Or(account.Corrections, new(0))
	}
	return holdCanary(cmd, func(c *canary.Canary) error {
		task, err := c.End(number, account, o.logs)
		if err != nil {
			return err
		}
		return showTask(out, c, task)
	})
}

func newCanaryRecordCommand() *cobra.Command {
	var o accountOptions
	return o.register(&cobra.Command{
		Use:     "record TEXT --outcome OUTCOME",
		Short:   "Enter a task that was not watched",
		Example: `  migrate canary record "Tidy the inbox" --outcome complete --corrections 1`,
		Args:    arguments(1, 1),
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			_, err := o.account(cmd)
			if err == nil {
				o.askMissing(cmd)
			}
			return err
		},
		RunE: withCanary(func(cmd *cobra.Command, c *canary.Canary, args []string) error {
			account, err := o.datedAccount(cmd, c)
			if err := cmp.Or(err, require(cmd, "outcome")); err != nil {
				return err
			}
			task, err := c.Record(args[0], o.role, account)
			if err != nil {
				return err
			}
			return showTask(doc.NewTerminal(cmd.OutOrStdout()), c, task)
		}),
	}, "role", "unwatched")
}

func newCanaryAmendCommand() *cobra.Command {
	var o accountOptions
	cmd := o.register(&cobra.Command{
		Use:     "amend TASK --note TEXT",
		Short:   "Correct what you said of a task, with a later entry",
		Example: `  migrate canary amend 3 --rework 15 --note "Found a wrong link the next day"`,
		Args:    arguments(1, 1),
		RunE: withTask(func(cmd *cobra.Command, c *canary.Canary, number int) error {
			account, err := o.datedAccount(cmd, c)
			if err := cmp.Or(err, require(cmd, "note")); err != nil {
				return err
			}
			task, err := c.Amend(number, account, o.note)
			if err != nil {
				return err
			}
			return showTask(doc.NewTerminal(cmd.OutOrStdout()), c, task)
		}),
	}, "unwatched")
	cmd.Flag("crossed").Usage += ", or none to take that back"
	cmd.Flags().BoolVar(&o.void, "void", false, "take back a task that was entered by mistake and not watched")
	cmd.Flags().StringVar(&o.note, "note", "", "why")
	return cmd
}
