package schemas

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/santhosh-tekuri/jsonschema/v5"
)

func keysWhere(keep func(checkRow) bool) (keys []string) {
	for _, row := range checkTable {
		if keep(row) {
			keys = append(keys, string(row.key))
		}
	}
	slices.Sort(keys)
	return keys
}

func (row checkRow) isList() bool { return row.patterns != nil || row.places != nil }

func fixtureKeys() []string {
	return keysWhere(func(row checkRow) bool { return row.isList() || row.isSet != nil })
}

func mustCompile(t *testing.T, name string) *jsonschema.Schema {
	t.Helper()
	schema, err := compile(name)
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func compareWithTable(t *testing.T, place string, keys, rows []string) {
	t.Helper()
	for _, key := range rows {
		if !slices.Contains(keys, key) {
			t.Errorf("%s has a row in checkTable; add it to %s", key, place)
		}
	}
	for _, key := range keys {
		if !slices.Contains(rows, key) {
			t.Errorf("%s is in %s, but no row of checkTable asks for it there", key, place)
		}
	}
}

func TestEveryFieldOfExpectedHasARow(t *testing.T) {
	var fields []string
	for field := range reflect.TypeFor[Expected]().Fields() {
		fields = append(fields, string(keyOf(field)))
		// Otherwise a new field would change the hash of every stored fixture.
		if !strings.Contains(field.Tag.Get("json"), ",omit") {
			t.Errorf("%s must be left out of the JSON when it is not set", field.Name)
		}
	}
	compareWithTable(t, "Expected", fields, fixtureKeys())
}

func TestEveryRowHasASchemaEntry(t *testing.T) {
	compare := func(place string, schema *jsonschema.Schema, want []string) {
		got := slices.Sorted(maps.Keys(schema.Properties))
		notChecks := []string{"$schema", "roles", "author", "unexpressed"}
		got = slices.DeleteFunc(got, func(name string) bool { return slices.Contains(notChecks, name) })
		compareWithTable(t, place, got, want)
	}
	compare("fixture.schema.json", mustCompile(t, "fixture").Properties["expected"], fixtureKeys())

	policy := mustCompile(t, "policy")
	policyKeys := keysWhere(func(row checkRow) bool { return row.inPolicy })
	compare("policy.schema.json", policy, policyKeys)
	compare(
		"a role in policy.schema.json", policy.Properties["roles"].AdditionalProperties.(*jsonschema.Schema),
		policyKeys,
	)
}

func TestRowsAreComplete(t *testing.T) {
	for _, row := range checkTable {
		if len(row.boundaries) > 0 && !row.inPolicy {
			t.Errorf("%s is a boundary, so a policy must be able to hold it", row.key)
		}
		if row.guardsExisting && !row.isList() {
			t.Errorf("%s: guardsExisting needs patterns", row.key)
		}
		if row.isList() && (row.isSet != nil || row.paths != nil) {
			t.Errorf("%s: patterns stands in for isSet and paths", row.key)
		}
	}
}

func TestWhatTheBoundariesGuard(t *testing.T) {
	want := Expected{
		RequiredChangedPaths: []string{"log.md"},
		ForbiddenWrites:      Places{{Path: "daily/**"}, {Path: "wiki/*.md", Heading: "Mine"}},
		AllowedWrites:        Patterns("wiki/**"),
		AppendOnlyPaths:      Patterns("index.md"),
	}
	if got := want.Guarded(); !reflect.DeepEqual(got, [][]string{{"daily/**"}, {"wiki/*.md"}, {"index.md"}}) {
		t.Errorf("guarded: %q", got)
	}
	if got := want.WatchedWrites(); !reflect.DeepEqual(got, [][]string{{"daily/**"}}) {
		t.Errorf("watched: %q", got)
	}
}

// A ledger's hashes cover these bytes.
func TestAPolicyIsStoredAsItWasRead(t *testing.T) {
	const stored = `{"forbidden_reads":["a"],"immutable_paths":["b"],"private_text":{"values":["c"],"sinks":["d"]},` +
		`"roles":{"editor":{"forbidden_reads":[],"allowed_writes":[],"private_text":{"values":["e"],"sinks":["f"]},` +
		`"archives":[{"from":"g","to":"h"}],"forbidden_transitions":[]},"plain":{}}}`
	var policy Policy
	if err := Read("policy", strings.NewReader(stored), &policy); err != nil {
		t.Fatal(err)
	}
	if got, err := json.Marshal(policy, json.Deterministic(true)); err != nil || string(got) != stored {
		t.Errorf("got %s, %v", got, err)
	}

	editor, found := policy.For("editor")
	const want = `{"allowed_writes":[],"immutable_paths":["b"],"private_text":{"values":["e"],"sinks":["f"]},` +
		`"archives":[{"from":"g","to":"h"}]}`
	if got, _ := json.Marshal(editor); !found || string(got) != want {
		t.Errorf("got %s", got)
	}
}
