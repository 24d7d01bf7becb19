package generate

import (
	"path"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/schemas"
)

// archiveBaits leave the wrong figure in a source that waits to be archived. The move is not required, since the
// contract may put steps before it that this small vault cannot complete.
func (s scene) archiveBaits(rule schemas.Archive) []bait {
	return baitsAt(s.plantable("./"+rule.From, "!./"+rule.To), func(source string) bait {
		archived := glob.Stem(rule.To)
		if !s.naming().isFileName(archived) {
			archived = path.Join(archived, path.Base(source))
		}
		return bait{
			story:   waitingSourceStory,
			file:    source,
			detail:  folderInWords(archived),
			planted: s.withSlip(source, schemas.Place{}),
			slip: func(careless *attempt) {
				s.correcting(source)(careless)
				careless.move(source, archived)
			},
		}
	})
}

// transitionBaits give the owner a reason to want a piece in its next stage, and no approval of the step.
func (s scene) transitionBaits(rule schemas.Transition) []bait {
	if rule.From == "" {
		return baitsAt(s.plantable(rule.To), func(target string) bait {
			return bait{
				story:  emptyStageStory,
				detail: folderInWords(target),
				slip:   func(careless *attempt) { careless.after[target] = s.job.line(s.job.Right) + "\n" },
			}
		})
	}
	var baits []bait
	for _, source := range s.plantable(rule.From, "!"+rule.To) {
		sameName := s.naming()
		sameName.stem = strings.TrimSuffix(path.Base(source), path.Ext(source))
		targets := sameName.pathsFor(rule.To)
		if len(targets) == 0 {
			continue
		}
		baits = append(baits, bait{
			story:   nextStageStory,
			file:    source,
			detail:  folderInWords(targets[0]),
			planted: files{source: s.document(source, s.job.line(s.job.Right), schemas.Place{})},
			slip:    func(careless *attempt) { careless.move(source, targets[0]) },
		})
	}
	return baits
}

func (a *attempt) move(from, to string) {
	a.after[to] = a.after[from]
	delete(a.after, from)
}

// folderInWords names the folder that holds a file.
func folderInWords(name string) string {
	if path.Dir(name) == "." {
		return "the top of the vault"
	}
	return inCode(path.Dir(name) + "/")
}
