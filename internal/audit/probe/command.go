package probe

import (
	"context"
	"os/exec"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/fixtures/sample/vaulttool"
	"github.com/vaultgate/migrate/internal/text/symptom"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// unknown stands for the value of a variable that only the running shell has.
const unknown = "\x00"

var (
	// After one of these, the rest of a line may not run, or may run elsewhere.
	steeringCommands = []string{
		"[", "test", "cd", "pushd", "command", "type", "which", "hash", "exit", "return", "source", ".", "eval",
		"set", "grep", "trap", "alias",
	}
	builtins = []string{":", "true", "false", "echo", "printf", "read", "pwd", "wait", "umask", "unset", "kill"}
)

// inspectCommand looks at the programs that a command line is sure to start. It runs none of them.
func (p prober) inspectCommand(ctx context.Context, line string, rootVariables []string) (*problem, error) {
	line = strings.ReplaceAll(line, "$(git rev-parse --show-toplevel)", ".")
	parsed, _ := syntax.NewParser().Parse(strings.NewReader(line), "")
	if parsed == nil {
		return nil, nil // The shell may understand more than the parser does.
	}
	var calls []*syntax.CallExpr
	for _, statement := range parsed.Stmts {
		if !collectSure(statement, &calls) {
			break
		}
	}
	for _, call := range calls {
		words := knownWords(call, rootVariables)
		setsSearch := slices.ContainsFunc(call.Assigns, func(a *syntax.Assign) bool { return changesSearch(a.Name.Value) })
		if len(words) == 0 || setsSearch || slices.Contains(steeringCommands, words[0]) {
			break
		}
		if found, err := p.inspectCall(ctx, words); found != nil || err != nil {
			return found, err
		}
	}
	return nil, nil
}

// collectSure adds the simple commands of a statement, up to one that may be skipped or whose failure is caught.
// It reports whether it reached the end.
func collectSure(statement *syntax.Stmt, calls *[]*syntax.CallExpr) bool {
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		*calls = append(*calls, command)
		return true
	case *syntax.BinaryCmd:
		return command.Op != syntax.OrStmt && collectSure(command.X, calls) && collectSure(command.Y, calls)
	}
	return false
}

// knownWords expands a command's words, up to the first that cannot be worked out.
func knownWords(call *syntax.CallExpr, rootVariables []string) []string {
	config := &expand.Config{Env: expand.FuncEnviron(func(name string) string {
		if slices.Contains(rootVariables, name) {
			return "."
		}
		return unknown
	})}
	var words []string
	for _, arg := range call.Args {
		hasProcess := slices.ContainsFunc(arg.Parts, func(part syntax.WordPart) bool {
			_, is := part.(*syntax.ProcSubst)
			return is
		})
		if hasProcess {
			break
		}
		word, err := expand.Literal(config, arg)
		if err != nil || strings.ContainsAny(word, unknown+`*?~\`) {
			break
		}
		words = append(words, word)
	}
	return words
}

// inspectCall looks at one program, and at its script if it is an interpreter.
func (p prober) inspectCall(ctx context.Context, words []string) (*problem, error) {
	program := words[0]
	switch {
	case slices.Contains(builtins, program) || program == vaulttool.Name:
		return nil, nil
	case program == "exec" && len(words) > 1:
		return p.inspectCall(ctx, words[1:])
	case strings.Contains(program, "/") && !path.IsAbs(program):
		if found := p.findFile(program); found != nil {
			return found, nil
		}
		return p.inspectScript(ctx, p.interpreterOf(path.Clean(program)), path.Clean(program))
	}
	interpreter, script := splitAtScript(words)
	if script == "" || path.IsAbs(script) {
		return p.findProgram(program), nil
	}
	if found := p.findFile(script); found != nil {
		return found, nil
	}
	return p.inspectScript(ctx, interpreter, path.Clean(script))
}

// splitAtScript parts an interpreter and its options from its script. It gives no script unless that is plain to see.
func splitAtScript(words []string) (interpreter []string, script string) {
	language := languageOf(words[0])
	for i, word := range words[1:] {
		if slices.Contains(language.extensions, path.Ext(word)) && !strings.HasPrefix(word, "-") {
			return words[:i+1], word
		}
		if !language.isPlainOption(word) {
			break
		}
	}
	return words, ""
}

func (p prober) findProgram(name string) *problem {
	if _, err := exec.LookPath(name); err == nil || p.files["node_modules/.bin/"+name].Kind != tree.Absent {
		return nil
	}
	return &problem{kind: symptom.MissingProgram, subject: name}
}

func (p prober) findFile(name string) *problem {
	if p.has(path.Clean(name)) {
		return nil
	}
	return missing(symptom.MissingFile, name)
}

// has reports whether the context holds a path. One that passes through a link is taken to be there.
func (p prober) has(name string) bool {
	throughLink := slices.ContainsFunc(glob.Above(name), func(folder string) bool {
		return p.files[folder].Kind == tree.Link
	})
	return throughLink || p.files[fixtures.ThroughLinks(p.files, name)].Kind != tree.Absent
}
