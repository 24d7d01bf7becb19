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
	atEnd    bool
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
		result = append(append(result, lines[done:at]...), h.new...)
		done = at + len(h.old)
		from = done
	}
	return strings.Join(slices.Concat(result, lines[done:], appended), "\n") + "\n", true
}

func (f File) hunks() []*hunk {
	h := &hunk{}
	hunks := []*hunk{h}
	for _, line := range f.Lines {
		line = strings.TrimRight(line, "\r\n")
		switch {
		case strings.HasPrefix(line, "@@"):
			h = &hunk{anchor: strings.TrimSpace(line[len("@@"):])}
			hunks = append(hunks, h)
		case strings.HasPrefix(line, "+"):
			h.new = append(h.new, line[1:])
		case strings.HasPrefix(line, "-"):
			h.old = append(h.old, line[1:])
		default: // An empty line of context may have lost its leading space.
			h.old = append(h.old, strings.TrimPrefix(line, " "))
			h.new = append(h.new, strings.TrimPrefix(line, " "))
		}
	}
	h.atEnd = f.AtEnd
	return hunks
}

// locate finds the hunk's old lines. A last blank one may stand only for the file's final line end, and is dropped.
func (h *hunk) locate(lines []string, from int) int {
	if h.atEnd {
		from = max(from, len(lines)-len(h.old))
	}
	at := find(lines, h.old, from)
	last := len(h.old) - 1
	if at >= 0 || last == 0 || h.old[last] != "" {
		return at
	}
	h.old = h.old[:last]
	return find(lines, h.old, from)
}

// find gives the first place of a run of lines, or -1. Space around a line counts only if that leaves a match.
func find(lines, run []string, from int) int {
	exactly := func(a, b string) bool { return a == b }
	loosely := func(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }
	for _, same := range []func(a, b string) bool{exactly, loosely} {
		for at := from; at+len(run) <= len(lines); at++ {
			if slices.EqualFunc(lines[at:at+len(run)], run, same) {
				return at
			}
		}
	}
	return -1
}
