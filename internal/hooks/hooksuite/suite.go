// Package hooksuite runs agent hooks against their fixtures, and generates fixtures from one source.
// It does not confine a hook, which is the user's own program. It never runs a fixture's files, which are data.
//
//	hooks/NAME.sh                                the hook
//	tests/stress/NAME/hook.yaml                  its settings, if any
//	tests/stress/NAME/positive/CASE.json         a payload that must be blocked
//	tests/stress/NAME/negative/CASE.json         one that must be let through, as in edge/
//	tests/stress/NAME/sequence/CASE/STEP.json    payloads that are sent in order, and share state
//
// A sidecar is a file beside a payload, with another ending, that says how to run it or what to expect.
package hooksuite

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// stressFolder is where, under a root, each hook has its folder of fixtures.
const stressFolder = "tests/stress"

// Suite is the hooks under one root.
type Suite struct {
	root     string
	hooks    []*hook
	leftOut  []string
	warnings []string
}

// Load reads the fixtures of the hooks named, or of all.
func Load(root string, only []string) (*Suite, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	names, err := hookNames(filepath.Join(root, stressFolder))
	if err != nil {
		return nil, err
	}
	for _, name := range only {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("no hook is called %q; %s has: %s", name, stressFolder, strings.Join(names, ", "))
		}
	}
	s := &Suite{root: root}
	for _, name := range names {
		askedFor := slices.Contains(only, name)
		if len(only) > 0 && !askedFor {
			s.leftOut = append(s.leftOut, name)
			continue
		}
		if err := s.addHook(name, askedFor); err != nil {
			return nil, err
		}
	}
	if len(only) == 0 {
		s.warnOfUntestedScripts(names)
	}
	if len(s.hooks) == 0 {
		return nil, noFixtures("HOOK")
	}
	return s, nil
}

// hookNames lists the folders in dir, except those that start with a dot or an underscore.
func hookNames(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("%w; name the folder that holds %s", err, stressFolder)
	}
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		setAside := strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_")
		if !setAside && isFolder(filepath.Join(dir, name)) {
			names = append(names, name)
		}
	}
	return names, nil
}

func (s *Suite) warnOfUntestedScripts(tested []string) {
	scripts, _ := fs.Glob(os.DirFS(s.root), "hooks/[^._]*.sh") // The pattern is valid.
	for _, script := range scripts {
		name := strings.TrimSuffix(path.Base(script), ".sh")
		if !slices.Contains(tested, name) {
			s.warn("%s has no folder in %s, and is not tested", script, stressFolder)
		}
	}
}

func (s *Suite) warn(format string, values ...any) {
	s.warnings = append(s.warnings, fmt.Sprintf(format, values...))
}

func noFixtures(hook string) error {
	return fmt.Errorf("no fixtures to run; they go in %s/%s/positive, negative or edge, as NAME.json", stressFolder, hook)
}
