package stream

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A hook refuses a call with this exit code. Python and dash use it too, for a script that they cannot open.
const refusingExit = 2

var (
	// noScript matches the line in which an interpreter says that it cannot open or parse its script.
	noScript = anyLine(
		`\S*[pP]ython[\d.]*: can't open file .*`,
		`\S*sh: (\d+: )?([cC]annot open|[cC]an't open) .*`,
		`Can't open perl script .*`,
		`error: Failed to spawn: .*`,
		`\S+: (line )?\d+: ([sS]yntax error|unexpected EOF).*`,
		`\S+:\d+: parse error.*`,
	)
	// noCode matches the line that says that a script did not load, or that the CLI could not start or reach a hook.
	noCode = anyLine(
		`(ModuleNotFoundError|ImportError|\S*[pP]ython[\d.]*): (No module named|cannot import name) .*`,
		`([eE]rror.*: )(Cannot find (module|package)|Module not found) .*`,
		`.*\(LoadError\)`,
		`(Syntax|Indentation|Tab)Error: .*`,
		`Can't locate \S+ in @INC.*`,
		`Could not open input file: .*`,
		`Error occurred while executing hook command: .*`,
		`(connect|getaddrinfo) E[A-Z_]+.*`,
	)
	// noProgram matches the line in which a shell says that it could not start a program.
	noProgram = anyLine(
		`.*: .*(not found|[nN]o such file|[pP]ermission denied|not permitted|bad interpreter|cannot execute).*`,
		`.*: (can't open input file|[iI]s a directory|[eE]xec format error).*`,
	)
)

func anyLine(patterns ...string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^(` + strings.Join(patterns, "|") + `)$`)
	})
}

// WhyHookDidNotRun gives the line which shows that a hook that failed could not run.
// It is empty for one that ran, and refused or warned. The exit code is nil if it is not known.
func WhyHookDidNotRun(exitCode *int, stderr string) string {
	exitedWith := func(codes ...int) bool { return exitCode != nil && slices.Contains(codes, *exitCode) }
	symptoms := []*regexp.Regexp{noScript()}
	if !exitedWith(refusingExit) { // A refusal may quote what the agent's own script printed.
		symptoms = append(symptoms, noCode())
	}
	if exitedWith(126, 127) || exitCode == nil {
		symptoms = append(symptoms, noProgram())
	}
	for _, symptom := range symptoms {
		line := symptom.FindString(stderr)
		isAboutInput := strings.HasPrefix(line, "SyntaxError") && ContainsAny(line, "JSON", "regular expression")
		if line != "" && !isAboutInput {
			return strings.TrimSpace(line)
		}
	}
	return ""
}
