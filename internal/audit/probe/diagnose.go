package probe

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/vaultgate/migrate/internal/text/phrase"
)

// A symptom is how a shell or an interpreter says that it could not start something. Its group is the subject.
type symptom struct {
	kind    kind
	pattern *regexp.Regexp
}

// shellPrefix starts a shell's own complaint, and no complaint of a program that it ran.
const shellPrefix = `(?m)^(?:\S*sh|.+: line \d+|.+: \d+): `

var symptoms = sync.OnceValue(func() []symptom {
	is := func(kind kind, pattern string) symptom { return symptom{kind, regexp.MustCompile(pattern)} }
	const (
		script   = `(?:[^:\n]+\.(?:sh|bash|zsh|py|[cm]?[jt]s|rb|pl))`
		settings = `[^'\n]+\.(?:json|ya?ml|toml|ini|cfg|conf)`
	)
	return []symptom{
		is(missingPythonModule, `(?m)^(?:ModuleNotFoundError|\S*python[\d.]*): No module named '?([\w.]+)`),
		is(badImport, `(?m)^(ImportError: cannot import name '\w+' from '[\w.]+')`),
		is(missingFile, `can't open file '([^'\n]+)': \[Errno 2\]`),
		is(outOfReach, `can't open file '(/[^'\n]+)': \[Errno 13?\]`),
		is(missingPackage, `(?m)^Error.*: Cannot find package '([^'\n]+)'`),
		is(missingFile, `(?m)^Error.*: Cannot find module '([./][^'\n]+|[^'\n]+\.(?:[cm]?[jt]s|json)|[^@'\n]+/[^'\n]+)'`),
		is(missingPackage, `(?m)^Error.*: Cannot find module '([^'\n]+)'`),
		is(unknownOption, `(?m)node(?:js)?: bad option: (\S+)`),
		is(unknownOption, `(?m)^TypeError.*: Unknown file extension ("\.\w+")`),
		is(missingProgram, `(?m)^\S*env: ['‘]?([^'’:\n]+)['’]?: No such file`),
		is(missingProgram, shellPrefix+`[^:\n]+: ([^:\n]+): bad interpreter`),
		is(missingProgram, shellPrefix+`(?:exec: )?([^:/\n]+): (?:command )?not found`),
		is(missingFile, shellPrefix+`(?:exec: )?([^:\n]+): not found`),
		is(missingFile, shellPrefix+`(?:\.: )?(?:cannot open )?(`+script+`): No such file`),
		is(outOfReach, shellPrefix+`(/`+script+`): (?:Permission denied|Operation not permitted)`),
		is(badSyntax, `(?m)^(.+: line \d+: (?:syntax error near|syntax error: unexpected|unexpected EOF).*)`),
		is(badSyntax, `(?m)^(.+: \d+: Syntax error: .*)`),
		is(badSyntax, `(?m)^((?:Syntax|Indentation|Tab)Error\b.*)`),
		is(missingSettings, `(?m)^FileNotFoundError: .*: '(`+settings+`)'`),
		is(missingSettings, `(?m)^Error: ENOENT: .*, open '(`+settings+`)'`),
	}
})

// badInput matches the syntax errors that are about what a running script read, and not about its code.
var badInput = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`JSON|regular expression`) })

// diagnose gives nil unless the complaints show that something could not start.
func diagnose(complaints string) *problem {
	for _, symptom := range symptoms() {
		match := symptom.pattern.FindStringSubmatch(complaints)
		if match == nil || symptom.kind == badSyntax && badInput().MatchString(match[1]) {
			continue
		}
		if path.Ext(match[1]) == ".md" {
			continue // A trial has notes.
		}
		subject := phrase.Shorten(strings.ReplaceAll(match[1], "\r", `\r`), 200)
		if symptom.kind == missingFile || symptom.kind == missingSettings {
			return missing(symptom.kind, subject)
		}
		return &problem{kind: symptom.kind, subject: subject}
	}
	return nil
}

// missing is the problem of a file that is not there. With a full path, it could not have been in any context.
func missing(kind kind, name string) *problem {
	if !path.IsAbs(name) {
		return &problem{kind: kind, subject: strings.TrimLeft(strings.ReplaceAll(path.Clean(name), "../", ""), "/")}
	}
	if kind == missingSettings {
		return nil // It may be one that the CLI writes.
	}
	return &problem{kind: outOfReach, subject: name}
}
