package shell

import (
	"maps"
	"slices"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/vaultgate/migrate/internal/vault/patch"
)

// Bounds on the work that one line may take. A unit is about one statement, word or file.
const (
	baseBudget    = 50_000
	budgetPerFile = 40
	bytesPerUnit  = 64 // of text that is copied
	codePerUnit   = 8  // bytes of text that is parsed or searched
	maxDepth      = 1000
	callDepth     = 40 // what a function call or a nested script adds to the depth
)

// A frame is a place in the line. It is passed by value, so a change to one of its own fields holds only for the part
// of the line below. A change to a field of lineState or process is seen by every frame that shares it.
type frame struct {
	*lineState
	*process
	statusProof Match // what the line's status says of this part's status
	exitProof   Match // what it would say of the status of an `exit` here
	sure        bool  // this part is in no branch that may have been passed over
	inCondition bool  // set -e does not apply
	depth       int
	in, out     *stream // nil unless piped or redirected
	appends     bool    // for Effect.Appends
	skips       string  // for Effect.Skips
	measures    bool    // for Effect.Measures
	shown       Shown   // how much of what this part prints reaches the agent
	// calledAs holds the words of the command at hand, and of the wrappers and shells that led to it.
	calledAs *invocation
	// ifFailed is the command whose failure alone leads to this part.
	ifFailed *command
	// mayHaveNoItems is set under xargs or find -exec, when their items are not known.
	mayHaveNoItems bool
	patch          *patch.File // for Effect.Patch
	rewrite        *Rewrite    // for Effect.Rewrite
	discards       bool        // for Effect.Discards
	relinks        bool        // for Effect.Relinks
}

// lineState holds what belongs to the whole line.
type lineState struct {
	*Vault
	exit      *int // the line's status, nil if unknown
	effects   []Effect
	traps     []string // scripts to follow when the line has ended
	budget    int      // work left; negative once a bound is hit
	tempFiles int      // how many names mktemp has given
	// lastCommand is the one whose status $? holds, or nil.
	lastCommand *command
	// statuses holds the commands whose status the line has asked for. A statusMark gives an index into it.
	statuses []*command
	// choices holds the values for which each choiceMark may stand.
	choices [][]string
	report  *lineReport
	// unread is the text that could not be followed.
	unread string
	// verbatimMatch is what the line proves of a nested script that is requiredText, word for word.
	requiredText  string
	verbatimMatch Match
}

// A process is the state of one shell process. A subshell gets a copy.
type process struct {
	dialect           dialect
	globs             globOptions
	dir, oldDir       string
	dirIsGuess        bool // dir is only the likeliest folder
	dirStack          []string
	vars              map[string]expand.Variable
	funcs             map[string]*syntax.Stmt
	errexit, pipefail bool
	trapped           bool // a trap may replace the shell's status
	skipped           bool // a break, continue or return may have jumped past this point
	returned          bool // it was a return, which leaves more than a loop
	// reach says whether the shell gets this far: always (Exact), if it ends with 0 (OnSuccess), or perhaps (Masked).
	reach Match
}

// start gives the frame at the beginning of a line.
func (v *Vault) start(line, dir string, exit *int) frame {
	dir, _ = v.locate(absolute(dir, v.root), followLink)
	return frame{
		lineState: &lineState{
			Vault:  v,
			exit:   exit,
			report: &lineReport{},
			budget: baseBudget + len(line) + budgetPerFile*v.fileCount,
		},
		process: &process{
			dialect: v.shell,
			dir:     dir,
			oldDir:  unknownPath,
			vars:    map[string]expand.Variable{},
			funcs:   map[string]*syntax.Stmt{},
			reach:   Exact,
		},
		statusProof: Exact,
		exitProof:   Exact,
		sure:        true,
		shown:       Whole,
	}
}

// spend takes work from the budget, and reports whether there was enough.
func (l *lineState) spend(work int) bool {
	l.budget -= work
	return !l.overBudget()
}

func (l *lineState) overBudget() bool { return l.budget < 0 }

// deeper goes one level down. Going too deep uses up the budget.
func (f frame) deeper() frame {
	f.depth++
	if f.depth > maxDepth {
		f.budget = -1
	}
	return f
}

// proof is what the line's status says of the command at hand.
func (f frame) proof() Match {
	if f.trapped || f.skipped {
		return Masked
	}
	return min(f.statusProof, f.reach)
}

// succeeded and failed report what is proven of the command at hand. Often neither is.
func (f frame) succeeded() bool { return f.exit != nil && *f.exit == 0 && f.proof() >= OnSuccess }
func (f frame) failed() bool    { return f.exit != nil && *f.exit != 0 && f.proof() == Exact }

// reached reports whether the shell surely got here, and in the folder that we think.
func (f frame) reached() bool {
	if !f.sure || f.skipped || f.dirIsGuess {
		return false
	}
	// If the shell may have ended earlier, only a status of 0 from this very shell shows that it did not.
	f.statusProof = f.exitProof
	return f.reach == Exact || f.succeeded()
}

// provingAtMost lets the line's status prove at most m of the part below.
func (f frame) provingAtMost(m Match) frame {
	f.statusProof = min(f.statusProof, m)
	return f
}

// condition is provingAtMost for a part whose status is tested, as by if or &&.
func (f frame) condition(m Match) frame {
	f.inCondition = true
	return f.provingAtMost(m)
}

// subshell forks the process, and lets the line's status prove at most m of it.
func (f frame) subshell(m Match) frame {
	f.spend(len(f.vars) + len(f.funcs))
	f.sure = f.reached()
	f.statusProof = min(f.proof(), m)
	f.exitProof = f.statusProof

	child := *f.process
	child.vars = maps.Clone(f.vars)
	child.funcs = maps.Clone(f.funcs)
	child.dirStack = slices.Clone(f.dirStack)
	child.reach = Exact
	child.trapped = false
	f.process = &child
	return f
}

// inFolders moves to the folders named by options such as -C, for one command.
func (f frame) inFolders(dirs []string) frame {
	for _, dir := range dirs {
		f = f.subshell(Exact)
		f.dir, _ = f.locate(absolute(dir, f.dir), followLink)
	}
	return f
}
