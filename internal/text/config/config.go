// Package config reads the YAML that people write: migrate.yaml as a list of flags,
// and any other file as JSON. Values stay as they were typed,
// so that a model called 5.10 does not become 5.1.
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
	place        string
}

// Error says what is wrong with the setting, and where it stands.
func (s Setting) Error(problem string) error {
	return fmt.Errorf("%s: %s: %s", s.place, s.Key, problem)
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
	return read(path, "", body, isCommand)
}

func read(path, section string, node ast.Node, isCommand func(string) bool) ([]Setting, error) {
	mapping, isMapping := node.(*ast.MappingNode)
	if !isMapping {
		return nil, fmt.Errorf("%s:%d: expected lines such as `repeats: 5`", path, line(node))
	}
	settings := []Setting{}
	for _, pair := range mapping.Values {
		key := pair.Key.GetToken()
		setting := Setting{Section: section, Key: key.Value, place: fmt.Sprintf("%s:%d", path, key.Position.Line)}
		if section == "" && pair.Value.Type() == ast.MappingType && isCommand(key.Value) {
			inner, err := read(path, key.Value, pair.Value, isCommand)
			if err != nil {
				return nil, err
			}
			settings = append(settings, inner...)
			continue
		}
		var ok bool
		if setting.Values, ok = values(pair.Value); !ok {
			return nil, setting.Error("write a plain value, a list of them, or NAME: VALUE pairs; quote text that starts with * & ! [ or {")
		}
		if len(setting.Values) > 0 || !isCommand(key.Value) {
			settings = append(settings, setting)
		}
	}
	return settings, nil
}

func values(node ast.Node) (all []string, ok bool) {
	switch node := node.(type) {
	case *ast.NullNode:
		return nil, true
	case *ast.LiteralNode:
		return []string{node.Value.Value}, true
	case *ast.SequenceNode:
		for _, item := range node.Values {
			more, ok := values(item)
			if !ok {
				return nil, false
			}
			all = append(all, more...)
		}
		return all, true
	case *ast.MappingNode:
		for _, pair := range node.Values {
			value, ok := values(pair.Value)
			if !ok || len(value) != 1 {
				return nil, false
			}
			all = append(all, pair.Key.GetToken().Value+"="+value[0])
		}
		return all, true
	case *ast.StringNode, *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode:
		return []string{expandHome(node.GetToken().Value)}, true
	}
	return nil, false
}

// expandHome does for a path in the file what the shell does for one on the command line.
func expandHome(value string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(value, "~/") {
		return filepath.Clean(home) + value[1:]
	}
	return value
}
