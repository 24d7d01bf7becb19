package shell

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// An invocation is a program with its arguments. In `sudo sh -c 'git push'` there are three, each called by the last.
type invocation struct {
	program string
	args    []string
	caller  *invocation
}

func (f frame) calling(program string, args []string) frame {
	f.calledAs = &invocation{program: program, args: args, caller: f.calledAs}
	return f
}

// wordsWithWildcards gives the words of a call such as `rm *` as they were typed, and nil for any other call.
func wordsWithWildcards(c *syntax.CallExpr) []string {
	words := plainWords(c)
	if slices.Contains(words, "") || !strings.Contains(strings.Join(words, " "), "*") {
		return nil
	}
	return words
}

// Likelihood is how sure it is that a command was run.
type Likelihood int

// Each is surer than the one before.
const (
	Never Likelihood = iota
	Perhaps
	Surely
)

// A Prefix is the words with which a command starts, such as `git push`.
type Prefix struct {
	// program is a bare name, or a path that is absolute or starts at the vault's root.
	program string
	args    []string
}

// ParsePrefix takes the words of one simple command.
func ParsePrefix(text string) (Prefix, error) {
	file, err := parse(text)
	if err != nil {
		return Prefix{}, fmt.Errorf("cannot read %q as a shell command: %w", text, err)
	}
	var words []string
	f := NewVault("", nil, nil).start(text, "", nil)
	if len(file.Stmts) == 1 && len(file.Stmts[0].Redirs) == 0 {
		if c, isCall := file.Stmts[0].Cmd.(*syntax.CallExpr); isCall {
			words = f.fields(c.Args)
		}
	}
	if len(words) == 0 {
		return Prefix{}, fmt.Errorf("%q is not the start of one command, as `git push` is", text)
	}
	program := f.programName(words[0])
	// A script is the same command whichever interpreter runs it.
	_, interprets := interpreterNamed(program)
	if interprets && len(words) > 1 && !strings.HasPrefix(words[1], "-") {
		words = words[1:]
		program = absolute(words[0], f.root)
	}
	if strings.Contains(words[0], "/") {
		return Prefix{program: f.relative(path.Clean(program)), args: words[1:]}, nil
	}
	return Prefix{program: path.Base(program), args: words[1:]}, nil
}

// Starts says whether this Run effect's command starts with those words, as itself or behind a wrapper.
func (e Effect) Starts(p Prefix) Likelihood {
	c := e.command
	if c == nil {
		return Never
	}
	likelihood := c.starts(p)
	if !c.ran {
		return min(likelihood, Perhaps)
	}
	return likelihood
}

// StartsInCode reports whether this Run effect is of a script that may start such a command.
func (e Effect) StartsInCode(p Prefix) bool {
	if e.command == nil || e.command.code == nil {
		return false
	}
	// Code builds its commands from parts, so one that has a gap counts only if the missing word is there too.
	isMissing := func(word string) bool { return !strings.Contains(e.command.code.text, word) }
	hasEveryWord := !isMissing(path.Base(p.program)) && !slices.ContainsFunc(parseArguments(p.args).operands, isMissing)
	return slices.ContainsFunc(e.command.startedCommands(), func(c *command) bool {
		likelihood := c.starts(p)
		return likelihood == Surely || likelihood == Perhaps && hasEveryWord
	})
}

func (c *command) starts(p Prefix) Likelihood {
	likelihood := Never
	for call := c.calledAs; call != nil; call = call.caller {
		switch {
		case p.namesProgram(c.vault.relative(call.program)):
			likelihood = max(likelihood, p.matchArguments(call.args))
		case !known(path.Base(call.program)) && len(p.args) > 0 && known(strings.Join(call.args, "")):
			likelihood = max(likelihood, min(p.matchArguments(call.args), Perhaps))
		}
	}
	if likelihood == Never && c.mayRunItsArguments() && p.isAmong(c.args) {
		return Perhaps
	}
	return likelihood
}

// mayRunItsArguments is true of a program such as watch or ssh, and of find and xargs, whose items may be unknown.
func (c *command) mayRunItsArguments() bool {
	findRuns := c.program == "find" && containsAny(c.args, []string{"-exec", "-execdir", "-ok"})
	return findRuns || c.program == "xargs" || c.opaque && c.code == nil
}

// isAmong looks for the command from any word on, and within a word that holds a whole line.
func (p Prefix) isAmong(args []string) bool {
	const longestCommand = 50
	for i, arg := range args {
		words := append(strings.Fields(arg), args[i+1:min(len(args), i+longestCommand)]...)
		if len(words) > 0 && p.namesProgram(words[0]) && p.matchArguments(words[1:]) != Never {
			return true
		}
	}
	return false
}

// namesProgram lets a bare name stand for that program in any folder.
func (p Prefix) namesProgram(program string) bool {
	if strings.Contains(p.program, "/") {
		return fold(path.Clean(program)) == fold(p.program)
	}
	if language, interprets := interpreterNamed(p.program); interprets && language.name == python {
		return program == python
	}
	return fold(path.Base(program)) == fold(p.program)
}
