package shell

import (
	"maps"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A wrapper runs the command that follows its options and its first few operands.
type wrapper struct {
	names, valued string
	inert         string // options with which it runs nothing
	chdir         string // options that name the folder to run in
	skip          int
}

var wrappers = []wrapper{
	{names: "env", valued: "-u --unset -C --chdir", chdir: "-C --chdir"},
	{names: "command builtin", inert: "-v -V"},
	{names: "exec nohup caffeinate", valued: "-a"},
	{names: "time", valued: "-f -o --format --output"},
	{names: "timeout gtimeout", valued: "-s -k --signal --kill-after", skip: 1},
	{names: "nice stdbuf", valued: "-n --adjustment -i -o -e"},
	{names: "sudo", valued: "-u -g", inert: "-l -v"},
	{names: "uv poetry pipenv", valued: "--with --python -p --project --directory --extra --group", inert: "-m --module", chdir: "--directory"},
}

// An interpreter runs the script that is its first operand.
type interpreter struct {
	names, valued string
	harmless      string // options with which it still does
	code          string // options whose value is a program
}

const shells = "sh bash zsh dash ksh"

var interpreters = []interpreter{
	{"python py pypy", "-c -m -W -X", "-u -B -E -s -S -I -O -P -q -b -W -X", "-c"},
	{shells, "-o -O", "-e -u -x -v -l -i -f -E -o -O -c -s --login --noprofile --norc --posix", ""},
	{"node nodejs", "-e -p --eval --print -r --require", "--no-warnings --enable-source-maps -r --require", "-e -p --eval --print"},
	{"ruby", "-e -I -r -i? -F?", "-w -I -r", "-e"},
	{"perl", "-e -E -I -i? -M? -F? -C?", "-w -T -I -M -C", "-e -E"},
}

func (f frame) call(c *syntax.CallExpr, redirs []*syntax.Redirect) {
	args := f.fields(c.Args)
	f, files := f.redirect(redirs)
	if len(args) > 0 && len(c.Assigns) > 0 && f.spend(len(f.vars)) {
		vars := f.vars // these assignments last for one command
		f.vars = maps.Clone(vars)
		defer func() { f.vars = vars }()
	}
	f.assign(c.Assigns)
	switch {
	case len(args) == 0:
		f.read(files.in...)
	case f.funcs[args[0]] != nil:
		f.read(files.in...)
		f.function(f.funcs[args[0]], args[1:])
	case len(args) == 2 && args[0] == "cat" && f.copies(args[1], files.stdout):
		f.record("cat", args[1:])
		f.sure = f.reached()
		f.status = Masked // the shell truncates the target even if cat fails
		f.transfer(Copy, args[1], files.stdout, false, filter{})
		files.out = slices.DeleteFunc(files.out, func(p string) bool { return p == files.stdout })
	default:
		f.run(args, files.in...)
	}
	f.flush(files)
}

func (f frame) copies(source, to string) bool {
	from, n := f.find(source, true)
	return n.isFile() && to != "" && from != to && !within(from, "/dev")
}

func (f frame) function(body *syntax.Stmt, args []string) {
	outer, skipped, returned := f.vars["@"].List, f.skipped, f.returned
	f.setList("@", args)
	f.depth += callDepth
	f.stmt(body)
	f.setList("@", outer)
	f.skipped, f.returned = skipped, returned
}

// programName gives the usual name of an installed program, and the located path of any other.
func (f frame) programName(word string) string {
	dir, name := path.Split(strings.ReplaceAll(word, `\`, "/"))
	name = strings.TrimSuffix(name, ".exe")
	if short := strings.TrimRight(name, "0123456789."); among(short, "python pypy") {
		return "python" // in a virtual environment too
	}
	if dir == "" && !among(path.Ext(name), ".py .sh .js .mjs .rb .pl") ||
		among(dir, "/bin/ /usr/bin/ /usr/local/bin/ /opt/homebrew/bin/") {
		return name
	}
	p, _ := f.locate(absolute(word, f.dir), true)
	return p
}

// record emits the Run effect, and the reads of files redirected to standard input.
func (f frame) record(program string, args []string, stdin ...string) {
	e := Effect{Op: Run, Sure: f.reached(), command: &command{f.Vault, f.dir, program, args, f.proof()}}
	if f.holds(program) {
		if _, n := f.locate(program, true); n.isFile() {
			e.Path = f.relative(program)
		}
	}
	f.effects = append(f.effects, e)
	f.read(stdin...)
}

// run follows one command, given as words.
func (f frame) run(args []string, stdin ...string) {
	if f.depth++; f.depth > maxDepth {
		f.budget = -1
	}
	if len(args) == 0 || !f.spend(len(args)) {
		return
	}
	name, args := f.programName(args[0]), args[1:]
	if i := slices.IndexFunc(wrappers, func(w wrapper) bool { return among(name, w.names) }); i >= 0 {
		if inner, dirs := wrappers[i].unwrap(name, args); len(inner) > 0 {
			f.under(dirs).run(inner, stdin...)
			if name == "exec" {
				f.reach = Masked
			}
			return
		}
	}
	if i := slices.IndexFunc(interpreters, func(i interpreter) bool { return among(name, i.names) }); i >= 0 {
		f.interpret(interpreters[i], args, stdin)
		return
	}
	f.record(name, args, stdin...)
	if !f.builtin(name, args) {
		f.program(name, args)
	}
}

func (w wrapper) unwrap(name string, args []string) (inner, dirs []string) {
	if among(name, "uv poetry pipenv") {
		if len(args) == 0 || args[0] != "run" {
			return nil, nil
		}
		args = args[1:]
	}
	a := parseArguments(args, w.valued, true)
	if a.has(w.inert) || a.has("--help --version") {
		return nil, nil
	}
	inner = a.after(w.skip)
	for len(inner) > 0 && among(name, "env sudo") && strings.Contains(inner[0], "=") {
		inner = inner[1:]
	}
	return inner, a.values(w.chdir)
}

// under moves to the folders named by options such as -C, for one command.
func (f frame) under(dirs []string) frame {
	for _, dir := range dirs {
		f = f.subshell(Exact)
		f.dir, _ = f.locate(absolute(dir, f.dir), true)
	}
	return f
}

func (f frame) interpret(lang interpreter, args, stdin []string) {
	name, _, _ := strings.Cut(lang.names, " ")
	if name == "python" && len(args) > 0 && strings.HasPrefix(args[0], "-3") {
		args = args[1:] // the Windows launcher's choice of version
	}
	a := parseArguments(args, lang.valued, true)
	plain := !slices.ContainsFunc(a.options, func(o option) bool { return !among(o.name, lang.harmless) })
	fromStdin := len(a.operands) == 0 || a.operands[0] == "-" || name == "sh" && a.has("-s")
	switch {
	case plain && name == "sh" && (a.has("-c") || fromStdin):
		f.read(stdin...)
		f.nestedShell(a)
	case plain && !fromStdin:
		script, _ := f.locate(absolute(a.operands[0], f.dir), true)
		f.record(script, a.after(1), stdin...)
		f.opaque(script, a.after(1))
	default:
		f.record(name, args, stdin...)
		f.print(unknown + "\n")
		code := a.values(lang.code)
		if len(code) == 0 && plain {
			code = []string{string(f.stdin().text)}
		}
		f.mentionIn(strings.Join(code, "\n"))
		switch filters := among(name, "perl ruby") && a.has("-p -n"); {
		case filters && a.has("-i"):
			f.edit(a.operands...)
		case filters:
			f.read(a.operands...)
		default:
			f.mention(a.operands...)
		}
	}
}

func (f frame) nestedShell(a arguments) {
	f = f.subshell(Exact)
	f.tested, f.errexit, f.pipefail = false, false, false
	clear(f.funcs)
	delete(f.vars, "IFS")
	f.shellOptions(a, true)
	if !a.has("-c") {
		text := string(f.stdin().text)
		f.in = nil
		f.setList("@", a.operands)
		f.script(text)
	} else if len(a.operands) > 0 {
		if len(a.operands) > 1 {
			f.set("0", a.operands[1])
		}
		f.setList("@", a.after(2))
		f.script(a.operands[0])
	}
}

func (f frame) shellOptions(a arguments, on bool) {
	long, surely := a.values("-o"), on && (f.sure || f.shell >= OnSuccess)
	if a.has("-e") || slices.Contains(long, "errexit") {
		f.errexit = surely
	}
	if slices.Contains(long, "pipefail") {
		f.pipefail = surely
	}
	if on && (a.has("-n") || slices.Contains(long, "noexec")) {
		f.reach = Masked
	}
}

// builtin follows the commands that change the shell itself, and reports whether name is one.
func (f frame) builtin(name string, args []string) bool {
	switch name {
	case "cd", "pushd":
		if name == "pushd" {
			f.pushed = append(f.pushed, f.dir)
		}
		f.changeDir(append(parseArguments(args, "", true).operands, "/"+unknown)[0])
	case "popd":
		if last := len(f.pushed) - 1; last >= 0 {
			f.dir, f.pushed = f.pushed[last], f.pushed[:last]
		}
	case "set":
		for i, arg := range args {
			if arg == "--" {
				f.setList("@", args[i+1:])
				break
			} else if strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "+") {
				words := []string{"-" + arg[1:]}
				if strings.HasSuffix(arg, "o") && i+1 < len(args) {
					words = append(words, args[i+1])
				}
				f.shellOptions(parseArguments(words, "-o", true), arg[0] == '-')
			}
		}
	case "shift":
		f.setList("@", arguments{operands: f.vars["@"].List}.after(1))
	case "exit":
		if f.reach = min(f.reach, OnSuccess); f.sure || len(args) == 0 || !nonzero(args[0]) {
			f.reach = Masked
		}
	case "break", "continue", "return":
		f.skipped, f.returned = true, f.returned || name == "return"
	case "trap":
		if len(args) > 1 && args[0] != "-" {
			f.traps = append(f.traps, args[0])
			f.trapped = f.trapped || slices.ContainsFunc(args[1:], func(s string) bool {
				return among(strings.ToUpper(s), "EXIT 0 ERR DEBUG")
			})
		}
	case "eval":
		f.script(strings.Join(args, " "))
	case "read", "unset":
		for _, variable := range args {
			f.set(variable, unknown)
		}
		delete(f.vars, "IFS")
	case "mapfile", "readarray":
		if len(args) > 0 {
			f.setList(args[len(args)-1], f.input("\n"))
		}
	default:
		return among(name, ": true false test [ shopt wait sleep")
	}
	return true
}

func (f frame) changeDir(word string) {
	if word == "-" {
		word = f.oldDir
	}
	p, n := f.find(word, true)
	switch variable, inherited := strings.CutPrefix(word, unknown+"$"); {
	case inherited && syntax.ValidName(variable): // a harness's name for the project's folder
		p, f.guessed = f.root, true
	case word == "":
		return
	case p == "":
		p = "/" + unknown
	case n.isFolder() || !f.holds(p) || f.size == 0:
	case n == nil && f.proven(): // an empty folder, or one that a tool made
		f.put(p, newFolder())
	case !f.tested: // it probably failed, and the line goes on regardless
		f.guessed = true
		return
	}
	f.oldDir, f.dir = f.dir, p
}
