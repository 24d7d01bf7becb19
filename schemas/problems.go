package schemas

import (
	"bytes"
	"fmt"
	"iter"
	"maps"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v5"
)

const (
	problemsShown = 5
	// notBlank is the pattern by which a schema asks for some text.
	notBlank = `\S`
)

const fixtureSchema = schemaBase + "fixture" + schemaSuffix

// adviceAt words the rules whose breach the validator cannot explain.
var adviceAt = map[string]string{
	fixtureSchema + "#/$defs/place/not": "give heading or property, not both",
	fixtureSchema + "#/properties/expected/properties/content/items/minProperties": "give in, " +
		"and one of has, lacks, min_words and figures_from",
}

// InvalidError says how a document breaks its schema. It holds only the first few faults.
type InvalidError struct {
	// Faults name the key and what is wrong with it, and not the file.
	Faults []string
	// places gives the file and line of each.
	places []string
	schema string
}

func (e *InvalidError) Error() string {
	var text strings.Builder
	for i, fault := range e.Faults {
		fmt.Fprintf(&text, "%s: %s\n", e.places[i], fault)
	}
	return text.String() + "`migrate schema " + e.schema + "` shows what is allowed"
}

// problem is one way in which a document breaks its schema.
type problem struct {
	pointer jsontext.Pointer
	message string
	// newerVersion means that the document states a version that this program does not know yet.
	newerVersion bool
}

// describeProblems lists the first few, each with its line.
func (s source) describeProblems(name string, found []problem) error {
	if slices.ContainsFunc(found, func(p problem) bool { return p.newerVersion }) {
		return fmt.Errorf("%s: written in a format newer than version %d; upgrade migrate", s.name, Version)
	}
	slices.SortFunc(found, func(a, b problem) int {
		return strings.Compare(string(a.pointer)+a.message, string(b.pointer)+b.message)
	})
	invalid := &InvalidError{schema: name}
	for _, p := range found[:min(len(found), problemsShown)] {
		fault := p.message
		if p.pointer != "" {
			fault = string(p.pointer) + ": " + fault
		}
		invalid.Faults = append(invalid.Faults, fault)
		invalid.places = append(invalid.places, s.locate(p.pointer))
	}
	return invalid
}

// problems collects the leaf causes, since the library's own message picks one at random.
// The document is plain decoded JSON, as the validator was given it.
func problems(err *jsonschema.ValidationError, document any) []problem {
	if len(err.Causes) == 0 {
		return reword(err, document)
	}
	var found []problem
	for _, cause := range err.Causes {
		found = append(found, problems(cause, document)...)
	}
	return found
}

// reword puts the commonest complaints plainly, from the rule that was broken and the value that broke it.
func reword(err *jsonschema.ValidationError, document any) []problem {
	unescaped, _ := url.PathUnescape(err.InstanceLocation) // The validator escaped it.
	pointer := jsontext.Pointer(unescaped)
	address, keyword := path.Split(err.AbsoluteKeywordLocation)
	rule, compileErr := compileAt(strings.TrimSuffix(address, "/"))
	if compileErr != nil {
		return []problem{{pointer: pointer, message: err.Message}}
	}
	if pointer == "/version" {
		number, _ := valueAt(document, pointer).(float64)
		message := fmt.Sprintf("must be the number %d, with no quotes", Version)
		return []problem{{pointer: pointer, message: message, newerVersion: number > Version}}
	}
	message := err.Message
	if keyword == "pattern" && rule.Pattern.String() == notBlank {
		message = "must not be blank"
	}
	if advice := adviceAt[err.AbsoluteKeywordLocation]; advice != "" {
		message = advice
	}
	switch value := valueAt(document, pointer).(type) {
	case map[string]any:
		if keyword == "additionalProperties" {
			return unknownKeys(pointer, maps.Keys(value), rule)
		}
	case float64, bool:
		if keyword == "type" && slices.Equal(rule.Types, []string{"string"}) {
			message += "; put it in quotes"
		}
	}
	return []problem{{pointer: pointer, message: message}}
}

func unknownKeys(object jsontext.Pointer, keys iter.Seq[string], rule *jsonschema.Schema) []problem {
	var found []problem
	for key := range keys {
		if rule.Properties[key] == nil {
			found = append(found, problem{pointer: object.AppendToken(key), message: "unknown key"})
		}
	}
	return found
}

// valueAt follows a pointer that the validator gave for this document.
func valueAt(value any, pointer jsontext.Pointer) any {
	for token := range pointer.Tokens() {
		switch parent := value.(type) {
		case map[string]any:
			value = parent[token]
		case []any:
			index, _ := strconv.Atoi(token)
			value = parent[index]
		}
	}
	return value
}

// locate gives the file and line of a JSON pointer.
func (s source) locate(pointer jsontext.Pointer) string {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(s.data))
	for {
		if _, err := decoder.ReadToken(); err != nil {
			return s.name
		}
		if decoder.StackPointer() == pointer {
			return s.at(decoder.InputOffset())
		}
	}
}
