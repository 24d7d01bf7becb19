// Package hooksuite runs agent hooks against their fixtures, and generates fixtures from one source.
// A hook is the user's own program and is not confined. A payload is only ever data.
package hooksuite

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/vaultgate/migrate/internal/text/config"
	"github.com/vaultgate/migrate/internal/text/textfile"
	"github.com/vaultgate/migrate/schemas"
)

const (
	// Folder is where, under a root, each hook's fixtures are.
	Folder         = "tests/stress"
	settingsFile   = "hook.yaml"
	defaultTimeout = "10s"
	maxFileMiB     = 32
	blocks         = 2 // the exit status
)

var (
	categories = []string{"positive", "negative", "edge", "sequence"}
	// sidecars are the endings that may replace a fixture's .json.
	sidecars = []string{".expected", ".expected-stdout", ".env", ".advance"}
	// A value in envLine is in straight quotes, and may then have a comment after it, or is the rest of its line.
	envLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:export[\s\xa0]+)?([^\s\xa0=]+)=[\s\xa0]*(?:(?:"(.*?)"|'(.*?)')(?:\s+#.*)?|(.*))$`)
	})
)

// Suite is the hooks under one root.
type Suite struct {
	root     string
	hooks    []*hook
	leftOut  []string
	warnings []string
}

type hook struct {
	schemas.HookSettings
	name     string
	timeout  time.Duration
	fixtures []fixture
}

// A fixture is one step, or a sequence of steps that share a state folder.
type fixture struct {
	name  string
	steps []step
}

type step struct {
	name     string
	payload  []byte
	expected int
	stdout   *string
	env      []string
	// doubtful names the variables whose values may hold more than was meant.
	doubtful []string
	advance  time.Duration
}

// Load reads the fixtures of the hooks named, or of all.
func Load(root string, only []string) (*Suite, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	s, dir := &Suite{root: root}, filepath.Join(root, Folder)
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("%w; name the folder that holds %s", err, Folder)
	}
	var names []string
	for _, entry := range entries {
		if isFolder(filepath.Join(dir, entry.Name())) && !strings.ContainsAny(entry.Name()[:1], "._") {
			names = append(names, entry.Name())
		}
	}
	for _, name := range only {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("no hook is called %q; %s has: %s", name, Folder, strings.Join(names, ", "))
		}
	}
	for _, name := range names {
		if len(only) > 0 && !slices.Contains(only, name) {
			s.leftOut = append(s.leftOut, name)
		} else if err := s.load(name, len(only) > 0); err != nil {
			return nil, err
		}
	}
	scripts, _ := fs.Glob(os.DirFS(root), "hooks/[^._]*.sh") // The pattern is valid.
	for _, script := range scripts {
		if len(only) == 0 && !slices.Contains(names, strings.TrimSuffix(path.Base(script), ".sh")) {
			s.warn("%s has no folder in %s, and is not tested", script, Folder)
		}
	}
	if len(s.hooks) == 0 {
		return nil, noFixtures("HOOK")
	}
	return s, nil
}

func noFixtures(hook string) error {
	return fmt.Errorf("no fixtures to run; they go in %s/%s/positive, negative or edge, as NAME.json", Folder, hook)
}

