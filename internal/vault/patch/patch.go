// Package patch reads the "*** Begin Patch" format in which Codex and OpenCode edit files. It applies nothing.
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

// File is the part of a patch that concerns one file.
type File struct {
	Action       Action
	Path, MoveTo string
	// Lines keep their leading sign and their line end.
	Lines []string
}

// Parse lists the files that a patch names. Like the CLIs, it allows space around a header.
func Parse(text string) (files []File) {
	for line := range strings.Lines(text) {
		header, name, _ := strings.Cut(strings.TrimSpace(line), ":")
		switch action, last := Action(header), len(files)-1; {
		case last >= 0 && files[last].Action == Update && files[last].Lines != nil && line[0] == ' ': // Context may quote a header.
			files[last].Lines = append(files[last].Lines, line)
		case action == Add || action == Update || action == Delete:
			files = append(files, File{Action: action, Path: strings.TrimSpace(name)})
		case last < 0:
		case header == "*** Move to":
			files[last].MoveTo = strings.TrimSpace(name)
		case !strings.HasPrefix(line, "*** "):
			files[last].Lines = append(files[last].Lines, line)
		}
	}
	return files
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
