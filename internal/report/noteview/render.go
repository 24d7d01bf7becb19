package noteview

import (
	"fmt"
	"html/template"

	"github.com/vaultgate/migrate/internal/text/phrase"
)

// A Renderer renders the notes of one page. What it folds away it stores once, however many trials show that note.
type Renderer struct {
	// Stored must be put on the page, since each fold leads to one of them.
	Stored []Stored
	// Size is the number of bytes rendered so far, those of Stored included.
	Size int
	idOf map[storeKey]string
}

// Stored is the whole of a text, without marks. Each of its blocks is a p or a tr element.
type Stored struct {
	ID   string
	HTML template.HTML
}

type storeKey struct {
	source     string
	isMarkdown bool
}

// Render shows what differs, and folds away long stretches that do not.
func (r *Renderer) Render(v Versions) template.HTML {
	var w writer
	for _, s := range fold(v.lines(), v.Before == nil) {
		if s.isFolded {
			w.closeTo(0)
			w.WriteString(r.foldOf(s.lines, v))
			continue
		}
		for _, l := range s.lines {
			w.writeLine(l)
		}
	}
	return r.finish(&w)
}

func (r *Renderer) finish(w *writer) template.HTML {
	w.closeTo(0)
	r.Size += w.Len()
	return template.HTML(w.String())
}

// foldOf links to the stored text. The page's script puts the blocks from first to last in the link's place.
func (r *Renderer) foldOf(lines []line, v Versions) string {
	count := 0
	for _, l := range lines {
		count += l.lineCount()
	}
	class := "fold"
	noun := "unchanged line"
	switch {
	case lines[0].state == removed:
		class = "fold gone"
		noun = "more removed line"
	case v.Before == nil:
		noun = "more line"
	}
	const format = `<a class="%s" href="#%s" data-first="%d" data-last="%d">Show %s</a>`
	first := lines[0].stored
	last := lines[len(lines)-1].stored
	return fmt.Sprintf(format, class, r.store(v.foldsInto()), first.index, last.index, phrase.Count(count, noun))
}

func (r *Renderer) store(text *Text) (id string) {
	key := storeKey{source: text.source, isMarkdown: text.isMarkdown}
	if known, found := r.idOf[key]; found {
		return known
	}
	var w writer
	for _, b := range text.blocks {
		w.writeLine(line{block: b})
	}
	id = fmt.Sprintf("note-%d", len(r.Stored)+1)
	r.Stored = append(r.Stored, Stored{ID: id, HTML: r.finish(&w)})
	if r.idOf == nil {
		r.idOf = map[storeKey]string{}
	}
	r.idOf[key] = id
	return id
}
