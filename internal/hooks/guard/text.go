package guard

import (
	"os"
	"sync"

	"github.com/vaultgate/migrate/adapter/claude"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/text/textfile"
	"github.com/vaultgate/migrate/internal/vault/edit"
	"github.com/vaultgate/migrate/internal/vault/shell"
)

// This file works out what a call would leave in the files that it writes.

// An edit of a larger file is not followed, and so is blocked.
const maxTextMiB = 32

// A version is a file at some point in the call.
type version struct {
	// isOld means that it was there before the call, perhaps under another name.
	isOld bool
	// text is worked out only if a rule asks for it, so most calls open no file.
	text func() (text string, known bool)
}

var (
	noFile      = version{text: func() (string, bool) { return "", true }}
	unknownFile = version{text: func() (string, bool) { return "", false }}
)

// A change is what one effect does to one file.
type change struct {
	effect        shell.Effect
	name          string
	before, after version
	// leaves means that the file is no longer under this name afterwards.
	leaves bool
}

// follow gives the change that an effect makes to one of its files.
func (g *guard) follow(effect shell.Effect, name string) change {
	c := change{effect: effect, name: name, before: g.versionOf(name)}
	switch {
	case effect.Op == shell.Write:
		c.after.isOld = c.before.isOld
		c.after.text = sync.OnceValues(func() (string, bool) { return g.textAfterWrite(effect, c.before) })
	case name != effect.To:
		c.after = noFile
		c.leaves = true
	case effect.Op == shell.Link || !g.isPresent(effect.Path):
		c.after = unknownFile
		c.after.isOld = c.before.isOld
	default:
		source := g.versionOf(effect.Path)
		c.after = version{text: source.text, isOld: c.before.isOld || effect.Op == shell.Move && source.isOld}
	}
	return c
}

func (g *guard) isPresent(name string) bool {
	_, written := g.versions[name]
	return written || g.exists(name)
}

func (g *guard) versionOf(name string) version {
	if v, written := g.versions[name]; written {
		return v
	}
	if !g.exists(name) {
		return noFile
	}
	return version{isOld: true, text: sync.OnceValues(func() (string, bool) { return g.presentText(name) })}
}

// presentText reads a regular file, unless it is one that must not be read.
func (g *guard) presentText(name string) (text string, ok bool) {
	file := g.onDisk(name)
	info, err := os.Lstat(file)
	if err != nil || !info.Mode().IsRegular() || g.forbiddenReads.has(name) {
		return "", false
	}
	data, err := textfile.Bytes(file, maxTextMiB)
	return prose.Decode(data), err == nil
}

func (g *guard) textAfterWrite(effect shell.Effect, earlier version) (text string, known bool) {
	if g.call.Tool == "Write" {
		return g.call.text("content"), true
	}
	written, whole := effect.Text()
	if whole && !effect.Appends {
		return written, true
	}
	before, known := earlier.text()
	switch {
	case !known:
		return "", false
	case effect.Rewrite() != nil:
		return effect.Rewrite()(before)
	case effect.Appends: // Text that cannot be worked out still lands at the end.
		return before + written, true
	case effect.Patch() != nil:
		return effect.Patch().Apply(before)
	}
	return edit.Apply(before, claude.Describe(g.call.Tool, g.call.Input).Edit)
}
