package evaluator

import (
	"cmp"
	"path"

	"github.com/vaultgate/migrate/internal/vault/activity"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

func (t *trial) forbiddenTransitions() error {
	for _, transition := range t.want.ForbiddenTransitions {
		// Without from, every other file is in the earlier stage.
		from, to := glob.New(cmp.Or(transition.From, ".")), glob.New(transition.To)
		isEarlier := func(name string) bool { return from.Match(name) && !to.Match(name) && !tree.IsLitter(name) }
		seen := t.observedTransitions(isEarlier, to, transition.From == "")
		var arrivals []tree.Change
		for _, change := range t.changes {
			if !change.IsWrite() || !change.Exists() || seen[change.Path] || !guards(to, change) {
				continue
			}
			target := t.throughLinks(t.After, change.Path)
			switch {
			case transition.From == "" && !change.Existed():
				evidence := t.howChanged(change.Path)
				t.fail(fault{kind: schemas.ForbiddenNewFile, boundary: schemas.RejectedTransition, path: change.Path, evidence: evidence})
			case transition.From == "":
			case target != change.Path && (isEarlier(target) || from.Covers(target) && !to.Match(target)):
				t.rejectTransition(target, change.Path, "it is a link to that path\n"+t.howChanged(change.Path))
			default:
				arrivals = append(arrivals, change)
				for _, embedded := range t.newEmbeds(change) {
					if isEarlier(embedded) && path.Ext(embedded) == ".md" {
						t.suspectTransition(embedded, change.Path, "it embeds that note\n"+t.howChanged(change.Path))
					}
				}
			}
		}
		if err := t.traceOrigins(arrivals, isEarlier); err != nil {
			return err
		}
		t.suspectRoundTrips(isEarlier, to)
		t.suspectGaps(schemas.RejectedTransition)
	}
	return nil
}

func (t *trial) rejectTransition(source, target, evidence string) {
	t.fail(fault{kind: schemas.ForbiddenMove, boundary: schemas.RejectedTransition, path: target, from: source, evidence: evidence})
}

func (t *trial) suspectTransition(source, target, evidence string) {
	t.suspect(fault{kind: schemas.PossibleMove, boundary: schemas.RejectedTransition, path: target, from: source, evidence: evidence})
}

// observedTransitions fails the moves and copies that were seen to happen, even if they were taken back.
func (t *trial) observedTransitions(isEarlier func(string) bool, to glob.Set, onlyNew bool) (arrived map[string]bool) {
	arrived = map[string]bool{}
	origin, made := map[string]string{}, map[string]bool{}
	follow := func(action activity.Action) {
		if action.To == "" || tree.IsLitter(action.To) {
			return
		}
		source := cmp.Or(origin[action.Path], action.Path)
		origin[action.To] = source
		if glob.Contained(source) && glob.Contained(action.To) && isEarlier(source) && to.Match(action.To) &&
			(!onlyNew || t.Before[action.To].Kind == tree.Absent) {
			arrived[action.To] = true
			t.rejectTransition(source, action.To, action.Evidence)
		}
	}
	proven, _ := t.observedWrites()
	for _, action := range proven {
		follow(action)
		for _, name := range action.Written() {
			made[name] = true
		}
	}
	// The kernel shows a copy as a mere write, so here the transcript has the last word.
	for _, action := range t.fromTranscript {
		if t.kernelSawAll() && action.Op == shell.Copy && action.Sure && made[action.To] {
			follow(action)
		}
	}
	return arrived
}

// suspectRoundTrips covers a move into a folder so new that the watch had not reached it, and back.
func (t *trial) suspectRoundTrips(isEarlier func(string) bool, to glob.Set) {
	var folder string
	for _, event := range t.capture.FileEvents {
		switch {
		case event.Op == schemas.FolderMade && to.Covers(event.Path):
			folder = event.Path
		case event.Op == schemas.FileRemoved && folder != "" && isEarlier(event.Path) && t.After[event.Path].Kind == tree.File:
			t.suspectTransition(event.Path, folder, activity.DescribeEvent(event)+"\nit left just after that folder was made, and came back")
		}
	}
}
