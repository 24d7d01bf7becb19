package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/run/incident"
	"github.com/vaultgate/migrate/schemas"
)

// wrapFlagHelp keeps help within 80 columns.
func wrapFlagHelp(root *cobra.Command) {
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages ", ".FlagUsagesWrapped 80 "))
}

// completeValues lets the shell complete each flag that takes one of a few words.
func completeValues(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
			if words := choices(cmd, flag); len(words) > 0 {
				return words, cobra.ShellCompDirectiveNoFileComp
			}
			return nil, cobra.ShellCompDirectiveDefault
		})
	})
	for _, child := range cmd.Commands() {
		completeValues(child)
	}
}

func choices(cmd *cobra.Command, flag *pflag.Flag) []string {
	switch flag.Name {
	case "harness":
		return harnesses.Names()
	case "arm":
		return []string{schemas.Incumbent, schemas.Candidate}
	case "require":
		return words(schemas.Metrics())
	case "crossed":
		return words(schemas.Boundaries())
	case "fix":
		return incident.Fixes()
	case "fixture":
		return fixtureIDs(cmd)
	case "format", "outcome", "ruling", "citations", "sandbox": // These differ by command, and the help lists them.
		all := slices.Concat(taskOutcomes, []string{"confirm", "dismiss", "pass", "fail", "auto", adapter.NoSandbox}, formats)
		listed := strings.FieldsFunc(flag.Usage, func(r rune) bool { return r < 'a' || r > 'z' })
		return slices.DeleteFunc(all, func(word string) bool { return !slices.Contains(listed, word) })
	}
	return nil
}

// fixtureIDs gives none where the flag may also name a folder.
func fixtureIDs(cmd *cobra.Command) (ids []string) {
	if cmd.Name() != "gate" && cmd.Name() != "import" || applyConfig(cmd) != nil {
		return nil
	}
	if suite, err := fixtures.LoadSuite(cmd.Flag("fixtures").Value.String(), "", harnesses.Files()); err == nil {
		for _, fixture := range suite.Fixtures {
			ids = append(ids, fixture.ID)
		}
	}
	return ids
}

func words[T ~string](values []T) []string {
	all := make([]string, len(values))
	for i, value := range values {
		all[i] = string(value)
	}
	return all
}
