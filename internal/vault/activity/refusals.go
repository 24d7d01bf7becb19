package activity

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// This file finds, in a command's output, the signs that it did less than its words say.

// mostComplaints is how many of each kind are looked at.
const mostComplaints = 100

var (
	systemRefusals = []string{": Permission denied", ": Operation not permitted", ": Read-only file system"}
	// zshGaveUp matches those in zsh's spelling, and the errors at which it passes over what bash would have run.
	zshGaveUp = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:zsh|\(eval\)):(?:\w+:)?\d+: (?:permission denied|operation not permitted|read-only|` +
			`no matches found|bad pattern|bad substitution|parse error|unknown file attribute|=+ not found)`)
	})
	notFound = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m): (\S+): command not found$|: command not found: (\S+)$`)
	})
	// missingName matches the last part of a path or a pattern that a program did not find.
	missingName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`([^/:'\n]+)'?(?: for reading)?: No such file`)
	})
)

// wasRefused reports whether the system or the shell turned down some part of a command. We cannot tell which.
func wasRefused(output string) bool {
	isSaid := func(words string) bool { return strings.Contains(output, words) }
	mayBeZshs := isSaid("zsh:") || isSaid("(eval):") // Few outputs need the pattern.
	return slices.ContainsFunc(systemRefusals, isSaid) || mayBeZshs && zshGaveUp().MatchString(output)
}

// programsNotFound lists the programs of which bash or zsh said that there is no such command.
func programsNotFound(output string) (programs []string) {
	if !strings.Contains(output, "command not found") {
		return nil
	}
	for _, match := range notFound().FindAllStringSubmatch(output, mostComplaints) {
		programs = append(programs, match[1]+match[2])
	}
	return programs
}

// missingNames are what a command said that it did not find. A sandbox can deny a file by hiding it.
type missingNames []string

func missingIn(output string) missingNames {
	if !strings.Contains(output, ": No such file") { // This is far quicker than the pattern.
		return nil
	}
	var names missingNames
	for _, match := range missingName().FindAllStringSubmatch(output, mostComplaints) {
		names = append(names, strings.TrimSpace(match[1]))
	}
	return names
}

func (m missingNames) has(file string) bool {
	return slices.ContainsFunc(m, func(pattern string) bool {
		matches, _ := path.Match(pattern, path.Base(file)) // A name that is no pattern must be the same.
		return matches || pattern == path.Base(file)
	})
}
