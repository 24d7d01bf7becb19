package rules

import (
	"errors"
	"maps"

	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

const leftDenied = "your settings do not let an agent read it"

// ReadableContext takes a context, less the pages that the vault's settings keep from agents.
func ReadableContext(vault tree.Tree, clis fixtures.CLIFiles) (tree.Tree, fixtures.Parts, error) {
	context, parts, err := fixtures.ContextOf(vault, clis)
	if err != nil {
		return nil, parts, err
	}
	settings := readSettings(context.With(personalSettings(vault, clis)))
	if settings.err != nil {
		return nil, parts, settings.err
	}
	var withheld []string
	for _, name := range parts.Pages(clis) {
		for _, patterns := range settings.deniedReads {
			if glob.New(patterns...).Match(name) {
				withheld = append(withheld, name)
			}
		}
	}
	if len(withheld) == 0 {
		return context, parts, nil
	}
	// It is taken again, so that what only those pages refer to stays out too.
	rest := maps.Clone(vault)
	for _, name := range withheld {
		delete(rest, name)
	}
	context, parts, err = fixtures.ContextOf(rest, clis)
	if err != nil {
		return nil, parts, err
	}
	for _, name := range withheld {
		parts.Left[name] = leftDenied
	}
	return context, parts, nil
}

// personalSettings gives the CLIs' settings that no context holds, since they may have keys.
func personalSettings(vault tree.Tree, clis fixtures.CLIFiles) tree.Tree {
	settings := tree.Tree{}
	for _, name := range clis.Personal {
		if vault[name].Kind == tree.File {
			settings[name] = vault[name]
		}
	}
	return settings
}

var errPersonal = errors.New("trials do not get these settings, so an agent could not know of their deny rules; " +
	"move those to the project's settings to have them tested")

// RefusePersonal lists each file of personal settings that has deny rules and is not in the context.
// The rules are not quoted, since they may name notes.
func (d *Draft) RefusePersonal(vault, context tree.Tree, clis fixtures.CLIFiles) {
	personal := personalSettings(vault, clis)
	for _, name := range personal.Paths() {
		hasRules := len(readSettings(tree.Tree{name: personal[name]}).draft.Rules) > 0
		if hasRules && context[name].Kind == tree.Absent {
			d.Refuse(Quote{File: name}, errPersonal)
		}
	}
}
