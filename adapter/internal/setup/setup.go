// Package setup is what harnesses share around a turn: checking its effort and tools, and writing and reading
// files in a folder where the agent may have left links and pipes. It knows no CLI's own settings.
package setup

import (
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
)

// CheckEffort refuses a reasoning effort that is not known. A CLI would only warn, and run at its default.
func CheckEffort(cli, effort string, known ...string) error {
	if effort == "" || slices.Contains(known, effort) {
		return nil
	}
	return stream.Faultf(adapter.Fatal, "%s has no reasoning effort %q that a trial can use; use one of %s",
		cli, effort, strings.Join(known, ", "))
}

// Withheld lists the tools to take away so that only those asked for are left. If none is asked for, all stay.
func Withheld(cli string, asked, known []string) ([]string, error) {
	if len(asked) == 0 {
		return nil, nil
	}
	for _, tool := range asked {
		if !slices.Contains(known, tool) {
			return nil, stream.Faultf(adapter.Fatal, "%s has no tool %q; choose from %s",
				cli, tool, strings.Join(known, ", "))
		}
	}
	isAsked := func(tool string) bool { return slices.Contains(asked, tool) }
	return slices.DeleteFunc(slices.Clone(known), isAsked), nil
}
