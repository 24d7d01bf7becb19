package ruletest

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// verb is the kind of a deterministic check.
type verb string

const (
	verbContains verb = "contains"
	verbRegex    verb = "regex"
	verbHeading  verb = "heading"
	verbCount    verb = "count"
	verbHunks    verb = "hunks"
	verbCommand  verb = "command"
)

// form says what follows a verb.
type form struct {
	usage                      string
	takesArgument, takesNumber bool
}

var forms = map[verb]form{
	verbContains: {usage: "contains `TEXT`", takesArgument: true},
	verbRegex:    {usage: "regex `PATTERN`", takesArgument: true},
	verbHeading:  {usage: "heading `TITLE`", takesArgument: true},
	verbCount:    {usage: "count `PATTERN` <= N", takesArgument: true, takesNumber: true},
	verbHunks:    {usage: "hunks <= N", takesNumber: true},
	verbCommand:  {usage: "command `SHELL TEXT` exits N", takesArgument: true, takesNumber: true},
}

const (
	verbSyntax     = `(?P<not>not\s+)?(?P<verb>contains|regex|heading|count|hunks|command)`
	argumentSyntax = "(?P<opening>`+)(?P<argument>.*[^`])(?P<closing>`+)"
	operatorSyntax = `(?P<operator><=|>=|≤|≥|<|>|=|exits)`
	hunkHeader     = `^[ \t]*@@`
)

var (
	checkSyntax = lazy(`(?s)^(?i:check):\s*` + verbSyntax +
		`\s*(?:` + argumentSyntax + `)?` +
		`\s*(?:` + operatorSyntax + `\s*(?P<number>\d{1,9}))?$`)
	// checkIntent finds a condition that means to be deterministic, even if the colon is missing or it is marked up.
	checkIntent = lazy("(?i)^[\\s*_`]*checks?[*_`]*(\\s*:|\\s+" + verbSyntax + "\\s*[:<>=≤≥\"“`])")
	// bareCheck finds a condition that would be deterministic if it started with "check:".
	bareCheck = lazy(`(?i)^` + verbSyntax + "\\s*:?\\s*(`.*`)?\\s*(" + operatorSyntax + `\s*\d+)?$`)
)

// ParseCheck reads a condition. Only one that starts with "check:" is deterministic, and then it must be well formed.
func ParseCheck(name, condition string) (Check, error) {
	check := Check{Name: strings.TrimSpace(name), Condition: strings.TrimSpace(condition)}
	if !checkIntent().MatchString(plainSpaces(check.Condition)) {
		return check, nil
	}
	parsed, err := parseAssertion(check.Condition)
	if err != nil {
		return Check{}, err
	}
	check.Deterministic = true
	check.assertion = parsed
	return check, nil
}

func parseAssertion(condition string) (assertion, error) {
	match := checkSyntax().FindStringSubmatch(condition)
	if match == nil {
		return assertion{}, fmt.Errorf("cannot read %q; write `check:`, perhaps `not`, then one of: %s",
			condition, everyUsage())
	}
	part := func(name string) string { return match[checkSyntax().SubexpIndex(name)] }
	number, _ := strconv.Atoi(part("number")) // It has nine digits at most, or none.
	a := assertion{
		negated:  part("not") != "",
		verb:     verb(part("verb")),
		argument: part("argument"),
		operator: part("operator"),
		number:   number,
	}
	if !isOneCodeSpan(part("opening"), a.argument, part("closing")) || !a.fitsItsForm() {
		return assertion{}, fmt.Errorf("cannot read %q; write check: %s", condition, forms[a.verb].usage)
	}
	isPadded := len(a.argument) > 1 && strings.HasPrefix(a.argument, " ") && strings.HasSuffix(a.argument, " ")
	if isPadded { // As in any Markdown code span.
		a.argument = a.argument[1 : len(a.argument)-1]
	}
	if a.verb != verbCommand { // An accent can be saved in two ways, and the output is compared in this one.
		a.argument = norm.NFC.String(a.argument)
	}
	var err error
	switch a.verb {
	case verbRegex, verbCount:
		a.pattern, err = regexp.Compile("(?m)" + a.argument)
	case verbHunks:
		a.pattern, err = regexp.Compile("(?m)" + hunkHeader)
	}
	if err != nil {
		return assertion{}, fmt.Errorf("%w; patterns are RE2", err)
	}
	return a, nil
}

// isOneCodeSpan is false for uneven backticks, and for `a` or `b`. It is true if there is no span at all.
func isOneCodeSpan(opening, content, closing string) bool {
	return opening == closing && (opening == "" || !strings.Contains(content, opening))
}

func (a assertion) fitsItsForm() bool {
	hasArgument := strings.TrimSpace(a.argument) != ""
	hasNumber := a.operator != ""
	saysExits := a.operator == "exits"
	isCommand := a.verb == verbCommand
	return hasArgument == forms[a.verb].takesArgument && hasNumber == forms[a.verb].takesNumber && saysExits == isCommand
}

func everyUsage() string {
	var usages []string
	for _, v := range slices.Sorted(maps.Keys(forms)) {
		usages = append(usages, forms[v].usage)
	}
	return strings.Join(usages, ", ")
}
