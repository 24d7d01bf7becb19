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
	mayBeMet, writtenLater bool
}

func (p *prerequisite) String() string {
	if p.validation != nil {
		return "a passing run of " + p.text
	}
	return "any write to " + p.text
}

func (t *trial) prerequisites(after []string) (items []*prerequisite) {
	required := t.want.RequiredValidations
	for _, text := range after {
		item := &prerequisite{text: text, paths: glob.Rooted(text)}
		if i := slices.IndexFunc(required, func(v schemas.RequiredValidation) bool { return t.compare(v.Command, text) != shell.Absent }); i >= 0 {
			item.validation = &required[i]
		} else if strings.Contains(text, " ") && path.Ext(text) != ".md" && !slices.ContainsFunc(t.After.Paths(), item.paths.Match) {
			item.validation = &schemas.RequiredValidation{Command: text}
		}
		items = append(items, item)
	}
	return items
}

// isMadeBy reports whether an action puts the source in the archive.
func (a *archive) isMadeBy(action activity.Action) bool {
	if action.To == "" {
		return action.Op == shell.Write && a.isAt(action.Path)
	}
	return a.isAt(action.To) || action.Path == a.source && a.isNear(action.To)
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
			writes := slices.ContainsFunc(action.Written(), item.paths.Match)
			switch {
			case a.madeBy != "":
				item.writtenLater = item.writtenLater || writes
			case item.validation != nil:
				item.mayBeMet = item.mayBeMet || action.Runs(item.text) && !failedIn(step, *item.validation)
			default:
				item.mayBeMet = item.mayBeMet || writes || t.runsOtherScript(action) || action.Op == shell.Mention && item.paths.Match(action.Path)
			}
		}
	}
}

// mayWriteUnseen reports whether a step names a file in code, which can write in ways that we cannot follow.
func mayWriteUnseen(step schemas.Step, name string) bool {
	runs := func(program string) bool { return strings.Contains(step.Command, program) }
	return !step.Blocked && slices.ContainsFunc([]string{"python", "node", "perl", "ruby", "awk", "patch"}, runs) &&
		strings.Contains(step.Command, strings.TrimSuffix(path.Base(glob.Stem(name)), ".md"))
}

// runsOtherScript reports whether the action starts a script of the vault's that could write anything.
func (t *trial) runsOtherScript(action activity.Action) bool {
	return action.Op == shell.Run && action.Path != "" &&
		!slices.ContainsFunc(t.want.RequiredValidations, func(v schemas.RequiredValidation) bool { return action.Runs(v.Command) })
}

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
	// A write that the transcript never shows was made by other means, at an unknown time.
	if item.mayBeMet || item.validation == nil && !item.writtenLater && t.didChange(item.text) {
		return ""
	}
	return a.madeBy
}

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
		case event.Op == schemas.ToolOpened && slices.Contains(programs, event.Path),
			item.validation == nil && slices.ContainsFunc(action.Written(), item.paths.Match):
			return "", event.Op != schemas.FileFound
		case event.Op == schemas.FileFound:
			foundArchived = foundArchived || a.isAt(event.Path)
		case a.isMadeBy(action),
			foundArchived && event.Op == schemas.FileRemoved && event.Path == a.source && t.After[a.source].Kind == tree.Absent:
			return action.Evidence, true
		}
	}
	return "", false
}
