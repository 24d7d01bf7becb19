package guard

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// This file takes apart the arguments of a tool that the guard does not know, such as an MCP server's.

// Past these limits a call is not followed, and so is blocked.
const (
	deepestArgument = 32
	mostRequests    = 10_000
)

var errTooManyArguments = errors.New("its arguments are too many or too deeply nested to follow; try fewer at once")

// An argument is one key of a call's input, at any depth.
type argument struct {
	// name is its words run together, so that old_text and oldText are one.
	name  string
	words words
	value jsontext.Value
}

// texts gives a string, or the strings of a list.
func (a argument) texts() (texts []string) {
	items := []jsontext.Value{a.value}
	if a.value.Kind() == '[' {
		_ = decode(a.value, &items) // It is known to be a list.
	}
	for _, item := range items {
		var text string
		if decode(item, &text) == nil && text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// A request is one thing that a call asks for. A call with a list of edits or of files holds one for each.
type request struct {
	// tool is the tool's name, without its server's.
	tool      words
	arguments []argument
	// items are the objects in its lists.
	items []request
	// holdsSteps means that those are steps of this request, and not merely data.
	holdsSteps bool
	// siblings counts the items of the request that holds this one.
	siblings int
}

func parseRequest(tool string, input jsontext.Value) (request, error) {
	if i := strings.LastIndex(tool, "__"); i >= 0 {
		tool = tool[i:]
	}
	r := request{tool: wordsOf(tool)}
	room := mostRequests
	err := r.take(input, 0, &room)
	return r, err
}

// take adds an object's keys. Those of an object within it count as the request's own.
func (r *request) take(object jsontext.Value, depth int, room *int) error {
	var members map[string]jsontext.Value
	if err := decode(object, &members); err != nil {
		return err
	}
	*room -= 1 + len(members)
	if depth > deepestArgument || *room < 0 {
		return errTooManyArguments
	}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		a := argument{words: wordsOf(key), value: members[key]}
		a.name = strings.Join(a.words, "")
		var err error
		switch kind := a.value.Kind(); {
		case kind == 'n':
		case kind == '{' && !a.words.endsWith(textNouns...):
			err = r.take(a.value, depth+1, room)
		case kind == '[':
			r.arguments = append(r.arguments, a)
			err = r.takeItems(a, depth+1, room)
		default:
			r.arguments = append(r.arguments, a)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *request) takeItems(list argument, depth int, room *int) error {
	var values []jsontext.Value
	if err := decode(list.value, &values); err != nil {
		return err
	}
	for _, value := range values {
		if value.Kind() != '{' {
			continue
		}
		item := request{tool: r.tool}
		if err := item.take(value, depth, room); err != nil {
			return err
		}
		r.items = append(r.items, item)
		r.holdsSteps = r.holdsSteps || list.words.endsWith("edit", "replacement", "change", "operation", "patches")
	}
	return nil
}

// within gives an item the arguments of the request that holds it, after its own.
func (r request) within(outer request) request {
	const mostInherited = 50
	r.siblings = len(outer.items)
	r.arguments = slices.Concat(r.arguments, outer.arguments[:min(len(outer.arguments), mostInherited)])
	return r
}

// find gives the first of the named arguments that the request has.
func (r request) find(names ...string) (argument, bool) {
	for _, name := range names {
		if i := slices.IndexFunc(r.arguments, func(a argument) bool { return a.name == name }); i >= 0 {
			return r.arguments[i], true
		}
	}
	return argument{}, false
}

// text gives the first of the named arguments that is a string.
func (r request) text(names ...string) (text string, found bool) {
	for _, name := range names {
		if a, _ := r.find(name); a.value.Kind() == '"' {
			return text, decode(a.value, &text) == nil
		}
	}
	return "", false
}

func (r request) isSet(names ...string) bool {
	a, _ := r.find(names...)
	return a.value.Kind() == 't' || string(a.value) == `"true"`
}

// operation gives the words of an argument such as "action" that holds a verb, if there is one.
func (r request) operation() words {
	for _, noun := range actionNouns {
		for _, a := range r.arguments {
			if !a.words.endsWith(noun) || a.value.Kind() != '"' {
				continue
			}
			if verb := wordsOf(string(a.value)); verb.action() != unknownAction {
				return verb
			}
		}
	}
	return nil
}

// action lets an operation outrank the tool's name, as in edit_note with "operation": "append".
func (r request) action() action {
	named, does := r.tool.action(), r.operation().action()
	switch {
	case does == unknownAction:
		does = named
	case named == listing || named == reading || named == searching || named == removing:
		does = named // A mode says only how it reads or removes.
	}
	_, isRemote := r.find("repo", "repository", "bucket")
	_, hasQuery := r.find("query")
	switch {
	case r.isSet("dryrun") || isRemote:
		return unknownAction
	case does == overwriting && r.tool.endsWith(folderNouns...):
		return listing // An empty folder changes no file.
	case does == reading && r.tool.endsWith("info"), does == searching && r.tool.endsWith("files") && !hasQuery:
		return listing
	case does == appending && r.isSet("prepend"):
		return prepending
	case does == overwriting && r.isSet("append"):
		return appending
	case does == removing && r.isAboutPart(), does == moving && r.tool.endsWith(partNouns...):
		return editing
	}
	return does
}

// targetType says what kind of thing a patch is aimed at, such as "heading".
func (r request) targetType() words {
	kind, _ := r.text("targettype", "type")
	return wordsOf(kind)
}

func (r request) isAboutPart() bool {
	_, namesPart := r.find("heading", "section", "key", "property")
	return namesPart || slices.Concat(r.tool, r.operation(), r.targetType()).has(partNouns...)
}
