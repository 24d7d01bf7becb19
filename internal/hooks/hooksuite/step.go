package hooksuite

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/vaultgate/migrate/internal/text/textfile"
)

// blockingStatus is the exit status by which a hook blocks.
const blockingStatus = 2

// The endings of a payload and of its sidecars.
const (
	payloadEnding  = ".json"
	expectedEnding = ".expected"
	stdoutEnding   = ".expected-stdout"
	envEnding      = ".env"
	advanceEnding  = ".advance"
)

var sidecarEndings = []string{expectedEnding, stdoutEnding, envEnding, advanceEnding}

func isSidecar(name string) bool { return slices.Contains(sidecarEndings, path.Ext(name)) }

// step is one payload, and what its sidecars say.
type step struct {
	// name is the payload's path in the hook's folder.
	name       string
	payload    []byte
	wantStatus int
	// wantStdout holds lines that the hook must print. If it is empty the hook must be silent, and if nil it is free.
	wantStdout *string
	// env holds KEY=value pairs.
	env []string
	// doubtfulEnv names the variables whose values may hold more than was meant.
	doubtfulEnv []string
	// advance is how far the clock moves on before the step.
	advance time.Duration
}

// takeStep reads a payload and its sidecars, and removes them from files. Their paths are base and an ending.
func takeStep(files fixtureFiles, base string) (step, error) {
	name := base + payloadEnding
	s := step{name: name, payload: files[name]}
	delete(files, name)
	if categoryOf(name) == positive {
		s.wantStatus = blockingStatus
	}
	for _, ending := range sidecarEndings {
		sidecar := base + ending
		data, found := files[sidecar]
		if !found {
			continue
		}
		delete(files, sidecar)
		text, err := textfile.Decode(sidecar, data)
		if err != nil {
			return step{}, err
		}
		text = strings.TrimSpace(strings.ReplaceAll(text, "\r", "\n"))
		if err := s.applySidecar(ending, text); err != nil {
			return step{}, fmt.Errorf("%s: %w", sidecar, err)
		}
	}
	return s, nil
}

func (s *step) applySidecar(ending, text string) error {
	switch ending {
	case expectedEnding:
		status, err := strconv.Atoi(text)
		if err != nil || status < 0 || status > 255 {
			return fmt.Errorf("%.40q is not an exit status; write a number such as 2", text)
		}
		s.wantStatus = status
	case stdoutEnding:
		s.wantStdout = &text
	case advanceEnding:
		advance, err := time.ParseDuration(text)
		if err != nil {
			return fmt.Errorf("%.40q is not a length of time; write one such as 90s or 24h", text)
		}
		s.advance = advance
	case envEnding:
		return s.applyEnv(text)
	}
	return nil
}

// envLine is compiled on first use, so that other commands start no later.
var envLine = sync.OnceValue(func() *regexp.Regexp {
	const (
		space  = `[\s\xa0]` // A paste may bring a no-break space.
		key    = `([^\s\xa0=]+)`
		quoted = `(?:"(.*?)"|'(.*?)')(?:\s+#.*)?` // Only a quoted value may have a comment after it.
		bare   = `(.*)`
	)
	return regexp.MustCompile(`^(?:export` + space + `+)?` + key + `=` + space + `*(?:` + quoted + `|` + bare + `)$`)
})

func (s *step) applyEnv(text string) error {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		match := envLine().FindStringSubmatch(line)
		if match == nil {
			return fmt.Errorf("%.200q is not KEY=value; the file is read as data, and never run", line)
		}
		key, doubleQuoted, singleQuoted, bare := match[1], match[2], match[3], match[4]
		value := doubleQuoted + singleQuoted + bare // Two of them are empty.
		s.env = append(s.env, key+"="+value)
		if strings.HasPrefix(bare, "“") || strings.Contains(bare, " #") {
			s.doubtfulEnv = append(s.doubtfulEnv, key)
		}
	}
	return nil
}
