package shell

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/patch"
)

// Op is a kind of thing that a command does to a file.
type Op string

// The operations. A copy implies a read, so it comes with no Read of its own.
const (
	Read    Op = "read"    // the content of Path was read, by name or by glob
	Search  Op = "search"  // some or all of the files under the folder Path were read
	Mention Op = "mention" // Path was handed to an unknown program, or named in code that cannot be followed
	Write   Op = "write"
	Remove  Op = "remove"
	Move    Op = "move" // Path to To, one effect for each file
	Copy    Op = "copy" // Path to To, one effect for each file
	Link    Op = "link" // To now names Path
	Run     Op = "run"  // a simple command, before its other effects; Path is the program if it is a vault file
)

// Effect is one thing that a line did.
type Effect struct {
	Op Op
	// Path and To are vault-relative with slashes, cleaned, and with links resolved.
	// A path outside the vault is absolute, or starts with ../ when the root is unknown.
	Path, To string
	// Sure is false when the line may have ended or branched before this, when the file
	// may be gone already, and for a move, copy, link or removal whose command is known to have failed.
	Sure bool
	// Appends marks a Write that only adds to the end.
	Appends bool
	// Skips holds patterns, one a line, for what a Search is sure to leave out.
	// It is not a slice because an Effect is used as a map key.
	Skips string
	// Measures marks a read from which only a count, a hash or the file's name comes back.
	Measures bool
	// Discards marks a Write or a Remove that goes back to an earlier version, and loses what was done since.
	Discards bool
	// Relinks marks a Move after which Obsidian may rewrite the links to the file in other notes.
	Relinks bool
	command *command // set for a Run
	// text and patch are what a Write puts in the file. They are kept only after [Vault.KeepText].
	text    *stream
	patch   *patch.File
	rewrite *Rewrite
}

// A Rewrite gives a file's text after a Write, from its text before.
type Rewrite func(before string) (after string, isKnown bool)

// Rewriting gives the Write of a tool that is no command. rewrite is nil if the call does not show the new text.
func Rewriting(name string, rewrite Rewrite) Effect {
	return Effect{Op: Write, Path: name, rewrite: &rewrite}
}

// Rewrite gives the way in which a Write changes the file, or nil.
func (e Effect) Rewrite() Rewrite {
	if e.rewrite == nil {
		return nil
	}
	return *e.rewrite
}

// Text gives what a Write puts in the file or adds to it, with [Unknown] for each part that cannot be worked out.
// Whole means that there is no such part.
func (e Effect) Text() (text string, whole bool) {
	if e.text == nil {
		return unknown, false
	}
	text = markedChoice.ReplaceAllString(e.text.String(), unknown)
	return text, known(text)
}

// Content is what a Write is known to put in a file or add to it.
type Content struct {
	// Text is what the line spells out, and Files are those that it passes on whole, in the form of Effect.Path.
	Text  string
	Files []string
	// Partial means that there is more, which cannot be worked out.
	Partial bool
}

// Content is [Effect.Text] for use as evidence. It leaves out text that a sure write may not have held.
func (e Effect) Content() Content {
	if e.patch != nil {
		return Content{Text: Readable(e.patch.Added()), Partial: !known(e.patch.Added())}
	}
	if e.text == nil || e.text.isGuess && e.Sure {
		return Content{Partial: true}
	}
	text, _ := e.Text()
	return Content{Text: Readable(text), Files: e.text.files, Partial: strings.Count(text, Unknown) > len(e.text.files)}
}

// Readable puts the usual sign for a lost character in place of each [Unknown].
func Readable(text string) string { return strings.ReplaceAll(text, Unknown, "\uFFFD") }

// Patch gives the patch with which a Write changes the file, or nil.
func (e Effect) Patch() *patch.File { return e.patch }

// IsOpaque reports whether this Run effect is of code or a program that could have done anything.
func (e Effect) IsOpaque() bool { return e.command != nil && e.command.opaque }

// Program gives the name or the path of this Run effect's program.
func (e Effect) Program() string {
	if e.command == nil {
		return ""
	}
	return e.command.program
}

