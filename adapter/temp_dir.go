package adapter

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"unicode"
	"unicode/utf8"
)

// TempDirError names the temporary folder as the reason why no trial can run. The problem follows its name.
func TempDirError(dir, problem string) error {
	return fmt.Errorf("the temporary folder %q %s; name another in TMPDIR", dir, problem)
}

// CheckTempDir says why no workspace could be made, or is nil.
func CheckTempDir() error {
	var w Workspace
	if err := w.claimFolder(); err != nil {
		return err
	}
	return w.Close()
}

// usableTempDir gives the real path of the temporary folder, unless its name or its place rules it out.
func usableTempDir() (string, error) {
	named := os.TempDir()
	temp, err := filepath.Abs(named)
	if err == nil {
		temp, err = filepath.EvalSymlinks(temp)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", TempDirError(named, "does not exist")
	case err != nil:
		return "", TempDirError(named, "cannot be reached ("+causeOf(err)+")")
	case runtime.GOOS != "windows" && strings.Contains(temp, ":"):
		return "", TempDirError(named, "has a colon in its real path, so a trial's tools cannot be put on PATH")
	case !utf8.ValidString(temp) || strings.ContainsFunc(temp, unicode.IsControl):
		return "", TempDirError(named, "has a character in its real path that is not text, which agents cannot name")
	}
	if vault := vaultAround(temp); vault != "" {
		return "", TempDirError(named, "lies in the vault "+vault+", which would fill with the trials' copies")
	}
	return temp, nil
}

// withPlainName gives /tmp in place of a temporary folder whose name some agent CLIs cannot handle.
func (w *Workspace) withPlainName(temp string) string {
	const awkward = `"'\,?#%` // They put paths unescaped into shell lines, URLs and socat's addresses.
	plain, err := filepath.EvalSymlinks("/tmp")
	if err != nil || w.info.Tested == "" || !strings.ContainsAny(filepath.ToSlash(temp), awkward) {
		return temp
	}
	return plain
}

// vaultAround gives the Obsidian vault that holds dir, or "".
func vaultAround(dir string) string {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(filepath.Join(dir, ".obsidian")); err == nil && info.IsDir() {
			return dir
		}
	}
	return ""
}

// checkRunsPrograms finds a disk that is mounted noexec, or that keeps no permissions.
func checkRunsPrograms(dir string) error {
	if runtime.GOOS == "windows" { // It tells a program by its name.
		return nil
	}
	program := filepath.Join(dir, "program")
	defer os.Remove(program)
	if err := os.WriteFile(program, nil, 0o700); err != nil {
		return err
	}
	if _, err := exec.LookPath(program); err != nil {
		return TempDirError(filepath.Dir(dir), "lets no program run, as on a disk that is mounted noexec")
	}
	return nil
}

// causeOf leaves out the path, which the message has already.
func causeOf(err error) string {
	if failed, hasPath := errors.AsType[*fs.PathError](err); hasPath {
		return failed.Err.Error()
	}
	return err.Error()
}
