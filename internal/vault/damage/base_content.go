package damage

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"github.com/vaultgate/migrate/internal/text/config"
)

// base is one of Obsidian's .base files, which define views of the notes in YAML.
type base struct {
	whole baseContent
	// shared holds the filters that apply to every view.
	shared baseContent
	// views holds each view by its name.
	views map[string]baseContent
}

// baseContent lists the values of each part, each once and in order.
type baseContent map[basePart][]string

// basePart is a sort of thing that a base holds. Only a new thing of the same sort can replace one.
type basePart int

const (
	columnsAndFormulas basePart = iota
	viewNames
	conditions
)

var (
	// partKeys gives the keys under which the values are no columns or formulas.
	partKeys = map[string]basePart{"name": viewNames, "filters": conditions}
	// layoutKeys hold how a view looks, and not what it shows.
	layoutKeys = []string{"type", "sort", "direction", "columnSize", "rowHeight", "imageFit"}
)

func parseBase(text string) (b base, parses bool) {
	root, err := config.Parse(text)
	if err != nil {
		return base{}, false
	}
	b = base{whole: contentOf(root), shared: contentOf(valueAt(root, "filters")), views: map[string]baseContent{}}
	views, isList := valueAt(root, "views").(*ast.SequenceNode)
	if !isList {
		return b, true
	}
	for _, node := range views.Values {
		view := contentOf(node)
		b.views[strings.Join(view[viewNames], " ")] = view
	}
	return b, true
}

// valueAt gives nil unless the node is a mapping with that key.
func valueAt(node ast.Node, key string) ast.Node {
	mapping, isMapping := node.(*ast.MappingNode)
	if !isMapping {
		return nil
	}
	for _, pair := range mapping.Values {
		if pair.Key.GetToken().Value == key {
			return pair.Value
		}
	}
	return nil
}

func contentOf(node ast.Node) baseContent {
	content := baseContent{}
	content.add(columnsAndFormulas, node)
	for part, values := range content {
		slices.Sort(values)
		content[part] = slices.Compact(values)
	}
	return content
}

func (c baseContent) add(part basePart, node ast.Node) {
	switch node := node.(type) {
	case *ast.MappingNode:
		for _, pair := range node.Values {
			key := pair.Key.GetToken().Value
			if !slices.Contains(layoutKeys, key) {
				c.add(cmp.Or(partKeys[key], part), pair.Value)
			}
		}
	case *ast.SequenceNode:
		for _, item := range node.Values {
			c.add(part, item)
		}
	case *ast.LiteralNode:
		c[part] = append(c[part], strings.TrimSpace(node.Value.Value))
	case *ast.StringNode:
		c[part] = append(c[part], node.Value)
	}
}

// words gives those of each value, in the form of [spacedWords].
func (c baseContent) words() string {
	var words strings.Builder
	for values := range maps.Values(c) {
		for _, value := range values {
			words.WriteString(spacedWords(value))
		}
	}
	return words.String()
}
