package hooksuite

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/vaultgate/migrate/internal/text/textfile"
	"github.com/vaultgate/migrate/schemas"
)

const (
	settingsFile   = "hook.yaml"
	defaultTimeout = "10s"
)

// The folders in a hook's folder.
const (
	positive = "positive"
	negative = "negative"
	edge     = "edge"
	sequence = "sequence"
)

// categories are run and reported in this order.
var categories = []string{positive, negative, edge, sequence}

type hook struct {
	schemas.HookSettings
	name     string
	timeout  time.Duration
	fixtures []fixture
}

// A fixture is one step, or a sequence of steps that share a state folder.
type fixture struct {
	// name is the payload's path in the hook's folder, or that of the sequence's folder.
	name  string
	steps []step
}

// script is the hook's path from the root. It is not used if the settings give a command.
func (h *hook) script() string { return "hooks/" + h.name + ".sh" }

// addHook reads one folder. If it has no fixtures and no script, and was not asked for, it may be no hook's folder.
func (s *Suite) addHook(name string, askedFor bool) error {
	dir := filepath.Join(s.root, stressFolder, name)
	h := &hook{name: name}
	if err := s.readFixtures(h, dir); err != nil {
		return err
	}
	if len(h.fixtures) == 0 {
		_, err := os.Stat(filepath.Join(s.root, h.script()))
		hasScript := err == nil
		if hasScript || askedFor {
			return noFixtures(name)
		}
		s.warn("%s has no fixtures", name)
		return nil
	}
	isNegative := func(f fixture) bool { return categoryOf(f.name) == negative }
	if !slices.ContainsFunc(h.fixtures, isNegative) {
		s.warn("%s has no negative fixtures, so nothing shows what it lets through", name)
	}
	if err := h.readSettings(filepath.Join(dir, settingsFile)); err != nil {
		return err
	}
	if h.Command == "" {
		if err := s.checkScript(h); err != nil {
			return err
		}
	}
	s.hooks = append(s.hooks, h)
	return nil
}

func (s *Suite) readFixtures(h *hook, dir string) error {
	files, err := readFixtureFiles(dir)
	if err != nil {
		return err
	}
	for _, payload := range payloadsInOrder(files) {
		step, err := takeStep(files, strings.TrimSuffix(payload, payloadEnding))
		if err != nil {
			return fmt.Errorf("%s/%s/%w", stressFolder, h.name, err)
		}
		for _, key := range step.doubtfulEnv {
			s.warn("%s/%s: %s keeps its curly quotes or its #; put the value in straight quotes", h.name, payload, key)
		}
		h.addStep(step)
	}
	for _, leftOver := range files.names() {
		s.warn("%s/%s belongs to no fixture, and is not used", h.name, leftOver)
	}
	return nil
}

// payloadsInOrder lists the payloads that lie where a fixture should, by category and then by name.
func payloadsInOrder(files fixtureFiles) []string {
	var payloads []string
	names := files.names()
	for _, category := range categories {
		depth := 1
		if category == sequence {
			depth = 2
		}
		for _, name := range names {
			if categoryOf(name) == category && path.Ext(name) == payloadEnding && strings.Count(name, "/") == depth {
				payloads = append(payloads, name)
			}
		}
	}
	return payloads
}

// categoryOf gives the first folder of a path in a hook's folder.
func categoryOf(name string) string {
	category, _, _ := strings.Cut(name, "/")
	return category
}

// addStep starts a new fixture, unless the step continues the last one's sequence.
func (h *hook) addStep(next step) {
	name := next.name
	if categoryOf(name) == sequence {
		name = path.Dir(name)
	}
	if len(h.fixtures) == 0 || h.fixtures[len(h.fixtures)-1].name != name {
		h.fixtures = append(h.fixtures, fixture{name: name})
	}
	last := &h.fixtures[len(h.fixtures)-1]
	last.steps = append(last.steps, next)
}

// readSettings takes the defaults if there is no such file.
func (h *hook) readSettings(file string) error {
	if _, err := os.Lstat(file); err == nil {
		if err := readYAML(file, &h.HookSettings); err != nil {
			return err
		}
	}
	timeout, err := time.ParseDuration(cmp.Or(h.Timeout, defaultTimeout))
	if err != nil || timeout <= 0 {
		return fmt.Errorf("%s: the timeout cannot be %q; write one such as 5s", file, h.Timeout)
	}
	h.timeout = timeout
	return nil
}

func (s *Suite) checkScript(h *hook) error {
	script, err := textfile.Bytes(filepath.Join(s.root, h.script()), maxFileMiB)
	if err != nil || len(bytes.TrimSpace(script)) == 0 {
		return fmt.Errorf("%s is missing, empty or unreadable; write it, or give a command in %s/%s/%s",
			h.script(), stressFolder, h.name, settingsFile)
	}
	if bytes.ContainsAny(script, "\r\x00\ufeff") || !utf8.Valid(script) {
		s.warn("%s has a carriage return, a byte order mark or another encoding than UTF-8, which bash misreads; "+
			"save it as plain UTF-8 with LF line ends", h.script())
	}
	return nil
}
