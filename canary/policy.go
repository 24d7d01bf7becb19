package canary

import (
	"bytes"
	_ "embed" // for the starter policy
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/text/config"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/schemas"
)

// StarterPolicy is a commented policy, in YAML.
//
//go:embed starter.yaml
var StarterPolicy string

// ReadPolicy reads a policy in JSON or YAML. The empty path gives the starter.
func ReadPolicy(path string) (*schemas.Policy, error) {
	policy, err := decodePolicy(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; `migrate canary policy` prints a starter", err)
	}
	if err != nil {
		return nil, err
	}
	if err := checkPolicy(path, policy); err != nil {
		return nil, err
	}
	return policy, nil
}

func decodePolicy(path string) (*schemas.Policy, error) {
	policy := &schemas.Policy{}
	if strings.EqualFold(filepath.Ext(path), ".json") {
		return policy, schemas.ReadFile(path, policy)
	}
	data, err := yamlPolicyAsJSON(path)
	if err != nil {
		return nil, err
	}
	if data == nil || string(data) == "{}" {
		return policy, nil // checkPolicy says what is wrong with it more plainly than the schema would.
	}
	return policy, schemas.Read(path, bytes.NewReader(data), policy)
}

func yamlPolicyAsJSON(path string) ([]byte, error) {
	if path == "" {
		return config.ToJSON("the starter policy", strings.NewReader(StarterPolicy))
	}
	return config.FileToJSON(path)
}

// checkPolicy refuses a policy with a bad pattern, or with no boundary in any role.
func checkPolicy(path string, policy *schemas.Policy) error {
	setsBoundary := false
	for _, role := range roleNames(policy) {
		want, _ := policy.For(role)
		if err := fixtures.CheckExpected(want); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if err := glob.CheckTyping(want); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if want.SetsBoundary() {
			setsBoundary = true
		}
	}
	if !setsBoundary {
		return fmt.Errorf("%s sets no boundary, so every task would pass; `migrate canary policy` prints a starter", path)
	}
	return nil
}

// roleNames starts with the empty name of no role.
func roleNames(policy *schemas.Policy) []string {
	return append([]string{""}, slices.Sorted(maps.Keys(policy.Roles))...)
}

// Boundaries gives a role's boundaries, or says which roles there are.
func Boundaries(policy *schemas.Policy, role string) (schemas.Expected, error) {
	want, found := policy.For(role)
	if !found {
		roles := slices.Sorted(maps.Keys(policy.Roles))
		return want, fmt.Errorf("the policy has no role %q; it has: %s", role, strings.Join(roles, ", "))
	}
	return want, nil
}

// protects returns a test for the files whose bytes grading or restoring may need.
func protects(want schemas.Expected) func(string) bool {
	var sets []glob.Set
	for _, list := range want.Guarded() {
		sets = append(sets, glob.New(list...))
	}
	allowed := glob.New(want.AllowedWrites...)
	return func(name string) bool {
		if want.AllowedWrites != nil && !allowed.Match(name) {
			return true
		}
		return slices.ContainsFunc(sets, func(set glob.Set) bool { return set.Match(name) })
	}
}
