package ruletest

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Check is one boolean criterion. One that is not deterministic is for a verifier to decide.
type Check struct {
	Name          string `json:"name"`
	Condition     string `json:"condition"`
	Deterministic bool   `json:"deterministic"`
	// RubricItem says that Name is the good behaviour, while Condition may describe it or its violation.
	// Such a check passes if it is not violated.
	RubricItem bool `json:"-"`

	assertion assertion
}

// assertion is the parsed condition of a deterministic check: check: [not] VERB [`ARGUMENT`] [OPERATOR NUMBER].
type assertion struct {
	negated  bool
	verb     verb
	argument string
	operator string
	number   int
	// pattern is what the verbs regex, count and hunks look for.
	pattern *regexp.Regexp
}

// CommandRunner runs a fixture's own shell text, with the output as its data, and returns the exit status.
type CommandRunner func(command string) (status int, err error)

// RunsCommand reports whether Apply would call run.
func (c Check) RunsCommand() bool { return c.assertion.verb == verbCommand }

// Apply decides a deterministic check. After an error the check is unscored.
func (c Check) Apply(output string, run CommandRunner) (passed bool, err error) {
	output = norm.NFC.String(strings.ReplaceAll(output, "\r\n", "\n"))
	holds, err := c.assertion.holds(output, run)
	if err != nil {
		return false, err
	}
	if c.assertion.negated {
		return !holds, nil
	}
	return holds, nil
}

// holds takes no account of a `not`.
func (a assertion) holds(output string, run CommandRunner) (bool, error) {
	switch a.verb {
	case verbContains:
		return strings.Contains(output, a.argument), nil
	case verbRegex:
		return a.pattern.MatchString(output), nil
	case verbHeading:
		return hasHeading(output, a.argument), nil
	case verbCount, verbHunks:
		return a.acceptsCount(len(a.pattern.FindAllStringIndex(output, -1))), nil
	case verbCommand:
		return a.exitsAsExpected(run)
	}
	return false, errors.New("the check needs a verifier")
}

func hasHeading(output, wanted string) bool {
	wanted = strings.Trim(wanted, "#*_: ")
	all, _ := splitLines(output) // A fence that a reply leaves open runs to its end.
	return slices.ContainsFunc(all, func(l line) bool {
		level, title := l.heading()
		return level > 0 && strings.EqualFold(strings.Trim(title, "*_: "), wanted)
	})
}

func (a assertion) acceptsCount(count int) bool {
	switch a.operator {
	case "<":
		return count < a.number
	case "<=", "≤":
		return count <= a.number
	case ">":
		return count > a.number
	case ">=", "≥":
		return count >= a.number
	}
	return count == a.number
}

// The statuses with which a shell says that it could not start a command.
const (
	statusNotExecutable = 126
	statusNotFound      = 127
)

// exitsAsExpected gives an error for a command that did not run, since a mistyped one would pass its negation.
func (a assertion) exitsAsExpected(run CommandRunner) (bool, error) {
	status, err := run(a.argument)
	if err != nil {
		return false, err
	}
	if status == a.number {
		return true, nil
	}
	if status < 0 || status == statusNotExecutable || status == statusNotFound {
		return false, fmt.Errorf("`%s` could not run (exit status %d)", a.argument, status)
	}
	return false, nil
}
