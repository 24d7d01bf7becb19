package schemas

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v5"
)

const (
	schemaBase    = "migrate:///"
	schemaSuffix  = ".schema.json"
	problemsShown = 5
	unknownKey    = "unknown key"
)

//go:embed *.schema.json
var files embed.FS

// Schemas are compiled on first use, because start-up is most of a small eval.
var (
	compiling sync.Mutex
	compiled  = map[string]*jsonschema.Schema{}
)

// Names lists the formats that have a schema.
func Names() []string {
	names, _ := fs.Glob(files, "*"+schemaSuffix)
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, schemaSuffix)
	}
	return names
}

// Source returns the JSON Schema of the named format.
func Source(name string) ([]byte, error) {
	data, err := files.ReadFile(name + schemaSuffix)
	if err != nil {
		return nil, fmt.Errorf("no schema is called %q; try one of: %s", name, strings.Join(Names(), ", "))
	}
	return data, nil
}

func compile(name string) (*jsonschema.Schema, error) {
	compiling.Lock()
	defer compiling.Unlock()
	if schema := compiled[name]; schema != nil {
		return schema, nil
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat = true
	compiler.LoadURL = func(address string) (io.ReadCloser, error) {
		return files.Open(strings.TrimPrefix(address, schemaBase))
	}
	schema, err := compiler.Compile(schemaBase + name + schemaSuffix)
	compiled[name] = schema
	return schema, err
}

func (s source) validate(name string) error {
	schema, err := compile(name)
	if err != nil {
		return err
	}
	var value any // The validator takes nothing else.
	if err := json.Unmarshal(s.data, &value); err != nil {
		return s.explain(err)
	}
	err = schema.Validate(value)
	invalid, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err
	}
	return s.describeProblems(name, problems(invalid))
}

// describeProblems lists the first few, each with its line.
func (s source) describeProblems(name string, found []problem) error {
	isWrongVersion := func(p problem) bool { return p.pointer == "/version" && p.message != unknownKey }
	if slices.ContainsFunc(found, isWrongVersion) {
		return fmt.Errorf("%s: written in a format newer than version %d; upgrade migrate", s.name, Version)
	}
	slices.SortFunc(found, func(a, b problem) int {
		return strings.Compare(string(a.pointer)+a.message, string(b.pointer)+b.message)
	})
	var lines []string
	for _, p := range found[:min(len(found), problemsShown)] {
		place := s.locate(p.pointer)
		if p.pointer != "" {
			place += ": " + string(p.pointer)
		}
		lines = append(lines, place+": "+p.message)
	}
	return fmt.Errorf("%s\n`migrate schema %s` shows what is allowed", strings.Join(lines, "\n"), name)
}

type problem struct {
	pointer jsontext.Pointer
	message string
}

// problems collects the leaf causes, since the library's own message picks one at random.
func problems(err *jsonschema.ValidationError) []problem {
	var found []problem
	for _, cause := range err.Causes {
		found = append(found, problems(cause)...)
	}
	if len(found) > 0 {
		return found
	}
	return reword(err)
}

// reword puts one of the validator's complaints plainly. It gives the keys and types at fault only in its message.
func reword(err *jsonschema.ValidationError) []problem {
	unescaped, _ := url.PathUnescape(err.InstanceLocation)
	pointer := jsontext.Pointer(unescaped)
	switch {
	case strings.HasSuffix(err.KeywordLocation, "/additionalProperties"):
		var found []problem
		quotedKey := regexp.MustCompile(`'((?:[^'\\]|\\.)*)'`)
		for _, key := range quotedKey.FindAllStringSubmatch(err.Message, -1) {
			found = append(found, problem{pointer.AppendToken(key[1]), unknownKey})
		}
		return found
	case err.Message == `does not match pattern '\\S'`:
		return []problem{{pointer, "must not be blank"}}
	case err.Message == "expected string, but got number", err.Message == "expected string, but got boolean":
		return []problem{{pointer, err.Message + "; put it in quotes"}}
	}
	return []problem{{pointer, err.Message}}
}
