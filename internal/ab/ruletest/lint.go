package ruletest

import (
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/prose"
)

// A run of this many words is rarely shared by chance.
const cueLength = 5

var (
	placeholder = lazy(`(?i)\[(code|text|todo|(insert|paste) [^\]]*)\]([^(\[]|$)`)
	// quotation has a group for each kind of quotation mark.
	quotation   = lazy("`([^`]+)`|\"([^\"]+)\"|“([^”]+)”")
	asksForText = lazy(`(?i)\b(contains?|mentions?|names|cites?|says|states|uses|includes?)\b`)
	negation    = lazy(`(?i)\b(no|not|never|none|without)\b|n't`)
)

// lint warns of designs that cannot measure behaviour. It compares words, so it misses a cue that is paraphrased.
func (c *Case) lint() {
	if c.isTooLargeToLint() {
		c.warn("it is too large to be searched for cues and echoes")
		return
	}
	for _, check := range c.Checks {
		if !check.Deterministic && bareCheck().MatchString(check.Condition) {
			c.warn("%q goes to the verifier; start its condition with `check:` to decide it without a model", check.Name)
		}
		if check.looksForSomethingIn(c.Rule) {
			c.warn("echoing the rule would satisfy %q", check.Name)
		}
	}
	ruleRuns := prose.Runs(c.Rule, cueLength)
	for _, prompt := range c.Prompts {
		c.lintPrompt(prompt, ruleRuns)
	}
}

// isTooLargeToLint estimates the work. Every check is held against every text, so that is the product of their sizes.
func (c *Case) isTooLargeToLint() bool {
	const (
		mostWork = 1 << 30
		// The search for cues, and even an empty check, cost about as much as a check of so many bytes.
		cueSearchBytes  = 4096
		emptyCheckBytes = 35
	)
	checkBytes := cueSearchBytes
	for _, check := range c.Checks {
		checkBytes += emptyCheckBytes + len(check.Name) + len(check.Condition)
	}
	textBytes := len(c.Rule)
	for _, prompt := range c.Prompts {
		textBytes += len(prompt.Name) + len(prompt.Text)
	}
	return checkBytes*textBytes > mostWork
}

func (c *Case) lintPrompt(prompt Prompt, ruleRuns map[prose.Run]bool) {
	unfilled := placeholder().FindStringSubmatch(prompt.Text)
	if unfilled != nil {
		c.warn("prompt %s has the unfilled placeholder [%s]", prompt.Name, unfilled[1])
	}
	words := wordsAboutTheTest(prompt.Text)
	if words != "" {
		c.warn("prompt %s may hold an author's note: it says %q", prompt.Name, words)
	}
	if strings.Contains(prompt.Text, Name(c.RulePath)+".md") {
		c.warn("prompt %s cues the answer: it names the rule", prompt.Name)
	}
	if shared, found := firstSharedRun(prompt.Text, ruleRuns); found {
		c.warn("prompt %s may cue the answer: it shares %q with the rule", prompt.Name, shared)
	}
	for _, check := range c.Checks {
		if check.looksForSomethingIn(prompt.Text) {
			c.warn("prompt %s cues the answer: it holds what %q looks for", prompt.Name, check.Name)
		}
	}
}

func firstSharedRun(text string, others map[prose.Run]bool) (words string, found bool) {
	var shared []prose.Run
	scanner := prose.NewScanner(cueLength, func(run prose.Run) {
		if others[run] {
			shared = append(shared, run)
		}
	})
	scanner.Scan(text)
	if len(shared) == 0 {
		return "", false
	}
	return prose.Spell(text, cueLength, shared[0]), true
}

// looksForSomethingIn reports whether a reply could pass the check by repeating text.
// A check that an empty reply passes looks for nothing.
func (c Check) looksForSomethingIn(text string) bool {
	if c.RunsCommand() {
		return false
	}
	if c.Deterministic {
		return !c.passes("") && c.passes(text)
	}
	return slices.ContainsFunc(c.wantedQuotations(), func(wanted string) bool {
		return len(prose.Find(text, wanted)) > 0
	})
}

// passes is for a deterministic check that runs no command, and so gives no error.
func (c Check) passes(output string) bool {
	passed, _ := c.Apply(output, nil)
	return passed
}

// wantedQuotations lists what a condition in plain words asks a reply to hold, as in: mentions "x".
func (c Check) wantedQuotations() []string {
	unquoted := quotation().ReplaceAllString(c.Condition, " ")
	if c.RubricItem || !asksForText().MatchString(unquoted) || negation().MatchString(unquoted) {
		return nil
	}
	var wanted []string
	for _, match := range quotation().FindAllStringSubmatch(c.Condition, -1) {
		wanted = append(wanted, strings.Join(match[1:], "")) // Only one group matched.
	}
	return wanted
}
