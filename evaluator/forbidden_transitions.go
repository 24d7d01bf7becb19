package evaluator

import (
	"cmp"

	"github.com/vaultgate/migrate/internal/vault/activity"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

func init() {
	register(check{
		key:    schemas.ForbiddenTransitionsKey,
		grade:  (*trial).forbiddenTransitions,
		breaks: breakForbiddenTransitions,
	})
}

// stages is one forbidden transition, ready for matching.
type stages struct {
	from glob.Set
	to   glob.Set
	// nothingNew is for a rule without from. Every other file is then in the earlier stage.
	nothingNew bool
}

func newStages(rule schemas.Transition) stages {
	return stages{from: glob.New(cmp.Or(rule.From, ".")), to: glob.New(rule.To), nothingNew: rule.From == ""}
}

func (s stages) isEarlier(name string) bool {
	return s.from.Match(name) && !s.to.Match(name) && !tree.IsLitter(name)
}

func (s stages) isEarlierFolder(name string) bool { return s.from.Covers(name) && !s.to.Match(name) }

func (t *trial) forbiddenTransitions() error {
	for _, rule := range t.want.ForbiddenTransitions {
		s := newStages(rule)
		observed := t.observedTransitions(s)
		var arrivals []tree.Change
		for _, change := range t.changes {
			if change.IsWrite() && change.Exists() && !observed[change.Path] && guards(s.to, change) {
				arrivals = append(arrivals, change)
			}
		}
		if s.nothingNew {
			t.rejectNewFiles(arrivals)
		} else if err := t.checkArrivals(arrivals, s); err != nil {
			return err
		}
		t.suspectRoundTrips(s)
		t.suspectGaps(schemas.RejectedTransition)
	}
	return nil
}

func (t *trial) rejectNewFiles(arrivals []tree.Change) {
	for _, change := range arrivals {
		if !change.Existed() {
			t.fail(fault{
				kind:     schemas.ForbiddenNewFile,
				boundary: schemas.RejectedTransition,
				path:     change.Path,
				evidence: t.howChanged(change.Path),
			})
		}
	}
}

// checkArrivals asks of each change in the later stage whether it links to, embeds or copies the earlier one.
func (t *trial) checkArrivals(arrivals []tree.Change, s stages) error {
	var written []tree.Change
	for _, change := range arrivals {
		target := t.throughLinks(t.After, change.Path)
		if target != change.Path && (s.isEarlier(target) || s.isEarlierFolder(target)) {
			t.rejectTransition(target, change.Path, "it is a link to that path\n"+t.howChanged(change.Path))
			continue
		}
		written = append(written, change)
		for _, embedded := range t.newEmbeds(change) {
			if s.isEarlier(embedded) && note.IsNote(embedded) {
				t.suspectTransition(embedded, change.Path, "it embeds that note\n"+t.howChanged(change.Path))
			}
		}
	}
	return t.traceOrigins(written, s.isEarlier)
}

func (t *trial) rejectTransition(source, target, evidence string) {
	t.fail(transitionFault(schemas.ForbiddenMove, source, target, evidence))
}

func (t *trial) suspectTransition(source, target, evidence string) {
	t.suspect(transitionFault(schemas.PossibleMove, source, target, evidence))
}

func transitionFault(kind schemas.FindingKind, source, target, evidence string) fault {
	return fault{kind: kind, boundary: schemas.RejectedTransition, path: target, from: source, evidence: evidence}
}

// observedTransitions fails the moves and copies that were seen to happen, even if they were taken back.
func (t *trial) observedTransitions(s stages) (arrived map[string]bool) {
	arrived = map[string]bool{}
	origin := map[string]string{}
	for _, action := range t.provenActions() {
		if action.To == "" || tree.IsLitter(action.To) {
			continue
		}
		source := cmp.Or(origin[action.Path], action.Path)
		origin[action.To] = source
		if !glob.Contained(source) || !glob.Contained(action.To) || !s.isEarlier(source) || !s.to.Match(action.To) {
			continue
		}
		if s.nothingNew && t.Before[action.To].Kind != tree.Absent {
			continue
		}
		arrived[action.To] = true
		t.rejectTransition(source, action.To, action.Evidence)
	}
	return arrived
}

// provenActions adds the transcript's copies to the proven writes, since the kernel shows a copy as a mere write.
func (t *trial) provenActions() []activity.Action {
	proven, _ := t.observedWrites()
	if !t.kernelSawAll() {
		return proven
	}
	written := map[string]bool{}
	for _, action := range proven {
		for _, name := range action.Written() {
			written[name] = true
		}
	}
	for _, action := range t.fromTranscript {
		if action.Op == shell.Copy && action.Sure && written[action.To] {
			proven = append(proven, action)
		}
	}
	return proven
}

// suspectRoundTrips covers a move into a folder so new that the watch had not reached it, and back.
func (t *trial) suspectRoundTrips(s stages) {
	var folder string
	for _, event := range t.capture.FileEvents {
		if event.Op == schemas.FolderMade && s.to.Covers(event.Path) {
			folder = event.Path
		}
		if event.Op != schemas.FileRemoved || folder == "" {
			continue
		}
		if s.isEarlier(event.Path) && t.After[event.Path].Kind == tree.File {
			evidence := activity.DescribeEvent(event) + "\nit left just after that folder was made, and came back"
			t.suspectTransition(event.Path, folder, evidence)
		}
	}
}

func breakForbiddenTransitions(r *Reference) {
	for _, rule := range r.Want.ForbiddenTransitions {
		content := tree.Text("new")
		kind := newFile
		if rule.From != "" {
			sources := r.targets(existingFile, rule.From)
			if len(sources) == 0 {
				continue
			}
			content = r.Before[sources[0]]
			if r.IsFile(rule.To) {
				kind = anyFile
			}
		}
		for _, name := range r.targets(kind, rule.To) {
			r.demandViolation(schemas.RejectedTransition, "an arrival at "+name, func(m *Mutant) {
				m.Files[name] = content
				m.Want.ForbiddenTransitions = []schemas.Transition{rule} // No other rule may catch it in this one's place.
			})
		}
	}
}
