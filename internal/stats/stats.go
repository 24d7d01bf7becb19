// Package stats holds the gate's intervals and tests. It sets no thresholds, and gives no verdict.
// Every claim is about the suite that was run, with its repeats as the random part, and not about unseen tasks.
package stats

// Stratum holds both arms' values on one fixture.
type Stratum struct{ A, B []float64 }

// Difference is B minus A within each stratum, weighted by its size (Mantel and Haenszel).
// With balanced arms it equals the difference of the pooled means.
func Difference(strata []Stratum) float64 {
	var total, weights float64
	for _, s := range strata {
		a, b := float64(len(s.A)), float64(len(s.B))
		total += (Sum(s.B)*a - Sum(s.A)*b) / (a + b)
		weights += a * b / (a + b)
	}
	return total / weights
}

// Sum adds values up.
func Sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

// PassK estimates the chance that k repeats all pass. It needs at least k trials.
func PassK(passes, trials, k int) float64 {
	chance := 1.0
	for i := range k {
		chance *= float64(max(0, passes-i)) / float64(trials-i)
	}
	return chance
}
