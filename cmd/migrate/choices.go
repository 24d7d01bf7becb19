package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/doc"
)

// Annotations of a flag whose value is one of a few words.
const (
	suggestedWords = "suggested-words"
	allowedWords   = "allowed-words"
)

// suggest has the shell offer these words for a flag, whose command checks the value itself.
func suggest[T ~string](flags *pflag.FlagSet, name string, values ...T) {
	_ = flags.SetAnnotation(name, suggestedWords, words(values)) // The flag has just been added.
}

// restrict is suggest for a flag that takes nothing else. Other values are refused before the command runs.
func restrict[T ~string](flags *pflag.FlagSet, name string, values ...T) {
	suggest(flags, name, values...)
	_ = flags.SetAnnotation(name, allowedWords, words(values))
}

// addFormatFlag adds --format. The first of the formats is the default.
func addFormatFlag(flags *pflag.FlagSet, format *doc.Format, formats ...doc.Format) {
	flags.StringVar((*string)(format), "format", string(formats[0]), strings.Join(words(formats), ", "))
	restrict(flags, "format", formats...)
}

// checkRestricted lets a flag with no default stay empty, since its command knows whether it is needed.
func checkRestricted(flags *pflag.FlagSet) error {
	var refusal error
	flags.VisitAll(func(flag *pflag.Flag) {
		allowed, isRestricted := flag.Annotations[allowedWords]
		value := flag.Value.String()
		leftOut := value == "" && flag.DefValue == ""
		if isRestricted && !leftOut && refusal == nil {
			refusal = oneOf(flag.Name, value, allowed...)
		}
	})
	return refusal
}

func oneOf[T ~string](flag string, value T, allowed ...T) error {
	if !slices.Contains(allowed, value) {
		return fmt.Errorf("--%s cannot be %q; use one of: %s", flag, value, strings.Join(words(allowed), ", "))
	}
	return nil
}

// completeSuggestions hands the suggestions of a command, and of those below it, to cobra.
func completeSuggestions(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if suggested, ok := flag.Annotations[suggestedWords]; ok {
			complete := cobra.FixedCompletions(suggested, cobra.ShellCompDirectiveNoFileComp)
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, complete) // Each flag is visited once.
		}
	})
	for _, child := range cmd.Commands() {
		completeSuggestions(child)
	}
}

// completeFixtureIDs has the shell offer, for --fixture, the ids of the suite that --fixtures names.
func completeFixtureIDs(cmd *cobra.Command) {
	complete := func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return fixtureIDs(cmd), cobra.ShellCompDirectiveNoFileComp
	}
	_ = cmd.RegisterFlagCompletionFunc("fixture", complete) // The flag has just been added.
}

// fixtureIDs gives none if the suite cannot be read, since completion has nowhere to say why.
func fixtureIDs(cmd *cobra.Command) []string {
	if applyConfig(cmd) != nil {
		return nil
	}
	suite, err := fixtures.LoadSuite(fixtures.Sources{Suite: cmd.Flag("fixtures").Value.String()}, harnesses.Files())
	if err != nil {
		return nil
	}
	var ids []string
	for _, fixture := range suite.Fixtures {
		ids = append(ids, fixture.ID)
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
