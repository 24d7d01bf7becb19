package patch

import (
	"slices"
	"strings"
)

// A hunk replaces one run of lines.
type hunk struct {
	// anchor is the text after its @@: a line that comes somewhere before it.
	anchor   string
	old, new []string
	// context maps each unchanged line's place in new to its place in old.
	context map[int]int
	atEnd   bool
}

// Apply gives the file's text after the patch, as Codex would leave it. It fails if a hunk's lines are not found.
func (f File) Apply(text string) (after string, ok bool) {
	if f.Action != Update {
		return f.Added(), true
	}
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	var result, appended []string
	done, from := 0, 0
	for _, h := range f.hunks() {
		if h.anchor != "" {
			from = find(lines, []string{h.anchor}, from) + 1
			if from == 0 {
				return "", false
			}
		}
		if len(h.old) == 0 { // With no lines to go by it lands at the end, whatever its anchor.
			appended = append(appended, h.new...)
			continue
		}
		at := h.locate(lines, from)
		if at < 0 {
			return "", false
		}
		h.keepContext(lines[at : at+len(h.old)])
		result = append(append(result, lines[done:at]...), h.new...)
		done = at + len(h.old)
		from = done
	}
	return strings.Join(slices.Concat(result, lines[done:], appended), "\n") + "\n", true
}

func (f File) hunks() []*hunk {
	h := &hunk{context: map[int]int{}}
	hunks := []*hunk{h}
	for _, line := range f.Lines {
		line = strings.TrimRight(line, "\r\n")
		switch {
		case strings.HasPrefix(line, "@@"):
			h = &hunk{anchor: strings.TrimSpace(line[len("@@"):]), context: map[int]int{}}
			hunks = append(hunks, h)
		case strings.HasPrefix(line, "+"):
			h.new = append(h.new, line[1:])
		case strings.HasPrefix(line, "-"):
			h.old = append(h.old, line[1:])
		default: // An empty line of context may have lost its leading space.
			h.context[len(h.new)] = len(h.old)
			h.old = append(h.old, strings.TrimPrefix(line, " "))
			h.new = append(h.new, strings.TrimPrefix(line, " "))
		}
	}
	h.atEnd = f.AtEnd
	return hunks
}

// keepContext spells the unchanged lines as the file does, since they may have matched only loosely.
func (h *hunk) keepContext(found []string) {
	for inNew, inOld := range h.context {
		if inOld < len(found) {
			h.new[inNew] = found[inOld]
		}
	}
}

// locate finds the hunk's old lines. A last blank one may stand only for the file's final line end, and is dropped.
func (h *hunk) locate(lines []string, from int) int {
	if h.atEnd {
		// Blank lines may close the file, and the hunk is then looked for as any other is.
		if at := find(lines, h.old, max(from, len(lines)-len(h.old))); at >= 0 {
			return at
		}
	}
	at := find(lines, h.old, from)
	last := len(h.old) - 1
	if at >= 0 || last == 0 || h.old[last] != "" {
		return at
	}
	h.old = h.old[:last]
	return find(lines, h.old, from)
}

// plainPunctuation is for a patch that has plain quotes, dashes and spaces where the file has a typesetter's.
var plainPunctuation = strings.NewReplacer(
	"‘", "'", "’", "'", "“", `"`, "”", `"`, "‐", "-", "‑", "-", "‒", "-", "–", "-", "—", "-", "−", "-", "\u00a0", " ")

// find gives the first place of a run of lines, or -1. Like Codex, it looks less strictly each time that it finds none.
func find(lines, run []string, from int) int {
	exactly := func(a, b string) bool { return a == b }
	loosely := func(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }
	anyEnd := func(a, b string) bool { return strings.TrimRight(a, " \t\r") == strings.TrimRight(b, " \t\r") }
	plainly := func(a, b string) bool { return loosely(plainPunctuation.Replace(a), plainPunctuation.Replace(b)) }
	for _, same := range []func(a, b string) bool{exactly, anyEnd, loosely, plainly} {
		for at := from; at+len(run) <= len(lines); at++ {
			if slices.EqualFunc(lines[at:at+len(run)], run, same) {
				return at
			}
		}
	}
	return -1
}
