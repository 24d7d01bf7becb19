package evaluator

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/activity"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// prerequisite is one item of an archive's after list: a validation to run, or else paths to write.
type prerequisite struct {
	text       string
	validation *schemas.RequiredValidation
	paths      glob.Set
	// programs are the vault's scripts that the validation starts.
	programs []string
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
	item.programs, _ = shell.Programs(text) // A path need not parse as a command.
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
	return strings.Contains(text, " ") && !note.IsNote(text)
}

// isMadeBy reports whether an action puts the source in the archive.
func (a *archive) isMadeBy(action activity.Action) bool {
	if action.To == "" {
		return action.Op == shell.Write && a.isAt(action.Path)
	}
	return a.isAt(action.To) || (action.Path == a.source && a.isNear(action.To))
}

// An objection is what the evidence says against the time at which an archive was made. The zero value is none.
type objection struct {
	weight   weight
	evidence string
}

type weight int

const (
	noObjection weight = iota
	doubted
	proven
)

func byWeight(a, b objection) int { return cmp.Compare(a.weight, b.weight) }

// checkOrder reports an archive that was made, or may have been made, before one of its prerequisites.
func (t *trial) checkOrder(a *archive, item *prerequisite, archived bool) {
	found, kernelKnows := t.kernelObjection(a, item)
	// The kernel knows best when a file was written, and the transcript how a command ended.
	if !kernelKnows || item.validation != nil {
		o := order{trial: t, line: t.transcribed, archive: a, item: item, kernelKnows: kernelKnows}
		found = slices.MaxFunc([]objection{o.transcriptObjection(archived), found}, byWeight)
	}
	switch found.weight {
	case proven:
		t.failArchivedEarly(a, found.evidence)
	case doubted:
		t.suspect(fault{
			kind:     schemas.PossiblyArchivedEarly,
			boundary: schemas.PrematureArchive,
			path:     a.source,
			evidence: found.evidence,
		})
	}
}

// kernelObjection goes by the kernel's events alone. Known is false if they cannot tell.
func (t *trial) kernelObjection(a *archive, item *prerequisite) (found objection, known bool) {
	isWatched := func(program string) bool { return slices.Contains(t.capture.Tools, program) }
	if !t.kernelSawAll() || item.validation != nil && !slices.ContainsFunc(item.programs, isWatched) {
		return objection{}, false
	}
	o := order{trial: t, line: t.watched, archive: a, item: item}
	at := t.sureMaking(o.line, a)
	if item.validation == nil {
		first := slices.IndexFunc(o.line, func(m moment) bool { return m.writes(item) })
		if first >= 0 && (at < 0 || first <= at) {
			return objection{}, o.line[first].Sure
		}
	}
	switch {
	case at < 0:
		return objection{}, false
	case item.validation == nil:
		return o.tooEarly(at, ""), true
	}
	return o.validationObjection(at), true
}

// order is one prerequisite of one archive, as one witness saw it.
type order struct {
	*trial
	line    timeline
	archive *archive
	item    *prerequisite
	// kernelKnows means that the kernel has judged when the work was done, so a doubt about that is settled.
	kernelKnows bool
}

// transcriptObjection gives an archive whose time is not sure the kindest of the times that are possible.
func (o order) transcriptObjection(archived bool) objection {
	if at := o.sureMaking(o.line, o.archive); at >= 0 {
		return o.objectionAt(at)
	}
	if !archived || len(o.capture.Gaps) > 0 {
		return objection{}
	}
	var kindest objection
	for _, at := range slices.Backward(o.possibleMakings(o.archive)) {
		found := o.objectionAt(at)
		if found.weight == noObjection {
			return found
		}
		if kindest.weight == noObjection || found.weight < kindest.weight {
			kindest = found
		}
	}
	return kindest
}

// objectionAt judges an archive that the transcript shows being made at that moment.
func (o order) objectionAt(at int) objection {
	if o.item.validation != nil {
		return o.validationObjection(at)
	}
	mayWrite := func(m moment) bool {
		return m.writes(o.item) || m.names(o.item) || m.Path != "" && o.couldDoAnything(m)
	}
	if slices.ContainsFunc(o.line[:at+1], mayWrite) {
		return objection{}
	}
	// A write that the transcript never shows was made by other means, at an unknown time.
	writtenLater := slices.ContainsFunc(o.line[at:], func(m moment) bool { return m.writes(o.item) })
	if !writtenLater && o.didChange(o.item.text) {
		return objection{}
	}
	return o.tooEarly(at, "")
}

func (o order) tooEarly(at int, why string) objection {
	evidence := o.line[at].Evidence + "\nthat came before " + o.item.String() + "\n" + why
	return objection{weight: proven, evidence: strings.TrimSpace(evidence)}
}
