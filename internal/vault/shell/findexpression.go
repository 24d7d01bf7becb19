package shell

import (
	"path"
	"strings"
)

// A findExpression evaluates the expression of find against one file after another.
type findExpression struct {
	matcher
	words []string
	hits  map[int][]string // the files that reached each action, by its place in words
	vague bool             // a test depends on more than names, so hits cannot be trusted

	// The evaluation in progress.
	at     int // the next of words
	file   string
	node   *node
	pruned bool
}

// evaluate notes which actions a file reaches, and reports whether it reached -prune.
func (e *findExpression) evaluate(file string, n *node) (pruned bool) {
	e.at = 0
	e.file = file
	e.node = n
	e.pruned = false
	e.group(true)
	return e.pruned
}

// peek gives the next word. The end of the expression reads as a closing bracket.
func (e *findExpression) peek() string {
	if e.at >= len(e.words) {
		return ")"
	}
	return e.words[e.at]
}

func (e *findExpression) next() string {
	word := e.peek()
	e.at++
	return word
}

// group evaluates alternatives up to a closing bracket. A part is live unless find would short-circuit past it,
// and one that is not live is only stepped over.
func (e *findExpression) group(live bool) bool {
	earlierHeld := false // some alternative before this one was true
	thisHolds := true    // every term of this alternative so far is true
	for {
		switch e.peek() {
		case ")":
			e.at++
			return earlierHeld || thisHolds
		case "-o", "-or":
			e.at++
			earlierHeld = earlierHeld || thisHolds
			thisHolds = true
		default:
			if !e.term(live && thisHolds && !earlierHeld) {
				thisHolds = false
			}
		}
	}
}

// term evaluates one test, action or bracketed group.
func (e *findExpression) term(live bool) bool {
	at := e.at
	word := e.next()
	switch word {
	case "(":
		return e.group(live)
	case "!", "-not":
		return !e.term(live)
	case "-name", "-iname", "-path", "-ipath", "-wholename":
		return e.nameTest(word, live)
	case "-type":
		return strings.Contains(e.next(), typeLetter(e.node))
	case "-maxdepth", "-mindepth": // evaluateBelow applies these
		e.at++
	case "-prune":
		e.pruned = e.pruned || live
	case "-a", "-and", "-depth", "-xdev", "-true":
	case "-print", "-print0", "-delete", "-exec", "-execdir", "-printf", "-ls":
		if live {
			e.hits[at] = append(e.hits[at], e.file)
		}
		e.skipActionArguments(at)
	default:
		e.vague = true
	}
	return true
}

func (e *findExpression) nameTest(test string, live bool) bool {
	wildcard := e.next()
	if !known(wildcard) {
		e.vague = true
	}
	name := e.file
	if test == "-name" || test == "-iname" {
		name = path.Base(name)
	}
	if test == "-iname" || test == "-ipath" {
		wildcard, name = fold(wildcard), fold(name)
	}
	return live && e.matches(wildcard, name)
}

func (e *findExpression) skipActionArguments(action int) {
	switch e.words[action] {
	case "-printf":
		e.at++
	case "-exec", "-execdir":
		echoes := e.peek() == "echo"
		e.at = action + execEnd(e.words[action:]) + 1
		// An action after this one depends on the command's status, which only echo makes plain.
		following := e.peek()
		if !echoes && following != ")" && following != "-o" && following != "-print" {
			e.vague = true
		}
	}
}

// typeLetter is what -type calls a node.
func typeLetter(n *node) string {
	switch {
	case n.isFolder():
		return "d"
	case n.link != "":
		return "l"
	}
	return "f"
}
