package canary

import (
	_ "embed" // for the starter policy
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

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

// protects returns a test for the files whose bytes grading or restoring may need.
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
