package adapter

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/otiai10/copy"

	"github.com/vaultgate/migrate/adapter/sandbox"
	"github.com/vaultgate/migrate/fixtures/sample/vaulttool"
	"github.com/vaultgate/migrate/internal/process"
	"github.com/vaultgate/migrate/internal/text/redact"
)

// Options are the settings that all trials of a run share.
type Options struct {
	// Harness is nil where only validations will be run.
	Harness Harness
	Effort  string
	Tools   []string
	// Timeout limits each turn and each validation.
	Timeout time.Duration
	// Variables names more of the user's environment variables to pass on.
	Variables []string
	// Sandbox is Landlock, OwnSandbox or NoSandbox.
	Sandbox string
	// Readable, MCP, Ports and Sockets are what the user lets a trial reach besides its own copy.
	Readable, MCP []string
	Ports         []int
	Sockets       []string
}

// Bench is the temporary folder in which a run's trials take place.
type Bench struct {
	Options
	// Version is the CLI's own, where it has one.
	Version string
	// dir is removed by Close, or by the next bench after a crash.
	dir     string
	info    Info
	program string
	secrets redact.Secrets
	hidden  []string
	// vaultPorts are those of the allowed servers that the vaults' own settings name.
	vaultPorts []int
	policy     *sandbox.Policy
	asUser     sync.Mutex
	lock       *flock.Flock
}

// NewBench checks that the harness can run, and prepares the folder.
func NewBench(options Options) (*Bench, error) {
	b := &Bench{Options: options}
	for _, name := range options.Variables {
		value, set := os.LookupEnv(name)
		if !set {
			return nil, fmt.Errorf("--env %s: no such variable is set; export it, and give only its name", strings.SplitN(name, "=", 2)[0])
		}
		if !namesFile(value) {
			b.secrets = b.secrets.With(value)
		}
	}
	if err := b.claimFolder(); err != nil {
		return nil, err
	}
	if options.Harness != nil {
		b.info = options.Harness.Info()
	}
	b.confine()
	err := b.installVaultTool()
	if err == nil && options.Harness != nil {
		b.program, b.Version, err = b.probe()
	}
	if err != nil {
		return nil, errors.Join(err, b.Close())
	}
	for name, value := range harnessVariables(b.info) {
		if slices.Contains(b.info.Credentials, name) || strings.Contains(value, "@") {
			b.secrets = b.secrets.With(value)
		}
	}
	return b, nil
}

// namesFile tells a path from a credential that happens to start with a slash.
func namesFile(value string) bool {
	if !filepath.IsAbs(value) {
		return false
	}
	// A file that is yet to be written is known by its folder.
	folder := filepath.Dir(value)
	if folder == filepath.Dir(folder) {
		folder = value
	}
	_, err := os.Stat(folder)
	return err == nil
}

// NewValidationBench prepares a bench on which only validations run, under Landlock where there is one.
func NewValidationBench() (*Bench, error) {
	sandbox, _ := ChooseSandbox(Info{})
	return NewBench(Options{Timeout: 10 * time.Minute, Sandbox: cmp.Or(sandbox, NoSandbox)})
}

// Redact hides the run's credentials in text.
func (b *Bench) Redact(text string) string { return b.secrets.Text(text) }

// installVaultTool puts this program on the agent's PATH under the name that offers only the vault tools.
// It is a copy, because a link would lead the agent to the real name, or let it write to the real file.
func (b *Bench) installVaultTool() error {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return err
	}
	return withoutForks(func() error { return copy.Copy(self, filepath.Join(b.bin(), vaulttool.Name)) })
}

func (b *Bench) bin() string { return filepath.Join(b.dir, "bin") }

// toolVariables let programs from version managers start with a new home folder.
var toolVariables = []string{
	"USER", "LOGNAME", "TZ", "LC_ALL", "PYENV_ROOT", "PYENV_VERSION", "NVM_DIR", "VOLTA_HOME",
	"ASDF_DIR", "ASDF_DATA_DIR", "MISE_DATA_DIR", "VIRTUAL_ENV", "CONDA_PREFIX",
}

// networkVariables let a CLI reach its vendor from behind a proxy.
var networkVariables = []string{
	"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "NO_PROXY", "no_proxy",
	"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS",
}

func harnessVariables(info Info) map[string]string {
	if len(info.Credentials) == 0 {
		return lookUp(info.Variables)
	}
	return lookUp(slices.Concat(info.Credentials, info.Variables, networkVariables))
}

// Credential names the variable or the stored login that a harness would sign in with, or is empty.
func Credential(harness Harness) string {
	env := harnessVariables(harness.Info())
	for _, name := range harness.Info().Credentials {
		if env[name] != "" {
			return name
		}
	}
	if subscriber, ok := harness.(Subscriber); ok {
		return subscriber.Login(env)
	}
	return ""
}

func lookUp(names []string) map[string]string {
	values := map[string]string{}
	for _, name := range names {
		if value := os.Getenv(name); value != "" {
			values[name] = value
		}
	}
	return values
}

// environment is all that a process of a trial inherits.
func (b *Bench) environment(home string, more map[string]string) []string {
	values := lookUp(slices.Concat(toolVariables, b.Variables))
	maps.Copy(values, more)
	values["HOME"], values["TMPDIR"] = home, filepath.Join(home, "tmp")
	values["TMPPREFIX"] = filepath.Join(home, "tmp", "zsh") // zsh would put its here-documents in /tmp.
	values["PATH"] = b.bin() + string(os.PathListSeparator) + os.Getenv("PATH")
	values["LANG"] = cmp.Or(os.Getenv("LANG"), "C.UTF-8")
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, name+"="+values[name])
	}
	return pairs
}

// place is a private vault and home folder, under a name that gives nothing away.
type place struct{ dir, vault, home string }

func (b *Bench) newPlace() (place, error) {
	dir, err := os.MkdirTemp(b.dir, "")
	if err != nil {
		return place{}, err
	}
	// CLIs look for skills in every folder above the vault, and stop at the home folder.
	p := place{dir, filepath.Join(dir, "home", "vault"), filepath.Join(dir, "home")}
	return p, os.MkdirAll(filepath.Join(p.home, "tmp"), 0o700)
}

// checkRoom reports a disk that is full, or so nearly that it may have been a moment ago. A failure there says nothing of the agent.
func (p place) checkRoom() error {
	probe := filepath.Join(p.dir, "room")
	defer os.Remove(probe)
	return os.WriteFile(probe, make([]byte, 4<<20), 0o600)
}

// withoutForks lays files out while no process is being started. One started meanwhile would
// briefly hold a script open for writing, and running that script would fail as "text file busy".
func withoutForks(layOut func() error) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return layOut()
}

// spec describes a process that is confined to a place.
func (b *Bench) spec(p place, variables map[string]string) process.Spec {
	return process.Spec{Dir: p.vault, Territory: p.dir, Env: b.environment(p.home, variables), Timeout: b.Timeout, Start: b.starter(p)}
}
