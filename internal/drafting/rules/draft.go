// Package rules drafts a vault's policy. It holds rules with the words that they come from, reads those that the
// CLIs' settings state, and writes them all as a policy.yaml. It asks no model, and writes no file.
package rules

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Draft is a policy that knows where each of its rules comes from.
type Draft struct {
	// Rules are taken in through [Draft.Add], which keeps them fit to stand in one policy.
	Rules []Rule
	// Unexpressed are the rules of the contract that no key can express.
	Unexpressed []Quote
	Refused     []Refusal
	// Author is the model that read the contract, if one did.
	Author string
}

// Quote is a sentence of the contract, or an entry of a CLI's settings.
type Quote struct {
	// File is empty for a quote that was found in none.
	File string
	Text string
}

// Rule is what one quote demands.
type Rule struct {
	Quote Quote
	Keys  schemas.Expected
	// LiftedFor names the roles that the rule does not bind.
	LiftedFor []string
}

// Refusal is a rule that is not enforced.
type Refusal struct {
	Quote  Quote
	Reason string
}

// longestShown keeps one odd quote or reason from filling the page.
const longestShown = 1000

func (q Quote) String() string {
	text := phrase.Shorten(strings.Join(strings.Fields(q.Text), " "), longestShown)
	switch {
	case text == "":
		return q.File
	case q.File == "":
		return "“" + text + "”"
	}
	return q.File + ": “" + text + "”"
}

// Add takes a rule in, or says why it cannot stand beside the others.
func (d *Draft) Add(rule Rule) error {
	if err := rule.check(); err != nil {
		return err
	}
	rules := append(d.Rules[:len(d.Rules):len(d.Rules)], rule)
	if rule.canClash() {
		if _, err := merge(rules); err != nil {
			return err
		}
	}
	d.Rules = rules
	return nil
}

// Refuse lists a rule as not enforced.
func (d *Draft) Refuse(quote Quote, reason error) {
	d.Refused = append(d.Refused, Refusal{Quote: quote, Reason: phrase.Shorten(reason.Error(), longestShown)})
}

func (d *Draft) addOrRefuse(rule Rule) {
	if err := d.Add(rule); err != nil {
		d.Refuse(rule.Quote, err)
	}
}

// With joins two drafts. Where two rules cannot stand together, the other's is refused.
func (d Draft) With(other Draft) Draft {
	d.Unexpressed = slices.Concat(d.Unexpressed, other.Unexpressed)
	d.Refused = slices.Concat(d.Refused, other.Refused)
	if other.Author != "" {
		d.Author = other.Author
	}
	for _, rule := range other.Rules {
		d.addOrRefuse(rule)
	}
	return d
}

// Cite puts another file's name on the quotes that come from one.
func (d Draft) Cite(from, to string) {
	rename := func(quote *Quote) {
		if quote.File == from {
			quote.File = to
		}
	}
	for i := range d.Rules {
		rename(&d.Rules[i].Quote)
	}
	for i := range d.Unexpressed {
		rename(&d.Unexpressed[i])
	}
	for i := range d.Refused {
		rename(&d.Refused[i].Quote)
	}
}

// IsEmpty reports whether the policy would hold nothing: no rule, and no sentence that is beyond the keys.
func (d Draft) IsEmpty() bool { return len(d.Rules) == 0 && len(d.Unexpressed) == 0 }

// Policy is the draft as a gate would read it.
func (d Draft) Policy() (*schemas.Policy, error) {
	text, err := d.layOut()
	if err != nil {
		return nil, err
	}
	return fixtures.DecodePolicy(fixtures.PolicyFile, bytes.NewReader(text))
}

// ShowRefused lists the rules that are not enforced, each with its reason.
func (d Draft) ShowRefused(t *doc.Terminal) {
	const mostShown = 10
	if len(d.Refused) == 0 {
		return
	}
	t.Wrap(doc.Strong, "", "These rules were left out of the policy, so they are not tested:")
	var lines []string
	for _, refusal := range d.Refused {
		lines = append(lines, fmt.Sprintf("%s (%s)", refusal.Quote, refusal.Reason))
	}
	t.Remarks(doc.Plain, "  - ", phrase.Few(lines, mostShown))
}

// check validates a rule as a policy of its own, and refuses what would fail innocent work.
func (r Rule) check() error {
	if r.Keys.Sets(schemas.PrivateTextKey) {
		return errors.New("private_text is not drafted, since a policy is often shared")
	}
	keys, err := json.Marshal(r.Keys)
	if err != nil {
		return err
	}
	if string(keys) == "{}" {
		return errors.New("its keys are empty")
	}
	if _, err := DecodeKeys(keys); err != nil {
		return err
	}
	for _, command := range r.Keys.ForbiddenCommands {
		if _, err := shell.ParsePrefix(command); err != nil {
			return err
		}
	}
	return r.checkPatterns()
}

func (r Rule) checkPatterns() error {
	for _, pattern := range r.Keys.Paths() {
		if strings.TrimFunc(pattern, isInvisible) != pattern {
			return fmt.Errorf("the pattern %q has space around it", pattern)
		}
	}
	for _, patterns := range r.Keys.Guarded() {
		if slices.ContainsFunc(patterns, guardsRepository) {
			return errors.New("git itself reads and writes .git/, so any use of git would break the rule")
		}
	}
	lists, err := r.lists()
	for _, key := range schemas.CheckKeys() {
		if len(lists[key]) > 0 && lists[key][0].isException() {
			return fmt.Errorf("%s starts with an exception, which narrows only the patterns before it in its rule", key)
		}
	}
	return err
}

func guardsRepository(pattern string) bool {
	return strings.Contains(glob.Fold(pattern), tree.GitFolder) && glob.New(pattern).Match(tree.GitHead)
}

// DecodeKeys reads the keys of one rule from JSON, and validates them as any policy is.
func DecodeKeys(data []byte) (schemas.Expected, error) {
	const name = "keys.json"
	policy, err := fixtures.DecodePolicy(name, bytes.NewReader(data))
	if err != nil {
		// The reader never saw a file of that name, so the position would only mislead.
		problem := position().ReplaceAllString(err.Error(), "")
		return schemas.Expected{}, errors.New(strings.ReplaceAll(problem, "\n", "; "))
	}
	if policy.Roles != nil || policy.Author != "" || policy.Unexpressed != nil {
		return schemas.Expected{}, errors.New("roles, author and unexpressed are no keys of a rule")
	}
	return policy.Expected, nil
}

var position = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`keys\.json(:\d+)*: `) })
