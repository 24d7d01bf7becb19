package shell

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"

	"github.com/vaultgate/migrate/internal/vault/patch"
)

// A reader reads the files that are its operands, or else standard input.
type reader struct {
	names, valued string
	script        string // if none of these options is given, the first operand is a script
	reads, writes string // options whose value is a file
}

var readers = []reader{
	{names: "cat tac rev bat less more view zcat pbcopy md5 md5sum sha1sum sha256sum sha512sum cksum wc comm cmp"},
	{names: "head tail", valued: "-n -c --lines --bytes"},
	{names: "cut paste", valued: "-d -f -c -b --delimiter --fields"},
	{names: "nl od xxd hexdump strings fold fmt column expand join pr uniq", valued: "-w -n -t -l -A -j -N"},
	{names: "shasum", valued: "-a"},
	{names: "sort shuf", valued: "-o --output -k -t -T -S", writes: "-o --output"},
	{names: "base64", valued: "-w -o", writes: "-o"},
	{names: "iconv pandoc", valued: "-f -t -o --output", writes: "-o --output"},
	{names: "sed gsed", valued: "-e -f --expression --file -l -i?", script: "-e -f --expression --file", reads: "-f --file"},
	{names: "awk gawk mawk", valued: "-F -v -f -i", script: "-f", reads: "-f"},
	{names: "jq yq", valued: "-f --from-file --indent", script: "-f --from-file", reads: "-f --from-file"},
}

// inert programs look at names at most, never at content.
const inert = "stat du df tree readlink chmod chown chgrp rmdir which type hash command date file " +
	"uname whoami id env printenv seq expr ps kill fd lsattr xattr exec"

// program follows what a program other than a shell builtin does to files.
func (f frame) program(name string, args []string) {
	a := parseArguments(args, "", false)
	switch name {
	case "echo":
		for len(args) > 0 && among(args[0], "-n -e -E") {
			args = args[1:]
		}
		f.print(strings.Join(args, " ") + "\n")
	case "printf":
		f.printf(args)
	case "pwd":
		f.print(f.dir + "\n")
	case "basename", "dirname", "realpath":
		f.print(f.pathPart(name, a.operands) + "\n")
	case "mktemp":
		f.temporary(parseArguments(args, "-p -t", false))
	case "ls":
		f.ls(a)
	case "find":
		f.findFiles(args)
	case "xargs":
		f.xargs(args)
	case "grep", "egrep", "fgrep", "rg", "ag", "ack":
		f.grep(name, args)
	case "git":
		f.git(args)
	case "mkdir":
		for _, word := range parseArguments(args, "-m", false).operands {
			if p, n := f.find(word, true); p != "" && n == nil {
				f.put(p, newFolder())
			}
		}
	case "touch":
		for _, word := range parseArguments(args, "-r -t -d", false).operands {
			if _, n := f.find(word, true); n == nil && !a.has("-c --no-create") {
				f.write(word)
			}
		}
	case "tee", "sponge":
		f.print(string(f.stdin().text), f.stdin().listed...)
		f.appends = a.has("-a --append")
		f.write(a.operands...)
	case "tr":
		f.print(someFileIn(f.stdin().listed)+"\n", f.stdin().listed...)
	case "truncate":
		f.write(parseArguments(args, "-s -r --size", false).operands...)
	case "rm", "unlink", "trash":
		f.remove(name == "trash" || a.has("-r -R --recursive"), a.operands...)
	case "mv", "cp", "ln", "install", "rsync", "ditto":
		f.place(name, args)
	case "dd":
		for _, arg := range args {
			if key, file, _ := strings.Cut(arg, "="); key == "if" {
				f.read(file)
			} else if key == "of" {
				f.write(file)
			}
		}
	case "diff":
		a = parseArguments(args, "-x --exclude -I -U -C -L --label", false)
		f.readAll(f.filter(nil, a.values("-x --exclude")), a.operands...)
	case "source", ".":
		f.mentionIn(string(f.read(args[:min(1, len(args))]...).text))
	case "tar", "zip":
		f.archive(name, args)
	case "apply_patch", "applypatch":
		f.applyPatch(strings.Join(args, "\n") + "\n" + string(f.stdin().text))
	default:
		if i := slices.IndexFunc(readers, func(r reader) bool { return among(name, r.names) }); i >= 0 {
			f.reader(readers[i], name, args)
		} else if among(name, inert) {
			f.print(unknown + "\n")
		} else {
			f.opaque(name, args)
		}
	}
}

