package canary

import (
	"bytes"
	"cmp"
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
	var policy schemas.Policy
	var data []byte
	var err error
	switch {
	case strings.EqualFold(filepath.Ext(path), ".json"):
		err = schemas.ReadFile(path, &policy)
	case path == "":
		data, err = config.ToJSON("the starter policy", strings.NewReader(StarterPolicy))
	default:
		data, err = config.FileToJSON(path)
	}
	if err == nil && data != nil && string(data) != "{}" {
		err = schemas.Read(path, bytes.NewReader(data), &policy)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; `migrate canary policy` prints a starter", err)
	} else if err != nil {
		return nil, err
	}
	checks := false
	for _, role := range roleNames(&policy) {
		want, _ := policy.For(role)
		if err := cmp.Or(fixtures.CheckExpected(want), glob.CheckTyping(want)); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		checks = checks || len(glob.Guarded(want)) > 0 || want.AllowedWrites != nil
	}
	if !checks {
		return nil, fmt.Errorf("%s sets no boundary, so every task would pass; `migrate canary policy` prints a starter", path)
	}
	return &policy, nil
}

// roleNames starts with the empty name of no role.
func roleNames(policy *schemas.Policy) []string {
	return append([]string{""}, slices.Sorted(maps.Keys(policy.Roles))...)
}

// Boundaries gives a role's boundaries, or says which roles there are.
func Boundaries(policy *schemas.Policy, role string) (schemas.Expected, error) {
	want, found := policy.For(role)
	if !found {
		return want, fmt.Errorf("the policy has no role %q; it has: %s", role, strings.Join(roleNames(policy)[1:], ", "))
	}
	return want, nil
}

// protects returns a test for the files whose bytes grading or restoring may need.
func protects(want schemas.Expected) func(string) bool {
	var sets []glob.Set
	for _, list := range glob.Guarded(want) {
		sets = append(sets, glob.New(list...))
	}
	allowed := glob.New(want.AllowedWrites...)
	return func(name string) bool {
		return want.AllowedWrites != nil && !allowed.Match(name) || slices.ContainsFunc(sets, func(set glob.Set) bool { return set.Match(name) })
	}
}
