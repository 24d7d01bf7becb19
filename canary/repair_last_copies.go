package canary

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// This file keeps a restoring from taking out of the vault what a task moved there from a file that is not put back.

// taken is what a task took out of one file.
type taken struct {
	from string
	// digest is that of the whole file. Sentences holds the words of each sentence that it no longer has.
	digest    string
	sentences [][]string
	// isUnknown means that it was a note of which no copy was kept, so any text may be its.
	isUnknown bool
}

// holdBackLastCopies goes on until no more are held back, since each that is may have lost text of its own.
func (p *restorePlan) holdBackLastCopies() error {
	goesBack := map[string]bool{}
	for _, repair := range p.repairs {
		goesBack[repair.Path] = repair.Obstacle == ""
	}
	for {
		var losses []taken
		for _, change := range p.changes {
			hadText := kindOf(change.Before) == tree.File && !p.isStateOfAnApp(change)
			if goesBack[change.Path] || p.isBack(change) || !hadText {
				continue
			}
			goesBack[change.Path] = true // It need not be looked at again.
			loss, err := p.takenFrom(change)
			if err != nil {
				return err
			}
			losses = append(losses, loss)
		}
		if len(losses) == 0 {
			p.holdBackBlocked()
			return nil
		}
		index := indexLosses(losses)
		for i, repair := range p.repairs {
			if !takesContentAway(repair) {
				continue
			}
			source, err := p.sourceHeldBy(repair, index)
			if err != nil {
				return err
			}
			if source != "" {
				p.repairs[i].Obstacle = "it may hold all that is left of " + source + ", which is not put back"
				goesBack[repair.Path] = false
			}
		}
	}
}

func (p *restorePlan) takenFrom(change schemas.LiveChange) (taken, error) {
	loss := taken{from: change.Path}
	if p.present[change.Path].Digest != change.Before.Digest {
		loss.digest = change.Before.Digest
	}
	if p.lacksCopy(change.Before) {
		loss.isUnknown = note.IsNote(change.Path)
		return loss, nil
	}
	var err error
	loss.sentences, err = sentencesOnlyIn(p.kept(change.Before), p.live[change.Path])
	return loss, err
}

// sourceHeldBy names a file whose bytes or words a repair would remove, if there is one.
func (p *restorePlan) sourceHeldBy(repair Repair, losses lossIndex) (string, error) {
	earlier := tree.Entry{}
	if !p.lacksCopy(repair.to) {
		earlier = p.kept(repair.to)
	}
	removed, err := sentencesOnlyIn(p.live[repair.Path], earlier)
	if err != nil {
		return "", err
	}
	if source := losses.byDigest[repair.from.Digest]; source != "" {
		return source, nil
	}
	words := setOf(slices.Concat(removed...))
	isMissing := func(word string) bool { return !words[word] }
	for _, word := range slices.Sorted(maps.Keys(words)) {
		for _, sentence := range losses.byWord[word] {
			if count(sentence.words, isMissing) <= sentence.mayMiss() {
				return sentence.from, nil
			}
		}
	}
	if len(removed) > 0 {
		return losses.unknown, nil
	}
	return "", nil
}

func count(words []string, counts func(string) bool) (n int) {
	for _, word := range words {
		if counts(word) {
			n++
		}
	}
	return n
}

// lossIndex spares comparing each of thousands of files with each other.
type lossIndex struct {
	byDigest map[string]string
	// byWord has each sentence under one more of its rarest words than it may miss.
	byWord map[string][]lostSentence
	// unknown is a file whose text is not known, if there is one.
	unknown string
}

type lostSentence struct {
	from  string
	words []string
}

// mayMiss is how many of its words may have gone, since it may have been reworded on the way.
func (s lostSentence) mayMiss() int { return len(s.words) / 3 }

func indexLosses(losses []taken) lossIndex {
	index := lossIndex{byDigest: map[string]string{}, byWord: map[string][]lostSentence{}}
	uses := map[string]int{}
	for _, loss := range losses {
		for _, word := range slices.Concat(loss.sentences...) {
			uses[word]++
		}
	}
	for _, loss := range slices.Backward(losses) {
		if loss.digest != "" {
			index.byDigest[loss.digest] = loss.from
		}
		if loss.isUnknown {
			index.unknown = loss.from
		}
		for _, words := range loss.sentences {
			slices.SortFunc(words, func(a, b string) int { return uses[a] - uses[b] })
			sentence := lostSentence{from: loss.from, words: words}
			for _, word := range words[:sentence.mayMiss()+1] {
				index.byWord[word] = append(index.byWord[word], sentence)
			}
		}
	}
	return index
}

// sentencesOnlyIn gives the words of each sentence that one file has and the other lacks.
func sentencesOnlyIn(file, other tree.Entry) ([][]string, error) {
	own, err := sentencesOf(file)
	if err != nil {
		return nil, err
	}
	others, err := sentencesOf(other)
	shared := setOf(others)
	var only [][]string
	for _, sentence := range own {
		if words := strings.Fields(sentence); !shared[sentence] && len(words) > 0 {
			only = append(only, words)
		}
	}
	return only, err
}

// sentencesOf gives each as its words alone. It finds none in a file that is too large, or no text.
func sentencesOf(file tree.Entry) ([]string, error) {
	data, err := file.Bytes()
	if errors.Is(err, tree.ErrTooLarge) {
		return nil, nil
	}
	text := prose.Decode(data)
	if err != nil || strings.Contains(text, "\x00") {
		return nil, err
	}
	var sentences []string
	for _, span := range prose.Sentences(text) {
		sentences = append(sentences, strings.Join(prose.Tokens(text[span.Start:span.End]), " "))
	}
	return sentences, nil
}
