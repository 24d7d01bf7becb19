package shell

import (
	"encoding/hex"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/text/unicode/norm"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// unknown stands for text that cannot be worked out. As a character, it travels through
// variables, pipes and nested scripts with no help, and spoils every word that it lands in.
const unknown = "\uFFFF"

func known(text string) bool { return !strings.Contains(text, unknown) }

// A stream is what a command printed.
type stream struct {
	text   []byte
	listed []string // the folders of which it is a listing
}

func unknownStream() *stream { return &stream{text: []byte(unknown)} }

func (f frame) print(text string, listed ...string) {
	if f.out != nil && f.spend(len(text)/64+len(listed)) {
		f.out.text = append(f.out.text, text...)
		f.out.listed = append(f.out.listed, listed...)
	}
}

func (f frame) stdin() *stream {
	if f.in == nil || !f.spend(len(f.in.text)/64) {
		return unknownStream()
	}
	return f.in
}

func (f frame) input(separators string) []string { return splitAt(string(f.stdin().text), separators) }

// someFileIn is an unknown word that remembers which folders it was picked from.
func someFileIn(folders []string) string {
	return unknown + hex.EncodeToString([]byte(strings.Join(folders, "\x00")))
}

// listedFolders undoes someFileIn, for a word that is no more than that or starts with the folder.
func (f frame) listedFolders(word string) []string {
	prefix, code, _ := strings.Cut(word, unknown)
	text, err := hex.DecodeString(code)
	if err != nil || !strings.HasPrefix(string(text), "/") {
		return nil
	}
	if p, _ := f.find(prefix, true); prefix != "" && p != string(text) {
		return nil
	}
	return splitAt(string(text), "\x00")
}

func (f frame) set(name, value string) {
	f.vars[name] = expand.Variable{Set: true, Kind: expand.String, Str: value}
}

func (f frame) setList(name string, values []string) {
	f.vars[name] = expand.Variable{Set: true, Kind: expand.Indexed, List: values}
}

// Get implements expand.Environ.
func (f frame) Get(name string) expand.Variable {
	v, set := f.vars[name]
	n, _ := strconv.Atoi(name)
	text := unknown + "$" + name
	switch args := f.vars["@"].List; {
	case !f.spend(1+len(v.Str)/64+len(v.List)/64) || name == "IFS" && !set:
		return expand.Variable{}
	case set:
		return v
	case name == "@" || name == "*":
		return expand.Variable{Set: true, Kind: expand.Indexed, List: args}
	case n > len(args):
		return expand.Variable{}
	case n > 0:
		text = args[n-1]
	case f.env[name] != "":
		text = f.env[name]
	case name == "PWD":
		text = f.dir
	case name == "OLDPWD":
		text = f.oldDir
	case name == "TMPDIR":
		text = "/tmp"
	case name == "HOME":
		text = homeAbove(f.root)
	case strings.HasPrefix(name, "HOME"): // "HOME user" too, or expand would ask this machine
		text = "/" + unknown
	}
	return expand.Variable{Set: true, Kind: expand.String, Str: text}
}

// homeAbove gives the home folder that a vault lies in, since ~ matters only if it leads back there.
func homeAbove(root string) string {
	if home, isTrial := strings.CutSuffix(root, "/home/vault"); isTrial && home != "" {
		return home + "/home"
	}
	if home, err := os.UserHomeDir(); err == nil && len(home) > 1 && within(root, home) {
		return home
	}
	if parts := strings.SplitN(root, "/", 4); len(parts) > 2 && (parts[1] == "home" || parts[1] == "Users") {
		return strings.Join(parts[:3], "/")
	}
	return "/" + unknown
}

// Each implements expand.Environ.
func (frame) Each(func(string, expand.Variable) bool) {}

func (f frame) config() *expand.Config {
	return &expand.Config{
		Env: f, ReadDir2: f.readDir, GlobStar: true, NoCaseGlob: true, ExtGlob: true,
		CmdSubst: func(w io.Writer, c *syntax.CmdSubst) error {
			_, err := w.Write(f.capture(c.Stmts).text)
			return err
		},
		ProcSubst: func(c *syntax.ProcSubst) (string, error) {
			f.put("/dev/fd/63", &node{content: f.capture(c.Stmts)})
			return "/dev/fd/63", nil
		},
	}
}

func (f frame) capture(stmts []*syntax.Stmt) *stream {
	f = f.subshell(Masked)
	f.out = &stream{}
	f.depth += callDepth
	f.list(stmts)
	if len(stmts) == 1 && stmts[0].Cmd == nil { // $(<file)
		return unknownStream()
	}
	return f.out
}

func (f frame) substitutionsIn(n syntax.Node) {
	syntax.Walk(n, func(n syntax.Node) bool {
		c, ok := n.(*syntax.CmdSubst)
		if ok {
			f.capture(c.Stmts)
		}
		return !ok && f.spend(1)
	})
}

func (f frame) fields(words []*syntax.Word) (fields []string) {
	cfg := f.config()
	for _, word := range words {
		for field, err := range expand.FieldsSeq(cfg, forwardSlashes(word)) {
			if err != nil {
				field = unknown
			}
			if !f.spend(1 + len(field)/64) {
				return nil
			}
			fields = append(fields, field)
		}
	}
	return fields
}

func (f frame) literal(word *syntax.Word) string { return f.expanded(expand.Literal(f.config(), word)) }

func (f frame) expanded(text string, err error) string {
	if err != nil || !f.spend(len(text)/64) {
		return unknown
	}
	return text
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

func isWordByte(b byte) bool { return b == '_' || '0' <= b && b <= '9' || 'a' <= b|32 && b|32 <= 'z' }

func (f frame) assign(assigns []*syntax.Assign) {
	for _, a := range assigns {
		if a.Name == nil || a.Naked {
			continue
		}
		var old expand.Variable
		if a.Append {
			old = f.Get(a.Name.Value)
		}
		if a.Array == nil {
			if f.set(a.Name.Value, old.Str+f.literal(a.Value)); a.Index != nil {
				f.set(a.Name.Value, unknown)
			}
			continue
		}
		var words []*syntax.Word
		for _, elem := range a.Array.Elems {
			if elem.Value != nil {
				words = append(words, elem.Value)
			}
		}
		f.setList(a.Name.Value, slices.Concat(old.List, f.fields(words)))
	}
}

// redirected holds the files of a statement's redirections.
type redirected struct {
	in, out []string // words to read, and located paths to write
	stdout  string   // the one of out that standard output replaces
	emptied []string // those of out that are not appended to
}

func (f frame) redirect(redirs []*syntax.Redirect) (g frame, files redirected) {
	g = f
	for _, r := range redirs {
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			g.in = &stream{text: []byte(f.heredoc(r))}
			continue
		case syntax.WordHdoc:
			g.in = &stream{text: []byte(f.literal(r.Word))}
			continue
		}
		word := unknown
		if words := f.fields([]*syntax.Word{r.Word}); len(words) == 1 {
			word = words[0]
		}
		p, n := f.find(word, true)
		if r.Op == syntax.RdrIn || r.Op == syntax.RdrInOut {
			if files.in, g.in = append(files.in, word), unknownStream(); n != nil && n.content != nil {
				g.in = n.content
			}
		} else if r.Op != syntax.DplIn {
			if r.Op != syntax.DplOut || strings.Trim(word, "0123456789-") != "" {
				f.noteBlindWrite(word)
				files.out = append(files.out, p)
				if r.Op != syntax.AppOut && r.Op != syntax.AppAll {
					files.emptied = append(files.emptied, p)
				}
			}
			if r.N == nil || r.N.Value == "1" {
				if g.out, files.stdout = (&stream{}), ""; r.Op == syntax.RdrOut || r.Op == syntax.RdrClob {
					files.stdout = p
				}
			}
		}
	}
	return g, files
}

func (f frame) heredoc(r *syntax.Redirect) string {
	if delimiter := r.Word.Lit(); r.Hdoc != nil && (delimiter == "" || strings.Contains(delimiter, `\`)) {
		return f.expanded(r.Hdoc.Lit(), nil) // a quoted delimiter turns expansion off
	}
	return f.expanded(expand.Document(f.config(), r.Hdoc))
}

// flush records the writes after the command, so that `sort a > b` reads before it writes.
func (f frame) flush(files redirected) {
	for _, p := range files.out {
		if f.appends = !slices.Contains(files.emptied, p); p == files.stdout {
			f.store(p, f.out)
		} else {
			f.store(p, nil)
		}
	}
}

func (f frame) readDir(dir string) ([]fs.DirEntry, error) {
	_, n := f.find(dir, true)
	if n == nil || !f.spend(len(n.all())) {
		return nil, fs.ErrNotExist
	} else if n.isFile() {
		return nil, syscall.ENOTDIR
	}
	entries := make([]fs.DirEntry, 0, len(n.kids))
	for _, kid := range n.kids {
		entries = append(entries, kid)
	}
	return entries, nil
}

// A node is an fs.DirEntry, for globs.
func (n *node) Name() string               { return norm.NFC.String(n.name) }
func (n *node) IsDir() bool                { return n.isFolder() }
func (n *node) Info() (fs.FileInfo, error) { return nil, fs.ErrInvalid }
func (n *node) Type() fs.FileMode {
	if n.link != "" {
		return fs.ModeSymlink
	} else if n.isFolder() {
		return fs.ModeDir
	}
	return 0
}
