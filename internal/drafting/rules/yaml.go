package rules

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

const commentWidth = 100

// YAML writes the draft as a policy.yaml, with each entry under the words that it comes from.
func (d Draft) YAML() ([]byte, error) {
	if _, err := d.Policy(); err != nil {
		return nil, fmt.Errorf("the drafted policy could not be read back: %w", err)
	}
	return d.layOut()
}

// page is a policy file that is being written. Text reaches it only as a comment or through [scalar].
type page struct{ bytes.Buffer }

func (d Draft) layOut() ([]byte, error) {
	merged, err := merge(d.Rules)
	if err != nil {
		return nil, err
	}
	var p page
	p.head(d.Author)
	for _, key := range schemas.CheckKeys() {
		if blocks := merged[key]; len(blocks) > 0 {
			p.line("")
			p.quotedKey(key, blocks)
		}
	}
	if err := p.roles(d.Rules); err != nil {
		return nil, err
	}
	p.unexpressed(d.Unexpressed)
	p.refused(d.Refused)
	return p.Bytes(), nil
}

func (p *page) head(author string) {
	p.comment("", "The vault's standing rules, which a gate adds to every fixture.")
	if author == "" {
		p.comment("", "They were drafted from the deny rules in the CLIs' settings. No model read the contract, "+
			"so its rules are yours to add.")
		return
	}
	p.comment("", "This is model-written: "+author+" drafted it from the contract. Each quote was found in its file, "+
		"but only you can say that the rule under it is what you meant. Edit it freely.")
	p.line("author: " + scalar(author))
}

func (p *page) quotedKey(key schemas.CheckKey, blocks []block) {
	if len(blocks[0].entries) == 0 {
		p.quotes("", blocks[0].quotes)
		p.line(string(key) + ": []")
		return
	}
	p.line(string(key) + ":")
	var above []Quote
	for _, b := range blocks {
		if !slices.Equal(b.quotes, above) {
			p.quotes("  ", b.quotes)
		}
		above = b.quotes
		for _, e := range b.entries {
			p.line("  - " + flow(e.json))
		}
	}
}

func (p *page) quotes(indent string, quotes []Quote) {
	for _, quote := range quotes {
		p.comment(indent, quote.String())
	}
}

func (p *page) roles(rules []Rule) error {
	names := map[string]bool{}
	for _, rule := range rules {
		for _, name := range rule.LiftedFor {
			names[name] = true
		}
	}
	if len(names) == 0 {
		return nil
	}
	p.line("")
	p.comment("", "A fixture names its role. A key here replaces the one above, and the other keys still hold.")
	p.line("roles:")
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if err := p.role(name, rules); err != nil {
			return err
		}
	}
	return nil
}

// role repeats each key of a rule that is lifted, with the entries of the rules that are not.
func (p *page) role(name string, rules []Rule) error {
	var binding, lifted []Rule
	for _, rule := range rules {
		if slices.Contains(rule.LiftedFor, name) {
			lifted = append(lifted, rule)
		} else {
			binding = append(binding, rule)
		}
	}
	merged, err := merge(binding)
	if err != nil {
		return err
	}
	for _, rule := range lifted {
		p.comment("  ", "Not bound by "+rule.Quote.String())
	}
	p.line("  " + scalar(name) + ":")
	for _, key := range schemas.CheckKeys() {
		if slices.ContainsFunc(lifted, func(rule Rule) bool { return rule.Keys.Sets(key) }) {
			p.roleKey(key, merged[key])
		}
	}
	return nil
}

func (p *page) roleKey(key schemas.CheckKey, blocks []block) {
	var entries []entry
	for _, b := range blocks {
		entries = append(entries, b.entries...)
	}
	switch {
	case len(blocks) == 0 && key == schemas.AllowedWritesKey: // Here an empty list would allow nothing.
		p.line("    " + string(key) + `: ["**"]`)
	case len(entries) == 0:
		p.line("    " + string(key) + ": []")
	default:
		p.line("    " + string(key) + ":")
	}
	for _, e := range entries {
		p.line("      - " + flow(e.json))
	}
}

func (p *page) unexpressed(quotes []Quote) {
	if len(quotes) == 0 {
		return
	}
	p.line("")
	p.comment("", "No key can express these rules of the contract. Reports list them, and nothing checks them.")
	p.line("unexpressed:")
	listed := map[string]bool{}
	fileAbove := ""
	for _, quote := range quotes {
		if listed[quote.Text] {
			continue
		}
		listed[quote.Text] = true
		if quote.File != fileAbove {
			p.comment("  ", quote.File)
		}
		fileAbove = quote.File
		p.line("  - " + scalar(quote.Text))
	}
}

func (p *page) refused(refusals []Refusal) {
	if len(refusals) == 0 {
		return
	}
	p.line("")
	p.comment("", "NOT ENFORCED. These were left out. To enforce one, write it under a key above.")
	for _, refusal := range refusals {
		p.line("#")
		p.comment("", refusal.Quote.String())
		p.comment("", "Why: "+refusal.Reason)
	}
}

func (p *page) line(text string) { p.WriteString(text + "\n") }

// comment wraps text, and spells out whatever could end the line.
func (p *page) comment(indent, text string) {
	start := indent + "#"
	line := start
	for word := range strings.FieldsSeq(text) {
		word = doc.SafeLine(word)
		if line != start && len(line)+len(word) >= commentWidth {
			p.line(line)
			line = start
		}
		line += " " + word
	}
	p.line(line)
}

var (
	// plainText is what no YAML reader takes for a number or a sign, in a list or between braces.
	plainText = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\./|[A-Za-z])[\w./*-]*( \w[\w./*-]*)*$`)
	})
	keyword = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(true|false|null|yes|no|on|off|y|n)$`)
	})
)

// scalar writes text so that it is read back as that text. Go's escapes are all YAML's too.
func scalar(text string) string {
	if plainText().MatchString(text) && !keyword().MatchString(text) {
		return text
	}
	return strconv.Quote(strings.ToValidUTF8(text, "\uFFFD"))
}

// flow writes valid JSON as YAML on one line.
func flow(value string) string { return flowNext(jsontext.NewDecoder(strings.NewReader(value))) }

func flowNext(decoder *jsontext.Decoder) string {
	token, _ := decoder.ReadToken() // We encoded it ourselves.
	var items []string
	switch token.Kind() {
	case '"':
		return scalar(token.String())
	case '[':
		for decoder.PeekKind() != ']' {
			items = append(items, flowNext(decoder))
		}
		_, _ = decoder.ReadToken()
		return "[" + strings.Join(items, ", ") + "]"
	case '{':
		for decoder.PeekKind() != '}' {
			name := flowNext(decoder)
			items = append(items, name+": "+flowNext(decoder))
		}
		_, _ = decoder.ReadToken()
		return "{" + strings.Join(items, ", ") + "}"
	}
	return token.String()
}
