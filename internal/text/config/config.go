// Package config reads the YAML that people write: migrate.yaml as a list of flags, and any other file as JSON.
// Values stay as they were typed, so that a model called 5.10 does not become 5.1.
// It does not know which keys and values are valid: the flags and the schemas do.
package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"github.com/vaultgate/migrate/internal/text/textfile"
)

// Setting is one flag and its values. Section is the command that it is for, or empty for all.
type Setting struct {
	Section, Key string
	Values       []string
	path         string
	line         int
}

// Error says what is wrong with the setting, and where it stands.
func (s Setting) Error(problem string) error {
	return fmt.Errorf("%s:%d: %s: %s", s.path, s.line, s.Key, problem)
}

// Read lists the file's settings. A mapping whose key isCommand is a section.
func Read(path string, isCommand func(string) bool) ([]Setting, error) {
	file, err := textfile.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	body, err := parse(path, file)
	if err != nil || body == nil {
		return nil, err
	}
	mapping, isMapping := body.(*ast.MappingNode)
	if !isMapping {
		return nil, fmt.Errorf("%s:%d: expected lines such as `repeats: 5`", path, lineOf(body))
	}
	return readSection(path, "", mapping, isCommand)
}

func readSection(path, section string, mapping *ast.MappingNode, isCommand func(string) bool) ([]Setting, error) {
	var settings []Setting
	for _, pair := range mapping.Values {
		key := asTyped(pair.Key)
		inner, isMapping := pair.Value.(*ast.MappingNode)
		if section == "" && isMapping && isCommand(key) {
			more, err := readSection(path, key, inner, isCommand)
			if err != nil {
				return nil, err
			}
			settings = append(settings, more...)
			continue
		}
		values, ok := flagValues(pair.Value)
		setting := Setting{Section: section, Key: key, Values: values, path: path, line: lineOf(pair.Key)}
		if !ok {
			return nil, setting.Error("write a plain value, a list of them, or NAME: VALUE pairs; " +
				"quote text that starts with * & ! [ or {")
		}
		isEmptySection := len(values) == 0 && isCommand(key)
		if !isEmptySection {
			settings = append(settings, setting)
		}
	}
	return settings, nil
}

// flagValues spells a node as it would be typed on the command line, with one value for each use of the flag.
func flagValues(node ast.Node) (values []string, ok bool) {
	switch node := node.(type) {
	case *ast.NullNode:
		return nil, true
	case *ast.LiteralNode:
		return []string{node.Value.Value}, true
	case *ast.StringNode, *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode:
		return []string{expandHome(asTyped(node))}, true
	case *ast.SequenceNode:
		return listValues(node)
	case *ast.MappingNode:
		return namedValues(node)
	}
	return nil, false
}

func listValues(sequence *ast.SequenceNode) (values []string, ok bool) {
	for _, item := range sequence.Values {
		more, ok := flagValues(item)
		if !ok {
			return nil, false
		}
		values = append(values, more...)
	}
	return values, true
}

// namedValues gives NAME=VALUE for each pair.
func namedValues(mapping *ast.MappingNode) (values []string, ok bool) {
	for _, pair := range mapping.Values {
		value, ok := flagValues(pair.Value)
		if !ok || len(value) != 1 {
			return nil, false
		}
		values = append(values, asTyped(pair.Key)+"="+value[0])
	}
	return values, true
}

// expandHome does for a path in the file what the shell does for one on the command line.
func expandHome(value string) string {
	home, err := os.UserHomeDir()
	if err != nil || !strings.HasPrefix(value, "~/") {
		return value
	}
	return filepath.Clean(home) + value[1:]
}
