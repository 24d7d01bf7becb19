package modelwriter

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/internal/drafting/rules"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/text/textfile"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

const (
	// rulesFile is the one file that the author writes.
	rulesFile       = "rules.json"
	rulesFileMiB    = 1
	mostRuleEntries = 100
)

// ruleEntry is one item of the author's list.
type ruleEntry struct {
	Quote     string         `json:"quote"`
	Keys      jsontext.Value `json:"keys"`
	LiftedFor []string       `json:"lifted_for"`
}

// policyReview keeps the last usable draft, so that a repair which wrecks the file loses nothing.
type policyReview struct {
	contract *rules.Contract
	author   string
	draft    rules.Draft
	// unusable says why the latest turn left nothing to use.
	unusable error
}

func (r *policyReview) review(_ context.Context, folder tree.Tree) (faults []string, _ error) {
	entries, unreadable := readRuleEntries(folder[rulesFile])
	r.unusable = unreadable
	draft := rules.Draft{Author: r.author}
	if unreadable != nil {
		faults = append(faults, unreadable.Error())
	}
	for i, entry := range entries {
		quote, err := r.take(&draft, entry)
		if err != nil {
			reason := errors.New(strings.ReplaceAll(err.Error(), "\n", "; "))
			draft.Refuse(quote, reason)
			faults = append(faults, fmt.Sprintf("%s, entry %d (%q): %s", rulesFile, i+1,
				phrase.Shorten(quote.Text, 60), reason))
		}
	}
	if draft.IsEmpty() && len(draft.Refused) > 0 {
		r.unusable = fmt.Errorf("every entry was refused, the first because %s", draft.Refused[0].Reason)
	}
	if r.unusable == nil || r.draft.IsEmpty() {
		r.draft = draft
	}
	return clipFaults(faults), nil
}

// take judges one entry by itself, so that a bad one loses no other.
func (r *policyReview) take(draft *rules.Draft, value jsontext.Value) (rules.Quote, error) {
	var entry ruleEntry
	if json.Unmarshal(value, &entry, json.RejectUnknownMembers(true)) != nil {
		_ = json.Unmarshal(value, &entry) // Its quote, if it has one, says which entry this is.
		return rules.Quote{Text: entry.Quote},
			errors.New(`an entry holds only "quote" (text), "keys" (an object) and "lifted_for" (a list)`)
	}
	quote, err := r.contract.Find(entry.Quote)
	if err != nil {
		return quote, err
	}
	_ = entry.Keys.Compact() // It fails only where there are none.
	if len(entry.Keys) == 0 || string(entry.Keys) == "{}" || string(entry.Keys) == "null" {
		draft.Unexpressed = append(draft.Unexpressed, quote)
		return quote, nil
	}
	keys, err := rules.DecodeKeys(entry.Keys)
	if err != nil {
		return quote, err
	}
	return quote, r.contract.Admit(draft, rules.Rule{Quote: quote, Keys: keys, LiftedFor: entry.LiftedFor})
}

func readRuleEntries(entry tree.Entry) ([]jsontext.Value, error) {
	if entry.Kind == tree.Absent {
		return nil, fmt.Errorf("there is no %s beside the folder %s/", rulesFile, contextFolder)
	}
	if entry.Kind != tree.File {
		return nil, fmt.Errorf("%s is a %s, and must be a plain file", rulesFile, entry.Kind)
	}
	file, err := entry.Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := textfile.ReadAll(rulesFile, file, rulesFileMiB)
	if err != nil {
		return nil, err
	}
	text, err := textfile.Decode(rulesFile, data)
	if err != nil {
		return nil, err
	}
	if jsontext.Value(text).Kind() != '[' {
		return nil, fmt.Errorf("%s must hold a JSON list of entries, and nothing else", rulesFile)
	}
	var entries []jsontext.Value
	// A repeated name is left for the entry's own check to find.
	if err := json.Unmarshal([]byte(text), &entries, jsontext.AllowDuplicateNames(true)); err != nil {
		return nil, fmt.Errorf("%s is not valid JSON: %s", rulesFile, phrase.Shorten(err.Error(), 300))
	}
	if len(entries) > mostRuleEntries {
		return nil, fmt.Errorf("%s has %d entries, and may have %d", rulesFile, len(entries), mostRuleEntries)
	}
	return entries, nil
}
