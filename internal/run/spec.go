package run

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/command"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

// Spec is what a user asks of a run. Each kind of run reads the fields that it has flags for.
type Spec struct {
	// Dir is the run's folder.
	Dir string
	// Unnamed says that the user named no folder, and so may have meant to resume a run.
	Unnamed bool
	// Version is that of this program.
	Version string
	Demo    bool

	Incumbent, Candidate string
	// IncumbentOwn and CandidateOwn are what each arm has in place of the run's settings.
	IncumbentOwn, CandidateOwn OwnSettings
	// Recheck is an earlier run, in which the candidate has trials that are to stand as the incumbent's.
	Recheck string
	// storedArm is the incumbent of a recheck, and rechecked the name that it has in that earlier run.
	storedArm schemas.Arm
	rechecked string
	// hasRivals says that the candidate is one of several, and rivalHasEndpoint that any has an endpoint of its own.
	hasRivals, rivalHasEndpoint bool
	// GateVerifier is the model that answers a gate's questions. With none they are not asked.
	GateVerifier string
	fixtures.Sources
	// Only lists the fixtures to run, if not all.
	Only    []string
	Repeats int
	Margins map[schemas.Metric]float64
	Require []schemas.Metric
	// Shard is I/N, to run only that part. Reuse is an earlier run to take the incumbent's trials from.
	Shard, Reuse string

	Harness, Command, Effort string
	Tools, Variables         []string
	Timeout                  time.Duration
	// Sandbox is adapter.NoSandbox for none. Anything else asks for the best that there is.
	Sandbox string
	// Readable, MCP and Connectable let a trial reach more than its own copy and its model.
	Readable, MCP, Connectable []string
	// Hidden lists more folders to keep from every trial, such as the user's own vault.
	Hidden []string

	// Drafting is what was spent on making the suite, and counts against the limits.
	Drafting *schemas.Drafting
	// Tryouts lists the runs in which the incumbent tried the suite. They show what a trial costs.
	Tryouts []string

	Pace
	// MaxCost and MaxTokens are 0 for no limit. They are floats, so that infinity can lift a stored one.
	MaxCost, MaxTokens float64
	// limitRaised says that this command raised a limit that the run had.
	limitRaised bool
}

// NewDir names a folder in parent that does not exist yet, after the present time.
func NewDir(parent string) string {
	first := filepath.Join(parent, time.Now().Format("2006-01-02-150405"))
	dir := first
	for n := 2; ; n++ {
		if _, err := os.Lstat(dir); err != nil {
			return dir
		}
		dir = fmt.Sprintf("%s-%d", first, n)
	}
}

// Limits leaves out one that is too high to be reached, as infinity is.
func (s *Spec) Limits() schemas.Limits {
	const unreachable = 1e15
	var limits schemas.Limits
	if s.MaxCost < unreachable {
		limits.MaxCost = s.MaxCost
	}
	if s.MaxTokens < unreachable {
		limits.MaxTokens = int(math.Ceil(s.MaxTokens))
	}
	return limits
}

// gateManifest is a manifest as far as the spec alone gives it.
func (s *Spec) gateManifest() schemas.Manifest {
	return schemas.Manifest{
		Migrate:  s.Version,
		Demo:     s.Demo,
		Arms:     s.arms(),
		Repeats:  s.Repeats,
		Margins:  s.Margins,
		Require:  s.Require,
		Limits:   s.Limits(),
		Shard:    s.Shard,
		Verifier: s.GateVerifier,
		Drafting: s.Drafting,
		Hidden:   s.hiddenFolders(),
	}
}

// hiddenFolders are absolute, since a run may be resumed from another folder.
func (s *Spec) hiddenFolders() []string {
	var folders []string
	for _, folder := range slices.Concat(s.Hidden, s.Tryouts) {
		if absolute, err := filepath.Abs(folder); err == nil {
			folder = absolute
		}
		folders = append(folders, folder)
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// Settings are what a run stores of how its agents are started in that workspace.
func (s *Spec) Settings(workspace *adapter.Workspace) (schemas.Settings, error) {
	settings := schemas.Settings{
		Harness:        s.Harness,
		HarnessVersion: workspace.Version,
		Command:        workspace.Redact(s.Command),
		Effort:         s.Effort,
		Tools:          s.Tools,
		Timeout:        s.Timeout.String(),
		Sandbox:        workspace.Sandbox,
		Variables:      slices.Sorted(slices.Values(s.Variables)),
		Readable:       s.Readable,
		MCP:            s.MCP,
		Connectable:    s.Connectable,
		Unwatched:      workspace.Unwatched,
	}
	if s.Command == "" {
		return settings, nil
	}
	var err error
	settings.Scripts, err = command.Pin(s.Command, s.Variables, s.Readable, store.Exists)
	return settings, err
}
