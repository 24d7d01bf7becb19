package settings

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
)

// This file edits JSON in place, keeping the layout of what is already there.

// parse is as strict as the CLIs are, which take no comment and no trailing comma.
func parse(text []byte) (root hujson.Value, top *hujson.Object, err error) {
	root, err = hujson.Parse(bytes.Clone(text))
	if err != nil {
		return root, nil, fmt.Errorf("it is not JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	top, isObject := root.Value.(*hujson.Object)
	if !isObject || !jsontext.Value(text).IsValid() {
		return root, nil, errors.New("it is not one plain JSON object, with each key once")
	}
	return root, top, nil
}

// member holds nothing if the value is no object, or lacks that name.
func member(value hujson.ValueTrimmed, name string) *hujson.Value {
	if object, isObject := value.(*hujson.Object); isObject {
		for i, m := range object.Members {
			if key, isLiteral := m.Name.Value.(hujson.Literal); isLiteral && key.String() == name {
				return &object.Members[i].Value
			}
		}
	}
	return &hujson.Value{}
}

func memberValue(m *hujson.ObjectMember) *hujson.Value { return &m.Value }

func element(value *hujson.Value) *hujson.Value { return value }

// empties removes the chosen elements of a list, and reports whether they were all that it had.
func empties(value *hujson.Value, isChosen func(*hujson.Value) bool) bool {
	list, isList := value.Value.(*hujson.Array)
	if !isList || len(list.Elements) == 0 {
		return false
	}
	list.Elements = without(list.Elements, element, isChosen)
	return len(list.Elements) == 0
}

// without removes members or elements. Space after the last that is left would be written as a trailing comma.
func without[T any](items []T, valueOf func(*T) *hujson.Value, isChosen func(*hujson.Value) bool) []T {
	items = slices.DeleteFunc(items, func(item T) bool { return isChosen(valueOf(&item)) })
	if len(items) > 0 {
		valueOf(&items[len(items)-1]).AfterExtra = nil
	}
	return items
}

// layout is a file's line ending.
type layout string

func layoutOf(text []byte) layout {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

func (l layout) indent(depth int) hujson.Extra {
	return hujson.Extra(string(l) + strings.Repeat("  ", depth))
}

// ensure gives an object's member, which it adds as empty if there is none.
func (l layout) ensure(object *hujson.Object, name string, depth int, empty hujson.ValueTrimmed) hujson.ValueTrimmed {
	if present := member(object, name).Value; present != nil {
		return present
	}
	object.Members = append(object.Members, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: l.indent(depth), Value: hujson.String(name)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: empty},
	})
	return empty
}
