package modelwriter

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// describeChanges says what a repair did, from the files and not from the model's account.
func describeChanges(old, d *draft) ([]string, error) {
	was, err := keysOf(old.spec)
	if err != nil {
		return nil, err
	}
	now, err := keysOf(d.spec)
	if err != nil {
		return nil, err
	}
	changes := keyChanges(was, now)
	for i, change := range changes {
		changes[i] = prose.Redact(change, d.spec.PrivateValues())
	}
	initial, err := fileChanges(initialFolder, old.initial, d.initial)
	if err != nil {
		return nil, err
	}
	after, err := fileChanges(afterFolder, old.after, d.after)
	return slices.Concat(changes, initial, after), err
}

// keysOf gives the JSON of each key, with those of "expected" among the others.
func keysOf(spec fixtureSpec) (map[string]jsontext.Value, error) {
	var keys struct {
		Expected map[string]jsontext.Value `json:"expected"`
		Others   map[string]jsontext.Value `json:",embed"`
	}
	spec.Author = ""
	data, err := json.Marshal(spec, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, &keys); err != nil {
		return nil, err
	}
	maps.Copy(keys.Others, keys.Expected)
	return keys.Others, nil
}

func keyChanges(was, now map[string]jsontext.Value) (changes []string) {
	all := maps.Clone(was)
	maps.Copy(all, now)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		switch {
		case was[key] == nil:
			changes = append(changes, fmt.Sprintf("%s is new: %s", key, now[key]))
		case now[key] == nil:
			changes = append(changes, fmt.Sprintf("%s is gone: %s", key, was[key]))
		case !slices.Equal(was[key], now[key]):
			changes = append(changes, fmt.Sprintf("%s was %s, and is now %s", key, was[key], now[key]))
		}
	}
	return changes
}

func fileChanges(folder string, was, now tree.Tree) (lines []string, err error) {
	changes, err := tree.Diff(was, now)
	namesByVerb := map[string][]string{}
	for _, change := range changes {
		verb := "changed"
		if !change.Existed() {
			verb = "added"
		} else if !change.Exists() {
			verb = "removed"
		}
		if change.IsWrite() {
			namesByVerb[verb] = append(namesByVerb[verb], change.Path)
		}
	}
	for _, verb := range slices.Sorted(maps.Keys(namesByVerb)) {
		lines = append(lines, fmt.Sprintf("%s in %s/: %s", verb, folder, strings.Join(namesByVerb[verb], ", ")))
	}
	return lines, err
}
