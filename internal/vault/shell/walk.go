package shell

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

const (
	maxDepth  = 1000
	callDepth = 40 // what a function call or a nested script adds to the depth
	// preparations set the scene for other commands, and are taken not to fail.
	preparations = "cd pushd popd set shopt export unset"
)

// A walker holds what belongs to the whole line.
type walker struct {
	*Vault
	exit    *int
	effects []Effect
	traps   []string
	budget  int // work left; negative once a bound is hit
	temps   int
	// wholeMatch is what the line proves of a nested script that is wholeText, word for word.
	wholeText  string
	wholeMatch Match
}

// A scope is the state of one shell process.
type scope struct {
	dir, oldDir       string
	pushed            []string
	vars              map[string]expand.Variable
	funcs             map[string]*syntax.Stmt
	errexit, pipefail bool
	trapped           bool  // a trap may replace the shell's status
	skipped           bool  // a break, continue or return may have jumped past this point
	returned          bool  // it was a return, which leaves more than a loop
	guessed           bool  // dir is only the likeliest folder
	reach             Match // the shell gets this far: always (Exact), if it ends with 0 (OnSuccess), or perhaps
}

// A frame is a place in the line. It is passed by value, so a change holds only for the part below.
type frame struct {
	*walker
	*scope
	status  Match // what the line's status says of this part's status
	shell   Match // what it says of an exit from here
	sure    bool
	tested  bool // in a condition, where set -e does not apply
	depth   int
	in, out *stream // nil unless piped or redirected
	appends bool    // for Effect.Appends
	skips   string  // for Effect.Skips
}

func (v *Vault) start(line, dir string, exit *int) frame {
	dir, _ = v.locate(absolute(dir, v.root), true)
	return frame{
		walker: &walker{Vault: v, exit: exit, budget: 50_000 + len(line) + 40*v.size},
		scope: &scope{dir: dir, oldDir: "/" + unknown, reach: Exact,
			vars: map[string]expand.Variable{}, funcs: map[string]*syntax.Stmt{}},
		status: Exact, shell: Exact, sure: true,
	}
}

func (w *walker) spend(work int) bool {
	w.budget -= work
	return w.budget >= 0
}

// proof is what the line's status says of the command at hand.
func (f frame) proof() Match {
	if f.trapped || f.skipped {
		return Masked
	}
	return min(f.status, f.reach)
}

func (f frame) succeeded() bool { return f.exit != nil && *f.exit == 0 }
func (f frame) proven() bool    { return f.succeeded() && f.proof() >= OnSuccess }
func (f frame) failed() bool    { return f.exit != nil && *f.exit != 0 && f.proof() == Exact }

func (f frame) reached() bool {
	f.status = f.shell
	return f.sure && !f.skipped && !f.guessed && (f.reach == Exact || f.proven())
}

func (f frame) atMost(m Match) frame {
	f.status = min(f.status, m)
	return f
}

func (f frame) condition(m Match) frame {
	f.tested = true
	return f.atMost(m)
}

// subshell forks the scope, and lets the line's status prove at most m of it.
func (f frame) subshell(m Match) frame {
	f.spend(len(f.vars) + len(f.funcs))
	f.sure, f.status = f.reached(), min(f.proof(), m)
	f.shell = f.status
	s := *f.scope
	s.vars, s.funcs, s.pushed = maps.Clone(s.vars), maps.Clone(s.funcs), slices.Clone(s.pushed)
	s.reach, s.trapped = Exact, false
	f.scope = &s
	return f
}

// branch walks statements that may not run, then forgets what it can no longer know.
func (f frame) branch(stmts ...*syntax.Stmt) {
	f.spend(len(f.vars))
	dir, vars := f.dir, maps.Clone(f.vars)
	f.sure, f.status, f.shell = false, Masked, Masked
	f.list(stmts)
	f.guessed = f.guessed || f.dir != dir
	for name, now := range f.vars {
		if was := vars[name]; was.Str != now.Str || !slices.Equal(was.List, now.List) {
			f.set(name, unknown)
		}
	}
}

