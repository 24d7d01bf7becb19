package shell

import (
	"maps"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vaultgate/migrate/internal/vault/glob"
)

var (
	scriptExtensions = []string{".py", ".sh", ".js", ".mjs", ".rb", ".pl"}
	systemFolders    = []string{"/bin/", "/usr/bin/", "/usr/local/bin/", "/opt/homebrew/bin/", "/opt/local/bin/"}
	// gnuPrograms are installed on a Mac with a g before their names.
	gnuPrograms = []string{
		"cat", "cp", "dd", "find", "grep", "head", "install", "ln", "ls", "mv", "rm", "shred", "sort", "tac", "tail", "tar",
		"tee", "touch", "truncate", "unlink", "xargs",
	}
)

// call follows a simple command with its assignments and redirections.
func (f frame) call(c *syntax.CallExpr, redirs []*syntax.Redirect) {
	words := f.callFields(c.Args)
	f, files := f.redirect(redirs)
	if len(words) > 0 && len(c.Assigns) > 0 && f.spend(len(f.vars)) {
		vars := f.vars // these assignments last for one command
		f.vars = maps.Clone(vars)
		defer func() { f.vars = vars }()
	}
	f.assign(c.Assigns)
	if typed := wordsWithWildcards(c); typed != nil {
		f = f.calling(f.programName(typed[0]), typed[1:])
	}
	switch {
	case len(words) == 0:
		f.read(files.inputs...)
	case f.funcs[words[0]] != nil:
		f.read(files.inputs...)
		f.function(f.funcs[words[0]], words[1:])
	case f.isCopyByCat(words, files.stdout):
		f.copyByCat(words[1], files.stdout)
		files.outputs = slices.DeleteFunc(files.outputs, func(p string) bool { return p == files.stdout })
	default:
		f.run(words, files.inputs...)
	}
	f.writeRedirected(files)
}

// isCopyByCat recognises `cat source > to`, where to is a located path.
func (f frame) isCopyByCat(words []string, to string) bool {
	if len(words) != 2 || words[0] != "cat" {
		return false
	}
	from, n := f.locateWord(words[1], followLink)
	return n.isFile() && to != "" && from != to && !glob.Under(from, "/dev")
}

func (f frame) copyByCat(source, to string) {
	f.calling("cat", []string{source}).emitRun("cat", []string{source})
	f.sure = f.reached()
	f.statusProof = Masked // the shell truncates the target even if cat fails
	f.transfer(Copy, source, to, false, filter{})
}

// function follows a call of a function that the line declared.
func (f frame) function(body *syntax.Stmt, args []string) {
	callerArgs := f.positional()
	skipped, returned := f.skipped, f.returned
	f.setPositional(args)
	f.depth += callDepth
	f.stmt(body)
	f.setPositional(callerArgs)
	f.skipped, f.returned = skipped, returned
}

// run follows one command, given as expanded words.
func (f frame) run(words []string, stdinFiles ...string) {
	f = f.deeper()
	if len(words) == 0 || !f.spend(len(words)) {
		return
	}
	name := f.programName(words[0])
	args := words[1:]
	f = f.calling(name, args)
	f.measures = f.measures || onlyMeasures(name, args)
	if inner, dirs := unwrap(name, args); len(inner) > 0 {
		f.inFolders(dirs).run(inner, stdinFiles...)
		if name == "exec" {
			f.reach = Masked
		}
		return
	}
	if language, ok := interpreterNamed(name); ok {
		f.interpret(language, name, args, stdinFiles)
		return
	}
	c := f.emitRun(name, args, stdinFiles...)
	f.noteReach(name, args)
	if !f.builtin(name, args) {
		f.program(c, name, args)
	}
}

// programName gives the usual name of an installed program, and the located path of any other.
func (f frame) programName(word string) string {
	dir, name := path.Split(strings.ReplaceAll(word, `\`, "/"))
	name = strings.TrimSuffix(name, ".exe")
	unversioned := strings.TrimRight(name, "0123456789.")
	if unversioned == "python" || unversioned == "pypy" {
		return "python" // in a virtual environment too
	}
	onPath := dir == "" && !slices.Contains(scriptExtensions, path.Ext(name))
	if onPath || slices.Contains(systemFolders, dir) {
		if usual, isPrefixed := strings.CutPrefix(name, "g"); isPrefixed && slices.Contains(gnuPrograms, usual) {
			return usual
		}
		return name
	}
	p, _ := f.locate(absolute(word, f.dir), followLink)
	return p
}
