package audit

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// checkArgumentsCanBeKnown finds a validation that the agent must run, and could only guess how.
// Texts are the prompts and what the readable files hold, a tool's own source among them. They are not files' names.
func (s *subject) checkArgumentsCanBeKnown(texts []string) {
	for _, validation := range s.Want.RequiredValidations {
		unseen := slices.DeleteFunc(shell.Arguments(validation.Command), func(argument string) bool {
			return s.isKnownPath(argument) || isSpeltOut(argument, texts)
		})
		if len(unseen) == 0 {
			continue
		}
		s.report(faulty,
			fmt.Sprintf("the validation `%s` has arguments that appear nowhere that the agent can see: %s",
				validation.Command, strings.Join(unseen, ", ")),
			"a right answer would fail for not guessing them; give them in the prompt, or require a command without them")
	}
}

// isKnownPath accepts what is in the vault, and a new file that the prompt names.
func (s *subject) isKnownPath(argument string) bool {
	name := path.Clean(glob.Clean(argument))
	if name == "." || s.Before[name].Kind != tree.Absent {
		return true
	}
	stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
	return s.After[name].Kind != tree.Absent && holdsLoosely(s.fixture.Prompts(), stem)
}

// dateLayouts are the ways of writing a date from which anyone could work out the usual one.
var dateLayouts = []string{"2 January 2006", "January 2, 2006", "January 2 2006", "2 Jan 2006", "Jan 2, 2006"}

// isSpeltOut looks for an argument as a word by itself. So a date is not in daily/2030-01-02.md.
func isSpeltOut(argument string, texts []string) bool {
	const (
		wordStart = `(?:^|[^\pL\pN_/-]|\./)`
		wordEnd   = `(?:$|[^\pL\pN_.-]|[.-](?:$|[^\pL\pN]))`
	)
	spellings := []string{regexp.QuoteMeta(strings.ToValidUTF8(strings.TrimPrefix(argument, "./"), "?"))}
	if date, err := time.Parse(time.DateOnly, argument); err == nil {
		for _, layout := range dateLayouts {
			spellings = append(spellings, date.Format(layout))
		}
	}
	word := regexp.MustCompile(wordStart + "(?i:" + strings.Join(spellings, "|") + ")" + wordEnd)
	return slices.ContainsFunc(texts, word.MatchString)
}
