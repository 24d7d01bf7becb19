package shell

import (
	"slices"
	"strings"
)

// optionRules says how a program tells its options from its operands. An option that is not listed takes no value.
type optionRules struct {
	takesValue     []string // options with a value, attached or in the next word
	mayAttachValue []string // short options whose value is optional, and so must be attached, as in sed -i.bak
	endAtOperand   bool     // all that follows the first operand is an operand too
}

// arguments are the parsed arguments of a program.
type arguments struct {
	options  []option
	operands []string
}

type option struct{ name, value string }

// parseArguments is for the usual program, which takes options anywhere.
func parseArguments(args []string, takesValue ...string) arguments {
	return optionRules{takesValue: takesValue}.parse(args)
}

// parse splits arguments as getopt does.
func (r optionRules) parse(args []string) arguments {
	var a arguments
	for i := 0; i < len(args); i++ {
		arg := args[i]
		needsValue := false
		switch {
		case arg == "--":
			a.operands = append(a.operands, args[i+1:]...)
			return a
		case strings.HasPrefix(arg, "--"):
			needsValue = a.addLongOption(arg, r)
		case len(arg) > 1 && arg[0] == '-':
			needsValue = a.addShortOptions(arg[1:], r)
		case r.endAtOperand:
			a.operands = append(a.operands, args[i:]...)
			return a
		default:
			a.operands = append(a.operands, arg)
		}
		if needsValue && i+1 < len(args) {
			i++
			a.options[len(a.options)-1].value = args[i]
		}
	}
	return a
}

// addLongOption adds --name or --name=value, and reports whether the next word is its value.
func (a *arguments) addLongOption(arg string, r optionRules) (needsValue bool) {
	name, value, attached := strings.Cut(arg, "=")
	a.options = append(a.options, option{name: name, value: value})
	return !attached && slices.Contains(r.takesValue, name)
}

// addShortOptions adds a group such as the rn of -rn, and reports whether the next word is the value of the last.
func (a *arguments) addShortOptions(letters string, r optionRules) (needsValue bool) {
	for i := range len(letters) {
		name := "-" + letters[i:i+1]
		takesValue := slices.Contains(r.takesValue, name)
		if takesValue || slices.Contains(r.mayAttachValue, name) {
			value := letters[i+1:]
			a.options = append(a.options, option{name: name, value: value})
			return takesValue && value == ""
		}
		a.options = append(a.options, option{name: name})
	}
	return false
}

// has reports whether any of the named options was given.
func (a arguments) has(names ...string) bool {
	return slices.ContainsFunc(a.options, func(o option) bool { return slices.Contains(names, o.name) })
}

// hasOnly reports whether no option was given other than those named.
func (a arguments) hasOnly(names ...string) bool {
	return !slices.ContainsFunc(a.options, func(o option) bool { return !slices.Contains(names, o.name) })
}

// values gives the value of each use of the named options.
func (a arguments) values(names ...string) []string {
	var values []string
	for _, o := range a.options {
		if slices.Contains(names, o.name) {
			values = append(values, o.value)
		}
	}
	return values
}

// operandsAfter gives the operands that follow the first n.
func (a arguments) operandsAfter(n int) []string { return dropFirst(a.operands, n) }

func dropFirst(words []string, n int) []string { return words[min(n, len(words)):] }

// dropLeading drops the named options from the start of args, for programs that do not follow getopt.
func dropLeading(args []string, options ...string) []string {
	for len(args) > 0 && slices.Contains(options, args[0]) {
		args = args[1:]
	}
	return args
}

// splitValues spells --key=value as two words.
func splitValues(args []string) []string {
	var words []string
	for _, arg := range args {
		if key, value, ok := strings.Cut(arg, "="); ok && strings.HasPrefix(key, "--") {
			words = append(words, key, value)
		} else {
			words = append(words, arg)
		}
	}
	return words
}
