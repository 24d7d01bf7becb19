package command

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/vaultgate/migrate/adapter/sandbox"
	"github.com/vaultgate/migrate/fixtures/sample/vaulttool"
	"github.com/vaultgate/migrate/internal/text/textfile"
	"github.com/vaultgate/migrate/internal/vault/shell"
)

var scriptExtensions = []string{".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl"}

// Scripts finds the programs that shell text names, by the name that it gives them. A sandbox must let it read them.
// Variables are those that the text is given. Programs that came with the system are left out.
func Scripts(text string, variables []string) map[string]string {
	text = os.Expand(text, func(name string) string {
		if slices.Contains(variables, name) {
			return os.Getenv(name)
		}
		return "${" + name + "}"
	})
	scripts := map[string]string{}
	for _, name := range shell.Started(text) {
		path := name
		if !filepath.IsAbs(name) {
			path, _ = exec.LookPath(name) // A builtin has no file.
		}
		if name != vaulttool.Name && isFile(path) && !sandbox.IsSystem(path) {
			scripts[name] = path
		}
	}
	// A script may also be an argument, as it is to a runner that we do not know.
	absolutePath := regexp.MustCompile(`'/[^']*'|"/[^"]*"|/[^\s'";&|()<>]+`)
	for _, word := range absolutePath.FindAllString(text, -1) {
		path := strings.Trim(word, `'"`)
		if isScript(path) && !sandbox.IsSystem(path) {
			scripts[path] = path
		}
	}
	return scripts
}

// Pin hashes what shell text runs, so that a run notices when its agent is edited: the scripts that it names,
// those that they name in turn, and those in each path that it may read. Folders for which skip is true are left out.
func Pin(text string, variables, readable []string, skip func(folder string) bool) (map[string]string, error) {
	hashes, err := hashNamedScripts(text, variables)
	if err != nil {
		return nil, err
	}
	for _, path := range readable {
		found := scriptsIn(path, skip)
		if len(found) == 0 {
			continue
		}
		hash, err := hashFiles(found)
		if err != nil {
			return nil, err
		}
		hashes[path] = hash
	}
	return hashes, nil
}

// hashNamedScripts hashes each script that text names, and each that those name in turn.
func hashNamedScripts(text string, variables []string) (map[string]string, error) {
	const mostMiB = 1
	hashes := map[string]string{}
	for queue := []string{text}; len(queue) > 0; queue = queue[1:] {
		for name, path := range Scripts(queue[0], variables) {
			if hashes[name] != "" {
				continue
			}
			hash, err := hashFiles([]string{path})
			if err != nil {
				return nil, err
			}
			hashes[name] = hash
			source, err := textfile.Bytes(path, mostMiB)
			if err == nil && utf8.Valid(source) { // A compiled program names none.
				queue = append(queue, string(source))
			}
		}
	}
	return hashes, nil
}

// scriptsIn leaves out hidden folders and packages, which can be huge and are not edited by hand.
func scriptsIn(root string, skip func(folder string) bool) []string {
	if isScript(root) {
		return []string{root}
	}
	var scripts []string
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, item fs.DirEntry, _ error) error {
		if item == nil {
			return nil // What we cannot list, the command cannot run.
		}
		path := filepath.Join(root, name)
		if isScript(path) {
			scripts = append(scripts, path)
		}
		if !item.IsDir() || name == "." {
			return nil
		}
		if strings.HasPrefix(item.Name(), ".") || item.Name() == "node_modules" || skip(path) {
			return fs.SkipDir
		}
		return nil
	})
	return scripts
}

func hashFiles(paths []string) (string, error) {
	hash := sha256.New()
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return "", err
		}
		size, err := io.Copy(hash, file)
		file.Close()
		if err != nil {
			return "", err
		}
		fmt.Fprintln(hash, size)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func isScript(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	return info.Mode()&0o111 != 0 || slices.Contains(scriptExtensions, filepath.Ext(path))
}
