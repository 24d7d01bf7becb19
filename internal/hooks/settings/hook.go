package settings

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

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
