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

// alwaysImported matches an import or a require that is not indented, and so runs whenever its file is loaded.
var alwaysImported = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(?:(?:import|export)\s+(type\s)?(?:[\w\s{},*$]*?\bfrom\s*)?|` +
		`(?:(?:const|let|var)\s[\w\s{},:$]+=\s*)?require\()["']([^"'\n]+)["']`)
})

// notCode matches a block comment that starts a line, and a template string.
var notCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?ms)^/\\*.*?\\*/|`[^`]*`") })

// resolvePackages is a program that looks for each of its arguments, and loads none.
const resolvePackages = `for (const name of process.argv.slice(1)) require.resolve(name)`

func (p prober) inspectJavaScript(ctx context.Context, node string, options []string, script string) (*problem, error) {
	modules, packages, found := p.importsOf(script)
	if found != nil {
		return found, nil
	}
	start := commandLine(append([]string{node}, options...)...)
	steps := []string{start + " " + commandLine(append([]string{"-e", resolvePackages, "--"}, packages...)...)}
	for _, module := range modules {
		// Node.js cannot check the syntax of TypeScript without running it.
		if slices.Contains([]string{".js", ".mjs", ".cjs"}, path.Ext(module)) {
			steps = append(steps, start+" --check "+commandLine("./"+module))
		}
	}
	return p.runAndDiagnose(ctx, strings.Join(steps, " && "), inspectionLimit)
}

// importsOf lists the context's files that are loaded with a script, and the packages that they need.
func (p prober) importsOf(script string) (modules, packages []string, found *problem) {
	modules = []string{script}
	for i := 0; i < len(modules); i++ {
		code := notCode().ReplaceAllString(textThroughLinks(p.files, modules[i]), "")
		for _, match := range alwaysImported().FindAllStringSubmatch(code, -1) {
			isOnlyTypes, written := match[1] != "", match[2]
			if isOnlyTypes || strings.ContainsAny(written, ":#?") {
				continue
			}
			if !strings.HasPrefix(written, ".") {
				packages = append(packages, written)
				continue
			}
			wanted := path.Join(path.Dir(modules[i]), written)
			choices := fixtures.ModuleFiles(wanted)
			at := slices.IndexFunc(choices, func(name string) bool { return p.has(name) && p.files[name].Kind != tree.Folder })
			if at < 0 {
				return nil, nil, missing(symptom.MissingFile, wanted)
			}
			if !slices.Contains(modules, choices[at]) {
				modules = append(modules, choices[at])
			}
		}
	}
	if findEnding(p.files, []string{"node_modules/.package-lock.json", "node_modules/.modules.yaml"}) != "" {
		packages = nil // They were installed by hand, and may lie where only the script would look.
	}
	return modules, packages, nil
}
