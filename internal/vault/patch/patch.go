// Package patch reads the "*** Begin Patch" format in which Codex and OpenCode edit files. It writes no file.
package patch

import "strings"

// Action is what a patch does to a file.
type Action string

// The values are the format's own headers.
const (
	Add    Action = "*** Add File"
	Update Action = "*** Update File"
	Delete Action = "*** Delete File"
)

const (
	moveHeader    = "*** Move to"
	closingHeader = "*** End Patch"
	endHeader     = "*** End of File"
)

// File is the part of a patch that concerns one file.
type File struct {
	Action       Action
	Path, MoveTo string
	// Lines keep their leading sign and their line end.
	Lines []string
	// AtEnd means that the last hunk is at the end of the file.
	AtEnd bool
}

// Parse lists the files that a patch names. Like the CLIs, it allows space around a header.
func Parse(text string) []File {
	var files []File
	ended := false
	for line := range strings.Lines(text) {
		var current *File
		if len(files) > 0 && !ended {
			current = &files[len(files)-1]
		}
		header, name, _ := strings.Cut(strings.TrimSpace(line), ":")
		name = strings.TrimSpace(name)
		action := Action(header)
		switch {
		case current != nil && current.isContext(line): // It may quote a header.
			current.Lines = append(current.Lines, line)
		case action == Add || action == Update || action == Delete:
			files = append(files, File{Action: action, Path: name})
			ended = false
		case current == nil: // Text before the first file, or after the patch, belongs to none.
		case header == closingHeader:
			ended = true
		case header == moveHeader:
			current.MoveTo = name
		case header == endHeader:
			current.AtEnd = true
		case !strings.HasPrefix(line, "*** "):
			current.Lines = append(current.Lines, line)
		}
	}
	return files
}

// isContext reports whether the next line of the patch is unchanged text within an update.
func (f File) isContext(line string) bool {
	return f.Action == Update && len(f.Lines) > 0 && strings.HasPrefix(line, " ")
}

// Added gives the text that the patch puts into the file.
func (f File) Added() string {
	var added strings.Builder
	for _, line := range f.Lines {
		if text, ok := strings.CutPrefix(line, "+"); ok {
			added.WriteString(text)
		}
	}
	return added.String()
}
