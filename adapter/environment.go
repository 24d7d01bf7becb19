package adapter

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// toolVariables let programs from version managers start with a new home folder.
var toolVariables = []string{
	"USER", "LOGNAME", "SHELL", "TZ", "LC_ALL", "PYENV_ROOT", "PYENV_VERSION", "NVM_DIR", "VOLTA_HOME",
	"ASDF_DIR", "ASDF_DATA_DIR", "MISE_DATA_DIR", "VIRTUAL_ENV", "CONDA_PREFIX",
}

// networkVariables let a CLI reach its vendor from behind a proxy.
var networkVariables = []string{"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "NO_PROXY", "no_proxy"}

// certificateVariables name the files by which a CLI trusts that proxy.
var certificateVariables = []string{"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"}

// NetworkVariables names those that say how any server is reached.
func NetworkVariables() []string { return slices.Concat(networkVariables, certificateVariables) }

// ProxyVariables names those that hold a proxy's address.
func ProxyVariables() []string { return slices.Clone(proxyVariables) }

// harnessVariables gives the user's values for a harness. One with no credentials has no vendor to reach.
func harnessVariables(info Info, user *User) map[string]string {
	if len(info.Credentials) == 0 {
		return user.Variables(info.Variables...)
	}
	return user.Variables(slices.Concat(info.Credentials, info.Variables, NetworkVariables())...)
}

// environment is all that a process of a trial inherits.
func (w *Workspace) environment(home string, more map[string]string) []string {
	values := w.user.Variables(slices.Concat(toolVariables, w.Variables)...)
	for _, name := range w.withheld() {
		delete(values, name)
	}
	maps.Copy(values, more)
	values["HOME"] = home
	values["TMPDIR"] = filepath.Join(home, "tmp")
	values["TMPPREFIX"] = filepath.Join(home, "tmp", "zsh") // zsh would put its here-documents in /tmp.
	values["GIT_CEILING_DIRECTORIES"] = home                // or git would find a repository that holds TMPDIR
	values["PATH"] = w.binDir() + string(os.PathListSeparator) + os.Getenv("PATH")
	values["LANG"] = cmp.Or(os.Getenv("LANG"), "C.UTF-8")
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, name+"="+values[name])
	}
	return pairs
}
