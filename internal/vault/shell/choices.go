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
	var choices []string
	for _, value := range values {
		choices = append(choices, l.choicesFor(value)...)
	}
	if len(choices) == 0 {
		return unknown
	}
	slices.Sort(choices)
	l.choices = append(l.choices, slices.Compact(choices))
	return choiceMark + strconv.Itoa(len(l.choices)-1) + "}"
}

// choicesFor lists the known words that a word may be. A known word is its own only choice.
func (l *lineState) choicesFor(word string) []string {
	if known(word) {
		return []string{word}
	}
	mark := markedChoice.FindStringSubmatch(word)
	if mark == nil {
		return nil
	}
	i, err := strconv.Atoi(mark[1])
	if err != nil || i >= len(l.choices) { // The mark may come from a file that an earlier line wrote.
		return nil
	}
	var words []string
	for _, value := range l.choices[i] {
		if !l.spend(1 + (len(word)+len(value))/bytesPerUnit) {
			return nil
		}
		words = append(words, strings.Replace(word, mark[0], value, 1))
	}
	return slices.DeleteFunc(words, func(word string) bool { return !known(word) })
}

// valuesOf gives a list's items, or the one value of any other variable that is set.
func valuesOf(v expand.Variable) []string {
	if v.Kind == expand.String {
		return []string{v.Str}
	}
	return v.List
}
