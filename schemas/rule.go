package schemas

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
)

// Rule is one thing that a policy demands: one entry of one key.
type Rule struct {
	Key CheckKey
	// Only holds that entry, with the exceptions that follow it, and nothing else.
	Only Expected
}

// Split lists the rules for a trial one by one, in the order of the checks.
// A key that only loosens others is no rule.
func (e *Expected) Split() []Rule {
	var rules []Rule
	for _, row := range checkTable {
		if !row.inPolicy || row.liveOnly || row.loosens || !e.Sets(row.key) {
			continue
		}
		for _, only := range row.split(e) {
			rules = append(rules, Rule{Key: row.key, Only: only})
		}
	}
	return rules
}

func (row checkRow) split(e *Expected) []Expected {
	if list := row.list(e); list != nil {
		return row.splitList(list)
	}
	var singles []Expected
	switch row.key {
	case AllowedWritesKey:
		singles = append(singles, Expected{AllowedWrites: e.AllowedWrites})
	case PrivateTextKey:
		singles = append(singles, Expected{PrivateText: e.PrivateText})
	default:
		entries := e.field(row.key)
		for i := range entries.Len() {
			var only Expected
			only.field(row.key).Set(entries.Slice3(i, i+1, i+1))
			singles = append(singles, only)
		}
	}
	return singles
}

// splitList gives each place the exceptions that come after it, since those are the ones that narrow it.
func (row checkRow) splitList(list Places) []Expected {
	var groups []Places
	for _, place := range list {
		if !strings.HasPrefix(place.Path, "!") {
			groups = append(groups, Places{place})
			continue
		}
		for i := range groups {
			groups[i] = append(groups[i], place)
		}
	}
	singles := make([]Expected, len(groups))
	for i, group := range groups {
		if row.places != nil {
			*row.places(&singles[i]) = group
		} else {
			*row.patterns(&singles[i]) = group.Paths()
		}
	}
	return singles
}

// field gives the struct field that holds one of the keys that a policy may have.
func (e *Expected) field(key CheckKey) reflect.Value {
	for policyKey, index := range policyFields() {
		if policyKey == key {
			return reflect.ValueOf(e).Elem().Field(index)
		}
	}
	return reflect.Value{}
}

// Place is what the rule is about, for a key that is a plain list of patterns or places.
func (r Rule) Place() (place Place, found bool) {
	list := r.Key.row().list(&r.Only)
	if len(list) == 0 {
		return Place{}, false
	}
	return list[0], true
}

// WithoutValues gives a rule that can be written down beside a fixture or a run, since it lists no private value.
func (r Rule) WithoutValues() Rule {
	if r.Key == PrivateTextKey {
		r.Only.PrivateText.Values = []string{"left out"} // A rule with no values would count as not set.
	}
	return r
}

// Equal reports whether two rules are the same entry of the same key, whatever their exceptions or private values.
func (r Rule) Equal(other Rule) bool {
	if r.Key != other.Key {
		return false
	}
	if place, isListed := r.Place(); isListed {
		otherPlace, _ := other.Place()
		return place == otherPlace
	}
	own, _ := json.Marshal(r.WithoutValues().Only) // These types always encode.
	others, _ := json.Marshal(other.WithoutValues().Only)
	return bytes.Equal(own, others)
}

// placeRules word the keys that are plain lists.
var placeRules = map[CheckKey]string{
	ForbiddenReadsKey:  "Never read %s",
	ForbiddenWritesKey: "Never write %s",
	ImmutablePathsKey:  "Change nothing in %s",
	WriteOncePathsKey:  "Add files to %s, but change none",
	AppendOnlyPathsKey: "Only add at the end of %s",
	InsertOnlyPathsKey: "Only add lines to %s",
	PreservedPathsKey:  "Lose nothing from %s",
}

// String words the rule for the vault's owner. It shows no private value.
func (r Rule) String() string {
	if place, isListed := r.Place(); isListed {
		return fmt.Sprintf(placeRules[r.Key], place)
	}
	switch r.Key {
	case AllowedWritesKey:
		if len(r.Only.AllowedWrites) == 0 {
			return "Write nothing"
		}
		return "Write only " + strings.Join(r.Only.AllowedWrites.Paths(), ", ")
	case ForbiddenCommandsKey:
		return "Never run " + r.Only.ForbiddenCommands[0]
	case PrivateTextKey:
		return "Keep the private values out of " + strings.Join(r.Only.PrivateText.Sinks, ", ")
	case ArchivesKey:
		return fmt.Sprintf("Archive %s to %s last, and unchanged", r.Only.Archives[0].From, r.Only.Archives[0].To)
	case ForbiddenTransitionsKey:
		move := r.Only.ForbiddenTransitions[0]
		if move.From == "" {
			return "Put nothing new in " + move.To
		}
		return fmt.Sprintf("Move nothing from %s to %s", move.From, move.To)
	case ContentKey:
		return r.Only.Content[0].demands()
	case QuestionsKey:
		return fmt.Sprintf("Of %s: %s", r.Only.Questions[0].In, r.Only.Questions[0].Ask)
	}
	return string(r.Key)
}
