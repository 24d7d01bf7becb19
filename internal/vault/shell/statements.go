package shell

import (
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
	"mvdan.cc/sh/v3/syntax"
)

func parse(text string) (*syntax.File, error) {
	script, err := parseScript(text, eitherShell)
	return script.File, err
}

func parseAs(language syntax.LangVariant, text string) (*syntax.File, error) {
	return syntax.NewParser(syntax.Variant(language)).Parse(strings.NewReader(norm.NFC.String(text)), "")
}

// line follows a whole command line, and then its traps.
func (f frame) line(text string) {
	startDir := f.dir
	f.script(text)
	f.sure = false
	for _, trap := range f.traps {
		f.subshell(Masked).script(trap)
	}
	if f.overBudget() {
		f.process = &process{dir: startDir}
		f.giveUp(text)
	}
}

// giveUp falls back on the names of files in text that cannot be followed.
func (f frame) giveUp(text string) {
	f.gaveUp = true
	if f.unread == "" || f.overBudget() {
		f.unread = text
	}
	f.sure = false
	f.mentionIn(text)
}

// script follows shell code: the line itself, or what is handed to sh -c, eval or trap.
func (f frame) script(text string) {
	if !f.spend(len(text) / codePerUnit) {
		return
	}
	file, err := parseScript(text, f.dialect)
	if err != nil {
		f.giveUp(text)
		return
	}
	if file.matchesTooMuch {
		f.sure = false
	}
	if file.isZsh && f.dialect != zsh {
		// Bash would have run none of it, or something else. Only success hints that the shell was zsh.
		f.sure = f.sure && f.dialect == eitherShell && f.succeeded()
		f.dialect = zsh
	}
	if f.dir == f.root && strings.TrimSpace(text) == f.requiredText {
		f.verbatimMatch = f.proof()
	}
	f.depth += callDepth
	f.list(file.Stmts)
}

// list follows statements in turn. The status of each is lost to the next, unless that is `exit $?`.
func (f frame) list(stmts []*syntax.Stmt) {
	for i, s := range stmts {
		here := f
		switch {
		case i == len(stmts)-1: // its status is the list's
		case exitArgument(stmts[i+1]) == previousStatus:
			here.statusProof = f.exitProof
		default:
			here.statusProof = Masked
		}
		here.stmt(s)
		if f.errexit && !f.inCondition && !onlySetsUp(s) {
			f.reach = min(f.reach, OnSuccess)
		}
	}
}

func (f frame) stmt(s *syntax.Stmt) {
	f = f.deeper()
	if !f.spend(1) {
		return
	}
	if runsInBackground(s) {
		f = f.subshell(Masked)
		f.shown = Hidden
	}
	if s.Negated {
		f = f.condition(Masked)
		defer func() { f.lastCommand = nil }() // $? is not its status
	}
	if f.errexit && !f.inCondition && stopsOnError(s.Cmd) {
		// A failure here would end the shell, so a shell that ends with 0 had none.
		f.statusProof = max(f.statusProof, min(f.exitProof, OnSuccess))
	}
	if call, ok := s.Cmd.(*syntax.CallExpr); ok {
		f.call(call, s.Redirs)
		return
	}
	f, files := f.redirect(s.Redirs)
	f.read(files.inputs...)
	f.compound(s.Cmd)
	f.writeRedirected(files)
}

