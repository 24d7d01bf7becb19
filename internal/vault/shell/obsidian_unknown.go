package shell

import "slices"

// This file tells a guard what a call to Obsidian may reach without naming it.

// obsidianChangers print no note's text, or only that of a note which they name.
var obsidianChangers = []string{
	"create", "append", "prepend", "delete", "move", "rename", "task", "daily", "daily:append", "daily:prepend",
	"property:set", "property:remove", "template:insert", "history:restore", "sync:restore", "reload", "restart",
	"base:create", "unique", "sync", "plugin:reload", "dev:errors", "workspace:load", "workspace:save", "vault:open",
	"web",
}

// MayReadAnyNote reports whether this Run effect has Obsidian run code, or a command that is not known.
// Either has the whole vault at hand.
func (e Effect) MayReadAnyNote() bool {
	if !e.IsOpaque() || !isObsidian(e.command.program) {
		return false
	}
	call := parseObsidianCall(e.command.args)
	return !call.onlyLooks() && !slices.Contains(obsidianChangers, call.command)
}

// ActiveNote gives the path of the note that is open in Obsidian, in the form of Effect.Path, or nothing.
func (v *Vault) ActiveNote() string {
	f := v.start("", ".", nil)
	p, _ := f.locateWord(f.activeFile(f.root), followLink)
	return v.relative(p)
}