func (s *Suite) load(name string, askedFor bool) error {
	h, dir := &hook{name: name}, filepath.Join(s.root, Folder, name)
	files, err := fixtureFiles(dir)
	if err != nil {
		return err
	}
	for _, category := range categories {
		for _, file := range slices.Sorted(maps.Keys(files)) {
			parts := strings.Split(file, "/")
			if parts[0] != category || path.Ext(file) != ".json" || len(parts) != cmp.Or(map[string]int{"sequence": 3}[category], 2) {
				continue
			}
			next, err := takeStep(files, strings.TrimSuffix(file, ".json"))
			if err != nil {
				return fmt.Errorf("%s/%s/%w", Folder, name, err)
			}
			for _, key := range next.doubtful {
				s.warn("%s/%s: %s keeps its curly quotes or its #; put the value in straight quotes", name, file, key)
			}
			if id := path.Join(parts[:2]...); len(h.fixtures) == 0 || h.fixtures[len(h.fixtures)-1].name != id {
				h.fixtures = append(h.fixtures, fixture{name: id})
			}
			last := &h.fixtures[len(h.fixtures)-1]
			last.steps = append(last.steps, next)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		s.warn("%s/%s belongs to no fixture, and is not used", name, file)
	}
	if len(h.fixtures) == 0 {
		if _, err := os.Stat(filepath.Join(s.root, h.script())); err == nil || askedFor {
			return noFixtures(name)
		}
		s.warn("%s has no fixtures", name) // It may be no hook's folder.
		return nil
	}
	if !slices.ContainsFunc(h.fixtures, func(f fixture) bool { return strings.HasPrefix(f.name, "negative/") }) {
		s.warn("%s has no negative fixtures, so nothing shows what it lets through", name)
	}
	s.hooks = append(s.hooks, h)
	return s.configure(h, filepath.Join(dir, settingsFile))
}

func (s *Suite) warn(format string, values ...any) {
	s.warnings = append(s.warnings, fmt.Sprintf(format, values...))
}

func (s *Suite) configure(h *hook, file string) (err error) {
	if _, err := os.Lstat(file); err == nil {
		if err := readYAML(file, &h.HookSettings); err != nil {
			return err
		}
	}
	if h.timeout, err = time.ParseDuration(cmp.Or(h.Timeout, defaultTimeout)); err != nil || h.timeout <= 0 {
		return fmt.Errorf("%s: the timeout cannot be %q; write one such as 5s", file, h.Timeout)
	}
	switch script, _ := textfile.Bytes(filepath.Join(s.root, h.script()), maxFileMiB); {
	case h.Command != "":
	case len(bytes.TrimSpace(script)) == 0:
		return fmt.Errorf("%s is missing, empty or unreadable; write it, or give a command in %s/%s/%s", h.script(), Folder, h.name, settingsFile)
	case bytes.ContainsAny(script, "\r\x00\ufeff") || !utf8.Valid(script):
		s.warn("%s has a carriage return, a byte order mark or another encoding than UTF-8, which bash misreads; save it as plain UTF-8 with LF line ends", h.script())
	}
	return nil
}

func (h *hook) script() string { return "hooks/" + h.name + ".sh" }

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func readYAML(file string, into schemas.Document) error {
	data, err := textfile.Bytes(file, maxFileMiB)
	if err == nil {
		data, err = config.ToJSON(file, bytes.NewReader(data))
	}
	if err != nil {
		return err
	}
	return schemas.Read(file, bytes.NewReader(data), into)
}

// fixtureFiles reads every payload and sidecar under a hook's folder. A file that may be a misnamed one is listed, unread.
func fixtureFiles(dir string) (map[string][]byte, error) {
	files, folder := map[string][]byte{}, os.DirFS(dir)
	var visit fs.WalkDirFunc
	visit = func(name string, entry fs.DirEntry, err error) error {
		switch ending := path.Ext(name); {
		case err != nil:
			err = fmt.Errorf("%s: %w", dir, err)
		case strings.HasPrefix(entry.Name(), ".") || entry.IsDir() && path.Dir(name) == "sequence":
		case ending == ".json" || slices.Contains(sidecars, ending):
			files[name], err = textfile.Bytes(filepath.Join(dir, name), maxFileMiB)
		case entry.IsDir():
		case strings.Count(name, "/") < 2 && isFolder(filepath.Join(dir, name)): // Hooks may share a category or a sequence by a link.
			err = fs.WalkDir(folder, name, visit)
		case name == "hook.yml", slices.Contains(categories, name), strings.Contains(name, "/") && ending != ".md":
			files[name] = nil
		}
		return err
	}
	return files, fs.WalkDir(folder, ".", visit)
}

// takeStep reads a payload and its sidecars, and removes them from files.
func takeStep(files map[string][]byte, base string) (s step, err error) {
	s = step{name: base + ".json", payload: files[base+".json"]}
	if delete(files, s.name); strings.HasPrefix(base, "positive/") {
		s.expected = blocks
	}
	for _, ending := range sidecars {
		if data, found := files[base+ending]; found {
			text, err := textfile.Decode(base+ending, data)
			if err != nil {
				return s, err
			} else if err := s.set(ending, strings.TrimSpace(strings.ReplaceAll(text, "\r", "\n"))); err != nil {
				return s, fmt.Errorf("%s%s: %w", base, ending, err)
			}
			delete(files, base+ending)
		}
	}
	return s, nil
}

func (s *step) set(sidecar, text string) (err error) {
	switch sidecar {
	case ".expected":
		if s.expected, err = strconv.Atoi(text); err != nil || s.expected < 0 || s.expected > 255 {
			return fmt.Errorf("%.40q is not an exit status; write a number such as 2", text)
		}
	case ".expected-stdout":
		s.stdout = &text
	case ".advance":
		if s.advance, err = time.ParseDuration(text); err != nil {
			return fmt.Errorf("%.40q is not a length of time; write one such as 90s or 24h", text)
		}
	case ".env":
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
				continue
			}
			m := envLine().FindStringSubmatch(line)
			if m == nil {
				return fmt.Errorf("%.200q is not KEY=value; the file is read as data, and never run", line)
			}
			s.env = append(s.env, m[1]+"="+m[2]+m[3]+m[4])
			if strings.HasPrefix(m[4], "“") || strings.Contains(m[4], " #") {
				s.doubtful = append(s.doubtful, m[1])
			}
		}
	}
	return nil
}
