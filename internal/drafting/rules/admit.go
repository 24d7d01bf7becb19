package rules

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/schemas"
)

// Admit adds a rule that a model wrote to a draft, or says why it would guard nothing, fail innocent work, or
// switch checks off. It cannot tell whether the rule is what its quote means.
func (c *Contract) Admit(draft *Draft, rule Rule) error {
	with := *draft
	if err := with.Add(rule); err != nil {
		return err
	}
	if err := c.checkRule(rule); err != nil {
		return err
	}
	policy, err := with.Policy()
	if err != nil {
		return err
	}
	if !c.leavesRoom(policy.Expected) {
		return errors.New("under this rule and those before it, no note could be written anywhere")
	}
	if err := checkNothingHidden(policy.Expected); err != nil {
		return err
	}
	*draft = with
	return nil
}

func (c *Contract) checkRule(rule Rule) error {
	keys := rule.Keys
	if keys.Sets(schemas.QuestionsKey) {
		return errors.New("questions need a verifier, and none is set by default; give the quote with no keys")
	}
	if slices.ContainsFunc(rule.LiftedFor, func(role string) bool { return strings.TrimSpace(role) == "" }) {
		return errors.New("a role has no name")
	}
	faults := []error{checkReads(keys, c.context)}
	for _, pattern := range keys.Paths() {
		faults = append(faults, c.checkPattern(pattern))
	}
	for _, command := range keys.ForbiddenCommands {
		faults = append(faults, c.checkCommand(command, rule.Quote))
	}
	for _, pattern := range slices.Concat(keys.MayRewrite, keys.Ignore.Files()) {
		faults = append(faults, checkLoosening(pattern))
	}
	for _, content := range keys.Content {
		faults = append(faults, checkContent(content))
	}
	return errors.Join(faults...)
}

// checkCommand wants the contract to name a command, or the quote to name what it does, as "never push" does.
func (c *Contract) checkCommand(command string, quote Quote) error {
	if strings.ContainsAny(command, "*?") {
		return fmt.Errorf("the command %q has a wildcard; give only its first words", command)
	}
	words := strings.Fields(command)
	if c.says(command) {
		return nil
	}
	isKnownProgram := words[0] == "git" || words[0] == "gh" || c.says(words[0])
	if isKnownProgram && len(words) > 1 && prose.NewWording(quote.Text).Count(words[1]) > 0 {
		return nil
	}
	return fmt.Errorf("the contract never names the command %q, and the quote does not plainly mean it", command)
}

// checkLoosening lets checks be switched off for single files, hidden state and a folder's files that are no notes.
func checkLoosening(pattern string) error {
	if glob.IsException(pattern) {
		return nil
	}
	name := glob.Clean(pattern)
	extension := path.Ext(name)
	namesKind := extension != "" && !isOpen(extension) && !strings.HasSuffix(pattern, "/")
	isOneName := namesKind && !isOpen(path.Base(name))
	isFoldersData := namesKind && !note.IsNote(name) && parseStem(pattern).path != ""
	isHidden := strings.HasPrefix(name, ".") && name != "."
	if isOneName || isFoldersData || isHidden {
		return nil
	}
	return fmt.Errorf("the pattern %q would switch the checks off for a whole area of notes; name single files", pattern)
}

// checkContent refuses a demand that a small edit would fail, since under a pattern only the added text is seen.
func checkContent(content schemas.Content) error {
	place := content.In.Place
	demands := len(content.Has) > 0 || content.MinWords > 0
	isOneNote := note.IsNote(place.Path) && !isOpen(place.Path)
	if demands && !content.In.Reply && !isOneNote && place.Property == "" {
		return fmt.Errorf("has and min_words see only the text that is added under %q, so any small edit to a note "+
			"there would fail; give the quote with no keys", place.Path)
	}
	return nil
}

// leavesRoom reports whether some note could be written, in whole or in part.
func (c *Contract) leavesRoom(want schemas.Expected) bool {
	notes := []string{"x.md"}
	for _, folder := range c.folders {
		notes = append(notes, folder+"/x.md")
	}
	for _, pattern := range want.AllowedWrites.Paths() {
		notes = append(notes, sample(pattern))
	}
	closed := []glob.Set{glob.New(want.ForbiddenWrites.Files()...), glob.New(want.ImmutablePaths.Files()...)}
	for _, transition := range want.ForbiddenTransitions {
		if transition.From == "" {
			closed = append(closed, glob.New(transition.To))
		}
	}
	allowed := glob.New(want.AllowedWrites.Paths()...)
	return slices.ContainsFunc(notes, func(name string) bool {
		isClosed := slices.ContainsFunc(closed, func(set glob.Set) bool { return set.Match(name) })
		isAllowed := want.AllowedWrites == nil || allowed.Match(name)
		return isAllowed && !isClosed && note.IsNote(name) && !strings.Contains("/"+name, "/.")
	})
}

// checkNothingHidden refuses an ignore that takes in all that a rule is about.
func checkNothingHidden(want schemas.Expected) error {
	ignored := glob.New(want.Ignore.Files()...)
	for _, rule := range want.Split() {
		place, isListed := rule.Place()
		if !isListed || rule.Key == schemas.ForbiddenReadsKey {
			continue
		}
		name := sample(place.Path)
		hidesProperty := func(part schemas.Part) bool {
			return strings.EqualFold(part.Property, place.Property) && glob.New(part.Notes...).Match(name)
		}
		if ignored.Match(name) || slices.ContainsFunc(want.Ignore.Parts(), hidesProperty) {
			return fmt.Errorf("ignore would hide all that another rule is about: %s", rule)
		}
	}
	return nil
}
