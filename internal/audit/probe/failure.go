package probe

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/text/symptom"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// Failure is a hook or a tool that cannot start.
type Failure struct {
	// Harness is the CLI whose hook it is. It is empty for a tool, and for a hook that may yet work in a trial.
	Harness          string
	Name, Cause, Try string

	problem problem
}

// problem is why something cannot start. Its subject is the thing that is missing, or else the complaint.
type problem struct {
	kind    symptom.Kind
	subject string
}

const repairInVault = "It fails in the vault too. Repair it there and in the context."

func (p problem) wording() (cause, try string) {
	switch p.kind {
	case symptom.MissingFile, symptom.MissingSettings:
		return p.subject + " is not in the context", "Copy it in from the vault, or remove what needs it."
	case symptom.MissingProgram:
		return "the program " + p.subject + " is not on PATH", "Install it, or put it on PATH."
	case symptom.MissingPythonModule:
		return "Python finds no module " + p.subject,
			"Install its package for the Python on PATH, outside the vault and not with --user."
	case symptom.MissingPackage:
		return "it needs the package " + p.subject,
			"A context never takes node_modules. If your tasks need it, install it in the context."
	case symptom.UnknownOption:
		return "the installed Node.js does not know " + p.subject, "It fails in the vault too. Put a newer one on PATH."
	case symptom.OutOfReach:
		return p.subject + " is outside the context", "Copy it in, and name it by a path from the vault's root."
	case symptom.BadImport:
		return p.subject, "Check that the module is of the version that the script needs."
	}
	return p.subject, repairInVault
}

// failures gives the problem as one failure, and none for nil.
func (p *problem) failures(harness, name string) []Failure {
	if p == nil {
		return nil
	}
	cause, try := p.wording()
	return []Failure{{Harness: harness, Name: name, Cause: cause, Try: try, problem: *p}}
}

// AgainstVault rewords the failures, to tell a file that was left out from one that the vault lacks too.
func AgainstVault(failures []Failure, vault tree.Tree) []Failure {
	failures = slices.Clone(failures)
	for i := range failures {
		failure := &failures[i]
		subject := failure.problem.subject
		var leftOut string
		switch failure.problem.kind {
		case symptom.MissingFile, symptom.MissingSettings:
			leftOut = findEnding(vault, fixtures.ModuleFiles(subject))
			failure.Cause = subject + " is not in the vault"
			failure.Try = repairInVault
		case symptom.MissingPythonModule:
			stem := strings.ReplaceAll(subject, ".", "/")
			leftOut = findEnding(vault, []string{stem + ".py", stem + "/__init__.py"})
			failure.Try = "Nothing that it needs was left out. " + failure.Try
		}
		switch {
		case isInstalled(leftOut):
			failure.Cause = subject + " is among the vault's installed packages, which a context never takes"
			failure.Try = "Install it outside the vault, where PATH leads to it."
		case leftOut != "":
			failure.Cause = leftOut + " was left out"
			failure.Try = fmt.Sprintf("Copy %s into the context, without any key or private text.", leftOut)
		}
	}
	return failures
}

func isInstalled(name string) bool {
	return name != "" && glob.New("node_modules", "site-packages", ".venv", "venv").Match(name)
}

// findEnding gives the file with the shortest path that ends in one of those, or "".
func findEnding(files tree.Tree, endings []string) string {
	best := ""
	for name, entry := range files {
		ends := func(ending string) bool {
			return path.Base(name) == path.Base(ending) && strings.HasSuffix("/"+name, "/"+ending)
		}
		isBetter := best == "" || len(name) < len(best) || len(name) == len(best) && name < best
		if entry.Kind != tree.Folder && isBetter && slices.ContainsFunc(endings, ends) {
			best = name
		}
	}
	return best
}

// Show names each failure, with its cause and what to do. Those with one cause are named together.
func Show(t *doc.Terminal, failures []Failure) {
	var advice []string
	names := map[string][]string{}
	for _, failure := range failures {
		text := strings.TrimSuffix(failure.Cause, ".") + ". " + failure.Try
		if names[text] == nil {
			advice = append(advice, text)
		}
		if !slices.Contains(names[text], failure.Name) {
			names[text] = append(names[text], failure.Name)
		}
	}
	for _, text := range advice {
		t.Wrap(doc.Bad, "Cannot start ", strings.Join(names[text], ", ")+": "+text)
	}
}
