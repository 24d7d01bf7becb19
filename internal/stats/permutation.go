package stats

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// FewerPasses is the exact chance of B passing this seldom or less, if labels are shuffled within each stratum.
// Values are 0 or 1.
func FewerPasses(strata []Stratum) float64 {
	// Passes are counted from the fewest that B could have. chances[i] is the chance of i more than that.
	chances := []float64{1}
	observed := 0
	for _, s := range strata {
		trials := len(s.A) + len(s.B)
		passes := int(Sum(s.A) + Sum(s.B))
		fewest := max(0, passes-len(s.A))
		most := min(len(s.B), passes)
		observed += int(Sum(s.B)) - fewest
		if fewest == most { // No shuffle changes anything here.
			continue
		}

		next := make([]float64, len(chances)+most-fewest)
		for k := fewest; k <= most; k++ {
			chance := hypergeometric(k, len(s.B), passes, trials)
			if chance < 1e-30 { // Too small to matter, and skipping it keeps large runs quick.
				continue
			}
			for i, earlier := range chances {
				next[i+k-fewest] += earlier * chance
			}
		}
		chances = next
	}
	return min(1, Sum(chances[:observed+1]))
}

// hypergeometric is the chance of k passes among those drawn, out of so many passes in so many trials.
func hypergeometric(k, drawn, passes, trials int) float64 {
	return math.Exp(logChoose(passes, k) + logChoose(trials-passes, drawn-k) - logChoose(trials, drawn))
}

func logChoose(n, k int) float64 {
	logFactorial := func(n int) float64 {
		value, _ := math.Lgamma(float64(n + 1))
		return value
	}
	return logFactorial(n) - logFactorial(k) - logFactorial(n-k)
}

// Higher estimates the chance of B's total being this high or higher, if labels are shuffled within each stratum.
// It is seeded, so the same values always give the same answer.
// It stops early once the answer is plainly large (Besag and Clifford).
func Higher(strata []Stratum) float64 {
	const (
		draws    = 9999
		enough   = 1000
		rounding = 1e-9
	)
	random := rand.NewPCG(1, 2)
	observed := 0.0
	pools := make([][]float64, len(strata))
	for i, s := range strata {
		observed += Sum(s.B)
		pools[i] = slices.Concat(s.A, s.B)
		slices.Sort(pools[i])
	}
	asHigh := 0
	for draw := 1; draw <= draws; draw++ {
		if shuffledTotal(strata, pools, random) >= observed-rounding {
			asHigh++
		}
		if asHigh == enough {
			return float64(enough) / float64(draw)
		}
	}
	return float64(asHigh+1) / (draws + 1)
}

// shuffledTotal draws from each stratum's pool as many values as B has there, and adds them all up.
func shuffledTotal(strata []Stratum, pools [][]float64, random *rand.PCG) float64 {
	total := 0.0
	for i, pool := range pools {
		for j := range strata[i].B {
			pick := j + scaleTo(len(pool)-j, random.Uint64())
			pool[j], pool[pick] = pool[pick], pool[j]
			total += pool[j]
		}
	}
	return total
}

// scaleTo turns random bits into a number below n. It is twice as quick as IntN, in the gate's hottest loop.
func scaleTo(n int, bits uint64) int { return int((bits >> 32) * uint64(n) >> 32) }

// HigherCounts is Higher for small whole numbers.
// It is exact in small samples, where the best possible result can lie right on a threshold.
func HigherCounts(strata []Stratum) float64 {
	const mostForExact = 60
	// chances[i] is the chance that B's total is i.
	chances := []float64{1}
	observed := 0
	for _, s := range strata {
		pool := slices.Concat(s.A, s.B)
		if len(pool) > mostForExact {
			return Higher(strata)
		}
		if Sum(pool) == 0 { // No shuffle changes anything here.
			continue
		}
		observed += int(Sum(s.B))

		ways := waysByTotal(pool, len(s.B))
		allWays := Sum(ways)
		next := make([]float64, len(chances)+len(ways)-1)
		for total, count := range ways {
			for i, earlier := range chances {
				next[i+total] += earlier * count / allWays
			}
		}
		chances = next
	}
	return min(1, Sum(chances[observed:]))
}

// waysByTotal counts, for each total, the ways to draw that many values from the pool.
func waysByTotal(pool []float64, drawn int) []float64 {
	// ways[k][total] is for k of the values seen so far.
	ways := make([][]float64, drawn+1)
	for k := range ways {
		ways[k] = make([]float64, int(Sum(pool))+1)
	}
	ways[0][0] = 1
	for _, value := range pool {
		for k := drawn; k > 0; k-- {
			for total := int(value); total < len(ways[k]); total++ {
				ways[k][total] += ways[k-1][total-int(value)]
			}
		}
	}
	return ways[drawn]
}

// Holm corrects p-values for having been tested together.
func Holm(ps []float64) []float64 {
	order := make([]int, len(ps))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(ps[a], ps[b]) })
	corrected := make([]float64, len(ps))
	highest := 0.0
	for rank, i := range order {
		highest = max(highest, min(1, ps[i]*float64(len(ps)-rank)))
		corrected[i] = highest
	}
	return corrected
}
