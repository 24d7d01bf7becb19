package shell

import (
	"slices"
	"strings"
)

// An interpreter runs the script that is its first operand.
type interpreter struct {
	name            string
	aliases         []string
	takesValue      []string // options
	mayAttachValue  []string // options, as in optionRules
	stillRunsScript []string // options that do not change what it runs
	inlineCode      []string // options whose value is a program
	loopsOverFiles  []string // options with which it reads its operands line by line, and with -i rewrites them
}

// The languages that are treated apart.
const (
	python     = "python"
	posixShell = "sh"
	// brokenShell is for a line that could not be followed.
	brokenShell = "broken sh"
)

var interpreters = []interpreter{
	{
		name:            python,
		aliases:         []string{"py", "pypy"},
		takesValue:      []string{"-c", "-m", "-W", "-X"},
		stillRunsScript: []string{"-u", "-B", "-E", "-s", "-S", "-I", "-O", "-P", "-q", "-b", "-W", "-X"},
		inlineCode:      []string{"-c"},
	},
	{
		name:       posixShell,
		aliases:    []string{"bash", "zsh", "dash", "ksh"},
		takesValue: []string{"-o", "-O"},
		stillRunsScript: []string{
			"-e", "-u", "-x", "-v", "-l", "-i", "-f", "-E", "-o", "-O", "-c", "-s",
			"--login", "--noprofile", "--norc", "--posix",
		},
	},
	{
		name:            "node",
		aliases:         []string{"nodejs"},
		takesValue:      []string{"-e", "-p", "--eval", "--print", "-r", "--require"},
		stillRunsScript: []string{"--no-warnings", "--enable-source-maps", "-r", "--require"},
		inlineCode:      []string{"-e", "-p", "--eval", "--print"},
	},
	{
		name:            "ruby",
		takesValue:      []string{"-e", "-I", "-r"},
		mayAttachValue:  []string{"-i", "-F"},
		stillRunsScript: []string{"-w", "-I", "-r"},
		inlineCode:      []string{"-e"},
		loopsOverFiles:  []string{"-p", "-n"},
	},
	{
		name:            "perl",
		takesValue:      []string{"-e", "-E", "-I"},
		mayAttachValue:  []string{"-i", "-M", "-F", "-C"},
		stillRunsScript: []string{"-w", "-T", "-I", "-M", "-C"},
		inlineCode:      []string{"-e", "-E"},
		loopsOverFiles:  []string{"-p", "-n"},
	},
}

func interpreterNamed(name string) (interpreter, bool) {
	for _, language := range interpreters {
		if language.name == name || slices.Contains(language.aliases, name) {
			return language, true
		}
	}
	return interpreter{}, false
}

// interpret follows a call of an interpreter. A script file counts as the program that was run,
// so that `python x.py` and `./x.py` are the same command.
func (f frame) interpret(language interpreter, program string, args, stdinFiles []string) {
	if language.name == python && len(args) > 0 && strings.HasPrefix(args[0], "-3") {
		args = args[1:] // the Windows launcher's choice of version
	}
	rules := optionRules{takesValue: language.takesValue, mayAttachValue: language.mayAttachValue, endAtOperand: true}
	a := rules.parse(args)
	isShell := language.name == posixShell
	runsScript := a.hasOnly(language.stillRunsScript...)
	fromStdin := len(a.operands) == 0 || a.operands[0] == "-" || isShell && a.has("-s")
	switch {
	case runsScript && isShell && (a.has("-c") || fromStdin):
		f.read(stdinFiles...)
		f.nestedShell(program, a)
	case runsScript && !fromStdin:
		script, _ := f.locate(absolute(a.operands[0], f.dir), followLink)
		f = f.calling(script, a.operandsAfter(1))
		c := f.emitRun(script, a.operandsAfter(1), stdinFiles...)
		f.noteScript(c, script, language.name)
		f.unknownProgram(script, a.operandsAfter(1))
	default:
		c := f.emitRun(language.name, args, stdinFiles...)
		f.inlineCode(c, language, a)
	}
}

// inlineCode follows an interpreter that runs no script file. Its code can only be searched for paths.
func (f frame) inlineCode(c *command, language interpreter, a arguments) {
	f.printUnknown()
	pieces := a.values(language.inlineCode...)
	if len(pieces) == 0 && (a.hasOnly(language.stillRunsScript...) || a.has("--input-type")) {
		pieces = []string{f.stdinText()}
	}
	c.opaque = true
	c.code = &code{text: strings.Join(pieces, "\n"), language: language.name}
	f.mentionIn(c.code.text)
	switch {
	case !a.has(language.loopsOverFiles...):
		f.mention(a.operands...)
	case a.has("-i"):
		f.edit(a.operands...)
	default:
		f.read(a.operands...)
	}
}

// nestedShell follows a new shell, whose script is the operand of -c or else standard input.
func (f frame) nestedShell(program string, a arguments) {
	f = f.subshell(Exact)
	f.dialect = dialectOf(program)
	f.globs = globOptions{}
	f.inCondition = false
	f.errexit = false
	f.pipefail = false
	clear(f.funcs)
	delete(f.vars, "IFS")
	f.setShellOptions(a, true)
	if !a.has("-c") {
		text := f.stdinText()
		f.in = nil
		f.setPositional(a.operands)
		f.script(text)
		return
	}
	if len(a.operands) == 0 {
		return
	}
	if len(a.operands) > 1 {
		f.setVar("0", a.operands[1])
	}
	f.setPositional(a.operandsAfter(2))
	f.script(a.operands[0])
}
