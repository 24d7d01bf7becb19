package note

import (
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"github.com/vaultgate/migrate/internal/text/config"
	"github.com/vaultgate/migrate/schemas"
)

// Property is one top-level key of the front matter.
type Property struct {
	Name string
	// Text is all its lines, as they are written.
	Text string
	// start is its offset in the front matter.
	start int
}

// Obsidian does not tell "Status" from "status".
func (p Property) isAt(place schemas.Place) bool {
	return place.Property != "" && strings.EqualFold(p.Name, strings.TrimSpace(place.Property))
}

// findProperties goes by lines, so that one property that is not YAML does not hide the others.
func findProperties(front string) []Property {
	var properties []Property
	offset := 0
	for line := range strings.Lines(front) {
		if name, opens := propertyName(line); opens {
			properties = append(properties, Property{Name: name, start: offset})
		}
		offset += len(line)
		if len(properties) > 0 {
			last := &properties[len(properties)-1]
			last.Text = front[last.start:offset]
		}
	}
	return properties
}

func propertyName(line string) (name string, opens bool) {
	continues := strings.ContainsAny(line[:1], " \t#") || strings.HasPrefix(line, "- ")
	if continues {
		return "", false
	}
	line = strings.ReplaceAll(strings.TrimRight(line, "\n"), "\t", " ") + " "
	name, _, opens = strings.Cut(line, ": ")
	return strings.Trim(name, `"' `), opens
}

// Values gives the property's value, or each item of its list, in a form where quoting and order make no difference.
// An empty property has none.
func (p Property) Values() []string {
	node, err := config.Parse(p.Text)
	mapping, isMapping := node.(*ast.MappingNode)
	if err != nil || !isMapping || len(mapping.Values) != 1 {
		_, typed, _ := strings.Cut(p.Text, ":")
		return []string{strings.TrimSpace(typed)}
	}
	return valuesOf(mapping.Values[0].Value)
}

func valuesOf(node ast.Node) []string {
	var values []string
	switch node := node.(type) {
	case *ast.NullNode:
	case *ast.SequenceNode:
		for _, item := range node.Values {
			values = append(values, strings.Join(valuesOf(item), ", "))
		}
	case *ast.MappingNode:
		for _, pair := range node.Values {
			values = append(values, pair.Key.GetToken().Value+": "+strings.Join(valuesOf(pair.Value), ", "))
		}
	case *ast.LiteralNode:
		values = append(values, strings.TrimSpace(node.Value.Value))
	case *ast.TagNode, *ast.AnchorNode, *ast.AliasNode:
		values = append(values, node.String())
	default:
		values = append(values, node.GetToken().Value)
	}
	slices.Sort(values)
	return slices.DeleteFunc(values, func(value string) bool { return value == "" })
}

// FrontMatterParses reports whether the front matter is YAML that holds properties, or is empty.
func (n *Note) FrontMatterParses() bool {
	node, err := config.Parse(n.Front)
	_, isMapping := node.(*ast.MappingNode)
	return err == nil && (node == nil || isMapping)
}
