package run

// meter adds up one kind of spending: dollars or tokens.
type meter struct {
	// measured is the sum over the attempts whose figure is whole.
	measured float64
	// unmetered holds the other attempts.
	unmetered []reading
	// dearest is the most that one scored trial took, and dearestToken the most that one took for each token.
	// They price the unmetered attempts, once hasBasis says that there was such a trial.
	dearest, dearestToken float64
	hasBasis              bool
	// unaccounted says that an attempt was unmetered, and not because the user interrupted it.
	unaccounted bool
}

// reading is what one attempt says that it spent.
type reading struct {
	// given is false if the attempt has no figure, and partial true if its figure lacks some of what was spent.
	given, partial bool
	amount         float64
	// tokens can price an attempt that lacks an amount. It is 0 where they were not all counted.
	tokens float64
}

// add counts nothing for an error that gave no figure and was not cut short, since no model had answered.
func (m *meter) add(e expense, r reading) {
	if r.partial || e.isWholeTrial && !r.given {
		m.unmetered = append(m.unmetered, r)
		if !e.interrupted {
			m.unaccounted = true
		}
		return
	}
	m.measured += r.amount
	if !e.isWholeTrial {
		return
	}
	m.hasBasis = true
	m.dearest = max(m.dearest, r.amount)
	if r.tokens > 0 {
		m.dearestToken = max(m.dearestToken, r.amount/r.tokens)
	}
}

// total errs high for an attempt without a whole figure, since a limit is there to be kept.
func (m *meter) total() float64 {
	total := m.measured
	for _, r := range m.unmetered {
		estimate := m.dearest
		if r.tokens > 0 && m.dearestToken > 0 {
			estimate = r.tokens * m.dearestToken
		}
		total += max(r.amount, estimate)
	}
	return total
}

// isUnbounded says that something was spent, and nothing shows how much that may be.
func (m *meter) isUnbounded() bool { return m.unaccounted && !m.hasBasis }

// caveat goes before a total that is partly an estimate.
func (m *meter) caveat() string {
	if len(m.unmetered) > 0 {
		return "counting the trials that were cut short, about "
	}
	return ""
}
