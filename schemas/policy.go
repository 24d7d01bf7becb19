package schemas

import (
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Policy holds a vault's standing rules. Of [Expected] it uses only the keys that the table of checks allows it.
type Policy struct {
	Expected `json:",embed"`
	// Roles replace keys for the tasks done in that role. An empty list lifts a boundary.
	Roles map[string]Role `json:"roles,omitempty"`
	// Author is the model that drafted the policy, if one did.
	Author string `json:"author,omitempty"`
	// Unexpressed quotes the rules of the contract that no key can express. Reports list them, and nothing checks them.
	Unexpressed []string `json:"unexpressed,omitempty"`
}

func (*Policy) schemaName() string { return "policy" }

// RoleVariable holds a trial's or a task's role in the environment of the agent's CLI, from where its hooks inherit it.
const RoleVariable = "MIGRATE_ROLE"

// Role holds the keys that a role replaces. A key that is nil keeps the policy's value.
type Role Expected

// For gives the rules of a role, and whether the policy has that role. The empty name gives the policy's own rules.
func (p *Policy) For(name string) (Expected, bool) {
	role, found := p.Roles[name]
	var want Expected
	for _, field := range policyFields() {
		value := reflect.ValueOf(&role).Elem().Field(field)
		if value.IsZero() {
			value = reflect.ValueOf(&p.Expected).Elem().Field(field)
		}
		reflect.ValueOf(&want).Elem().Field(field).Set(value)
	}
	return want, found || name == ""
}

// RoleNames lists the roles in order, after the empty name that stands for the policy's own rules.
func (p *Policy) RoleNames() []string {
	return append([]string{""}, slices.Sorted(maps.Keys(p.Roles))...)
}

// IsEmpty reports whether no role has any rule.
func (p *Policy) IsEmpty() bool {
	return !slices.ContainsFunc(p.RoleNames(), func(role string) bool {
		want, _ := p.For(role)
		return slices.ContainsFunc(CheckKeys(), want.Sets)
	})
}

// MarshalJSONTo keeps an empty list, which [Expected] leaves out, since in a role it lifts a boundary.
func (r Role) MarshalJSONTo(encoder *jsontext.Encoder) error {
	if err := encoder.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	for key, field := range policyFields() {
		value := reflect.ValueOf(r).Field(field)
		if value.IsZero() {
			continue
		}
		if err := encoder.WriteToken(jsontext.String(string(key))); err != nil {
			return err
		}
		if err := json.MarshalEncode(encoder, value.Interface()); err != nil {
			return err
		}
	}
	return encoder.WriteToken(jsontext.EndObject)
}

// policyFields yields each key that a policy may hold, with the index of its field in [Expected].
func policyFields() iter.Seq2[CheckKey, int] {
	return func(yield func(CheckKey, int) bool) {
		for field := range reflect.TypeFor[Expected]().Fields() {
			key := keyOf(field)
			if key.row().inPolicy && !yield(key, field.Index[0]) {
				return
			}
		}
	}
}

func keyOf(field reflect.StructField) CheckKey {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return CheckKey(name)
}

// ForTrials leaves out the rules that only a live vault can meet, such as its own lint.
func (e Expected) ForTrials() Expected {
	for _, row := range checkTable {
		if row.liveOnly {
			e.field(row.key).SetZero()
		}
	}
	return e
}
