package run

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/command"
	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

// workspaces are the places in which a gate's agents run. Arms with the same settings share one.
type workspaces struct {
	// ofArm lacks an arm whose trials are all stored.
	ofArm map[string]*adapter.Workspace
	// verifier is nil in a run that has none.
	verifier *adapter.Workspace
	all      map[OwnSettings]*adapter.Workspace
}

// settleHarness makes the run's harness the incumbent's, unless an arm or the verifier needs the one that was given.
func (s *Spec) settleHarness() {
	isUsed := s.GateVerifier != "" || slices.Contains(s.ArmHarnesses(), s.Harness)
	if s.Harness == "" || !isUsed {
		s.Harness = s.IncumbentOwn.Harness
	}
}

// ArmHarnesses names the incumbent's harness and the candidate's.
func (s *Spec) ArmHarnesses() []string {
	return []string{s.resolved(s.incumbentArm()).Harness, s.resolved(s.candidateArm()).Harness}
}

// usesCommand reports whether an arm or the verifier has the command harness.
func (s *Spec) usesCommand() bool {
	return slices.Contains(s.ArmHarnesses(), command.Name) || s.GateVerifier != "" && s.Harness == command.Name
}

func (s *Spec) hasEndpoint() bool {
	return s.IncumbentOwn.Endpoint != "" || s.CandidateOwn.Endpoint != ""
}

// open prepares a workspace for each arm that will run, and for the verifier.
func (w *workspaces) open(spec *Spec) error {
	spec.settleHarness()
	if names := spec.ArmHarnesses(); len(spec.Tools) > 0 && names[0] != names[1] {
		return fmt.Errorf("--tools cannot be matched, because %s and %s name their tools differently; "+
			"leave it out, and each has its usual file and shell tools", names[0], names[1])
	}
	if err := checkNamedKeys(spec); err != nil {
		return err
	}
	w.ofArm = map[string]*adapter.Workspace{}
	w.all = map[OwnSettings]*adapter.Workspace{}
	for _, arm := range spec.arms() {
		if arm.StoredIn != "" {
			continue
		}
		workspace, err := w.with(spec, spec.resolved(specOf(arm)).OwnSettings)
		if err != nil {
			return err
		}
		w.ofArm[arm.Name] = workspace
	}
	if spec.GateVerifier == "" {
		return nil
	}
	var err error
	w.verifier, err = w.with(spec, OwnSettings{Harness: spec.Harness, Effort: spec.Effort})
	return err
}

// with finds or makes the workspace that has these settings.
func (w *workspaces) with(spec *Spec, settings OwnSettings) (*adapter.Workspace, error) {
	if workspace := w.all[settings]; workspace != nil {
		return workspace, nil
	}
	shellText := spec.Command
	if settings.Harness != command.Name && spec.usesCommand() {
		shellText = "" // It is another arm's.
	}
	harness, err := harnesses.Find(settings.Harness, shellText)
	if err != nil {
		return nil, err
	}
	options, err := spec.workspaceOptions(harness)
	if err != nil {
		return nil, err
	}
	options.Effort = settings.Effort
	options.Endpoint = settings.Endpoint
	options.BesideEndpoint = spec.hasEndpoint() || spec.rivalHasEndpoint
	if !slices.Contains(spec.ArmHarnesses(), settings.Harness) {
		options.Tools = nil // They are named for the arms' CLI, and a verifier has none.
	}
	workspace, err := adapter.NewWorkspace(options, harnesses.Infos())
	if err != nil {
		return nil, err
	}
	w.all[settings] = workspace
	return workspace, nil
}

// candidate is the one workspace that every gate has.
func (w *workspaces) candidate() *adapter.Workspace { return w.ofArm[schemas.Candidate] }

// ofArms lists each arm's workspace once, the incumbent's first.
func (w *workspaces) ofArms() []*adapter.Workspace {
	return slices.Compact([]*adapter.Workspace{cmp.Or(w.ofArm[schemas.Incumbent], w.candidate()), w.candidate()})
}

// pin gives a manifest the run's settings, and the version and sandbox of each arm's own harness.
func (w *workspaces) pin(manifest *schemas.Manifest, spec *Spec) error {
	for i, arm := range manifest.Arms {
		if workspace := w.ofArm[arm.Name]; workspace != nil && arm.Harness != "" {
			manifest.Arms[i].HarnessVersion = workspace.Version
			manifest.Arms[i].Sandbox = workspace.Sandbox
		}
	}
	for settings, workspace := range w.all {
		if settings.Harness == spec.Harness { // All such have the same version and sandbox.
			var err error
			manifest.Settings, err = spec.Settings(workspace)
			return err
		}
	}
	return errors.New("no arm has the run's harness")
}

func (w *workspaces) anyIsRemote() bool {
	isRemote := func(workspace *adapter.Workspace) bool { return IsRemote(workspace.Harness) }
	return slices.ContainsFunc(slices.Collect(maps.Values(w.all)), isRemote)
}

func (w *workspaces) hide(paths ...string) {
	for _, workspace := range w.all {
		workspace.Hide(paths...)
	}
}

func (w *workspaces) close() {
	for _, workspace := range w.all {
		_ = workspace.Close() // The next workspace removes what is left.
	}
}

// announce says what the trials can reach, and which endpoint gets no key.
func (w *workspaces) announce(console Console, manifest *schemas.Manifest) {
	console.AnnounceReach(manifest, w.candidate())
	if incumbent := w.ofArms()[0]; !slices.Equal(incumbent.LeftOpen(), w.candidate().LeftOpen()) {
		console.AnnounceReach(&schemas.Manifest{}, incumbent) // What is left out has been said.
	}
	for _, workspace := range w.ofArms() {
		if workspace.Endpoint != "" && IsRemote(workspace.Harness) && len(workspace.NamedKeys()) == 0 {
			console.Terminal().Wrap(doc.Unsure, "No key: ", fmt.Sprintf(
				"%s gets none of your keys or logins. If it needs a key, set %s and name that with --env.",
				workspace.Endpoint, workspace.Harness.Info().OwnEndpoint.Keys[0]))
		}
	}
}

// credentialChecks tells a dry run what each arm would sign in with.
func (w *workspaces) credentialChecks() []string {
	var checks []string
	for _, workspace := range w.ofArms() {
		route := workspace.Route()
		name := route.Credential
		switch {
		case !IsRemote(workspace.Harness):
		case name == "" && workspace.Endpoint != "":
			checks = append(checks, "NO credential would be sent to "+workspace.Endpoint)
		case name == "" && route.Keyless:
			checks = append(checks, "requests go to "+route.Server+", with no key")
		case name == "" && route.Server != "":
			checks = append(checks, "NO credential was found for "+route.Server)
		case name == "" && len(w.ofArms()) > 1:
			checks = append(checks, "NO credential was found for "+workspace.Harness.Info().Name)
		case name == "":
			checks = append(checks, "NO credential was found")
		default:
			if route.Server != "" && workspace.Endpoint == "" {
				checks = append(checks, "requests go to "+route.Server)
			}
			checks = append(checks, "a credential is present ("+name+"); it and the models' names are first tried by the run")
		}
	}
	return slices.Compact(checks)
}