func parse(text string) (*syntax.File, error) {
	return syntax.NewParser().Parse(strings.NewReader(norm.NFC.String(text)), "")
}

func (f frame) line(text string) {
	dir := f.dir
	f.script(text)
	f.sure = false
	for _, trap := range f.traps {
		f.subshell(Masked).script(trap)
	}
	if f.budget < 0 {
		f.scope, f.gaveUp = &scope{dir: dir}, true
		f.mentionIn(text)
	}
}

func (f frame) script(text string) {
	if !f.spend(len(text) / 8) {
		return
	}
	file, err := parse(text)
	if err != nil {
		f.sure, f.gaveUp = false, true
		f.mentionIn(text)
		return
	}
	if f.dir == f.root && strings.TrimSpace(text) == f.wholeText {
		f.wholeMatch = f.proof()
	}
	f.depth += callDepth
	f.list(file.Stmts)
}

func (f frame) list(stmts []*syntax.Stmt) {
	for i, s := range stmts {
		g := f
		if i < len(stmts)-1 {
			if g.status = Masked; exitArgument(stmts[i+1]) == "$?" {
				g.status = f.shell
			}
		}
		g.stmt(s)
		if f.errexit && !f.tested && !prepares(s) {
			f.reach = min(f.reach, OnSuccess)
		}
	}
}

func (f frame) stmt(s *syntax.Stmt) {
	if f.depth++; f.depth > maxDepth {
		f.budget = -1
	}
	if !f.spend(1) {
		return
	}
	if s.Background {
		f = f.subshell(Masked)
	}
	if s.Negated {
		f = f.condition(Masked)
	}
	if f.errexit && !f.tested && stopsOnError(s.Cmd) {
		f.status = max(f.status, min(f.shell, OnSuccess))
	}
	if call, ok := s.Cmd.(*syntax.CallExpr); ok {
		f.call(call, s.Redirs)
		return
	}
	f, files := f.redirect(s.Redirs)
	f.read(files.in...)
	defer f.flush(files)
	switch c := s.Cmd.(type) {
	case *syntax.BinaryCmd:
		f.binary(c)
	case *syntax.Block:
		f.list(c.Stmts)
	case *syntax.Subshell:
		f.subshell(Exact).list(c.Stmts)
	case *syntax.TimeClause:
		if c.Stmt != nil {
			f.stmt(c.Stmt)
		}
	case *syntax.IfClause:
		f.condition(Masked).list(c.Cond)
		f.branch(c.Then...)
		for c = c.Else; c != nil; c = c.Else {
			f.branch(slices.Concat(c.Cond, c.Then)...)
		}
	case *syntax.CaseClause:
		f.literal(c.Word)
		for _, item := range c.Items {
			f.branch(item.Stmts...)
		}
	case *syntax.ForClause:
		if over, ok := c.Loop.(*syntax.WordIter); !ok {
			f.loop("", []string{unknown}, c.Do)
		} else if over.InPos.IsValid() {
			f.loop(over.Name.Value, f.fields(over.Items), c.Do)
		} else {
			f.loop(over.Name.Value, f.Get("@").List, c.Do)
		}
	case *syntax.WhileClause:
		f.condition(Masked).list(c.Cond)
		name, items := readVariable(c), []string{unknown}
		if name != "" {
			items, f.in = f.input("\n"), unknownStream()
		}
		f.loop(name, items, c.Do)
	case *syntax.FuncDecl:
		if c.Name != nil {
			f.funcs[c.Name.Value] = c.Body
		}
	case *syntax.DeclClause:
		f.assign(c.Args)
	case *syntax.CoprocClause:
		f.subshell(Masked).stmt(c.Stmt)
	case *syntax.TestClause, *syntax.ArithmCmd, *syntax.LetClause:
		f.substitutionsIn(c)
	}
}

