package wikilink

import "strings"

// propertyLinks finds the quoted values that are one link, of either kind. Unquoted, YAML reads it as a list.
func propertyLinks(front string) []Link {
	var links []Link
	for line := range strings.Lines(front) {
		for _, value := range quotedValues(line) {
			spans := Spans(value)
			if len(spans) == 1 && strings.TrimPrefix(value, "!") == spans[0].Text {
				spans[0].Text = value
				links = append(links, spans[0].Link)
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
