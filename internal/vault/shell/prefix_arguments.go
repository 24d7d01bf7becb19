package shell

import (
	"path"
	"slices"
	"strings"
)

// This file compares a command's arguments with those of a Prefix.

// An optionStyle is what is known of a program whose short options may be bundled, as in rm -rf.
type optionStyle struct {
	optionRules
	// sameAs maps an option to its usual spelling.
	sameAs map[string]string
}

var optionStyles = map[string]optionStyle{
	"rm":    {sameAs: map[string]string{"-R": "-r", "--recursive": "-r", "--force": "-f"}},
	"mv":    {takesValue("-t", "-S"), map[string]string{"--force": "-f"}},
	"cp":    {takesValue("-t", "-S"), map[string]string{"-R": "-r", "--recursive": "-r", "--force": "-f"}},
	"ln":    {takesValue("-t", "-S"), map[string]string{"--symbolic": "-s", "--force": "-f"}},
	"chmod": {sameAs: map[string]string{"--recursive": "-R"}},
	"rsync": {optionRules: takesValue("-e", "-f", "--exclude", "--include")},
	"curl": {
		takesValue("-X", "--request", "-H", "-d", "-o", "-u", "-F", "-T", "-A", "-m", "-w"),
		map[string]string{"--request": "-X", "--data": "-d", "--upload-file": "-T"},
	},
	"sed": {
		optionRules{takesValue: []string{"-e", "-f"}, mayAttachValue: []string{"-i", "-I"}},
		map[string]string{"--in-place": "-i", "-I": "-i"},
	},
	"git": {
		takesValue("-C", "-c", "-m", "-F", "-b", "-o", "--git-dir", "--work-tree", "--namespace", "--message"),
		map[string]string{"--force": "-f", "--message": "-m"},
	},
}

func takesValue(options ...string) optionRules { return optionRules{takesValue: options} }

// matchArguments wants the prefix's operands first and in order. Its options may stand anywhere, as may any others.
func (p Prefix) matchArguments(args []string) Likelihood {
	if slices.Contains(p.args, "--") && !slices.Contains(args, "--") {
		return Never
	}
	namesVault := isObsidian(p.program) && len(args) > 0 && strings.HasPrefix(args[0], "vault=")
	if namesVault && !slices.Contains(p.args, args[0]) {
		args = args[1:]
	}
	style, isKnown := optionStyles[p.program]
	if !isKnown {
		return matchUnknownStyle(splitValues(p.args), splitValues(args))
	}
	want, got := style.parse(p.args), style.parse(args)
	for _, wanted := range want.options {
		isWanted := func(o option) bool {
			return style.usual(o.name) == style.usual(wanted.name) && (wanted.value == "" || o.value == wanted.value)
		}
		if !slices.ContainsFunc(got.options, isWanted) {
			return Never
		}
	}
	if len(got.operands) < len(want.operands) {
		return Never
	}
	likelihood := Surely
	for i, operand := range want.operands {
		likelihood = min(likelihood, matchWord(operand, got.operands[i]))
	}
	return likelihood
}

func (s optionStyle) usual(option string) string {
	if usual, hasOther := s.sameAs[option]; hasOther {
		return usual
	}
	return option
}

func matchWord(wanted, got string) Likelihood {
	switch {
	case path.Clean(wanted) == path.Clean(got):
		return Surely
	case !known(got):
		return Perhaps
	}
	return Never
}

func isOption(word string) bool { return len(word) > 1 && word[0] == '-' }

// matchUnknownStyle is for a program of which we know neither which options take a value, nor whether they bundle.
func matchUnknownStyle(want, got []string) Likelihood {
	likelihood := Surely
	var operands []string
	for _, word := range want {
		if isOption(word) {
			likelihood = min(likelihood, findOption(word, got))
		} else {
			operands = append(operands, word)
		}
	}
	for i, word := range got {
		if len(operands) == 0 {
			break
		}
		match := matchWord(operands[0], word)
		switch {
		case isOption(word):
		case match != Never:
			likelihood = min(likelihood, match)
			operands = operands[1:]
		case i == 0 || !isOption(got[i-1]):
			return Never
		case !strings.ContainsAny(word, "./="): // It is that option's value, or else another subcommand.
			likelihood = min(likelihood, Perhaps)
		}
	}
	if len(operands) > 0 {
		return Never
	}
	return likelihood
}

// findOption looks for an option as it is spelt, and failing that for its letters in what look like bundles.
func findOption(wanted string, args []string) Likelihood {
	if slices.Contains(args, wanted) {
		return Surely
	}
	mayBeBundle := func(word string) bool { return isOption(word) && word[1] != '-' && len(word) <= len("-abcd") }
	bundles := slices.DeleteFunc(slices.Clone(args), func(word string) bool { return !mayBeBundle(word) })
	letters := strings.Join(bundles, "")
	isAbsent := func(letter rune) bool { return !strings.ContainsRune(letters, letter) }
	if mayBeBundle(wanted) && !strings.ContainsFunc(wanted, isAbsent) {
		return Perhaps
	}
	return Never
}
