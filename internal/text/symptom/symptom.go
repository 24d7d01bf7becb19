// Package symptom tells from what a hook or a tool printed that it could not start. It runs nothing.
// One that warns, refuses or misses a note has started.
package symptom

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Kind is the sort of thing that kept a program from starting.
type Kind int

// The kinds of cause.
const (
	MissingFile Kind = iota
	// MissingSettings is a file that a script opens once it has started.
	MissingSettings
	MissingProgram
	MissingPythonModule
	MissingPackage
	UnknownOption
	BadSyntax
	BadImport
	OutOfReach
	// Other is told only by its line.
	Other
)

// Cause is why something could not start.
type Cause struct {
	Kind Kind
	// Subject is the thing that is missing, or else the complaint. Line is the one that shows it.
	Subject, Line string
}

// A symptom is how a shell or an interpreter says that it could not start something. Its group is the subject.
type symptom struct {
	kind    Kind
	pattern *regexp.Regexp
	// fits says whether it counts after that exit code.
	fits func(exitCode *int) bool
}

// A hook refuses a call with this exit code. Python and the shells use it too, for a script that they cannot read.
const refusingExit = 2

func always(*int) bool { return true }

// unlessRefusing is there because a refusal may quote what the agent's own script printed.
func unlessRefusing(exitCode *int) bool { return exitCode == nil || *exitCode != refusingExit }

func ifShellGaveUp(exitCode *int) bool {
	return exitCode != nil && slices.Contains([]int{126, 127}, *exitCode)
}

var symptoms = sync.OnceValue(func() []symptom {
	is := func(kind Kind, fits func(*int) bool, pattern string) symptom {
		return symptom{kind, regexp.MustCompile(`(?m)^` + pattern + `.*`), fits}
	}
	const (
		// shell starts a shell's own complaint, and no complaint of a program that it ran.
		shell    = `(?:\S*sh|.+: line \d+|.+: \d+): `
		zsh      = `\S*sh:\d+: `
		script   = `(?:[^:\n]+\.(?:sh|bash|zsh|py|[cm]?[jt]s|rb|pl))`
		settings = `[^'\n]+\.(?:json|ya?ml|toml|ini|cfg|conf)`
		noModule = `[eE]rror.*: Cannot find module `
	)
	return []symptom{
		is(MissingPythonModule, unlessRefusing, `(?:ModuleNotFoundError|ImportError|\S*[pP]ython[\d.]*): `+
			`No module named '?([\w.]+)`),
		is(BadImport, unlessRefusing, `(ImportError: cannot import name '\w+' from '[\w.]+')`),
		is(MissingFile, always, `.*can't open file '([^'\n]+)': \[Errno 2\]`),
		is(OutOfReach, always, `.*can't open file '(/[^'\n]+)': \[Errno 13?\]`),
		is(MissingPackage, unlessRefusing, `[eE]rror.*: Cannot find package '([^'\n]+)'`),
		is(MissingFile, unlessRefusing, noModule+`'([./][^'\n]+|[^'\n]+\.(?:[cm]?[jt]s|json)|[^@'\n]+/[^'\n]+)'`),
		is(MissingPackage, unlessRefusing, noModule+`'([^'\n]+)'`),
		is(UnknownOption, unlessRefusing, `.*node(?:js)?: bad option: (\S+)`),
		is(UnknownOption, unlessRefusing, `TypeError.*: Unknown file extension ("\.\w+")`),
		is(MissingProgram, unlessRefusing, `\S*env: ['‘]?([^'’:\n]+)['’]?: No such file`),
		is(MissingProgram, unlessRefusing, shell+`[^:\n]+: ([^:\n]+): bad interpreter`),
		is(MissingProgram, unlessRefusing, shell+`(?:exec: )?([^:/\n]+): (?:command )?not found`),
		is(MissingProgram, unlessRefusing, zsh+`command not found: (.+)`),
		is(MissingFile, unlessRefusing, shell+`(?:exec: )?([^:\n]+): not found`),
		is(MissingFile, always, shell+`(?:\.: )?(?:cannot open )?(`+script+`): No such file`),
		is(MissingFile, always, `\S*sh: 0: (?:[cC]annot|[cC]an't) open ([^:\n]+)`),
		is(MissingFile, always, `Can't open perl script "([^"\n]+)"`),
		is(OutOfReach, unlessRefusing, shell+`(/`+script+`): (?:Permission denied|Operation not permitted)`),
		is(BadSyntax, always, `(.+: line \d+: (?:syntax error near|syntax error: unexpected|unexpected EOF).*)`),
		is(BadSyntax, always, `(.+: \d+: Syntax error: .*|\S+:\d+: parse error.*)`),
		is(BadSyntax, unlessRefusing, `((?:Syntax|Indentation|Tab)Error\b.*)`),
		is(Other, always, `(error: Failed to spawn: .*)`),
		is(Other, unlessRefusing, `(`+shell+script+`: Permission denied|[eE]rror.*: Module not found .*|`+
			`.*\(LoadError\)|Can't locate \S+ in @INC.*|Could not open input file: .*)`),
		// Claude Code says so of a hook that it could not start or reach.
		is(Other, unlessRefusing, `(Error occurred while executing hook command: .*|(?:connect|getaddrinfo) E[A-Z_]+.*)`),
		is(Other, unlessRefusing, `((?:bwrap|sandbox-exec): .*)`),
		is(Other, ifShellGaveUp, `(.*: .*(?:not found|[nN]o such file|[pP]ermission denied|not permitted|`+
			`bad interpreter|cannot execute|can't open input file|[iI]s a directory|[eE]xec format error).*)`),
		is(MissingSettings, always, `FileNotFoundError: .*: '(`+settings+`)'`),
		is(MissingSettings, always, `Error: ENOENT: .*, open '(`+settings+`)'`),
	}
})

var (
	// aboutNote matches a line that names a note or a link, as a hook's own findings do.
	aboutNote = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\.md([^\w./]|$)|\[\[.*\]\]`) })
	// badInput matches the syntax errors that are about what a running script read, and not about its code.
	badInput = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`JSON|YAML|regular expression`) })
)

// Find gives nil unless the complaints show that something could not start. The exit code is nil if it is not known.
func Find(exitCode *int, complaints string) *Cause {
	for _, symptom := range symptoms() {
		if !symptom.fits(exitCode) {
			continue
		}
		for _, match := range symptom.pattern.FindAllStringSubmatch(complaints, -1) {
			line := strings.TrimSpace(match[0])
			isAboutInput := aboutNote().MatchString(line) || symptom.kind == BadSyntax && badInput().MatchString(line)
			if !isAboutInput {
				return &Cause{Kind: symptom.kind, Subject: match[1], Line: line}
			}
		}
	}
	return nil
}
