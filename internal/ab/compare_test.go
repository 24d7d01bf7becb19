package ab

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/vaultgate/migrate/internal/stats"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

func TestLabels(t *testing.T) {
	many := func(passes, fails int) []float64 {
		return append(slices.Repeat([]float64{1}, passes), make([]float64, fails)...)
	}
	for _, c := range []struct {
		baseline, treatment []float64
		size                int
		want                schemas.Label
	}{
		{many(0, 3), many(3, 0), 1, schemas.Delta},
		{many(3, 0), many(0, 3), 1, schemas.InverseDelta},
		{many(3, 0), many(3, 0), 1, schemas.NoDelta},
		{many(1, 2), many(3, 0), 1, schemas.TooFewRuns},
		{many(1, 2), many(1, 2), 1, schemas.TooFewRuns}, // A tie by chance.
		{[]float64{2, 2, 2}, []float64{2, 2, 2}, 5, schemas.NoDelta},
		{many(0, 2), many(2, 0), 1, schemas.TooFewRuns},
		{many(2, 0), many(2, 0), 1, schemas.TooFewRuns},
		{nil, many(3, 0), 1, schemas.TooFewRuns},
		{many(0, 1), many(1, 0), 1, schemas.SmokeTest},
		{many(380, 20), many(382, 18), 1, schemas.NoDelta},
		{many(10, 30), many(30, 10), 1, schemas.Delta},
		{[]float64{0, 0, 3}, []float64{4, 4, 4}, 5, schemas.Delta},
		{[]float64{0, 0}, []float64{9, 9}, 9, schemas.TooFewRuns}, // Nine checks on two outputs are not eighteen runs.
	} {
		stratum := stats.Stratum{A: c.baseline, B: c.treatment}
		got := compare(tally{Stratum: stratum, size: c.size, planned: len(c.treatment)})
		if got.Label != c.want {
			t.Errorf("%v against %v: %s, want %s", c.treatment, c.baseline, got.Label, c.want)
		}
	}
}

// A rule that does nothing is called a delta at most once in twenty, and on pass or fail the test is the gate's.
func TestNoEffectIsSeldomADelta(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(size int) (passes []float64) {
		for range 4 {
			passes = append(passes, float64(random.IntN(size+1)))
		}
		return passes
	}
	deltas := 0
	for range 2000 {
		if compare(tally{Stratum: stats.Stratum{A: draw(5), B: draw(5)}, size: 5, planned: 4}).Label == schemas.Delta {
			deltas++
		}
		a, b, c, d := draw(1), draw(1), draw(1), draw(1)
		ours := stats.HigherCounts([]stats.Stratum{{A: a, B: b}, {A: c, B: d}})
		gates := stats.FewerPasses([]stats.Stratum{{A: b, B: a}, {A: d, B: c}})
		if math.Abs(ours-gates) > epsilon {
			t.Fatalf("p is %v, and the gate's %v", ours, gates)
		}
	}
	t.Logf("%d of 2000", deltas)
	if deltas == 0 || deltas > 100 {
		t.Errorf("%d deltas in 2000", deltas)
	}
}

func TestTheRuleJoinsTheContractThatIsRead(t *testing.T) {
	link := tree.Entry{Kind: tree.Link, Target: "AGENTS.md"}
	for _, c := range []struct {
		before     tree.Tree
		file, want string
	}{
		{tree.Tree{}, "CLAUDE.md", "rule"},
		{tree.Tree{"AGENTS.md": tree.Text("a"), "CLAUDE.md": tree.Text("c")}, "CLAUDE.md", "c\n\nrule"},
		{tree.Tree{"AGENTS.md": tree.Text("a"), "CLAUDE.md": link}, "AGENTS.md", "a\n\nrule"},
	} {
		treated, err := withRule(c.before, "CLAUDE.md", "rule")
		if text, _ := treated[c.file].Bytes(); err != nil || string(text) != c.want || len(treated) != max(1, len(c.before)) {
			t.Errorf("%v became %v, with %q (%v)", c.before.Paths(), treated.Paths(), text, err)
		}
	}
}
