package run

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/text/redact"
	"github.com/vaultgate/migrate/schemas"
)

// Given says which settings a user gave, each by the name of its flag. A resumed run supplies the others.
type Given struct {
	// Anywhere covers the command line and the configuration file, and Typed the command line alone.
	Anywhere, Typed func(flag string) bool
}

// Inherit gives a setting its stored value, unless the user gave one.
func Inherit[T any](given Given, flag string, setting *T, stored T) {
	if !given.Anywhere(flag) {
		*setting = stored
	}
}

// ResumeGate takes what was not given from the gate's run in the spec's folder.
func (s *Spec) ResumeGate(given Given) error {
	run, err := store.Open(s.Dir)
	if err != nil {
		return err
	}
	stored := run.Manifest
	if holdsImports(stored) {
		return fmt.Errorf("%s holds trials that were captured elsewhere; add to it with `migrate import`", s.Dir)
	}
	namesOtherIncumbent := given.Anywhere("incumbent") && s.Incumbent != stored.Model(schemas.Incumbent)
	if stored.IsRecheck() && !namesOtherIncumbent {
		s.storedArm = stored.Arm(schemas.Incumbent)
	}
	Inherit(given, "shard", &s.Shard, stored.Shard)
	return s.inheritGate(stored, given)
}

// inheritGate takes from a gate's manifest what was not given, apart from its shard.
func (s *Spec) inheritGate(stored *schemas.Manifest, given Given) error {
	if len(s.Only) == 0 && len(stored.Fixtures) < stored.Suite.Size {
		for _, fixture := range stored.Fixtures {
			s.Only = append(s.Only, fixture.ID)
		}
	}
	s.Hidden = slices.Concat(s.Hidden, stored.Hidden)
	Inherit(given, "verifier", &s.GateVerifier, stored.Verifier)
	return s.Resume(stored, given)
}

// ResumeImport takes what was not given from the run in the spec's folder, if that is a run of imports.
// It reports whether it is. A run that the gate started keeps its own plan, whatever the spec says.
func (s *Spec) ResumeImport(given Given) (isOfImports bool, err error) {
	run, err := store.Open(s.Dir)
	if err != nil {
		return false, err
	}
	if !holdsImports(run.Manifest) {
		return false, nil
	}
	s.inheritComparison(run.Manifest, given)
	Inherit(given, "harness", &s.Harness, run.Manifest.Settings.Harness)
	return true, nil
}

// Resume takes from a manifest the settings that were not given, of those that a gate and an A/B run share.
func (s *Spec) Resume(stored *schemas.Manifest, given Given) error {
	settings := stored.Settings
	s.inheritComparison(stored, given)
	s.inheritHarness(stored, given)
	s.inheritLimit(given, "max-cost", &s.MaxCost, stored.Limits.MaxCost)
	s.inheritLimit(given, "max-tokens", &s.MaxTokens, float64(stored.Limits.MaxTokens))
	Inherit(given, "effort", &s.Effort, settings.Effort)
	Inherit(given, "tools", &s.Tools, settings.Tools)
	Inherit(given, "env", &s.Variables, settings.Variables)
	Inherit(given, "allow-read", &s.Readable, settings.Readable)
	Inherit(given, "allow-mcp", &s.MCP, settings.MCP)
	Inherit(given, "allow-connect", &s.Connectable, settings.Connectable)
	if settings.Sandbox == adapter.NoSandbox { // Any other is chosen anew, and then has to match.
		Inherit(given, "sandbox", &s.Sandbox, settings.Sandbox)
	}
	if settings.Unwatched {
		Inherit(given, "sandbox", &s.Sandbox, adapter.OwnSandbox)
	}
	if settings.Timeout == "" || given.Anywhere("timeout") {
		return nil
	}
	timeout, err := time.ParseDuration(settings.Timeout)
	if err != nil {
		return fmt.Errorf("the run's stored --timeout: %w", err)
	}
	s.Timeout = timeout
	return nil
}

func (s *Spec) inheritComparison(stored *schemas.Manifest, given Given) {
	if !given.Anywhere("incumbent") {
		s.SetIncumbent(specOf(stored.Arm(schemas.Incumbent)))
	}
	if !given.Anywhere("candidate") {
		s.SetCandidate(specOf(stored.Arm(schemas.Candidate)))
	}
	Inherit(given, "fixtures", &s.Suite, stored.Suite.Source)
	Inherit(given, "context", &s.Context, stored.Context.Source)
	Inherit(given, "policy", &s.Policy, cmp.Or(stored.Policy, fixtures.NoPolicy))
	Inherit(given, "repeats", &s.Repeats, stored.Repeats)
}

// inheritHarness takes nothing from a run of another harness. The plan then names the difference.
func (s *Spec) inheritHarness(stored *schemas.Manifest, given Given) {
	if stored.Demo && s.Harness == "" {
		s.Demo = true
	}
	isOtherHarness := s.Harness != "" && s.Harness != stored.Settings.Harness
	if s.Demo || stored.Demo || isOtherHarness {
		return
	}
	Inherit(given, "harness", &s.Harness, stored.Settings.Harness)
	// With a value hidden, it is no longer the command that was run.
	if !strings.Contains(stored.Settings.Command, redact.Mark) {
		Inherit(given, "command", &s.Command, stored.Settings.Command)
	}
}

// inheritLimit lets only the command line change a stored limit: a file that is read unasked must not.
func (s *Spec) inheritLimit(given Given, flag string, limit *float64, stored float64) {
	if stored <= 0 {
		return
	}
	if !given.Typed(flag) {
		*limit = stored
	}
	if *limit > stored {
		s.limitRaised = true
	}
}
