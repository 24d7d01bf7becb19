package shell

import "strings"

// among reports whether word is in a list separated by spaces.
func among(word, list string) bool {
	for item := range strings.SplitSeq(list, " ") {
		if item == word {
			return word != ""
		}
	}
	return false
}

type option struct{ name, value string }

type arguments struct {
	options  []option
	operands []string
}

// parseArguments splits arguments as getopt does. valued lists the options that take a value, with
// a "?" after one that only takes it attached. With ordered, options end at the first operand.
func parseArguments(args []string, valued string, ordered bool) (a arguments) {
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		add := func(name, value string, attached bool) {
			if !attached && len(args) > 0 && among(name, valued) {
				value, args = args[0], args[1:]
			}
			a.options = append(a.options, option{name, value})
		}
		switch {
		case arg == "--":
			a.operands, args = append(a.operands, args...), nil
		case strings.HasPrefix(arg, "--"):
			add(strings.Cut(arg, "="))
		case len(arg) > 1 && arg[0] == '-':
			for i := 1; i < len(arg); i++ {
				name := "-" + arg[i:i+1]
				if among(name, valued) || among(name+"?", valued) {
					add(name, arg[i+1:], i+1 < len(arg))
					break
				}
				add(name, "", true)
			}
		case ordered:
			a.operands, args = append([]string{arg}, args...), nil
		default:
			a.operands = append(a.operands, arg)
		}
	}
	return a
}

// values gives the value of each use of the named options.
func (a arguments) values(names string) (values []string) {
	for _, o := range a.options {
		if among(o.name, names) {
			values = append(values, o.value)
		}
	}
	return values
}

func (a arguments) has(names string) bool { return len(a.values(names)) > 0 }

// after gives the operands that follow the first n.
func (a arguments) after(n int) []string { return a.operands[min(n, len(a.operands)):] }
