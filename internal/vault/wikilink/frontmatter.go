package wikilink

import (
	"bytes"
	"strings"
)

// Split returns a note's front matter, without its fences, and its body. A byte order mark is dropped.
func Split(note []byte) (front, body []byte) {
	note = bytes.TrimPrefix(note, []byte("\ufeff"))
	isFence := func(line []byte) bool { return string(bytes.TrimRight(line, " \t\r\n")) == "---" }
	first, rest, _ := bytes.Cut(note, []byte("\n"))
	if !isFence(first) {
		return nil, note
	}
	end := 0
	for line := range bytes.Lines(rest) {
		if isFence(line) {
			return rest[:end], rest[end+len(line):]
		}
		end += len(line)
	}
	return nil, note
}

// propertyLinks finds the quoted values that are one wikilink. Unquoted, YAML reads it as a nested list.
func propertyLinks(front string) []Link {
	var links []Link
	for line := range strings.Lines(front) {
		for _, value := range quotedValues(line) {
			link, ok := wikilinkAt(value)
			if ok && link.Text == value {
				links = append(links, link)
			}
		}
	}
	return links
}

// quotedValues lists what stands in quotes on a line of YAML, before any comment.
func quotedValues(line string) []string {
	var values []string
	for {
		i := strings.IndexAny(line, `"'#`)
		if i < 0 {
			return values
		}
		mark := line[i : i+1]
		insideWord := i > 0 && !strings.Contains(" \t[,", line[i-1:i])
		line = line[i+1:]
		if insideWord {
			continue
		}
		if mark == "#" {
			return values
		}
		value, rest, _ := strings.Cut(line, mark)
		values = append(values, value)
		line = rest
	}
}
