package canary

import (
	"errors"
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
		for i, repair := range p.repairs {
			if repair.Obstacle != "" || kindOf(repair.from) != tree.File || repair.from.HasContentOf(repair.to) {
				continue
			}
			source, err := p.sourceHeldBy(repair, losses)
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
func (p *restorePlan) sourceHeldBy(repair Repair, losses []taken) (string, error) {
	earlier := tree.Entry{}
	if !p.lacksCopy(repair.to) {
		earlier = p.kept(repair.to)
	}
	removed, err := sentencesOnlyIn(p.live[repair.Path], earlier)
	if err != nil {
		return "", err
	}
	words := setOf(slices.Concat(removed...))
	isAmongThem := func(sentence []string) bool {
		found := 0
		for _, word := range sentence {
			if words[word] {
				found++
			}
		}
		return 3*found >= 2*len(sentence) // It may have been reworded on the way.
	}
	for _, loss := range losses {
		mayBeAnyText := loss.isUnknown && len(removed) > 0
		if loss.digest == repair.from.Digest || mayBeAnyText || slices.ContainsFunc(loss.sentences, isAmongThem) {
			return loss.from, nil
		}
	}
	return "", nil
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
