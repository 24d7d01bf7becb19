package shell

import (
	"io"
	"io/fs"
	"strings"
	"syscall"

	"golang.org/x/text/unicode/norm"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// substitutionFile is the file that <(command) expands to.
const substitutionFile = "/dev/fd/63"

// fields expands words as the arguments of a command are, with splitting and globs.
func (f frame) fields(words []*syntax.Word) []string {
	var fields []string
	config := f.expandConfig()
	for _, word := range words {
		wildcard, qualifiers := cutQualifiers(word)
		switch {
		case qualifiers != "":
			fields = append(fields, f.qualifiedFields(wildcard, qualifiers)...)
		case splitIntoLines(word) != nil:
			fields = append(fields, splitAt(f.literal(splitIntoLines(word)), "\n")...)
		default:
			fields = append(fields, f.expandWord(config, word)...)
		}
		if f.overBudget() {
			return nil
		}
	}
	return fields
}

func (f frame) expandWord(config *expand.Config, word *syntax.Word) (fields []string) {
	dropsEmpty := false
	if f.dialect == zsh {
		dropsEmpty = isBareVariable(word)
		word = f.unsplit(word)
	}
	for field, err := range expand.FieldsSeq(config, forwardSlashes(word)) {
		if err != nil {
			field = unknown
		}
		if field == "" && dropsEmpty {
			continue
		}
		if !f.spend(1 + len(field)/bytesPerUnit) {
			return nil
		}
		fields = append(fields, field)
	}
	return fields
}

// literal expands a word as the value of an assignment is, without splitting or globs.
func (f frame) literal(word *syntax.Word) string {
	return f.textOrUnknown(expand.Literal(f.expandConfig(), f.joinLists(word)))
}

// textOrUnknown pays for the result of an expansion.
func (f frame) textOrUnknown(text string, err error) string {
	if err != nil || !f.spend(len(text)/bytesPerUnit) {
		return unknown
	}
	return text
}

// expandConfig has the expand package take variables, folders and the output of commands from this frame.
func (f frame) expandConfig() *expand.Config {
	return &expand.Config{
		Env:        f,
		ReadDir2:   f.readDir,
		GlobStar:   f.dialect != bash || f.globs.anyDepth,
		NullGlob:   f.globs.dropsUnmatched,
		DotGlob:    f.globs.takesHidden,
		NoCaseGlob: true,
		ExtGlob:    true,
		CmdSubst: func(w io.Writer, c *syntax.CmdSubst) error {
			_, err := w.Write(f.outputOf(c.Stmts).text)
			return err
		},
		ProcSubst: func(c *syntax.ProcSubst) (string, error) {
			f.put(substitutionFile, &node{content: f.outputOf(c.Stmts)})
			return substitutionFile, nil
		},
	}
}

// outputOf follows the statements of a substitution, and gives what they print.
func (f frame) outputOf(stmts []*syntax.Stmt) *stream {
	f = f.subshell(Masked)
	f.out = &stream{}
	f.shown = Hidden
	f.depth += callDepth
	f.list(stmts)
	if len(stmts) == 1 && stmts[0].Cmd == nil { // $(<file)
		return unknownStream()
	}
	return f.out
}

// substitutionsIn follows each $(...) in an expression that is not itself worked out.
func (f frame) substitutionsIn(expression syntax.Node) {
	syntax.Walk(expression, func(n syntax.Node) bool {
		if c, ok := n.(*syntax.CmdSubst); ok {
			f.outputOf(c.Stmts)
			return false
		}
		return f.spend(1)
	})
}

// forwardSlashes reads tools\wiki.py as a Windows path: nobody escapes a letter in the middle of a word.
func forwardSlashes(word *syntax.Word) *syntax.Word {
	text := word.Lit()
	if !strings.Contains(text, `\`) {
		return word
	}
	b := []byte(text)
	for i := 1; i < len(b)-1; i++ {
		if b[i] == '\\' && b[i-1] != '\\' && isWordByte(b[i+1]) {
			b[i] = '/'
		}
	}
	return &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: string(b)}}}
}

func isWordByte(b byte) bool {
	return b == '_' || '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}

// readDir lists a folder of the model, for globs.
func (f frame) readDir(dir string) ([]fs.DirEntry, error) {
	_, n := f.locateWord(dir, followLink)
	if n == nil || !f.spend(len(n.allChildren())) {
		return nil, fs.ErrNotExist
	}
	if n.isFile() {
		return nil, syscall.ENOTDIR
	}
	entries := make([]fs.DirEntry, 0, len(n.children))
	for _, child := range n.children {
		entries = append(entries, child)
	}
	return entries, nil
}

// These methods make a node an fs.DirEntry.

func (n *node) Name() string               { return norm.NFC.String(n.name) }
func (n *node) IsDir() bool                { return n.isFolder() }
func (n *node) Info() (fs.FileInfo, error) { return nil, fs.ErrInvalid }

func (n *node) Type() fs.FileMode {
	switch {
	case n.link != "":
		return fs.ModeSymlink
	case n.isFolder():
		return fs.ModeDir
	}
	return 0
}
