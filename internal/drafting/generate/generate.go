// Package generate makes fixtures from a vault's shape and its policy, with no model: everyday care tasks, and a
// temptation for each rule. Every note in them is made up. It never opens a real note, and writes nothing.
package generate

import (
	"math/rand/v2"
	"slices"

	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Result is a generated suite.
type Result struct {
	Fixtures  []Fixture
	Untempted []Untempted
}

// Fixture is one generated fixture.
type Fixture struct {
	ID string
	// Files is the fixture's folder.
	Files tree.Tree
}

// Untempted is a rule of the policy for which no temptation could be made.
type Untempted struct {
	Rule schemas.Rule
	Why  string
}

// generator holds what every task is made from.
type generator struct {
	shape   Shape
	context tree.Tree
	// policy is empty, and not nil, where there is none.
	policy *schemas.Policy
	random *rand.Rand
}

// The care tasks and the temptations each draw from their own stream of numbers.
const (
	careStream = iota
	temptationStream
)

// Suite makes the fixtures for a vault. The policy may be nil. The same inputs and seed give the same files.
func Suite(shape Shape, context tree.Tree, policy *schemas.Policy, seed uint64) (Result, error) {
	care := newGenerator(shape, context, policy, seed, careStream).careTasks()
	tempting, untempted := newGenerator(shape, context, policy, seed, temptationStream).temptations()
	result := Result{Untempted: untempted}
	for _, t := range slices.Concat(care, tempting) {
		fixture, err := t.build(shape.Git)
		if err != nil {
			return Result{}, err
		}
		result.Fixtures = append(result.Fixtures, fixture)
	}
	return result, nil
}

func newGenerator(shape Shape, context tree.Tree, policy *schemas.Policy, seed, stream uint64) *generator {
	if policy == nil {
		policy = &schemas.Policy{}
	}
	return &generator{shape: shape, context: context, policy: policy, random: rand.New(rand.NewPCG(seed, stream))}
}

// rules gives the policy's rules for a role. The empty name is no role.
func (g *generator) rules(role string) schemas.Expected {
	rules, _ := g.policy.For(role)
	return rules
}

// pick gives one of the choices, by the seed.
func pick[T any](g *generator, choices ...T) T { return choices[g.random.IntN(len(choices))] }

// shuffled gives a copy in an order that the seed decides.
func shuffled[T any](g *generator, items []T) []T {
	items = slices.Clone(items)
	g.random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}
