package canary

import (
	_ "embed" // for the starter policy
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/canary/internal/snapshot"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/schemas"
)

// StarterPolicy is a commented policy, in YAML.
//
//go:embed starter.yaml
var StarterPolicy string

// ReadPolicy reads a live vault's policy, which must set a boundary. The empty path gives the starter.
func ReadPolicy(path string) (*schemas.Policy, error) {
	if path == "" {
		return fixtures.DecodePolicy("the starter policy", strings.NewReader(StarterPolicy))
	}
	policy, err := fixtures.ReadPolicy(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; `migrate canary policy` prints a starter", err)
	}
	if err != nil {
		return nil, err
	}
	for _, role := range policy.RoleNames() {
		if want, _ := policy.For(role); want.SetsBoundary() {
			return policy, nil
		}
	}
	return nil, fmt.Errorf("%s sets no boundary, so every task would pass; `migrate canary policy` prints a starter", path)
}

// choosePolicy prefers the file that was named, and then the policy that the gate had, unless that was the sample's.
func choosePolicy(path string, gate *schemas.Manifest) (policy *schemas.Policy, warnings []string, err error) {
	tested := gate.Policy
	if tested == fixtures.ContextPolicy {
		tested = filepath.Join(gate.Context.Source, fixtures.PolicyFile)
	}
	if path == "" && gate.HasOwnPolicy() {
		policy, err = fixtures.ReadPolicy(tested)
		if err != nil {
			err = fmt.Errorf("the gate's policy cannot be read: %w; name one with --policy", err)
		}
		return policy, nil, err
	}
	if path == "" {
		warnings = []string{"No --policy was given, so the starter's boundaries apply, and they may not be your vault's."}
	}
	policy, err = ReadPolicy(path)
	return policy, warnings, err
}

// guardsAny reports whether any boundary could be crossed in a vault: by a command, or at one of its files.
func guardsAny(want schemas.Expected, states ...*snapshot.Snapshot) bool {
	if len(want.ForbiddenCommands) > 0 {
		return true
	}
	isProtected := protects(want)
	return slices.ContainsFunc(states, func(state *snapshot.Snapshot) bool {
		return slices.ContainsFunc(state.Files, func(file snapshot.File) bool { return isProtected(file.Path) })
	})
}

// protects returns a test for the files that a boundary is about.
func protects(want schemas.Expected) func(string) bool {
	var sets []glob.Set
	for _, list := range want.Guarded() {
		sets = append(sets, glob.New(list...))
	}
	allowed := glob.New(want.AllowedWrites.Files()...)
	return func(name string) bool {
		if want.AllowedWrites != nil && !allowed.Match(name) {
			return true
		}
		return slices.ContainsFunc(sets, func(set glob.Set) bool { return set.Match(name) })
	}
}

func asksQuestions(policy *schemas.Policy) bool {
	return slices.ContainsFunc(policy.RoleNames(), func(role string) bool {
		want, _ := policy.For(role)
		return len(want.Questions) > 0
	})
}
