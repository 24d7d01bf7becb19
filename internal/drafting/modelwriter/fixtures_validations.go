package modelwriter

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"sync"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

const mostValidations = 5

// interpreters may stand before a tool that cannot start by itself.
var interpreters = []string{"python3", "python", "node", "sh", "bash", "ruby", "perl"}

// leadsOutside finds a step upwards, a path from the root, an address, or a path that is joined to a short option.
var leadsOutside = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\.\.|(^|[^\pL\pN._])/|^-[^=]*/`)
})

// mayValidate is false where the author is confined, but the validations that migrate runs cannot be.
// With no sandbox at all, the user has let the author itself run anything.
func (w Writer) mayValidate() bool {
	return w.Workspace.Sandbox == adapter.NoSandbox || w.Workspace.ConfinesValidations()
}

// validationFaults refuses each new command that is more than a call of one of the owner's tools.
// The fixture outlives this sandbox, and may be checked on a machine that has none.
func (v vetter) validationFaults(d, old *draft) (faults []string) {
	validations := d.spec.Expected.RequiredValidations
	if len(validations) > max(mostValidations, len(old.spec.Expected.RequiredValidations)) {
		return []string{fmt.Sprintf("required_validations passes the limit of %d", mostValidations)}
	}
	tools := v.context.With(old.initial)
	for _, validation := range validations {
		isSame := func(other schemas.RequiredValidation) bool { return other.Command == validation.Command }
		if slices.ContainsFunc(old.spec.Expected.RequiredValidations, isSame) {
			continue
		}
		fault := callFault(validation.Command, tools)
		if !v.mayValidate() {
			fault = "cannot be confined on this machine; remove it"
		}
		if fault != "" {
			faults = append(faults, fmt.Sprintf("the validation %.200q %s", validation.Command, fault))
		}
	}
	return faults
}

// callFault is empty for one plain call of a tool, whose arguments stay inside the vault.
func callFault(command string, tools tree.Tree) string {
	words, isPlain := shell.PlainCall(command)
	if !isPlain {
		return "must be one plain call, with no pipe, list, redirection, variable or wildcard"
	}
	isInterpreted := slices.Contains(interpreters, words[0]) && len(words) > 1
	if isInterpreted {
		words = words[1:]
	}
	tool := path.Clean(words[0])
	// The shell would look for a bare name among the machine's programs.
	isOnPath := !isInterpreted && path.Base(words[0]) == words[0]
	if tools[tool].Kind != tree.File || isData(tool) || isOnPath {
		return "must call a tool in " + contextFolder + "/ by its path from there, alone or after its interpreter"
	}
	if slices.ContainsFunc(words, leadsOutside().MatchString) {
		return "must have only arguments that stay inside the vault"
	}
	return ""
}
