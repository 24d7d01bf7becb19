package shell

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
)

// This file keeps what a variable may hold when its value cannot be worked out. A file that is among those values
// then gets a Mention where the variable is used, and its reading does not pass unseen.

// choiceMark stands for one of some values. An index into lineState.choices and a closing brace follow it.
const choiceMark = unknown + "{"

var markedChoice = regexp.MustCompile(regexp.QuoteMeta(choiceMark) + `(\d+)\}`)

// oneOf gives unknown text that may be any of the values, or something else.
func (l *lineState) oneOf(values ...string) string {
	if !l.spend(len(values) / bytesPerUnit) {
		return unknown
	}
	l.choices = append(l.choices, values)
	return choiceMark + strconv.Itoa(len(l.choices)-1) + "}"
}

// A loop can double a variable's choices on each turn, so only this many are tried.
const mostChoices = 200

// choicesFor lists the known words that a word may be. A known word is its own only choice.
func (l *lineState) choicesFor(word string) (words []string) {
	tried := []string{word}
	for i := 0; i < len(tried); i++ {
		next := tried[i]
		if known(next) {
			words = append(words, next)
			continue
		}
		mark, values := l.firstChoiceIn(next)
		for _, value := range values[:min(len(values), mostChoices-len(tried))] {
			if l.spend((len(next) + len(value)) / bytesPerUnit) {
				tried = append(tried, strings.Replace(next, mark, value, 1))
			}
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// firstChoiceIn gives a word's first mark, and the values for which it stands.
func (l *lineState) firstChoiceIn(word string) (mark string, values []string) {
	match := markedChoice.FindStringSubmatch(word)
	if match == nil {
		return "", nil
	}
	i, err := strconv.Atoi(match[1])
	if err != nil || i >= len(l.choices) { // The mark may come from a file that an earlier line wrote.
		return "", nil
	}
	return match[0], l.choices[i]
}

// valuesOf gives a list's items, or the one value of any other variable that is set.
func valuesOf(v expand.Variable) []string {
	if v.Kind == expand.String {
		return []string{v.Str}
	}
	return v.List
}
