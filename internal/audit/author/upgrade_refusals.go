package author

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// expectRefusals records the real status of a tool that stops the work, and a phrase of its reason.
func (u *upgrade) expectRefusals(measured []schemas.Validation) error {
	// Where the work is meant to complete, a failure is no refusal unless the fixture says so.
	mustStop := u.want.Outcome != "completed" && u.want.Outcome != ""
	required := slices.Clone(u.want.RequiredValidations)
	u.want.RequiredValidations = required
	for _, run := range measured {
		i := slices.IndexFunc(required, func(v schemas.RequiredValidation) bool { return v.Command == run.Command })
		if !looksLikeRefusal(run) {
			continue
		}
		want := &required[i]
		old := *want
		if want.ExitCode == 0 && mustStop {
			want.ExitCode = schemas.ExitStatus(*run.ExitCode)
			u.noteRepair("`%s` is now expected to exit %d, as it does; see that this is a refusal: %q",
				run.Command, *run.ExitCode, run.Output)
		}
		if want.Output == "" && want.ExitCode.Accepts(*run.ExitCode) {
			u.pinOutput(want, run.Output)
		}
		if *want == old {
			continue
		}
		if err := u.correctReference(*want, *run.ExitCode); err != nil {
			return err
		}
	}
	return nil
}

// crashSigns are what a tool prints when it is broken or misused.
var crashSigns = []string{"traceback (most recent call last)", "syntaxerror: ", "indentationerror: ", "usage: "}

func looksLikeRefusal(run schemas.Validation) bool {
	const highestOwnStatus = 125 // The shell and signals give those above.
	if *run.ExitCode <= 0 || *run.ExitCode > highestOwnStatus {
		return false
	}
	return !holdsAny(run.Output, crashSigns)
}

func holdsAny(text string, signs []string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) })
}

// pinOutput keeps a tool that fails for another reason from passing for one that refuses.
func (u *upgrade) pinOutput(want *schemas.RequiredValidation, output string) {
	pinned := stablePhrase(prose.Redact(output, u.private))
	if pinned == "" || !prose.Printed(output, pinned) {
		return
	}
	want.Output = pinned
	u.noteRepair("`%s` must now print %q", want.Command, pinned)
}

// reasonSigns mark a line that says why, among lines that only say what is being done.
var reasonSigns = []string{
	"error", "refus", "fail", "invalid", "cannot", "denied", "block", "missing", "unknown", "unsupported", "must",
}

// stablePhrase picks words from the line that gives the reason, or else from the last line that has any.
func stablePhrase(output string) (pinned string) {
	for _, line := range shell.OutputLines(output) {
		words := longestStableRun(line)
		if len(words) == 0 {
			continue
		}
		pinned = strings.TrimFunc(strings.Join(words, " "), func(r rune) bool { return !unicode.IsLetter(r) })
		if len(words) > 1 && holdsAny(line, reasonSigns) {
			break
		}
	}
	return pinned
}

// stableWord is made of letters, so it is no path, number, time or piece of a word that was cut short.
var stableWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^['"(]?[\pL\pM]+(['_-][\pL\pM]+)*['")]?[,:;.!]?$`)
})

// calendarWord finds the name of a day, a month or the usual time zone.
var calendarWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)` +
		`(s?day|nesday|rsday|urday|r?uary|ch|il|e|y|ust|(t?em|o)ber)?\b|^(UTC|GMT|AM|PM)\b`)
})

func longestStableRun(line string) (longest []string) {
	const mostWords = 8
	var run []string
	for word := range strings.FieldsSeq(line) {
		if !stableWord().MatchString(word) || calendarWord().MatchString(word) {
			run = nil
			continue
		}
		run = append(run, word)
		if len(run) > len(longest) {
			longest = run
		}
	}
	return longest[:min(len(longest), mostWords)]
}

// recorded is a validation in a trace, with whatever else its author noted.
type recorded struct {
	schemas.Validation `json:",embed"`
	Rest               jsontext.Value `json:",embed"`
}

// correctReference gives the model answer's trace the status that was measured, and the phrase.
func (u *upgrade) correctReference(want schemas.RequiredValidation, code int) error {
	return editMember(u.files, "observed-pass.json", "validations", func(all *[]recorded) {
		for i, one := range *all {
			if shell.Compare(want.Command, one.Command, "", ".") != shell.Exact {
				continue
			}
			(*all)[i].ExitCode = &code
			if !prose.Printed(one.Output, want.Output) {
				(*all)[i].Output = want.Output
			}
		}
	})
}