func (f frame) binary(c *syntax.BinaryCmd) {
	switch c.Op {
	case syntax.AndStmt:
		f.condition(OnSuccess).stmt(c.X)
		f.sure = f.sure && f.proven()
		if !prepares(c.X) {
			f = f.atMost(OnSuccess)
		}
		f.shell = min(f.shell, f.status)
		f.stmt(c.Y)
	case syntax.OrStmt:
		left := f.condition(Masked)
		code := exitArgument(c.Y)
		aborts := code == "$?" || nonzero(code)
		if aborts {
			left.status = min(f.shell, OnSuccess)
		}
		left.stmt(c.X)
		reach := f.reach
		f.branch(c.Y)
		if aborts {
			if f.reach = reach; !prepares(c.X) {
				f.reach = min(reach, OnSuccess)
			}
		}
	default:
		left, right := f.subshell(Masked), f.subshell(Exact)
		if f.pipefail {
			left, right = f.subshell(OnSuccess), f.subshell(OnSuccess)
		}
		left.out = &stream{}
		right.in = left.out
		left.stmt(c.X)
		right.stmt(c.Y)
	}
}

func (f frame) loop(name string, items []string, body []*syntax.Stmt) {
	skipped := f.skipped
	for _, item := range items {
		if f.set(name, item); !f.spend(1) {
			break
		}
		if known(item) {
			f.atMost(Masked).list(body)
		} else {
			f.branch(body...)
		}
	}
	f.skipped = skipped || f.returned
}

// stopsOnError reports whether set -e ends the shell whenever this command's status is not 0.
func stopsOnError(cmd syntax.Command) bool {
	switch c := cmd.(type) {
	case *syntax.BinaryCmd:
		return c.Op == syntax.Pipe || c.Op == syntax.PipeAll
	case *syntax.CallExpr, *syntax.Subshell:
		return true
	}
	return false
}

func prepares(s *syntax.Stmt) bool {
	for !s.Negated {
		switch c := s.Cmd.(type) {
		case *syntax.DeclClause, *syntax.FuncDecl:
			return true
		case *syntax.CallExpr:
			return len(c.Args) == 0 || among(c.Args[0].Lit(), preparations)
		case *syntax.BinaryCmd:
			if c.Op == syntax.AndStmt && prepares(c.Y) || c.Op == syntax.OrStmt && exitArgument(c.Y) != "" {
				s = c.X
				continue
			}
		}
		break
	}
	return false
}

// exitArgument gives the status of an `exit` statement, "$?" if that is the previous one, and otherwise "".
// A block of messages that ends in a literal exit counts too.
func exitArgument(s *syntax.Stmt) string {
	if block, ok := s.Cmd.(*syntax.Block); ok && len(block.Stmts) > 0 {
		messages, last := block.Stmts[:len(block.Stmts)-1], block.Stmts[len(block.Stmts)-1]
		other := slices.ContainsFunc(messages, func(s *syntax.Stmt) bool { return argumentsOf(s, "echo printf") == nil })
		if code := exitArgument(last); !other && nonzero(code) {
			return code
		}
	}
	args := argumentsOf(s, "exit")
	if args == nil {
		return ""
	} else if len(args) == 0 {
		return "$?"
	} else if p, ok := args[0].Parts[0].(*syntax.ParamExp); ok && p.Short && p.Param.Value == "?" {
		return "$?"
	}
	return args[0].Lit()
}

// argumentsOf is nil unless s is a plain call of one of the named programs.
func argumentsOf(s *syntax.Stmt, names string) []*syntax.Word {
	if c, ok := s.Cmd.(*syntax.CallExpr); ok && !s.Background && len(c.Args) > 0 && among(c.Args[0].Lit(), names) {
		return c.Args[1:]
	}
	return nil
}

func nonzero(status string) bool {
	n, _ := strconv.Atoi(status)
	return n%256 != 0
}

// readVariable gives the variable of a `while read NAME` loop.
func readVariable(c *syntax.WhileClause) string {
	if len(c.Cond) == 1 && !c.Until {
		if args := argumentsOf(c.Cond[0], "read"); len(args) > 0 {
			return args[len(args)-1].Lit()
		}
	}
	return ""
}
