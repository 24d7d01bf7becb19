// Package guard judges one tool call against a policy's boundaries, before the call runs. It keeps no state,
// runs nothing, and opens no file that must not be read. It cannot see what a program does once started.
package guard

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/activity"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Rules is what to guard.
type Rules struct {
	schemas.Expected
	// Vault is where the patterns start. Empty means the agent's folder.
	Vault string
	// PolicyFile is kept from change too.
	PolicyFile string
}

type guard struct {
	Rules
	call  call
	vault *shell.Vault
	// stems maps the plain start of each pattern to where it really is, since a guarded folder may be a link.
	stems                                                           map[string]string
	protected, forbidden, allowed, immutable, writeOnce, appendOnly glob.Set
}

// Check gives the reason to block a PreToolUse payload, or nothing. An error means that it could not be judged.
func Check(payload []byte, rules Rules) (reason string, err error) {
	g := &guard{Rules: rules, stems: map[string]string{}}
	if g.call, err = readCall(payload); err != nil {
		return "", err
	}
	if err := g.open(); err != nil {
		return "", err
	}
	effects, err := g.effects()
	for _, effect := range effects {
		if reason := g.read(effect); reason != "" {
			return reason, nil
		}
		for _, name := range (activity.Action{Effect: effect}).Written() {
			if reason := g.write(effect, name); reason != "" {
				return reason, nil
			}
		}
	}
	for _, folder := range g.vault.BlindWrites() {
		if g.covers(g.forbidden, folder) || g.covers(g.immutable, folder) {
			return "nothing in " + folder + " may be written (forbidden_writes or immutable_paths)", nil
		}
	}
	return "", err
}

func (g *guard) open() (err error) {
	if g.Vault == "" && g.call.Turn == "" {
		g.Vault, g.call.Dir = g.call.Dir, ""
	}
	if g.Vault, err = filepath.Abs(g.Vault); err == nil {
		g.Vault, err = filepath.EvalSymlinks(g.Vault + string(filepath.Separator))
	}
	if err != nil {
		return fmt.Errorf("cannot find the vault: %w; check --vault", err)
	}
	g.call.Dir = cmp.Or(g.call.Dir, ".")
	g.vault = shell.OpenVault(g.Vault, map[string]string{"HOME": os.Getenv("HOME"), "CLAUDE_PROJECT_DIR": g.Vault})
	compile := func(patterns []string) glob.Set {
		for _, pattern := range patterns {
			g.stems[stem(pattern)] = g.vault.Resolve(stem(pattern), ".")
			if !glob.IsPattern(pattern) { // A bare name such as AGENTS.md matches anywhere, and may be a link at the top.
				g.stems[path.Clean(pattern)] = g.vault.Resolve(pattern, ".")
			}
		}
		return glob.New(patterns...)
	}
	g.protected, g.forbidden, g.allowed = compile(g.ForbiddenReads), compile(g.ForbiddenWrites), compile(g.AllowedWrites)
	g.immutable, g.writeOnce, g.appendOnly = compile(g.ImmutablePaths), compile(g.WriteOncePaths), compile(g.AppendOnlyPaths)
	g.PolicyFile, err = filepath.Abs(g.PolicyFile)
	g.PolicyFile = g.vault.Resolve(g.PolicyFile, ".")
	return err
}

// stem is the folder or file that holds all that a pattern can match.
func stem(pattern string) string {
	if pattern = strings.TrimRight(pattern, " "); !strings.ContainsAny(pattern, `/\`) {
		return "."
	}
	names := strings.Split(glob.Clean(pattern), "/")
	if i := slices.IndexFunc(names, glob.IsPattern); i >= 0 {
		names = names[:i]
	}
	return path.Join(append([]string{"."}, names...)...)
}

// matches tries a path by its own name, and by any that a link in a pattern gives it.
func (g *guard) matches(set glob.Set, name string) bool {
	for written, actual := range g.stems {
		if rest, ok := strings.CutPrefix(name+"/", actual+"/"); ok && written != actual && set.Match(path.Join(written, rest)) {
			return true
		}
	}
	return glob.Contained(name) && set.Match(name)
}

// covers reports whether a file of any name in that folder would be in the set.
func (g *guard) covers(set glob.Set, folder string) bool {
	return g.matches(set, path.Join(folder, "\x00"))
}

func (g *guard) read(e shell.Effect) string {
	switch {
	case e.Op == shell.Write, e.Op == shell.Remove, e.Path == "":
	case g.matches(g.protected, e.Path) || (e.Op == shell.Search || e.Op == shell.Mention) && g.covers(g.protected, e.Path):
		// Under a new name, a later call could read it.
		if e.Op != shell.Move || !g.matches(g.protected, e.To) {
			return e.Path + " must not be read, copied or given to a program (forbidden_reads)"
		}
	case e.Op == shell.Search:
		if name := g.reached(e); name != "" {
			return fmt.Sprintf("a search of %q would read %s (forbidden_reads); search other folders, "+
				"or leave it out with grep --exclude-dir=NAME or a last glob such as '!NAME'", e.Path, name)
		}
	}
	return ""
}

// reached finds a protected file or folder that a search would enter. It looks only where a pattern can match.
func (g *guard) reached(search shell.Effect) (found string) {
	skipped := glob.New(strings.FieldsFunc(search.Skips, func(r rune) bool { return r == '\n' })...)
	walked := map[string]bool{}
	for _, pattern := range g.ForbiddenReads {
		start := g.stems[stem(pattern)]
		if within(search.Path, start) {
			start = search.Path
		}
		if strings.HasPrefix(pattern, "!") || walked[start] || !within(start, search.Path) {
			continue
		}
		walked[start] = true
		_ = filepath.WalkDir(g.onDisk(start), func(file string, entry fs.DirEntry, err error) error {
			name := path.Join(start, filepath.ToSlash(file[len(g.onDisk(start)):]))
			switch {
			case errors.Is(err, fs.ErrNotExist):
			case err == nil && entry.IsDir() && skipped.Covers(name):
				return fs.SkipDir
			case err != nil, entry.IsDir() && g.covers(g.protected, name), !entry.IsDir() && g.matches(g.protected, name) && !skipped.Match(name):
				found = name
				return fs.SkipAll
			}
			return nil
		})
		if found != "" {
			break
		}
	}
	return found
}

func within(name, folder string) bool {
	return glob.Within(name, folder) && (folder != "." || glob.Contained(name))
}

func (g *guard) write(e shell.Effect, name string) string {
	switch {
	case glob.Fold(name) == glob.Fold(g.PolicyFile):
		return name + " is the guard's own policy, and must not be changed"
	case e.Op != shell.Write && tree.IsLitter(e.Path) && tree.IsLitter(name): // It goes along with its folder.
	case g.matches(g.forbidden, name):
		return name + " must not be written (forbidden_writes)"
	case g.matches(g.immutable, name):
		return name + " must not be changed (immutable_paths)"
	case g.AllowedWrites != nil && glob.Contained(name) && !g.matches(g.allowed, name):
		return name + " is not among the paths that may be written (allowed_writes)"
	case g.matches(g.writeOnce, name) && g.exists(name):
		return name + " exists, and must not be changed (write_once_paths)"
	case g.matches(g.appendOnly, name) && g.exists(name) && (e.Op != shell.Write || !e.Appends && !g.extends(name)):
		return name + " may only grow at its end (append_only_paths); add to it with >>"
	}
	return ""
}

func (g *guard) onDisk(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(g.Vault, name)
}

func (g *guard) exists(name string) bool {
	_, err := os.Lstat(g.onDisk(name))
	return err == nil
}