// SurelyRan reports whether the shell started this Run effect's command. It may have failed or been refused since.
func (e Effect) SurelyRan() bool { return e.command != nil && e.command.ran }

// Effects lists in order what line did. exit is its status, nil if unknown. next is the folder that
// a persistent shell is left in. A line that does not parse, or that takes too much work to follow,
// gives Mention effects for the vault files that its text names.
func (v *Vault) Effects(line, dir string, exit *int) (effects []Effect, next string) {
	f := v.start(line, dir, exit)
	startDir := f.dir
	f.line(line)
	if f.unread != "" {
		f.emitUnread()
	}
	if _, n := v.locate(f.dir, followLink); n == nil && v.holds(f.dir) {
		f.dir = startDir // nothing showed that the folder exists, so the cd failed
	}
	return f.effects, v.relative(f.dir)
}

// GaveUp reports whether some line did not parse, or took too much work to follow.
func (v *Vault) GaveUp() bool { return v.gaveUp }

// BlindWrites lists the folders in which some line wrote a file whose name could not be worked out,
// as in daily/$(date +%F).md. Only a vault from OpenVault keeps them.
func (v *Vault) BlindWrites() []string { return slices.Sorted(maps.Keys(v.blindWrites)) }

// emit records an effect on the located path p, whose node is n.
func (f frame) emit(op Op, p, to string, n *node) {
	if p == "" || to == "" && f.isDevice(p) {
		return
	}
	f.effects = append(f.effects, Effect{
		Op:       op,
		Path:     f.relative(p),
		To:       f.relative(to),
		Sure:     f.reached() && (n == nil || !n.mayBeGone),
		Appends:  f.appends,
		Skips:    f.skips,
		Measures: f.measures && (op == Read || op == Search),
		Discards: f.discards,
		Relinks:  f.relinks && op == Move,
	})
}

// emitWrite records a write to the located path p. text is nil if it is not known.
func (f frame) emitWrite(p string, text *stream) {
	f.emit(Write, p, "", nil)
	if f.keepsText {
		written := &f.effects[len(f.effects)-1]
		written.text = text
		written.patch = f.patch
		written.rewrite = f.rewrite
	}
}

// emitUnread records the text that could not be followed as one command, of which nothing is sure.
func (f frame) emitUnread() {
	c := &command{vault: f.Vault, dir: f.dir, program: unknown, match: Masked, opaque: true, report: f.report}
	c.code = &code{text: f.unread, language: brokenShell}
	f.report.hasOtherOutput = true
	f.effects = append(f.effects, Effect{Op: Run, command: c})
}

// emitRun records a command, and the reads of the files redirected to its standard input.
func (f frame) emitRun(program string, args []string, stdinFiles ...string) *command {
	c := &command{
		vault:    f.Vault,
		dir:      f.dir,
		program:  program,
		args:     args,
		match:    f.proof(),
		ran:      (f.reached() || f.proof() == Exact) && !f.mayHaveNoItems,
		calledAs: f.calledAs,
		shown:    f.shown,
		report:   f.report,
	}
	f.lastCommand = c
	f.notePrinter(c)
	e := Effect{Op: Run, Sure: f.reached(), command: c}
	if f.holds(program) {
		if _, n := f.locate(program, followLink); n.isFile() {
			e.Path = f.relative(program)
		}
	}
	f.effects = append(f.effects, e)
	f.read(stdinFiles...)
	return c
}

// emitSearch records the search of a located folder. One above the vault takes in the vault.
func (f frame) emitSearch(folder string) {
	f.emit(Search, folder, "", nil)
	if folder != f.root && glob.Under(f.root, folder) {
		f.emit(Search, f.root, "", nil)
	}
}

// noteBlindWrite records the folder of a written word, if the folder is known and the file's name is not.
func (f frame) noteBlindWrite(word string) {
	f.reachWord(word)
	knownPart, _, blind := strings.Cut(word, unknown)
	folder, _ := path.Split(knownPart)
	if !blind || folder == "" || f.blindWrites == nil {
		return
	}
	if p, _ := f.locateWord(folder, followLink); p != "" {
		f.blindWrites[f.relative(p)] = true
	}
}
