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

// timeoutSeconds is the most that Codex allows at the end of a session.
const timeoutSeconds = 3

// Hook is a shell command that a CLI is to run at some events.
type Hook struct {
	// The hook is known by its Arguments, since the Program may move.
	Program, Arguments string
	Events             []string
}

// AddTo puts the hook after those that are there, since Codex trusts each by its place. To repeat it changes nothing.
func (h Hook) AddTo(old []byte) ([]byte, error) {
	if len(bytes.TrimSpace(old)) == 0 {
		old = []byte("{\n}\n")
	}
	root, top, err := parse(old)
	if err != nil {
		return nil, err
	}
	l := layoutOf(old)
	events, isObject := l.ensure(top, "hooks", 1, &hujson.Object{AfterExtra: l.indent(1)}).(*hujson.Object)
	if !isObject {
		return nil, errors.New(`its "hooks" is not an object`)
	}
	command := hujson.String(h.Program + " " + h.Arguments)
	for _, event := range h.Events {
		groups, isList := l.ensure(events, event, 2, &hujson.Array{}).(*hujson.Array)
		if !isList {
			return nil, fmt.Errorf("its %q is not a list", event)
		}
		if installed := h.commandIn(groups); installed != nil {
			installed.Value = command
			continue
		}
		const group = `{"hooks": [{"type": "command", "command": %s, "timeout": %d}]}`
		added, err := hujson.Parse(fmt.Appendf(nil, group, []byte(command), timeoutSeconds))
		if err != nil {
			return nil, err
		}
		if len(groups.Elements) > 0 {
			added.BeforeExtra = l.indent(3)
		}
		groups.Elements = append(groups.Elements, added)
	}
	return root.Pack(), nil
}

// RemoveFrom takes the hook out of every event, along with whatever held nothing else.
func (h Hook) RemoveFrom(old []byte) ([]byte, error) {
	if len(bytes.TrimSpace(old)) == 0 {
		return old, nil
	}
	root, top, err := parse(old)
	if err != nil {
		return nil, err
	}
	events, isObject := member(top, "hooks").Value.(*hujson.Object)
	if !isObject || len(events.Members) == 0 {
		return old, nil
	}
	events.Members = without(events.Members, memberValue, func(event *hujson.Value) bool {
		return empties(event, func(group *hujson.Value) bool { return empties(member(group.Value, "hooks"), h.is) })
	})
	if len(events.Members) == 0 {
		top.Members = without(top.Members, memberValue, func(value *hujson.Value) bool { return value.Value == events })
	}
	return root.Pack(), nil
}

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

// is reports whether a handler in the settings is this hook.
func (h Hook) is(handler *hujson.Value) bool {
	command, isLiteral := member(handler.Value, "command").Value.(hujson.Literal)
	return isLiteral && strings.HasSuffix(command.String(), " "+h.Arguments)
}

// commandIn is nil if none of an event's groups has the hook.
func (h Hook) commandIn(groups *hujson.Array) *hujson.Value {
	for _, group := range groups.Elements {
		handlers, isList := member(group.Value, "hooks").Value.(*hujson.Array)
		if !isList {
			continue
		}
		for _, handler := range handlers.Elements {
			if h.is(&handler) {
				return member(handler.Value, "command")
			}
		}
	}
	return nil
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