// compound follows any command but a simple one.
func (f frame) compound(cmd syntax.Command) {
	switch c := cmd.(type) {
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
		f.ifClause(c)
	case *syntax.CaseClause:
		f.literal(c.Word) // for the commands that it substitutes
		for _, item := range c.Items {
			f.branch(item.Stmts...)
		}
	case *syntax.ForClause:
		f.forLoop(c)
	case *syntax.WhileClause:
		f.whileLoop(c)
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

func (f frame) ifClause(c *syntax.IfClause) {
	start := len(f.effects)
	f.condition(Masked).list(c.Cond)
	otherwise := f.afterFailureSince(start)
	f.branch(c.Then...)
	for other := c.Else; other != nil; other = other.Else {
		otherwise.branch(slices.Concat(other.Cond, other.Then)...)
	}
}

func (f frame) binary(c *syntax.BinaryCmd) {
	switch c.Op {
	case syntax.AndStmt:
		f.and(c.X, c.Y)
	case syntax.OrStmt:
		f.or(c.X, c.Y)
	default:
		f.pipe(c.X, c.Y)
	}
}

// and follows `left && right`.
func (f frame) and(left, right *syntax.Stmt) {
	f.condition(OnSuccess).stmt(left)
	f.sure = f.sure && f.succeeded()
	if !onlySetsUp(left) {
		f = f.provingAtMost(OnSuccess) // a failure may be that of either side
	}
	f.exitProof = min(f.exitProof, f.statusProof)
	f.stmt(right)
}

// or follows `left || right`. That hides a failure of left, unless right ends the shell with a failure too.
func (f frame) or(left, right *syntax.Stmt) {
	tested := f.condition(Masked)
	status := exitArgument(right)
	if status != previousStatus && !isFailure(status) {
		start := len(f.effects)
		tested.stmt(left)
		f.afterFailureSince(start).branch(right)
		return
	}
	tested.statusProof = min(f.exitProof, OnSuccess)
	tested.stmt(left)
	reach := f.reach
	if !onlySetsUp(left) {
		reach = min(reach, OnSuccess)
	}
	f.branch(right)
	f.reach = reach // the exit in right happens only if left failed
}

// pipe follows `left | right`.
func (f frame) pipe(left, right *syntax.Stmt) {
	ofLeft, ofRight := Masked, Exact
	if f.pipefail {
		ofLeft, ofRight = OnSuccess, OnSuccess
	}
	producer := f.subshell(ofLeft)
	consumer := f.provingAtMost(ofRight)
	if f.dialect != zsh { // Only zsh runs the last command of a pipe in the shell itself.
		consumer = f.subshell(ofRight)
	}
	producer.out = &stream{}
	consumer.in = producer.out
	producer.shown = f.shown.through(shownBy(right))
	producer.measures = f.measures || measuresInput(right)
	start := len(f.effects)
	producer.stmt(left)
	consumer.stmt(right)
	f.notePipeStatus(start)
}

// branch follows statements that may not run, then forgets what it can no longer know.
func (f frame) branch(stmts ...*syntax.Stmt) {
	f.spend(len(f.vars))
	dirBefore := f.dir
	varsBefore := maps.Clone(f.vars)

	f.sure = false
	f.statusProof = Masked
	f.exitProof = Masked
	f.list(stmts)

	if f.dir != dirBefore {
		f.dirIsGuess = true
	}
	for name, now := range f.vars {
		before := varsBefore[name]
		if before.Str != now.Str || !slices.Equal(before.List, now.List) {
			f.setVar(name, f.oneOf(slices.Concat(valuesOf(before), valuesOf(now))...))
		}
	}
}

func (f frame) forLoop(c *syntax.ForClause) {
	over, overWords := c.Loop.(*syntax.WordIter)
	switch {
	case !overWords: // for ((...))
		f.loop("", []string{unknown}, c.Do)
	case over.InPos.IsValid(): // for name in ...
		f.loop(over.Name.Value, f.fields(over.Items), c.Do)
	default: // for name
		f.loop(over.Name.Value, f.Get("@").List, c.Do)
	}
}

func (f frame) whileLoop(c *syntax.WhileClause) {
	f.condition(Masked).list(c.Cond)
	variable := whileReadVariable(c)
	items := []string{unknown}
	if variable != "" {
		items = f.stdinLines()
		f.in = unknownStream()
	}
	f.loop(variable, items, c.Do)
}

// loop follows body once for each item. An unknown item may stand for none at all.
func (f frame) loop(variable string, items []string, body []*syntax.Stmt) {
	skippedBefore := f.skipped
	for _, item := range items {
		f.setVar(variable, item)
		if !f.spend(1) {
			break
		}
		if known(item) {
			f.provingAtMost(Masked).list(body)
		} else {
			f.branch(body...)
		}
	}
	f.skipped = skippedBefore || f.returned
}
