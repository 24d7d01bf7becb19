package probe

import (
	"context"
	_ "embed" // for the program that inspects Python
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/text/symptom"
)

// A language is one whose scripts can be inspected without being run.
type language struct {
	// name is also its usual interpreter.
	name       string
	programs   []string
	extensions []string
	// plainOptions start the options that take no word after them, and load no code.
	plainOptions []string
}

const (
	python = "python3"
	node   = "node"
	bash   = "bash"
)

var languages = []language{
	{python, []string{"python"}, []string{".py"}, []string{"-u", "-B", "-O"}},
	{bash, []string{"bash", "sh", "dash", "zsh", "ksh"}, []string{".sh", ".bash"}, []string{"-e", "-u", "-x"}},
	{
		node, []string{"node", "nodejs"}, []string{".js", ".mjs", ".cjs", ".ts", ".mts", ".cts"},
		[]string{"--no-", "--disable-warning=", "--experimental-strip-types", "--experimental-transform-types"},
	},
}

func languageOf(program string) language {
	name := strings.TrimRight(path.Base(program), "0123456789.")
	for _, known := range languages {
		if slices.Contains(known.programs, name) {
			return known
		}
	}
	return language{}
}

func (l language) isPlainOption(word string) bool {
	return slices.ContainsFunc(l.plainOptions, func(option string) bool {
		return word == option || strings.HasPrefix(option, "--") && strings.HasPrefix(word, option)
	})
}

// interpreterOf gives the words of a script's first line, or else the usual interpreter for its name.
func (p prober) interpreterOf(script string) []string {
	firstLine, _, _ := strings.Cut(textThroughLinks(p.files, script), "\n")
	if line, isShebang := strings.CutPrefix(firstLine, "#!"); isShebang {
		words := strings.Fields(line)
		for len(words) > 0 && (path.Base(words[0]) == "env" || words[0][0] == '-' || strings.Contains(words[0], "=")) {
			words = words[1:]
		}
		return words
	}
	for _, known := range languages {
		if slices.Contains(known.extensions, path.Ext(script)) {
			return []string{known.name}
		}
	}
	return nil
}

// checkTool inspects a script that the contract names. In a sandbox, it also loads one that keeps its work for main.
func (p prober) checkTool(ctx context.Context, script string) (*problem, error) {
	interpreter := p.interpreterOf(script)
	found, err := p.inspectScript(ctx, interpreter, script)
	if found != nil || err != nil || len(interpreter) == 0 {
		return found, err
	}
	hasMain := languageOf(interpreter[0]).name == python && strings.Contains(textThroughLinks(p.files, script), "__main__")
	if !hasMain || !p.mayRunCode() {
		return nil, nil
	}
	const load = `import os, runpy, sys; sys.argv = sys.argv[1:]; ` +
		`sys.path.insert(0, os.path.dirname(os.path.realpath(sys.argv[0]))); runpy.run_path(sys.argv[0])`
	return p.runAndDiagnose(ctx, commandLine(interpreter[0], "-c", load, script), runLimit)
}

//go:embed inspect.py
var inspectPython string

// inspectScript looks at a script's interpreter, syntax and imports. None of the script's code is run.
func (p prober) inspectScript(ctx context.Context, interpreter []string, script string) (*problem, error) {
	if len(interpreter) == 0 {
		return nil, nil
	}
	program := interpreter[0]
	if strings.Contains(program, "/") && !path.IsAbs(program) {
		return p.findFile(program), nil // It is the vault's own, so it is not run either.
	}
	if found := p.findProgram(program); found != nil {
		return found, nil
	}
	script = fixtures.ThroughLinks(p.files, script)
	switch language := languageOf(program); language.name {
	case python:
		// With -I, no file of the vault can stand in for one of Python's own.
		return p.runAndDiagnose(ctx, commandLine(program, "-I", "-c", inspectPython, script), inspectionLimit)
	case node:
		isRisky := func(option string) bool { return !language.isPlainOption(option) }
		return p.inspectJavaScript(ctx, program, slices.DeleteFunc(slices.Clone(interpreter[1:]), isRisky), script)
	case bash:
		return p.inspectShell(ctx, program, script)
	}
	return nil, nil
}

// sourced matches the last step of a path that a shell script always sources.
const sourced = `(?m)^(?:source|\.) [^|&\n]*?([\w-]+\.(?:sh|bash))["']?\s*$`

func (p prober) inspectShell(ctx context.Context, program, script string) (*problem, error) {
	for _, match := range regexp.MustCompile(sourced).FindAllStringSubmatch(textThroughLinks(p.files, script), -1) {
		isOutside := regexp.MustCompile(`HOME|~|NVM|\s["']?/`).MatchString(match[0])
		if !isOutside && findEnding(p.files, []string{match[1]}) == "" {
			return missing(symptom.MissingFile, match[1]), nil
		}
	}
	if path.Base(program) == bash {
		// A script may turn these patterns on before it uses them, which a mere reading would not see.
		return p.runAndDiagnose(ctx, commandLine(program, "-O", "extglob", "-n", "./"+script), inspectionLimit)
	}
	return p.runAndDiagnose(ctx, commandLine(program, "-n", "./"+script), inspectionLimit)
}

// quote makes text one word for any POSIX shell. For a line break, shell.Quote needs Bash.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func commandLine(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quote(word)
	}
	return strings.Join(quoted, " ")
}
