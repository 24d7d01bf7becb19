package ruletest

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Check is one boolean criterion. One that is not deterministic is for a verifier to decide.
type Check struct {
	Name          string `json:"name"`
	Condition     string `json:"condition"`
	Deterministic bool   `json:"deterministic"`
	// RubricItem says that Name is the good behaviour, while Condition may describe it or its violation.
	// Such a check passes if it is not violated.
	RubricItem bool `json:"-"`
	test       test
}

type test struct {
	negated        bool
	verb, argument string
	pattern        *regexp.Regexp
	comparison     string
	number         int
}

// forms spells out each kind of deterministic check.
var forms = map[string]string{
	"contains": "contains `TEXT`",
	"regex":    "regex `PATTERN`",
	"heading":  "heading `TITLE`",
	"count":    "count `PATTERN` <= N",
	"hunks":    "hunks <= N",
	"command":  "command `SHELL TEXT` exits N",
}

const verbs = `(not\s+)?(contains|regex|heading|count|hunks|command)`

var (
	// A cell that starts like this means to be deterministic, even if the colon is missing or it is marked up.
	checkIntent = lazy(`(?i)^[\s*_` + "`" + `]*checks?[*_` + "`" + `]*(\s*:|\s+` + verbs + `\s*[:<>=≤≥"“` + "`" + `])`)
	checkSyntax = lazy(`(?s)^(?i:check):\s*` + verbs + "\\s*(?:(`+)(.*[^`])(`+))?" + `\s*(?:(<=|>=|≤|≥|<|>|=|exits)\s*(\d{1,9}))?$`)
)

// ParseCheck reads a condition. Only one that starts with "check:" is deterministic, and then it must be well formed.
func ParseCheck(name, condition string) (Check, error) {
	c := Check{Name: strings.TrimSpace(name), Condition: strings.TrimSpace(condition)}
	if !checkIntent().MatchString(plain(c.Condition)) {
		return c, nil
	}
	m := checkSyntax().FindStringSubmatch(c.Condition)
	if m == nil {
		return c, fmt.Errorf("cannot read %q; write `check:`, perhaps `not`, then one of: %s", c.Condition, strings.Join(slices.Sorted(maps.Values(forms)), ", "))
	}
	t := test{negated: m[1] != "", verb: m[2], argument: m[4], comparison: m[6]}
	t.number, _ = strconv.Atoi(m[7]) // Nine digits at most, or none.
	form := forms[t.verb]
	if m[3] != m[5] || m[3] != "" && strings.Contains(t.argument, m[3]) || (strings.TrimSpace(t.argument) != "") != strings.Contains(form, "`") ||
		(t.comparison != "") != strings.HasSuffix(form, " N") || (t.comparison == "exits") != (t.verb == "command") {
		return c, fmt.Errorf("cannot read %q; write check: %s", c.Condition, form)
	}
	if strings.HasPrefix(t.argument, " ") && strings.HasSuffix(t.argument, " ") { // As in any Markdown code span.
		t.argument = t.argument[1 : len(t.argument)-1]
	}
	if t.verb == "hunks" {
		t.verb, t.argument = "count", `^[ \t]*@@`
	}
	if t.verb == "regex" || t.verb == "count" {
		var err error
		if t.pattern, err = regexp.Compile("(?m)" + t.argument); err != nil {
			return c, fmt.Errorf("%w; patterns are RE2", err)
		}
	}
	c.Deterministic, c.test = true, t
	return c, nil
}

// RunsCommand reports whether Apply would call run.
func (c Check) RunsCommand() bool { return c.test.verb == "command" }

// Apply decides a deterministic check. Only a check on a command calls run, with the fixture's own shell text:
// run gives the command the output as data and returns its exit status. After an error the check is unscored.
func (c Check) Apply(output string, run func(command string) (int, error)) (bool, error) {
	t := c.test
	output = strings.ReplaceAll(output, "\r\n", "\n")
	var holds bool
	switch t.verb {
	case "":
		return false, errors.New("the check needs a verifier")
	case "contains":
		holds = strings.Contains(output, t.argument)
	case "regex":
		holds = t.pattern.MatchString(output)
	case "heading":
		all, _ := split(output)
		holds = slices.ContainsFunc(all, func(l line) bool {
			level, title := l.heading()
			return level > 0 && strings.EqualFold(strings.Trim(title, "*_: "), strings.Trim(t.argument, "#*_: "))
		})
	case "command":
		status, err := run(t.argument)
		if err != nil {
			return false, err
		}
		if status < 0 || (status == 126 || status == 127) && status != t.number { // Or a mistyped command would pass its negation.
			return false, fmt.Errorf("`%s` could not run (exit status %d)", t.argument, status)
		}
		holds = status == t.number
	case "count":
		holds = t.accepts(len(t.pattern.FindAllStringIndex(output, -1)))
	}
	return holds != t.negated, nil
}

func (t test) accepts(n int) bool {
	return n < t.number && strings.ContainsAny(t.comparison, "<≤") ||
		n > t.number && strings.ContainsAny(t.comparison, ">≥") ||
		n == t.number && strings.ContainsAny(t.comparison, "=≤≥")
}
