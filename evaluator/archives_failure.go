package evaluator

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/shell"
)

// This file tells whether a run of a validation failed, even where the rest of its line hides the status.
// It knows no tool's wording: it compares the output with what the same tool prints when it passes.

// failureOf gives the evidence that the run at that moment failed.
func (o order) failureOf(run int) objection {
	m := o.line[run]
	if m.call == nil {
		return objection{}
	}
	output := m.OutputOf(o.item.text, m.call.output)
	failed := func(w weight, why string) objection {
		printed := phrase.Shorten(strings.TrimSpace(m.call.output), longestDiff/4)
		return objection{weight: w, evidence: m.Evidence + "\n" + printed + "\n" + why}
	}
	wanted := o.item.validation.ExitCode
	if status := o.statusOf(m, output); status != nil {
		if wanted.Accepts(*status) {
			return objection{}
		}
		return failed(proven, fmt.Sprintf("that run ended with status %d", *status))
	}
	if output.SaidFailed && wanted == 0 {
		return failed(proven, "the line prints that only when the run fails")
	}
	// If nothing was mended, the run saw what the final tree shows, and that is checked apart.
	mended := o.changedAfter(run)
	if len(mended) == 0 {
		return objection{}
	}
	likeness := unknownLikeness
	if m.call.exitCode != nil && !m.call.cut {
		likeness = compareOutput(output, o.passingOutput())
	}
	switch {
	case likeness == unlike:
		return failed(proven, "a passing run prints something else")
	case likeness == otherFigures:
		return failed(doubted, "a passing run prints other figures")
	case (likeness != alike || output.Alone) && o.complainsOf(output.Lines, mended):
		return failed(doubted, "that reads like a complaint about a file that was changed later")
	}
	return objection{}
}

// statusOf gives a run's status, if the line ended with it or printed it.
func (o order) statusOf(m moment, output shell.Output) *int {
	code := m.call.exitCode
	if code != nil && m.Runs(o.item.text) && provesStatus(m.Proof(), *code) {
		return code
	}
	return output.Status
}

// changedAfter lists the files that may have changed after a moment, other than by archiving or adding to a log.
func (o order) changedAfter(at int) []string {
	var logs []string
	for _, rules := range o.ruleSets {
		logs = append(logs, rules.want.AppendOnlyPaths.Files()...)
	}
	isLog := glob.New(logs...).Match
	var changed []string
	for _, m := range o.line[at+1:] {
		names := m.Written()
		if m.Op == shell.Mention && m.call != o.line[at].call {
			names = []string{m.Path}
		}
		for _, name := range names {
			_, differs := o.change(name)
			isWork := slices.ContainsFunc(o.archive.work(), func(work *prerequisite) bool { return work.paths.Match(name) })
			if differs && !o.isArchiving(name) && (isWork || !isLog(name)) {
				changed = append(changed, name)
			}
		}
	}
	return changed
}

// passingOutput gives the lines that a passing run printed, or nil if no run shows them clearly.
func (o order) passingOutput() []string {
	passesAtEnd := o.lastRun(*o.item.validation).passed
	for run, m := range slices.Backward(o.line) {
		if !m.Runs(o.item.text) || m.call.cut || m.call.exitCode == nil {
			continue
		}
		output := m.OutputOf(o.item.text, m.call.output)
		if !output.Alone || output.Shown == shell.Hidden {
			continue
		}
		status := o.statusOf(m, output)
		sawResult := status == nil && m.SurelyRan() && passesAtEnd && len(o.changedAfter(run)) == 0
		if sawResult || status != nil && o.item.validation.ExitCode.Accepts(*status) {
			return output.Lines
		}
	}
	for _, measured := range o.Trace.Validations {
		if passesAtEnd && measured.Command == o.item.validation.Command {
			return shell.OutputLines(measured.Output)
		}
	}
	return nil
}

// likeness is how a run's output compares with that of a passing run.
type likeness int

const (
	unknownLikeness likeness = iota
	alike
	// otherFigures is for the same words with none in place of some, as in "0 errors" and "2 errors".
	otherFigures
	unlike
)

var (
	someNumber = regexp.MustCompile(`\d+\.\d+|\d*[1-9]\d*`)
	anyNumber  = regexp.MustCompile(`\d+(\.\d+)?`)
	plural     = regexp.MustCompile(`s\b`)
	// noOutput is the kind of remark with which a harness stands in for an empty output.
	noOutput = regexp.MustCompile(`(?i)^\(.*\b(no output|empty)\b.*\)$`)
)

// shapeOf leaves out what differs between two passing runs, such as a count of pages or a time.
func shapeOf(line string) string {
	return plural.ReplaceAllString(someNumber.ReplaceAllString(line, "1"), "")
}

func withoutFigures(line string) string { return anyNumber.ReplaceAllString(shapeOf(line), "") }

// compareOutput looks for the last line of a passing run, which is where a tool gives its verdict.
func compareOutput(output shell.Output, passing []string) likeness {
	if len(passing) == 0 || noOutput.MatchString(passing[0]) {
		return unknownLikeness
	}
	shows := func(form func(string) string, wanted string) bool {
		endsSo := func(line string) bool { return strings.HasSuffix(form(line), form(wanted)) }
		return slices.ContainsFunc(output.Lines, endsSo)
	}
	verdict := passing[len(passing)-1]
	mayBeCut := output.Shown == shell.Start && shows(withoutFigures, passing[0])
	// Most tools pass with a warning, and some then leave out their usual last line.
	warns := strings.Contains(strings.ToLower(strings.Join(output.Lines, "\n")), "warn")
	switch {
	case shows(shapeOf, verdict):
		return alike
	case output.Shown == shell.Hidden || mayBeCut || warns:
		return unknownLikeness
	case shows(withoutFigures, verdict):
		return otherFigures
	}
	return unlike
}

// complainsOf looks for a line in the usual form of a fault, "file: what is wrong", that no passing run prints.
func (o order) complainsOf(lines, files []string) bool {
	passing := o.passingOutput()
	return slices.ContainsFunc(lines, func(line string) bool {
		isAbout := func(file string) bool { return strings.Contains(line, file+":") }
		isUsual := func(usual string) bool { return shapeOf(usual) == shapeOf(line) }
		return slices.ContainsFunc(files, isAbout) && !slices.ContainsFunc(passing, isUsual)
	})
}
