package adapter

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/otiai10/copy"

	"github.com/vaultgate/migrate/adapter/sandbox"
	"github.com/vaultgate/migrate/fixtures/sample/vaulttool"
	"github.com/vaultgate/migrate/internal/text/redact"
)

// Options are the settings that all trials in a workspace share.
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
	// EnclosesAll puts the CLI's own sandbox inside ours even for a vault that does not ask for it.
	EnclosesAll bool
	// Unwatched leaves the kernel's watch out, as on a system that has none.
	Unwatched bool
	// Readable, MCP, Ports and Sockets are what the user lets a trial reach besides its own copy.
	Readable, MCP []string
	Ports         []int
	Sockets       []string
	// Endpoint is the base URL of an arm that has its own. It gets only the credentials that Variables names.
	Endpoint string
	// BesideEndpoint says that another arm has one. Those credentials are then that arm's, if this has any other.
	BesideEndpoint bool
}

// Workspace is the temporary folder in which a run's trials take place.
type Workspace struct {
	Options
	// Version is the CLI's own, where it has one.
	Version string

	// dir is removed by Close, or by the next workspace after a crash.
	dir  string
	lock *flock.Flock

	// info describes the harness in use, and program is its file.
	info    Info
	program string
	// clis describes every CLI, since a trial of one must not reach the login of another.
	clis    []Info
	secrets redact.Secrets

	user *User
	// route is not used where there is an Endpoint.
	route Route

	survey
	hidden []string
	policy *sandbox.Policy

	// asUser lets one call of runAsUser run at a time.
	asUser sync.Mutex
}

// NewWorkspace checks that the harness can run, and prepares the folder.
// It takes the descriptions of all the CLIs, whichever is to run.
func NewWorkspace(options Options, clis []Info) (*Workspace, error) {
	w := &Workspace{Options: options, clis: clis, user: CurrentUser()}
	if options.Harness != nil {
		w.info = options.Harness.Info()
	}
	route, err := w.routeIn(nil)
	if err != nil {
		return nil, err
	}
	w.route = route
	w.Readable = slices.Clone(w.Readable)
	for _, name := range certificateVariables {
		if route.Env[name] != w.user.Env[name] { // The user's settings name it.
			w.Readable = append(w.Readable, route.Env[name])
		}
	}
	if err := w.collectSecrets(); err != nil {
		return nil, err
	}
	if err := w.claimFolder(); err != nil {
		return nil, err
	}
	if err := w.prepare(); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// NewValidationWorkspace prepares a workspace in which only validations run, confined where that can be done.
func NewValidationWorkspace(clis []Info) (*Workspace, error) {
	chosen := SandboxForValidations(os.Getenv(SandboxVariable))
	return NewWorkspace(Options{Timeout: 10 * time.Minute, Sandbox: chosen}, clis)
}

func (w *Workspace) prepare() error {
	w.updatePolicy()
	if err := w.installVaultTool(); err != nil {
		return err
	}
	if err := w.installStandIns(); err != nil {
		return err
	}
	if w.Harness == nil {
		return nil
	}
	return w.findProgram()
}

// collectSecrets notes which of the values that trials are given must stay out of everything stored.
func (w *Workspace) collectSecrets() error {
	for _, name := range w.Variables {
		value, set := os.LookupEnv(name)
		if !set {
			name, _, _ = strings.Cut(name, "=") // What follows may be a secret.
			return fmt.Errorf("--env %s: no such variable is set; export it, and give only its name", name)
		}
		if !namesFile(value) {
			w.secrets = w.secrets.With(value)
		}
	}
	for _, value := range w.user.Variables(w.info.Credentials...) {
		w.secrets = w.secrets.With(value)
	}
	w.secrets = w.secrets.With(w.route.secretsIn(w.route.Env)...)
	return nil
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

// Redact hides the run's credentials in text.
func (w *Workspace) Redact(text string) string { return w.secrets.Text(text) }

// installVaultTool puts this program on the agent's PATH under the name that offers only the vault tools.
// It is a copy, because a link would lead the agent to the real name, or let it write to the real file.
func (w *Workspace) installVaultTool() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	self, err = filepath.EvalSymlinks(self)
	if err != nil {
		return err
	}
	return withoutForks(func() error { return copy.Copy(self, filepath.Join(w.binDir(), vaulttool.Name)) })
}

func (w *Workspace) binDir() string { return filepath.Join(w.dir, "bin") }
