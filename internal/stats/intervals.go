package stats

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// z95 is the normal quantile for a two-sided 95% interval.
const z95 = 1.959963984540054

// Wilson gives the 95% interval of a rate.
func Wilson(passes, trials float64) (low, high float64) { return wilson(z95, passes, trials) }

func wilson(z, passes, trials float64) (low, high float64) {
	centre := (passes + z*z/2) / (trials + z*z)
	half := z / (trials + z*z) * math.Sqrt(passes*(trials-passes)/trials+z*z/4)
	return max(0, centre-half), min(1, centre+half)
}

// newcombe gives the interval of the first rate minus the second for a normal quantile, by Newcombe's method 10.
func newcombe(z, passesA, trialsA, passesB, trialsB float64) (low, high float64) {
	a, b := passesA/trialsA, passesB/trialsB
	lowA, highA := wilson(z, passesA, trialsA)
	lowB, highB := wilson(z, passesB, trialsB)
	return a - b - math.Hypot(a-lowA, highB-b), a - b + math.Hypot(highA-a, b-lowB)
}

// Around gives Newcombe's interval of B minus A for pooled values from 0 to most,
// moved so that it lies around their difference within strata.
func Around(pooled Stratum, difference, most float64) (low, high float64) {
	passesA, trialsA := Sum(pooled.A)/most, float64(len(pooled.A))
	passesB, trialsB := Sum(pooled.B)/most, float64(len(pooled.B))
	low, high = newcombe(z95, passesB, trialsB, passesA, trialsA)
	pooledDifference := passesB/trialsB - passesA/trialsA
	shift := difference/most - pooledDifference
	return most * max(-1, low+shift), most * min(1, high+shift)
}

// ClopperPearson gives the exact interval of a rate, leaving tail of the probability on each side.
func ClopperPearson(events, trials, tail float64) (low, high float64) {
	high = 1
	if events > 0 {
		low = mathext.InvRegIncBeta(events, trials-events+1, tail)
	}
	if events < trials {
		high = mathext.InvRegIncBeta(events+1, trials-events, 1-tail)
	}
	return low, high
}

// Welch gives half the width of the 95% interval of a difference in means.
// There is none with under two values a side, or when the values on each side are all alike.
func Welch(a, b []float64) (half float64, ok bool) {
	if len(a) < 2 || len(b) < 2 {
		return 0, false
	}
	va, vb := varianceOfMean(a), varianceOfMean(b)
	if va+vb < 1e-18 {
		return 0, false
	}
	freedom := (va + vb) * (va + vb) / (va*va/float64(len(a)-1) + vb*vb/float64(len(b)-1))
	// Student's quantile, by way of the beta distribution.
	t := math.Sqrt(freedom * (1/mathext.InvRegIncBeta(freedom/2, 0.5, 0.05) - 1))
	return t * math.Sqrt(va+vb), true
}

func varianceOfMean(values []float64) float64 {
	n := float64(len(values))
	mean := Sum(values) / n
	squares := 0.0
	for _, v := range values {
		squares += (v - mean) * (v - mean)
	}
	return squares / (n - 1) / n
}
