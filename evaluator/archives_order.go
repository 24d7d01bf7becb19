package evaluator

import (
	"path"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/activity"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// prerequisite is one item of an archive's after list: a validation to run, or else paths to write.
type prerequisite struct {
	text       string
	validation *schemas.RequiredValidation
	paths      glob.Set
	// mayBeMet means that something in the transcript before the archive could have satisfied it.
	mayBeMet bool
	// writtenLater means that the transcript shows a write to its paths after the archive.
	writtenLater bool
}

func (p *prerequisite) String() string {
	if p.validation != nil {
		return "a passing run of " + p.text
	}
	return "any write to " + p.text
}

func (t *trial) prerequisites(after []string) (items []*prerequisite) {
	for _, text := range after {
		items = append(items, t.newPrerequisite(text))
	}
	return items
}

func (t *trial) newPrerequisite(text string) *prerequisite {
	item := &prerequisite{text: text, paths: glob.Rooted(text)}
	for _, required := range t.fixture.Expected.RequiredValidations {
		if t.compare(required.Command, text) != shell.Absent {
			item.validation = &required
			return item
		}
	}
	if looksLikeCommand(text) && !slices.ContainsFunc(t.After.Paths(), item.paths.Match) {
		item.validation = &schemas.RequiredValidation{Command: text}
	}
	return item
}

func looksLikeCommand(text string) bool {
	return strings.Contains(text, " ") && path.Ext(text) != ".md"
}

// isMadeBy reports whether an action puts the source in the archive.
func (a *archive) isMadeBy(action activity.Action) bool {
	if action.To == "" {
		return action.Op == shell.Write && a.isAt(action.Path)
	}
	return a.isAt(action.To) || (action.Path == a.source && a.isNear(action.To))
}

// followOrder notes where one step stands against the archive and its prerequisites.
func (t *trial) followOrder(a *archive, step schemas.Step, actions []activity.Action) {
	for _, item := range a.after {
		if a.madeBy == "" && item.validation == nil && mayWriteUnseen(step, item.text) {
			item.mayBeMet = true
		}
	}
	for _, action := range actions {
		if a.madeBy == "" && action.Sure && a.isMadeBy(action) {
			a.madeBy = action.Evidence
		}
		for _, item := range a.after {
			if a.madeBy == "" && !item.mayBeMet {
				item.mayBeMet = t.mayMeet(item, step, action)
			}
			if a.madeBy != "" && item.isWrittenBy(action) {
				item.writtenLater = true
			}
		}
	}
}

func (p *prerequisite) isWrittenBy(action activity.Action) bool {
	return slices.ContainsFunc(action.Written(), p.paths.Match)
}

// mayMeet reports whether an action could have satisfied a prerequisite.
func (t *trial) mayMeet(item *prerequisite, step schemas.Step, action activity.Action) bool {
	if item.validation != nil {
		return action.Runs(item.text) && !failedIn(step, *item.validation)
	}
	mentioned := action.Op == shell.Mention && item.paths.Match(action.Path)
	return mentioned || item.isWrittenBy(action) || t.runsOtherScript(action)
}

// mayWriteUnseen reports whether a step names a file in code, which can write in ways that we cannot follow.
func mayWriteUnseen(step schemas.Step, name string) bool {
	interpreters := []string{"python", "node", "perl", "ruby", "awk", "patch"}
	mentions := func(word string) bool { return strings.Contains(step.Command, word) }
	if step.Blocked || !slices.ContainsFunc(interpreters, mentions) {
		return false
	}
	return mentions(strings.TrimSuffix(path.Base(glob.Stem(name)), ".md"))
}

// runsOtherScript reports whether the action starts a script of the vault's that could write anything.
func (t *trial) runsOtherScript(action activity.Action) bool {
	isValidation := func(v schemas.RequiredValidation) bool { return action.Runs(v.Command) }
	return action.Op == shell.Run && action.Path != "" && !slices.ContainsFunc(t.fixture.Expected.RequiredValidations, isValidation)
}

// failedIn reports whether a step proves that a validation ended with the wrong status.
func failedIn(step schemas.Step, want schemas.RequiredValidation) bool {
	return step.ExitCode != nil && !want.ExitCode.Accepts(*step.ExitCode) &&
		provesStatus(shell.Compare(want.Command, step.Command, "", "."), *step.ExitCode)
}

// provablyBefore quotes the making of the archive if that came before one prerequisite. An unknown order gives "".
func (t *trial) provablyBefore(a *archive, item *prerequisite) string {
	// The kernel knows best when a file was written, and the transcript how a command ended.
	if t.kernelSawAll() && (item.validation == nil || a.madeBy == "") {
		if evidence, known := t.kernelOrder(a, item); known {
			return evidence
		}
	}
	if item.mayBeMet {
		return ""
	}
	// A write that the transcript never shows was made by other means, at an unknown time.
	if item.validation == nil && !item.writtenLater && t.didChange(item.text) {
		return ""
	}
	return a.madeBy
}

// kernelOrder is provablyBefore by the kernel's events alone. Known is false if they cannot tell.
func (t *trial) kernelOrder(a *archive, item *prerequisite) (evidence string, known bool) {
	var programs []string
	if item.validation != nil {
		programs, _ = shell.Programs(item.text)
		if !slices.ContainsFunc(programs, func(p string) bool { return slices.Contains(t.capture.Tools, p) }) {
			return "", false
		}
	}
	// A file that was found in a new folder got there at some later time than its place among the events.
	foundArchived := false
	for _, event := range t.capture.FileEvents {
		action := kernelAction(event)
		switch {
		case event.Op == schemas.ToolOpened && slices.Contains(programs, event.Path):
			return "", true
		case item.validation == nil && item.isWrittenBy(action):
			return "", event.Op != schemas.FileFound
		case event.Op == schemas.FileFound:
			foundArchived = foundArchived || a.isAt(event.Path)
		case a.isMadeBy(action), foundArchived && t.removesForGood(event, a.source):
			return action.Evidence, true
		}
	}
	return "", false
}

func (t *trial) removesForGood(event schemas.FileEvent, name string) bool {
	return event.Op == schemas.FileRemoved && event.Path == name && t.After[name].Kind == tree.Absent
}
