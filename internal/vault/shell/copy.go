package shell

import (
	"path"
	"strings"
)

// A copyCall is a call of a program that takes sources and then a destination: cp, mv, ln, install, rsync or ditto.
type copyCall struct {
	arguments
	program    string
	sources    []string
	dest       string
	destExists bool
	intoFolder bool // the sources go inside dest, under their own names
}

func (f frame) copyMoveOrLink(program string, args []string) {
	c := copyCall{program: program, arguments: parseCopyArguments(program, args)}
	if c.has("--dry-run", "--help") || program == "rsync" && c.has("-n") {
		return
	}
	if program == "install" && c.has("-d") {
		f.mkdir(c.operands)
		return
	}
	if !c.splitOperands() {
		return
	}
	replacesLink := program == "ln" && c.has("-n", "-h")
	_, dest := f.locateWord(c.dest, !replacesLink)
	c.destExists = dest != nil
	destIsFolder := dest.isFolder() && !c.has("-T", "--no-target-directory")
	if destIsFolder || len(c.sources) > 1 || strings.HasSuffix(c.dest, "/") {
		c.intoFolder = true
	}
	only := f.excluding(c.values("--exclude"))
	for _, source := range c.sources {
		f.copyOne(c, source, only)
	}
}

func parseCopyArguments(program string, args []string) arguments {
	switch program {
	case "rsync":
		return parseArguments(args, "-e", "-f", "--exclude", "--include", "--filter", "--exclude-from")
	case "install":
		return parseArguments(args, "-t", "--target-directory", "-S", "--suffix", "-m", "-o", "-g")
	}
	return parseArguments(args, "-t", "--target-directory", "-S", "--suffix")
}

// splitOperands tells the sources from the destination, and reports whether there is a destination.
func (c *copyCall) splitOperands() bool {
	targetFolders := c.values("-t", "--target-directory")
	c.sources = c.operands
	switch {
	case len(targetFolders) > 0 && c.program != "rsync":
		c.dest = targetFolders[0]
		c.intoFolder = true
	case len(c.operands) > 1:
		last := len(c.operands) - 1
		c.sources, c.dest = c.operands[:last], c.operands[last]
	case c.program == "ln":
		c.dest = "."
	default:
		return false
	}
	return true
}

func (f frame) copyOne(c copyCall, source string, only filter) {
	_, n := f.locateWord(source, followLink)
	target := c.dest
	if c.keepsName(source, n.isFolder()) {
		target += "/" + path.Base(source)
	}
	f.noteBlindWrite(target)
	writesThroughLink := c.program != "mv" && c.program != "ln"
	to, existing := f.locateWord(target, writesThroughLink)
	// What stands there may be the source itself, from an earlier try that perhaps never ran.
	mayBeEarlierTry := n != nil && n.mayBeGone
	if existing.isFile() && !c.overwrites() && !mayBeEarlierTry {
		return
	}
	symbolic := c.has("-s", "--symbolic", "--symbolic-link")
	switch {
	case c.program == "ln" || c.program == "cp" && symbolic:
		f.link(source, to, symbolic)
	case c.program == "mv" || c.has("--remove-source-files"):
		f.transfer(Move, source, to, true, only)
	default:
		recursive := c.program == "ditto" || c.has("-r", "-R", "-a", "--recursive", "--archive")
		f.transfer(Copy, source, to, recursive, only)
	}
}

// keepsName reports whether a source ends up inside the destination, and not as the destination itself.
func (c copyCall) keepsName(source string, isFolder bool) bool {
	switch {
	case isFolder && c.program == "ditto": // it copies a folder's contents
		return false
	case isFolder && c.program == "rsync": // so does rsync, given a trailing slash
		return !strings.HasSuffix(source, "/")
	case isFolder && c.program == "mv" && !c.destExists && len(c.sources) == 1: // a rename, even as `mv old/ new/`
		return false
	}
	return c.intoFolder
}

// overwrites reports whether a file that is already at the target is replaced.
func (c copyCall) overwrites() bool {
	switch c.program {
	case "mv", "cp":
		return !c.has("-n", "--no-clobber")
	case "ln":
		return c.has("-f", "--force")
	}
	return true
}