// opaque follows a program whose behaviour is not known. If an earlier line wrote it, its text is.
func (f frame) opaque(program string, args []string) {
	f.print(unknown + "\n")
	if _, n := f.locate(program, true); n != nil && n.content != nil && f.spend(len(n.content.text)/8) {
		f.mentionIn(string(n.content.text))
	}
	words := splitValues(args)
	for i, word := range words {
		if i == 0 || !among(words[i-1], "--exclude --exclude-dir --ignore --ignore-dir --skip") {
			f.mention(word)
		}
	}
}

func (f frame) reader(r reader, name string, args []string) {
	sed := among(name, "sed gsed")
	if i := slices.Index(args, "-i"); sed && i >= 0 && i+1 < len(args) && among(args[i+1]+".", ". .bak. .orig.") {
		args = slices.Delete(slices.Clone(args), i+1, i+2) // the backup suffix of BSD sed
	}
	a := parseArguments(args, r.valued, false)
	files := a.operands
	if r.script != "" && !a.has(r.script) && len(files) > 0 {
		if strings.HasSuffix(name, "awk") && (strings.Contains(files[0], "getline") || strings.Contains(files[0], "system(")) {
			f.mentionIn(files[0])
		}
		files = files[1:]
	}
	f.read(a.values(r.reads)...)
	content := f.stdin()
	switch {
	case sed && a.has("--follow-symlinks") && a.has("-i --in-place"):
		f.read(files...)
		f.write(files...)
	case r.script != "" && a.has("-i --in-place --inplace"):
		f.edit(files...)
	case len(files) > 0:
		content = f.read(files...)
	}
	f.write(a.values(r.writes)...)
	switch {
	case among(name, "cat tac sort uniq"):
		f.print(string(content.text), content.listed...)
	case among(name, "head tail shuf"):
		f.print(someFileIn(content.listed)+"\n", content.listed...)
	default:
		f.print(unknown + "\n")
	}
}

// place follows the programs that take sources and then a destination.
func (f frame) place(name string, args []string) {
	valued := "-t --target-directory -S --suffix"
	switch name {
	case "install":
		valued += " -m -o -g"
	case "rsync":
		valued = "-e -f --exclude --include --filter --exclude-from"
	}
	a := parseArguments(args, valued, false)
	sources, dest, into := a.operands, "", name != "rsync" && a.has("-t --target-directory")
	switch last := len(sources) - 1; {
	case a.has("--dry-run --help") || name == "rsync" && a.has("-n"):
		return
	case name == "install" && a.has("-d"):
		f.program("mkdir", sources)
		return
	case into:
		dest = a.values("-t --target-directory")[0]
	case last > 0:
		sources, dest = sources[:last], sources[last]
	case name == "ln":
		dest = "."
	default:
		return
	}
	_, folder := f.find(dest, name != "ln" || !a.has("-n -h"))
	into = into || len(sources) > 1 || strings.HasSuffix(dest, "/") || folder.isFolder() && !a.has("-T --no-target-directory")
	only := f.filter(nil, a.values("--exclude"))
	for _, source := range sources {
		target := dest
		_, n := f.find(source, true)
		switch contents := n.isFolder() && (name == "ditto" || name == "rsync" && strings.HasSuffix(source, "/")); {
		case contents, name == "mv" && n.isFolder() && folder == nil && len(sources) == 1:
		case into, name == "rsync" && n.isFolder():
			target += "/" + path.Base(source)
		}
		f.noteBlindWrite(target)
		to, existing := f.find(target, !among(name, "mv ln"))
		switch symbolic := a.has("-s --symbolic --symbolic-link"); {
		case existing.isFile() && (among(name, "mv cp") && a.has("-n --no-clobber") || name == "ln" && !a.has("-f --force")):
		case name == "ln" || name == "cp" && symbolic:
			f.link(source, to, symbolic)
		case name == "mv" || a.has("--remove-source-files"):
			f.transfer(Move, source, to, true, only)
		default:
			f.transfer(Copy, source, to, name == "ditto" || a.has("-r -R -a --recursive --archive"), only)
		}
	}
}

