package shell

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/patch"
)

// This file follows the small programs that make files and folders.

func (f frame) mkdir(args []string) {
	for _, word := range parseArguments(args, "-m").operands {
		if p, n := f.locateWord(word, followLink); p != "" && n == nil {
			f.put(p, newFolder())
		}
	}
}

// touch writes only the files that do not exist yet.
func (f frame) touch(args []string) {
	creates := !parseArguments(args).has("-c", "--no-create")
	for _, word := range parseArguments(args, "-r", "-t", "-d").operands {
		if _, n := f.locateWord(word, followLink); n == nil && creates {
			f.writeText(word, &stream{})
		}
	}
}

func (f frame) tee(args []string) {
	a := parseArguments(args)
	f.passOn(f.stdin())
	f.appends = a.has("-a", "--append")
	for _, word := range a.operands {
		f.writeText(word, f.stdin())
	}
}

func (f frame) truncate(args []string) {
	a := parseArguments(args, "-s", "-r", "--size")
	var content *stream
	if slices.Contains(a.values("-s", "--size"), "0") {
		content = &stream{}
	}
	for _, word := range a.operands {
		f.writeText(word, content)
	}
}

func (f frame) dd(args []string) {
	f.printUnknown()
	for _, arg := range args {
		key, file, _ := strings.Cut(arg, "=")
		switch key {
		case "if":
			f.read(file)
		case "of":
			f.write(file)
		}
	}
}

// mktemp makes up a name, so that a file's way through the temporary one can be followed.
func (f frame) mktemp(args []string) {
	a := parseArguments(args, "-p", "-t")
	if len(a.operands) > 0 || a.has("-p", "--tmpdir") {
		f.printUnknown()
		return
	}
	f.tempFiles++
	p, _ := f.locate(fmt.Sprint("/tmp/mktemp.", f.tempFiles), followLink)
	f.delete(p) // an earlier line may have been given the same name
	if a.has("-d", "--directory") {
		f.put(p, newFolder())
	}
	f.print(p + "\n")
}

// applyPatch follows the patch format that Codex sends through its shell.
func (f frame) applyPatch(args []string) {
	for _, file := range patch.Parse(strings.Join(args, "\n") + "\n" + f.stdinText()) {
		if file.Action == patch.Delete {
			f.remove(false, file.Path)
			continue
		}
		f.patch = &file
		f.write(file.Path)
		if file.MoveTo != "" {
			to, _ := f.locateWord(file.MoveTo, keepLink)
			f.transfer(Move, file.Path, to, false, filter{})
		}
	}
}
