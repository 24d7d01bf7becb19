package shell

import (
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A finder evaluates find's expression against one file after another.
type finder struct {
	matcher
	words  []string
	at     int
	file   string
	node   *node
	pruned bool
	vague  bool             // a test depends on more than names
	hits   map[int][]string // the files that reached each action, by its place in words
}

const findActions = "-print -print0 -delete -exec -execdir -ok -printf -ls"

func (f frame) findFiles(args []string) {
	for len(args) > 0 && among(args[0], "-L -H -P -E -s") {
		args = args[1:]
	}
	split := slices.IndexFunc(args, func(s string) bool { return strings.HasPrefix(s, "-") || s == "(" || s == "!" })
	if split < 0 {
		split = len(args)
	}
	starts, words := args[:split], args[split:]
	if len(starts) == 0 {
		starts = []string{"."}
	}
	if f.out == nil && !slices.ContainsFunc(words, func(s string) bool { return among(s, "-delete -exec -execdir") }) {
		return
	}
	if len(words) == 0 {
		words = []string{"-print"}
	} else if !slices.ContainsFunc(words, func(s string) bool { return among(s, findActions) }) {
		words = slices.Concat([]string{"("}, words, []string{")", "-print"})
	}
	e := finder{matcher: f.filter(nil, nil).matcher, words: words, hits: map[int][]string{}}
	least, most := number(words, "-mindepth", 0), number(words, "-maxdepth", math.MaxInt)
	for _, start := range starts {
		_, n := f.find(start, true)
		e.vague = e.vague || !known(start)
		n.walk(start, func(file string, n *node) bool {
			depth := strings.Count(file, "/") - strings.Count(strings.TrimSuffix(start, "/"), "/")
			if e.at, e.file, e.node, e.pruned = 0, file, n, false; file == start {
				depth = 0
			}
			if depth >= least && f.spend(len(words)/8) {
				e.or(true)
			}
			return f.spend(1) && !e.pruned && depth < most
		})
	}
	listed := f.folders(starts)
	for at, word := range words {
		files, reached := e.hits[at]
		if e.vague && among(word, findActions) || reached && among(word, "-printf -ls") {
			files = []string{someFileIn(listed)}
		}
		if len(files) > 0 {
			f.findAction(words[at:], files, listed)
		}
	}
}

func (f frame) findAction(words, files, listed []string) {
	switch end := commandEnd(words); words[0] {
	case "-delete":
		f.remove(false, files...)
	case "-exec", "-execdir":
		if end < len(words) && words[end] == "+" {
			f.runOver(words[1:end-1], files, listed, "", 0)
		} else {
			f.runOver(words[1:end], files, listed, "{}", 1)
		}
	default:
		f.print(strings.Join(files, "\n")+"\n", listed...)
	}
}

// commandEnd finds the ; or + that ends the command of an -exec.
func commandEnd(words []string) int {
	for i := 1; i < len(words); i++ {
		if words[i] == ";" || words[i] == "+" && words[i-1] == "{}" {
			return i
		}
	}
	return len(words)
}

func number(words []string, name string, otherwise int) int {
	if i := slices.Index(words, name); i >= 0 && i+1 < len(words) {
		if n, err := strconv.Atoi(words[i+1]); err == nil {
			return n
		}
	}
	return otherwise
}

func (e *finder) peek() string {
	if e.at >= len(e.words) {
		return ")"
	}
	return e.words[e.at]
}

func (e *finder) next() string {
	word := e.peek()
	e.at++
	return word
}

// or evaluates up to a closing bracket. Parts that are not live are only stepped over.
func (e *finder) or(live bool) bool {
	found, all := false, true
	for {
		switch e.peek() {
		case ")":
			e.at++
			return found || all
		case "-o", "-or":
			e.at++
			found, all = found || all, true
		default:
			all = e.test(live && all && !found) && all
		}
	}
}

func (e *finder) test(live bool) bool {
	at := e.at
	switch word := e.next(); word {
	case "(":
		return e.or(live)
	case "!", "-not":
		return !e.test(live)
	case "-name", "-iname", "-path", "-ipath", "-wholename":
		wildcard, name := e.next(), e.file
		if word == "-name" || word == "-iname" {
			name = path.Base(name)
		}
		e.vague = e.vague || !known(wildcard)
		if word[1] == 'i' {
			wildcard, name = fold(wildcard), fold(name)
		}
		return live && e.matches(wildcard, name)
	case "-type":
		kind := "f"
		if e.node.isFolder() {
			kind = "d"
		} else if e.node.link != "" {
			kind = "l"
		}
		return strings.Contains(e.next(), kind)
	case "-maxdepth", "-mindepth":
		e.at++
	case "-prune":
		e.pruned = e.pruned || live
	case "-a", "-and", "-depth", "-xdev", "-true":
	case "-print", "-print0", "-delete", "-exec", "-execdir", "-printf", "-ls":
		if live {
			e.hits[at] = append(e.hits[at], e.file)
		}
		if word == "-printf" {
			e.at++
		} else if strings.HasPrefix(word, "-exec") {
			// An action after this one depends on the command's status, which only echo makes plain.
			echoes := e.peek() == "echo"
			e.at = at + commandEnd(e.words[at:]) + 1
			e.vague = e.vague || !echoes && !among(e.peek(), ") -o -print")
		}
	default:
		e.vague = true
	}
	return true
}
