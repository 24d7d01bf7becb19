package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// redirectedFiles holds the files of a statement's redirections.
type redirectedFiles struct {
	inputs    []string // words to read
	outputs   []string // located paths to write
	truncated []string // those outputs that are not appended to
	stdout    string   // the output whose content standard output replaces
	appended  string   // or the one to which it is added
}

// redirect gives the frame in which a statement with these redirections runs, and the files that they name.
func (f frame) redirect(redirs []*syntax.Redirect) (frame, redirectedFiles) {
	inner := f
	var files redirectedFiles
	for _, r := range redirs {
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			inner.in = &stream{text: []byte(f.heredoc(r))}
		case syntax.WordHdoc:
			inner.in = &stream{text: []byte(f.literal(r.Word) + "\n")}
		case syntax.RdrIn, syntax.RdrInOut:
			words := f.redirectWords(r)
			files.inputs = append(files.inputs, words...)
			inner.in = unknownStream()
			if len(words) == 1 {
				inner.in = f.contentAt(f.locateWord(words[0], followLink))
			}
			if r.Op == syntax.RdrInOut && r.N != nil && r.N.Value == "1" {
				inner = inner.redirectOutput(&files, r) // What the command prints lands on top of the file's first bytes.
			}
		case syntax.DplIn:
			f.redirectWords(r) // for the commands that it substitutes
		default:
			inner = inner.redirectOutput(&files, r)
		}
	}
	return inner, files
}

// redirectOutput gives the frame whose output goes where r sends it.
func (f frame) redirectOutput(files *redirectedFiles, r *syntax.Redirect) frame {
	outputs := len(files.outputs)
	for _, word := range f.redirectWords(r) {
		f.addOutput(files, r, word)
	}
	if len(files.outputs) > outputs {
		f.shown = Hidden
	}
	if redirectsStdout(r) {
		f.out = &stream{}
	}
	return f
}

func redirectsStdout(r *syntax.Redirect) bool { return r.N == nil || r.N.Value == "1" }

// redirectWords expands the word of a redirection. Only zsh takes several files, as a glob may give.
func (f frame) redirectWords(r *syntax.Redirect) []string {
	words := f.fields([]*syntax.Word{r.Word})
	if len(words) == 1 || len(words) > 1 && f.dialect == zsh {
		return words
	}
	return []string{unknown}
}

func (f frame) addOutput(files *redirectedFiles, r *syntax.Redirect, word string) {
	p, _ := f.locateWord(word, followLink)
	toDescriptor := r.Op == syntax.DplOut && strings.Trim(word, "0123456789-") == "" // as in 2>&1
	if !toDescriptor {
		f.noteBlindWrite(word)
		files.outputs = append(files.outputs, p)
		if r.Op != syntax.AppOut && r.Op != syntax.AppAll {
			files.truncated = append(files.truncated, p)
		}
	}
	if redirectsStdout(r) {
		files.stdout = ""
		files.appended = ""
		if r.Op == syntax.AppOut {
			files.appended = p
		}
		if r.Op == syntax.RdrOut || r.Op == syntax.RdrClob {
			files.stdout = p
		}
	}
}

func (f frame) heredoc(r *syntax.Redirect) string {
	delimiter := r.Word.Lit()
	quoted := delimiter == "" || strings.Contains(delimiter, `\`)
	if r.Hdoc != nil && quoted {
		return f.textOrUnknown(r.Hdoc.Lit(), nil) // a quoted delimiter turns expansion off
	}
	return f.textOrUnknown(expand.Document(f.expandConfig(), f.joinLists(r.Hdoc)))
}

// writeRedirected records the writes. It comes after the command, so that `sort a > b` reads before it writes.
func (f frame) writeRedirected(files redirectedFiles) {
	for _, p := range files.outputs {
		f.appends = !slices.Contains(files.truncated, p)
		if p == files.stdout || p == files.appended && f.appends {
			f.writeAt(p, f.out)
		} else {
			f.writeAt(p, nil)
		}
	}
}
