package shell

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/schemas"
)

// This file follows the commands of Obsidian that make, change and move files.

// obsidianCreate reports whether the new file's name is known.
func (f frame) obsidianCreate(c obsidianCall) (isFollowed bool) {
	folder, name := c.parameters["path"], cmp.Or(c.parameters["name"], c.parameters["file"])
	if name == "" && len(c.otherWords) > 0 {
		name = c.otherWords[0]
	}
	switch {
	case folder == "" && !strings.Contains(name, "/"):
		folder = f.appSettings(c.root).folderForNewNotes()
	case name == "" || note.IsNote(folder):
		folder, name = path.Split(folder)
	}
	word := withNoteEnding(c.inVault(path.Join(folder, cmp.Or(name, "Untitled"))))
	if _, n := f.locateWord(word, followLink); n != nil && !c.flags["overwrite"] {
		word = strings.TrimSuffix(word, path.Ext(word)) + " 1" + path.Ext(word) // The old file is left alone.
	}
	content := &stream{text: []byte(c.content())}
	if template := c.parameters["template"]; template != "" {
		f.read(f.findNote(c.root, template))
		content = nil
	}
	return f.writeText(word, content)
}

// obsidianChange follows a command that changes one file, and reports whether that is all it does.
func (f frame) obsidianChange(c obsidianCall) (isFollowed bool) {
	switch c.command {
	case "append", "daily:append":
		f.appends = true
		text := c.content()
		if !c.flags["inline"] {
			text = "\n" + text
		}
		return f.writeText(f.obsidianTarget(c), &stream{text: []byte(text)})
	case "prepend", "daily:prepend", "property:set", "property:remove", "task", "template:insert":
		f.rewrite = new(Rewrite(c.rewrite))
		return f.writeText(f.obsidianTarget(c), nil)
	case "history:restore", "sync:restore":
		f.discards = true
		return f.writeText(f.obsidianTarget(c), nil)
	case "delete":
		target := f.obsidianTarget(c)
		f.remove(true, target)
		return target != "" && known(target)
	case "move", "rename":
		f.obsidianMove(c)
		return false // Links in any note may be rewritten.
	}
	f.mention(c.inVault(c.parameters["path"]), f.findNote(c.root, c.parameters["file"]))
	f.mention(c.otherWords...)
	return false
}

func (f frame) obsidianMove(c obsidianCall) {
	source := f.obsidianTarget(c)
	_, moved := f.locateWord(source, keepLink)
	if moved == nil {
		return
	}
	dest := c.inVault(c.parameters["to"])
	_, existing := f.locateWord(dest, followLink)
	switch {
	case c.command == "rename":
		dest = path.Join(path.Dir(source), c.parameters["name"])
		if moved.isFile() && !strings.EqualFold(path.Ext(dest), path.Ext(source)) {
			dest += path.Ext(source)
		}
	case dest == "":
		dest = unknownPath
	case existing.isFolder() || moved.isFile() && path.Ext(dest) == "":
		dest += "/" + path.Base(source)
	}
	f.noteBlindWrite(dest)
	to, _ := f.locateWord(dest, keepLink)
	f.relinks = f.appSettings(c.root).mayUpdateLinks()
	f.transfer(Move, source, to, true, filter{})
}

// rewrite gives a note's text after the call.
func (c obsidianCall) rewrite(before string) (after string, isKnown bool) {
	parsed := note.Parse(before)
	property := c.parameters["name"]
	switch c.command {
	case "prepend", "daily:prepend":
		return parsed.WithText(c.content(), note.AtStart), !c.flags["inline"]
	case "property:set":
		return parsed.WithProperty(property, c.propertyValue()), known(property)
	case "property:remove":
		return parsed.Without(schemas.Place{Property: property}), known(property)
	case "task":
		return c.withNewStatus(before)
	}
	return "", false
}

// propertyValue gives the value as YAML. The items of a list are given with commas between them.
func (c obsidianCall) propertyValue() string {
	value := c.parameters["value"]
	if c.parameters["type"] != "list" {
		return strconv.Quote(value)
	}
	var items []string
	for item := range strings.SplitSeq(value, ",") {
		items = append(items, strconv.Quote(strings.TrimSpace(item)))
	}
	return fmt.Sprintf("[%s]", strings.Join(items, ", "))
}

// newStatus gives what a call puts in a task's box, or nothing if it only shows the task.
func (c obsidianCall) newStatus(old string) string {
	switch {
	case c.flags["done"] || c.flags["toggle"] && old == " ":
		return "x"
	case c.flags["todo"] || c.flags["toggle"]:
		return " "
	}
	return c.parameters["status"]
}

var checkbox = regexp.MustCompile(`^[\s>]*(?:[-*+]|\d+[.)])\s+\[(.)\]`)

func (c obsidianCall) withNewStatus(text string) (after string, isKnown bool) {
	_, number := c.taskReference()
	at, _ := strconv.Atoi(number)
	lines := strings.SplitAfter(text, "\n")
	if at < 1 || at > len(lines) {
		return "", false
	}
	line := lines[at-1]
	box := checkbox.FindStringSubmatchIndex(line)
	if box == nil {
		return "", false
	}
	start, end := box[2], box[3]
	lines[at-1] = line[:start] + c.newStatus(line[start:end]) + line[end:]
	return strings.Join(lines, ""), true
}
