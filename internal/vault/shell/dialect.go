package shell

import "path"

// A dialect is the shell that runs a script. The same words can name other files in another.
type dialect int

const (
	// eitherShell is read as bash, unless only zsh makes sense of it.
	eitherShell dialect = iota
	bash
	zsh
)

func dialectOf(program string) dialect {
	switch path.Base(program) {
	case "bash":
		return bash
	case "zsh":
		return zsh
	}
	return eitherShell
}

// UseShell says which shell runs the lines from now on, by its name or its path. Empty means that it is not known.
func (v *Vault) UseShell(program string) { v.shell = dialectOf(program) }
