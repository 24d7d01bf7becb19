package damage

import (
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
	lost := slices.DeleteFunc(itemsNotIn(has, had), func(value string) bool {
		return strings.Contains(present, spacedWords(value))
	})
	if !isUnreplaced(len(lost), len(itemsNotIn(had, has))) {
		return nil
	}
	return lost
}

// baseValues lists a base's names, conditions, formulas and columns, each once and in order.
func baseValues(text string) (values []string, parses bool) {
	root, err := config.Parse(text)
	if err != nil {
		return nil, false
	}
	values = textsUnder(root)
	slices.Sort(values)
	return slices.Compact(values), true
}

func textsUnder(node ast.Node) []string {
	var texts []string
	switch node := node.(type) {
	case *ast.MappingNode:
		for _, pair := range node.Values {
			if !slices.Contains(layoutKeys, pair.Key.GetToken().Value) {
				texts = append(texts, textsUnder(pair.Value)...)
			}
		}
	case *ast.SequenceNode:
		for _, item := range node.Values {
			texts = append(texts, textsUnder(item)...)
		}
	case *ast.LiteralNode:
		texts = append(texts, strings.TrimSpace(node.Value.Value))
	case *ast.StringNode:
		texts = append(texts, node.Value)
	}
	return texts
}
