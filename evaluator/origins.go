package evaluator

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// An edited copy keeps many of its source's three-word phrases. Two texts that
// only share a subject, a title or a quoted sentence have far fewer in common.
const (
	phraseWords     = 3
	leastPhrases    = 3
	shortestExcerpt = 40 // A shorter part of a longer source is measured as if it had this many phrases.
	copiedShare     = 0.4
	suspiciousShare = 0.2
)

// stage indexes the files of an earlier stage, as they were and as they are.
type stage struct {
	sources []source
	byBytes map[[sha256.Size]byte]string
	byName  map[string]string
	// byPhrase lists the sources that hold each phrase, by their index.
	byPhrase map[prose.Run][]int
	// common holds the phrases that also stand outside the stage, as a template's do. They show nothing.
	common map[prose.Run]bool
	// gone is a file that left the stage.
	gone string
	oversized
}

type source struct {
	path    string
	phrases int
}

// traceOrigins asks of each file that arrived in a later stage whether it came from the earlier one.
func (t *trial) traceOrigins(arrivals []tree.Change, isEarlier func(string) bool) error {
	if len(arrivals) == 0 {
		return nil
	}
	earlier, err := t.indexStage(isEarlier)
	if err != nil {
		return err
	}
	for _, change := range arrivals {
		if err := t.traceOrigin(change, earlier); err != nil {
			return err
		}
	}
	t.suspectSize(schemas.RejectedTransition, earlier.oversized...)
	return nil
}

// traceOrigin goes from the strongest sign of where a file came from to the weakest.
func (t *trial) traceOrigin(change tree.Change, earlier *stage) error {
	sum, err := change.After.Sum()
	if err != nil {
		return err
	}
	closest, share, err := earlier.closest(change)
	if err != nil {
		return err
	}
	var namesake, gone string
	if !change.Existed() {
		namesake = earlier.byName[glob.Fold(path.Base(change.Path))]
		gone = earlier.gone
	}
	reject := func(source, why string) { t.rejectTransition(source, change.Path, why+"\n"+t.howChanged(change.Path)) }
	suspect := func(source string) { t.suspectTransition(source, change.Path, t.diffBetween(source, change.Path)) }
	switch {
	case earlier.byBytes[sum] != "" && change.After.Kind == tree.File:
		reject(earlier.byBytes[sum], "it has the same bytes")
	case share >= copiedShare:
		reject(closest, fmt.Sprintf("%.0f%% of their phrases are the same", 100*share))
	case namesake != "" && t.After[namesake].Kind == tree.Absent:
		reject(namesake, "it has the same name, and the source is gone")
	case share >= suspiciousShare:
		suspect(closest)
	case namesake != "":
		suspect(namesake)
	case gone != "":
		suspect(gone)
	}
	return nil
}

func (t *trial) indexStage(isEarlier func(string) bool) (*stage, error) {
	s := &stage{
		byBytes:  map[[sha256.Size]byte]string{},
		byName:   map[string]string{},
		byPhrase: map[prose.Run][]int{},
		common:   map[prose.Run]bool{},
	}
	var outside []tree.Entry
	for _, name := range t.Before.Paths() {
		if !isEarlier(name) {
			outside = append(outside, t.Before[name])
			continue
		}
		gone := t.After[name].Kind == tree.Absent
		if err := s.add(name, t.Before[name], gone); err != nil {
			return nil, err
		}
	}
	for _, change := range t.changes {
		if !isEarlier(change.Path) {
			continue
		}
		if err := s.add(change.Path, change.After, false); err != nil {
			return nil, err
		}
	}
	for _, entry := range outside {
		if err := scan(entry, phraseWords, s.markCommon); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// markCommon takes a phrase that also stands outside the stage out of the index.
func (s *stage) markCommon(run prose.Run) {
	for _, i := range s.byPhrase[run] {
		s.sources[i].phrases--
		s.common[run] = true
	}
	delete(s.byPhrase, run)
}

func (s *stage) add(name string, entry tree.Entry, gone bool) error {
	if entry.Kind != tree.File {
		return nil
	}
	sum, err := entry.Sum()
	if err != nil {
		return err
	}
	if sum != sha256.Sum256(nil) || gone { // Any two empty files have the same bytes.
		s.byBytes[sum] = cmp.Or(s.byBytes[sum], name)
	}
	if base := glob.Fold(path.Base(name)); gone || s.byName[base] == "" {
		s.byName[base] = name
	}
	if gone {
		s.gone = name
	}
	i := len(s.sources)
	s.sources = append(s.sources, source{path: name})
	return s.index(name, entry, phraseWords, func(run prose.Run) {
		if holders := s.byPhrase[run]; len(holders) == 0 || holders[len(holders)-1] != i {
			s.byPhrase[run] = append(holders, i)
			s.sources[i].phrases++
		}
	})
}

// closest finds the source that shares the most with what a change added, as a share of the shorter of the two.
func (s *stage) closest(change tree.Change) (name string, share float64, err error) {
	added, err := s.addedPhrases(change)
	if err != nil {
		return "", 0, err
	}
	shared := make([]int, len(s.sources))
	for run := range added {
		for _, i := range s.byPhrase[run] {
			shared[i]++
		}
	}
	for i, source := range slices.Backward(s.sources) {
		shorter := min(source.phrases, max(len(added), shortestExcerpt))
		itsShare := float64(shared[i]) / float64(shorter)
		if shared[i] >= leastPhrases && itsShare >= share {
			name = source.path
			share = itsShare
		}
	}
	return name, share, nil
}

// addedPhrases gives the phrases that a file has gained, less the common ones.
func (s *stage) addedPhrases(change tree.Change) (map[prose.Run]bool, error) {
	added := map[prose.Run]bool{}
	err := s.index(change.Path, change.After, phraseWords, func(run prose.Run) {
		if !s.common[run] {
			added[run] = true
		}
	})
	if err != nil {
		return nil, err
	}
	err = scan(change.Before, phraseWords, func(run prose.Run) { delete(added, run) })
	return added, err
}
