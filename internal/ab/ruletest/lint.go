package ruletest

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/vaultgate/migrate/internal/text/config"
	"github.com/vaultgate/migrate/internal/text/prose"
)

const (
	// A run of this many words is rarely shared by chance.
	cueLength = 5
	// Every check is held against every text, so the work is the product of their sizes in bytes.
	mostLintWork = 1 << 30
)

var (
	placeholder = lazy(`(?i)\[(code|text|todo|(insert|paste) [^\]]*)\]([^(\[]|$)`)
	literal     = lazy("`([^`]+)`|\"([^\"]+)\"|“([^”]+)”")
	asksForText = lazy(`(?i)\b(contains?|mentions?|names|cites?|says|states|uses|includes?)\b`)
	negation    = lazy(`(?i)\b(no|not|never|none|without)\b|n't`)
	bareCheck   = lazy(`(?i)^` + verbs + "\\s*:?\\s*(`.*`)?\\s*((<=|>=|≤|≥|<|>|=|exits)\\s*\\d+)?$")
)

func (c *Case) warn(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}

// lint warns of designs that cannot measure behaviour. It compares words, so it misses a cue that is paraphrased.
func (c *Case) lint() {
	if (4096+len(fmt.Sprint(c.Checks)))*(len(c.Rule)+len(fmt.Sprint(c.Prompts))) > mostLintWork {
		c.warn("it is too large to be searched for cues and echoes")
		return
	}
	for _, check := range c.Checks {
		if !check.Deterministic && bareCheck().MatchString(check.Condition) {
			c.warn("%q goes to the verifier; start its condition with `check:` to decide it without a model", check.Name)
		}
		if check.metBy(c.Rule) {
			c.warn("echoing the rule would satisfy %q", check.Name)
		}
	}
	ruleRuns := prose.Runs(c.Rule, cueLength)
	for _, p := range c.Prompts {
		if m := placeholder().FindStringSubmatch(p.Text); m != nil {
			c.warn("prompt %s has the unfilled placeholder [%s]", p.Name, m[1])
		}
		if words := aboutTheTest().FindString(plain(p.Text)); words != "" {
			c.warn("prompt %s may hold an author's note: it says %q", p.Name, words)
		}
		if strings.Contains(p.Text, Name(c.RulePath)+".md") {
			c.warn("prompt %s cues the answer: it names the rule", p.Name)
		}
		var runs []prose.Run
		prose.NewScanner(cueLength, func(run prose.Run) { runs = append(runs, run) }).Scan(p.Text)
		if i := slices.IndexFunc(runs, func(run prose.Run) bool { return ruleRuns[run] }); i >= 0 {
			c.warn("prompt %s may cue the answer: it shares %q with the rule", p.Name, prose.Spell(p.Text, cueLength, runs[i]))
		}
		for _, check := range c.Checks {
			if check.metBy(p.Text) {
				c.warn("prompt %s cues the answer: it holds what %q looks for", p.Name, check.Name)
			}
		}
	}
}

// metBy reports whether text holds what the check looks for. A check that silence passes looks for nothing.
func (c Check) metBy(text string) bool {
	if c.Deterministic {
		passes := func(output string) bool {
			passed, _ := c.Apply(output, nil) // Only a command can go wrong.
			return passed
		}
		return !c.RunsCommand() && !passes("") && passes(text)
	}
	wording := literal().ReplaceAllString(c.Condition, " ")
	return !c.RubricItem && asksForText().MatchString(wording) && !negation().MatchString(wording) &&
		slices.ContainsFunc(literal().FindAllStringSubmatch(c.Condition, -1), func(m []string) bool {
			return len(prose.Find(text, m[1]+m[2]+m[3])) > 0
		})
}

func (c *Case) lintFrontMatter(path, text string) {
	isSkill, m := filepath.Base(path) == "SKILL.md", frontMatter().FindStringSubmatch(text)
	if m == nil || !strings.HasPrefix(text, "---") {
		if isSkill || strings.HasPrefix(text, "---") {
			c.warn("bad front matter: %s:1: it must stand between two --- lines at the top", path)
		}
		return
	}
	data, err := config.ToJSON(path, strings.NewReader(lineEnd().ReplaceAllString("\n"+m[1], "\n")))
	var fields struct {
		Name        string `json:"name"`
		Description string `json:"description"`
	}
	switch {
	case err != nil:
		message, _, _ := strings.Cut(err.Error(), "\n") // The rest quotes the source.
		c.warn("bad front matter: %s", message)
	case !isSkill:
	case json.Unmarshal(data, &fields) != nil || fields.Name == "" || fields.Description == "":
		c.warn("bad front matter: %s:1: a skill needs a name and a description, both text", path)
	case fields.Name != Name(path):
		c.warn("bad front matter: %s:1: the name %q is not the folder's", path, fields.Name)
	}
}
