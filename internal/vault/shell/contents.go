package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vaultgate/migrate/internal/vault/patch"
)

// Content is what a line plainly puts into a file: text that it spells out, and other files that cat passes on.
type Content struct {
	Text string
	// Files are names or patterns, without their folders.
	Files []string
	// Partial means that there is more, which cannot be worked out.
	Partial bool
}

func (c Content) plus(more Content) Content {
	return Content{Text: c.Text + more.Text, Files: slices.Concat(c.Files, more.Files), Partial: c.Partial || more.Partial}
}

// Contents gives what a line puts into files, by the name of each without its folder.
// Whether it did, and in which folder, is for [Vault.Effects] to say. A file that is missing here got unknown text.
func Contents(line string) map[string]Content {
	file, err := parse(line)
	if err != nil {
		return nil
	}
	finder := contentFinder{frame: NewVault("", nil, nil).start(line, ".", nil), found: map[string]Content{}}
	finder.printedByAll(file.Stmts)
	return finder.found
}

// contentFinder follows what is printed, with a frame of its own for expanding words.
type contentFinder struct {
	frame frame
	found map[string]Content
}

var unknownContent = Content{Partial: true}

func contentOf(text string) Content {
	return Content{Text: strings.ReplaceAll(text, unknown, "\uFFFD"), Partial: !known(text)}
}

func (c contentFinder) put(word string, content Content) {
	name := path.Base(word)
	c.found[name] = c.found[name].plus(content)
}

func (c contentFinder) printedByAll(stmts []*syntax.Stmt) Content {
	var printed Content
	for _, stmt := range stmts {
		printed = printed.plus(c.printedBy(stmt, unknownContent))
	}
	return printed
}

// printedBy gives a statement's standard output, and notes the files that it fills.
func (c contentFinder) printedBy(stmt *syntax.Stmt, stdin Content) Content {
	if !c.frame.spend(1) {
		return unknownContent
	}
	var outputs []string
	for _, r := range stmt.Redirs {
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			stdin = contentOf(c.frame.heredoc(r))
		case syntax.WordHdoc:
			stdin = contentOf(c.frame.literal(r.Word) + "\n")
		case syntax.RdrIn:
			stdin = Content{Files: []string{path.Base(c.frame.literal(r.Word))}}
		case syntax.RdrOut, syntax.RdrClob, syntax.AppOut, syntax.RdrAll, syntax.AppAll:
			if redirectsStdout(r) {
				outputs = append(outputs, c.frame.literal(r.Word))
			}
		}
	}
	printed := c.printedByCommand(stmt.Cmd, stdin)
	if len(outputs) == 0 {
		return printed
	}
	c.put(outputs[len(outputs)-1], printed)
	return Content{}
}

func (c contentFinder) printedByCommand(command syntax.Command, stdin Content) Content {
	switch command := command.(type) {
	case nil:
		return Content{}
	case *syntax.CallExpr:
		return c.printedByCall(command, stdin)
	case *syntax.BinaryCmd:
		first := c.printedBy(command.X, stdin)
		if command.Op == syntax.Pipe || command.Op == syntax.PipeAll {
			return c.printedBy(command.Y, first)
		}
		return first.plus(c.printedBy(command.Y, stdin))
	case *syntax.Block:
		return c.printedByAll(command.Stmts)
	case *syntax.Subshell:
		return c.printedByAll(command.Stmts)
	}
	return unknownContent
}

func (c contentFinder) printedByCall(call *syntax.CallExpr, stdin Content) Content {
	f := c.frame
	words := f.fields(call.Args)
	if len(words) == 0 {
		f.assign(call.Assigns)
		return Content{}
	}
	f.out = &stream{}
	args := words[1:]
	operands := parseArguments(args).operands
	switch path.Base(words[0]) {
	case "echo":
		f.echo(args)
		return contentOf(strings.ReplaceAll(string(f.out.text), `\n`, "\n")) // as zsh, dash and `echo -e` have it
	case "printf":
		f.printf(args)
	case ":", "true":
	case "cat":
		return concatenated(operands, stdin)
	case "tee":
		for _, word := range operands {
			c.put(word, stdin)
		}
		return stdin
	case "touch":
		for _, word := range operands {
			c.put(word, Content{})
		}
	case "apply_patch":
		for _, file := range patch.Parse(strings.Join(args, "\n") + "\n" + stdin.Text) {
			c.put(cmp.Or(file.MoveTo, file.Path), contentOf(file.Added()))
		}
	default:
		return unknownContent
	}
	return contentOf(string(f.out.text))
}

func concatenated(operands []string, stdin Content) Content {
	if len(operands) == 0 {
		return stdin
	}
	var all Content
	for _, word := range operands {
		if word == "-" {
			all = all.plus(stdin)
		} else {
			all.Files = append(all.Files, path.Base(word))
		}
	}
	return all
}
