package shell

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
)

// This file follows the programs that only print, since what they print may become the name of a file.

var echoOptions = regexp.MustCompile(`^-[neE]+$`)

// echoEscapes are those that matter in a list of files or in a note.
var echoEscapes = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\t`, "\t")

func (f frame) echo(args []string) {
	var options string
	for len(args) > 0 && echoOptions.MatchString(args[0]) {
		options += args[0]
		args = args[1:]
	}
	text := strings.Join(args, " ")
	if strings.Contains(options, "e") || f.dialect == zsh && !strings.Contains(options, "E") {
		text = echoEscapes.Replace(text)
	}
	if !strings.Contains(options, "n") {
		text += "\n"
	}
	f.say(text)
}

// printf uses its format again until no value is left.
func (f frame) printf(args []string) {
	args = dropLeading(args, "--")
	if len(args) == 0 {
		return
	}
	if args[0] == "-v" && len(args) > 1 { // The text goes into a variable.
		f.out = &stream{}
		f.shown = Hidden
		f.printf(args[2:])
		f.setVar(args[1], f.out.String())
		return
	}
	format, values := args[0], args[1:]
	for f.spend(1 + len(format)/bytesPerUnit) {
		text, used, err := expand.Format(nil, format, values)
		f.say(strings.ReplaceAll(f.textOrUnknown(text, err), "\x00", "\n"))
		values = values[used:]
		if used == 0 || len(values) == 0 {
			return
		}
	}
}

// pathPart gives what basename, dirname or realpath prints.
func (f frame) pathPart(program string, operands []string) string {
	if len(operands) == 0 || !known(operands[0]) {
		return unknown
	}
	switch program {
	case "dirname":
		return path.Dir(strings.TrimSuffix(operands[0], "/"))
	case "basename":
		suffix := strings.Join(operands[1:], "")
		return strings.TrimSuffix(path.Base(operands[0]), suffix)
	}
	p, _ := f.locateWord(operands[0], followLink)
	return cmp.Or(p, unknown)
}

func (f frame) ls(args []string) {
	if f.out == nil {
		return
	}
	a := parseArguments(args)
	folders := f.foldersAmong(a.operands)
	namesOnly := a.hasOnly("-1", "-a", "-A", "-t", "-r", "-S", "-d")
	switch {
	case namesOnly && len(a.operands) > 0 && (len(folders) == 0 || a.has("-d")):
		f.printLines(a.operands, f.appendParents(folders, a.operands))
	case namesOnly && len(folders) == 1 && len(a.operands) <= 1:
		f.printLines(f.namesIn(folders[0], a.has("-a", "-A")), folders)
	default:
		f.printSomeFileIn(f.foldersAmong(a.operands))
	}
}

// namesIn lists a located folder in order.
func (f frame) namesIn(folder string, withHidden bool) []string {
	_, n := f.locate(folder, followLink)
	children := n.allChildren()
	f.spend(len(children))
	names := slices.Sorted(maps.Keys(children))
	if withHidden {
		return names
	}
	return slices.DeleteFunc(names, func(name string) bool { return name[0] == '.' })
}

// appendParents adds to folders those that hold the files named by words.
func (f frame) appendParents(folders, words []string) []string {
	for _, word := range words {
		p, n := f.locateWord(word, followLink)
		if n != nil && !slices.Contains(folders, path.Dir(p)) && f.spend(len(folders)) {
			folders = append(folders, path.Dir(p))
		}
	}
	return folders
}

// foldersAmong locates the folders among words, or the current one if there are no words.
func (f frame) foldersAmong(words []string) []string {
	if len(words) == 0 {
		words = []string{"."}
	}
	var folders []string
	for _, word := range words {
		if p, n := f.locateWord(word, followLink); n.isFolder() {
			folders = append(folders, p)
		}
	}
	return folders
}
