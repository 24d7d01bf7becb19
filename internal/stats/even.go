package stats

import "math"

// Even compares arms with the same weight for each stratum, however many values either has there.
type Even struct{ a, b evenMean }

// An evenMean is the mean of an arm's means in each stratum.
// Size is the number of evenly spread values that would make it as sure (Kish).
type evenMean struct{ mean, size float64 }

// Evenly needs values from both arms in each stratum.
func Evenly(strata []Stratum) Even {
	return Even{
		a: meanOfMeans(strata, func(s Stratum) []float64 { return s.A }),
		b: meanOfMeans(strata, func(s Stratum) []float64 { return s.B }),
	}
}

func meanOfMeans(strata []Stratum, valuesOf func(Stratum) []float64) evenMean {
	var means, inverseSizes float64
	for _, s := range strata {
		values := valuesOf(s)
		means += Sum(values) / float64(len(values))
		inverseSizes += 1 / float64(len(values))
	}
	count := float64(len(strata))
	return evenMean{mean: means / count, size: count * count / inverseSizes}
}

// Difference is B minus A.
func (e Even) Difference() float64 { return e.b.mean - e.a.mean }

// Interval is Newcombe's 95% interval of the difference, for values from 0 to most.
func (e Even) Interval(most float64) (low, high float64) {
	low, high = newcombe(z95, e.b.mean/most*e.b.size, e.b.size, e.a.mean/most*e.a.size, e.a.size)
	return most * low, most * high
}

// LowerBound is Newcombe's one-sided bound on a difference of rates.
func (e Even) LowerBound(confidence float64) float64 {
	z := math.Sqrt2 * math.Erfinv(2*confidence-1)
	low, _ := newcombe(z, e.b.mean*e.b.size, e.b.size, e.a.mean*e.a.size, e.a.size)
	return low
}
