package shell

import "strings"

// This file follows the options of the shell itself, which set, shopt and setopt change.

// optionLetters are the short forms of the options that are followed.
var optionLetters = map[string]string{"-e": "errexit", "-n": "noexec"}

// set follows the builtin of that name, in which -e turns an option on and +e turns it off.
func (f frame) set(args []string) {
	for i, arg := range args {
		if arg == "--" {
			f.setPositional(args[i+1:])
			return
		}
		on := strings.HasPrefix(arg, "-")
		if !on && !strings.HasPrefix(arg, "+") {
			continue
		}
		words := []string{"-" + arg[1:]}
		if strings.HasSuffix(arg, "o") && i+1 < len(args) {
			words = append(words, args[i+1])
		}
		f.setShellOptions(optionRules{takesValue: []string{"-o"}, endAtOperand: true}.parse(words), on)
	}
}

// setShellOptions takes the options of set, or of a new shell.
func (f frame) setShellOptions(a arguments, on bool) {
	names := a.values("-o", "-O")
	for _, o := range a.options {
		names = append(names, optionLetters[o.name])
	}
	f.setNamedOptions(names, on)
}

// setNamedOptions takes the names of both shells. Zsh ignores their case and their underscores.
func (f frame) setNamedOptions(names []string, on bool) {
	// An option that is only perhaps turned on counts as off, where that proves less.
	surelyOn := on && (f.sure || f.exitProof >= OnSuccess)
	for _, name := range names {
		switch strings.ToLower(strings.ReplaceAll(name, "_", "")) {
		case "errexit":
			f.errexit = surelyOn
		case "pipefail":
			f.pipefail = surelyOn
		case "globstar":
			f.globs.anyDepth = on
		case "nullglob":
			f.globs.dropsUnmatched = on
		case "dotglob", "globdots":
			f.globs.takesHidden = on
		case "noexec":
			if on {
				f.reach = Masked
			}
		case "shwordsplit", "sh", "ksh": // Zsh then splits words as bash does.
			if on {
				f.dialect = eitherShell
			}
		}
	}
}

// globOptions change which files a pattern gives.
type globOptions struct {
	// anyDepth lets ** match folders at any depth in bash, as it always does in zsh.
	anyDepth       bool
	dropsUnmatched bool
	takesHidden    bool
}
