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

// setZshOptions follows setopt and emulate, which can have zsh split words as bash does.
func (f frame) setZshOptions(args []string) {
	for _, arg := range args {
		if splitsWords().MatchString(arg) {
			f.dialect = eitherShell
		}
	}
}
