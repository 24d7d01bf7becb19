package probe

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/text/symptom"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// This file checks the syntax and the imports of a script for Node.js, without running any of it.

// resolvePackages is a program that looks for each of its arguments, and loads none.
const resolvePackages = `for (const name of process.argv.slice(1)) require.resolve(name)`

// checkableExtensions leave out TypeScript, whose syntax Node.js cannot check without running it.
var checkableExtensions = []string{".js", ".mjs", ".cjs"}

// installRecords are the files that npm and pnpm leave where they have installed packages.
var installRecords = []string{"node_modules/.package-lock.json", "node_modules/.modules.yaml"}

func (p prober) inspectJavaScript(ctx context.Context, node string, options []string, script string) (*problem, error) {
	modules, packages, found := p.importsOf(script)
	if found != nil {
		return found, nil
	}
	if findEnding(p.files, installRecords) != "" {
		packages = nil // They were installed by hand, and may lie where only the script would look.
	}
	start := append([]string{node}, options...)
	commands := []string{commandLine(slices.Concat(start, []string{"-e", resolvePackages, "--"}, packages)...)}
	for _, module := range modules {
		if slices.Contains(checkableExtensions, path.Ext(module)) {
			commands = append(commands, commandLine(slices.Concat(start, []string{"--check", "./" + module})...))
		}
	}
	return p.runAndDiagnose(ctx, strings.Join(commands, " && "), inspectionLimit)
}

// importsOf lists the context's files that are loaded with a script, and the packages that they need.
func (p prober) importsOf(script string) (modules, packages []string, found *problem) {
	modules = []string{script}
	for i := 0; i < len(modules); i++ { // The list grows as each file's imports are found.
		for _, name := range importedNames(textThroughLinks(p.files, modules[i])) {
			if !strings.HasPrefix(name, ".") {
				packages = append(packages, name)
				continue
			}
			wanted := path.Join(path.Dir(modules[i]), name)
			module := p.findModule(wanted)
			if module == "" {
				return nil, nil, missing(symptom.MissingFile, wanted)
			}
			if !slices.Contains(modules, module) {
				modules = append(modules, module)
			}
		}
	}
	return modules, packages, nil
}

// findModule gives the file that an import of a path would load, or "" if the context has none.
func (p prober) findModule(wanted string) string {
	for _, name := range fixtures.ModuleFiles(wanted) {
		if p.has(name) && p.files[name].Kind != tree.Folder {
			return name
		}
	}
	return ""
}

// alwaysImported matches an import or a require that is not indented, and so runs whenever its file is loaded.
// Its first group is the word "type" of an import that only TypeScript reads, and its second is the imported name.
var alwaysImported = sync.OnceValue(func() *regexp.Regexp {
	const (
		importStart  = `(?:import|export)\s+(type\s)?(?:[\w\s{},*$]*?\bfrom\s*)?`
		requireStart = `(?:(?:const|let|var)\s[\w\s{},:$]+=\s*)?require\(`
		quotedName   = `["']([^"'\n]+)["']`
	)
	return regexp.MustCompile(`(?m)^(?:` + importStart + `|` + requireStart + `)` + quotedName)
})

// notCode matches a template string, and a comment that starts a line. A backtick in a comment opens no string.
var notCode = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?ms)`[^`]*`" + `|^[ \t]*/\*.*?\*/|^[ \t]*//[^\n]*`)
})

// importedNames lists the paths and packages that some code always loads.
func importedNames(code string) []string {
	var names []string
	for _, match := range alwaysImported().FindAllStringSubmatch(notCode().ReplaceAllString(code, ""), -1) {
		isOnlyTypes := match[1] != ""
		name := match[2]
		// Names such as node:fs, #alias and ./a.js?v=2 are looked up in ways that are not followed here.
		if !isOnlyTypes && !strings.ContainsAny(name, ":#?") {
			names = append(names, name)
		}
	}
	return names
}
