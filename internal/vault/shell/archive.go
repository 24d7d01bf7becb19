package shell

import (
	"slices"
	"strings"
)

func (f frame) tar(args []string) {
	f.printUnknown()
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") { // as in `tar cf`
		args = append([]string{"-" + args[0]}, args[1:]...)
	}
	a := parseArguments(args, "-f", "--file", "-C", "--directory", "--exclude", "-X", "-T")
	archives := a.values("-f", "--file")
	if !a.has("-c", "-r", "-u", "--create") {
		f.read(archives...)
		return
	}
	f.inFolders(a.values("-C", "--directory")).readAll(f.excluding(a.values("--exclude")), a.operands...)
	f.write(archives...)
}

func (f frame) zip(args []string) {
	f.printUnknown()
	var excluded []string
	if i := slices.Index(args, "-x"); i >= 0 {
		args, excluded = args[:i], args[i+1:]
	}
	a := parseArguments(args, "-P")
	if len(a.operands) == 0 {
		return
	}
	archive, members := a.operands[0], a.operands[1:]
	if a.has("-r") {
		f.readAll(f.excluding(excluded), members...)
	} else {
		f.read(members...)
	}
	f.write(archive)
}
