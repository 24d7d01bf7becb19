package damage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"github.com/vaultgate/migrate/internal/text/config"
	"github.com/vaultgate/migrate/schemas"
)

// This file compares Obsidian's .base files, which define views of the notes in YAML.

// layoutKeys hold how a view looks, and not what it shows.
var layoutKeys = []string{"type", "sort", "direction", "columnSize", "rowHeight", "imageFit"}

// findCutDownBases looks for the views, filters, formulas and columns that are gone with nothing in their place.
func (v *vault) findCutDownBases() error {
	reported := v.reportedPaths()
	present, err := v.whereBasesMayStand()
	if err != nil {
		return err
	}
	for _, change := range v.bases {
		was, _, err := read(change.Before)
		if err != nil {
			return err
		}
		now, _, err := read(change.After)
		if err != nil {
			return err
		}
		lost := lostFromBase(was, now, present)
		if len(lost) > 0 && !reported[change.Path] {
			v.add(schemas.PassageLost, &edit{source: change.Path}, "", "-"+strings.Join(lost, "\n-"))
		}
	}
	return nil
}

// whereBasesMayStand gives the words of the changed bases, and of the edited notes that hold one as a block of code.
func (v *vault) whereBasesMayStand() (string, error) {
	var words strings.Builder
	for _, change := range v.bases {
		text, _, err := read(change.After)
		if err != nil {
			return "", err
		}
		words.WriteString(spacedWords(text))
	}
	for _, e := range v.edits {
		if strings.Contains(e.now.Body, "```base") {
			words.WriteString(spacedWords(e.now.Body))
		}
	}
	return words.String(), nil
}

func lostFromBase(was, now, present string) []string {
	had, didParse := baseValues(was)
	has, parses := baseValues(now)
	if didParse && !parses {
		return []string{"the whole base, which is no longer valid YAML"}
	}
	stands := func(value string) bool { return strings.Contains(present, spacedWords(value)) }
	var lost []string
	for part := range had {
		gone := slices.DeleteFunc(itemsNotIn(has[part], had[part]), stands)
		if isUnreplaced(len(gone), len(itemsNotIn(had[part], has[part]))) {
			lost = append(lost, gone...)
		}
	}
	slices.Sort(lost)
	return lost
}

// basePart is a sort of thing that a base holds. Only a new thing of the same sort can replace one.
type basePart int

const (
	columnsAndFormulas basePart = iota
	viewNames
	conditions
)

// partKeys gives the keys under which the values are no columns or formulas.
var partKeys = map[string]basePart{"name": viewNames, "filters": conditions}

// baseContent lists the values of each part, each once and in order.
type baseContent map[basePart][]string

func baseValues(text string) (content baseContent, parses bool) {
	root, err := config.Parse(text)
	if err != nil {
		return nil, false
	}
	content = baseContent{}
	content.add(columnsAndFormulas, root)
	for part, values := range content {
		slices.Sort(values)
		content[part] = slices.Compact(values)
	}
	return content, true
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
