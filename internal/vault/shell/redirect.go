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
			inner.in = &stream{text: []byte(f.literal(r.Word))}
		case syntax.RdrIn, syntax.RdrInOut:
			word, _, n := f.redirectTarget(r)
			files.inputs = append(files.inputs, word)
			inner.in = unknownStream()
			if n.hasContent() {
				inner.in = n.content
			}
			if r.Op == syntax.RdrInOut && r.N != nil && r.N.Value == "1" {
				// What the command prints lands on top of the file's first bytes.
				f.addOutput(&files, r)
				inner.shown = Hidden
				inner.out = &stream{}
			}
		case syntax.DplIn:
			f.redirectTarget(r) // for the commands that it substitutes
		default:
			outputs := len(files.outputs)
			f.addOutput(&files, r)
			if len(files.outputs) > outputs {
				inner.shown = Hidden
			}
			if redirectsStdout(r) {
				inner.out = &stream{}
			}
		}
	}
	return inner, files
}

func redirectsStdout(r *syntax.Redirect) bool { return r.N == nil || r.N.Value == "1" }

// redirectTarget expands and locates the word of a redirection.
func (f frame) redirectTarget(r *syntax.Redirect) (word, p string, n *node) {
	word = unknown
	if words := f.fields([]*syntax.Word{r.Word}); len(words) == 1 {
		word = words[0]
	}
	p, n = f.locateWord(word, followLink)
	return word, p, n
}

func (f frame) addOutput(files *redirectedFiles, r *syntax.Redirect) {
	word, p, _ := f.redirectTarget(r)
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
	return f.textOrUnknown(expand.Document(f.expandConfig(), r.Hdoc))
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
