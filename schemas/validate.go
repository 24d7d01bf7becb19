package schemas

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/santhosh-tekuri/jsonschema/v5"
)

const (
	schemaBase   = "migrate:///"
	schemaSuffix = ".schema.json"
)

//go:embed *.schema.json
var files embed.FS

// Schemas are compiled on first use, because compiling takes most of a small eval's time.
// The lock guards only the map, so that two can be compiled at once.
var (
	compilersLock sync.Mutex
	compilers     = map[string]func() (*jsonschema.Schema, error){}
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
	return compileAt(schemaBase + name + schemaSuffix)
}

// compileAt takes the address of a schema, or of a part of one.
func compileAt(address string) (*jsonschema.Schema, error) {
	compilersLock.Lock()
	if compilers[address] == nil {
		compilers[address] = sync.OnceValues(func() (*jsonschema.Schema, error) { return compileAfresh(address) })
	}
	compileOnce := compilers[address]
	compilersLock.Unlock()
	return compileOnce()
}

func compileAfresh(address string) (*jsonschema.Schema, error) {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat = true
	compiler.LoadURL = func(file string) (io.ReadCloser, error) {
		return files.Open(strings.TrimPrefix(file, schemaBase))
	}
	return compiler.Compile(address)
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
	return s.describeProblems(name, problems(invalid, value))
}
