package shell

import "slices"

// nameOnlyPrograms look at names at most, never at content.
var nameOnlyPrograms = []string{
	"stat", "du", "df", "tree", "readlink", "chmod", "chown", "chgrp", "rmdir", "which", "type", "hash", "command",
	"date", "file", "uname", "whoami", "id", "env", "printenv", "seq", "expr", "ps", "kill", "fd", "lsattr", "xattr",
	"exec", "man", "help", "tldr", "whereis", "chflags", "mdls",
}

// exclusionOptions are those with which an unknown program is probably told to leave a path alone.
var exclusionOptions = []string{"--exclude", "--exclude-dir", "--ignore", "--ignore-dir", "--skip"}

// program follows what a program other than a shell builtin does to files.
func (f frame) program(c *command, name string, args []string) {
	switch name {
	case "echo":
		f.echo(args)
	case "print":
		f.zshPrint(args)
	case "printf":
		f.printf(args)
	case "pwd":
		f.print(f.dir + "\n")
	case "basename", "dirname", "realpath":
		f.print(f.pathPart(name, parseArguments(args).operands) + "\n")
	case "mktemp":
		f.mktemp(args)
	case "ls":
		f.ls(args)
	case "find":
		f.find(args)
	case "xargs":
		f.xargs(args)
	case "git":
		f.git(args)
	case "mkdir":
		f.mkdir(args)
	case "touch":
		f.touch(args)
	case "tee", "sponge":
		f.tee(args)
	case "tr":
		f.printSomeOfStdin()
	case "truncate":
		f.truncate(args)
	case "shred":
		f.remove(false, parseArguments(args, "-n", "-s").operands...)
	case "rm", "unlink", "trash", "srm":
		a := parseArguments(args)
		f.remove(name == "trash" || a.has("-r", "-R", "--recursive"), a.operands...)
	case "mv", "cp", "ln", "install", "rsync", "ditto":
		f.copyMoveOrLink(name, args)
	case "dd":
		f.dd(args)
	case "diff":
		a := parseArguments(args, "-x", "--exclude", "-I", "-U", "-C", "-L", "--label")
		f.readAll(f.excluding(a.values("-x", "--exclude")), a.operands...)
		f.printUnknown()
	case "source", ".":
		script := f.read(args[:min(1, len(args))]...)
		f.mentionIn(string(script.text))
		f.printUnknown()
		if len(args) > 0 {
			file, _ := f.locateWord(args[0], followLink)
			f.noteScript(c, file, posixShell)
		}
	case "tar":
		f.tar(args)
	case "zip":
		f.zip(args)
	case "apply_patch", "applypatch":
		f.applyPatch(args)
	default:
		f.programFromTables(c, name, args)
	}
}

func (f frame) programFromTables(c *command, name string, args []string) {
	if tool, ok := searchToolNamed(name); ok {
		f.grep(tool, args)
	} else if r, ok := readerNamed(name); ok {
		f.runReader(r, args)
	} else if isObsidian(name) {
		f.obsidian(c, args)
	} else if slices.Contains(nameOnlyPrograms, name) {
		f.printUnknown()
	} else {
		f.noteScript(c, name, "")
		f.unknownProgram(name, args)
	}
}

// unknownProgram mentions the files that a program is handed and, if an earlier command wrote it, those in its text.
func (f frame) unknownProgram(program string, args []string) {
	f.printUnknown()
	_, n := f.locate(program, followLink)
	if n.hasContent() && f.spend(len(n.content.text)/codePerUnit) {
		f.mentionIn(string(n.content.text))
	}
	words := splitValues(args)
	for i, word := range words {
		if i == 0 || !slices.Contains(exclusionOptions, words[i-1]) {
			f.mention(word)
		}
	}
}