func (f frame) archive(name string, args []string) {
	f.print(unknown + "\n")
	if name == "zip" {
		var excluded []string
		if i := slices.Index(args, "-x"); i >= 0 {
			args, excluded = args[:i], args[i+1:]
		}
		if a := parseArguments(args, "-P", false); len(a.operands) > 0 {
			if a.has("-r") {
				f.readAll(f.filter(nil, excluded), a.after(1)...)
			} else {
				f.read(a.after(1)...)
			}
			f.write(a.operands[0])
		}
		return
	}
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		args = append([]string{"-" + args[0]}, args[1:]...)
	}
	a := parseArguments(args, "-f --file -C --directory --exclude -X -T", false)
	if a.has("-c -r -u --create") {
		f.under(a.values("-C --directory")).readAll(f.filter(nil, a.values("--exclude")), a.operands...)
		f.write(a.values("-f --file")...)
	} else {
		f.read(a.values("-f --file")...)
	}
}

// applyPatch follows the patch format that Codex sends through its shell.
func (f frame) applyPatch(text string) {
	for _, file := range patch.Parse(text) {
		if file.Action == patch.Delete {
			f.remove(false, file.Path)
		} else if f.write(file.Path); file.MoveTo != "" {
			to, _ := f.find(file.MoveTo, false)
			f.transfer(Move, file.Path, to, false, filter{})
		}
	}
}

func (f frame) git(args []string) {
	global := parseArguments(args, "-C -c --git-dir --work-tree", true)
	if len(global.operands) == 0 {
		return
	}
	f, args = f.under(global.values("-C")), global.after(1)
	a := parseArguments(args, "-L -S -G -m", false)
	switch name := global.operands[0]; {
	case name == "rev-parse" && a.has("--show-toplevel"):
		f.print(f.root + "\n")
		return
	case name == "grep":
		f.grep("git", args)
		return
	case name == "ls-files": // which files git tracks is not known
		f.printSome(a.operands)
		return
	case name == "mv" && !a.has("-n"):
		f.place("mv", args)
	case name == "rm" && !a.has("--cached -n --dry-run"):
		f.remove(a.has("-r"), a.operands...)
	case among(name, "blame annotate"):
		f.read(a.operands...)
	case among(name, "show cat-file diff") || name == "log" && a.has("-p --patch"):
		for _, word := range a.operands {
			if _, file, ok := strings.Cut(word, ":"); ok && strings.HasPrefix(file, "./") {
				f.read(file)
			} else if ok {
				f.read(absolute(file, f.root))
			} else if !a.has("--stat --numstat --name-only --name-status --quiet --check") {
				f.mention(word) // it shows content only if the file changed
			}
		}
	}
	f.print(unknown + "\n")
}

func (f frame) printf(args []string) {
	if f.out == nil || len(args) == 0 {
		return
	}
	for format, rest := args[0], args[1:]; f.spend(1 + len(format)/64); {
		text, used, err := expand.Format(nil, format, rest)
		f.print(strings.ReplaceAll(f.expanded(text, err), "\x00", "\n"))
		if rest = rest[used:]; used == 0 || len(rest) == 0 {
			return
		}
	}
}

func (f frame) pathPart(name string, operands []string) string {
	switch {
	case len(operands) == 0 || !known(operands[0]):
		return unknown
	case name == "dirname":
		return path.Dir(strings.TrimSuffix(operands[0], "/"))
	case name == "basename":
		return strings.TrimSuffix(path.Base(operands[0]), strings.Join(operands[1:], ""))
	}
	p, _ := f.find(operands[0], true)
	return cmp.Or(p, unknown)
}

// temporary stands in for the name that mktemp picks, so that a file's way through it can be followed.
func (f frame) temporary(a arguments) {
	if len(a.operands) > 0 || a.has("-p --tmpdir") {
		f.print(unknown + "\n")
		return
	}
	f.temps++
	p, _ := f.locate(fmt.Sprint("/tmp/mktemp.", f.temps), true)
	if f.delete(p); a.has("-d --directory") {
		f.put(p, newFolder())
	}
	f.print(p + "\n")
}
