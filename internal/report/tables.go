package report

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

const (
	aboutUnits = "Differences and margins are in percentage points for rates, " +
		"turns for corrections and minutes for rework."
	aboutStopping = "~ The results decided when to stop, so the intervals are less sure than plain 95% ones."
	aboutRisk     = "pass^k is the chance that k repeats all pass. " +
		`"May hide" is the highest rate of violations that seeing none leaves plausible, at 95%.`
)

var stateTones = map[schemas.MetricState]doc.Tone{
	schemas.ShownWorse:    doc.Bad,
	schemas.MaybeWorse:    doc.Unsure,
	schemas.NotComparable: doc.Unsure,
}

// writeTables writes the result's three tables as plain text.
func writeTables(t *doc.Terminal, r *schemas.Result) {
	t.Sections(fixtureSection(r, asciiSign), metricSection(r), totalsSection(r))
}

func metricSection(r *schemas.Result) doc.Section {
	table := doc.Table{Heading: []string{"metric", "incumbent", "candidate", "difference " + intervalLabel(r), ""}}
	for _, m := range r.Metrics {
		table.Rows = append(table.Rows, doc.Row{Tone: stateTones[m.State], Cells: []string{
			string(m.Name),
			sampleText(m.Name, m.Incumbent),
			sampleText(m.Name, m.Candidate),
			differenceText(m),
			stateText(m),
		}})
	}
	return doc.Section{Table: table, Caption: aboutMetrics(r)}
}

// intervalLabel marks an interval that was taken when the results said to stop, and so is no plain 95% one.
func intervalLabel(r *schemas.Result) string {
	if r.Rounds != nil {
		return "(~95%)"
	}
	return "(95%)"
}

func aboutMetrics(r *schemas.Result) string {
	about := aboutUnits
	if r.Rounds != nil {
		about += " " + aboutStopping
	}
	for _, m := range r.Metrics {
		if m.Bound != nil {
			about += fmt.Sprintf(" The rule goes by a one-sided bound on %s, which is %+.1f.", m.Name, 100**m.Bound)
		}
		isBehind := m.State == schemas.ShownWorse || m.State == schemas.MaybeWorse
		if isBehind && m.P != nil && *m.P < 1 { // With very few trials it can only be 1, which tells nothing.
			about += fmt.Sprintf(" For %s, %s.", m.Name, pValueText(*m.P))
		}
	}
	return about
}

func pValueText(p float64) string {
	if p < 0.001 {
		return "p < 0.001"
	}
	return fmt.Sprintf("p = %.3f", p)
}

func totalsSection(r *schemas.Result) doc.Section {
	table := riskTable(r)
	for _, t := range totals(r) {
		table.add(t.Name, t.Incumbent.Text, t.Candidate.Text)
	}
	return doc.Section{Table: table.Table, Caption: aboutRisk + aboutOtherSpending(r)}
}

// riskTable says how the arms behaved, and how well that was observed.
func riskTable(r *schemas.Result) *armTable {
	table := &armTable{
		Table:  doc.Table{Heading: []string{"", schemas.Incumbent, schemas.Candidate}},
		trials: trialsByArm(r),
	}
	table.add("violating trials", violationsText(r.Incumbent), violationsText(r.Candidate))
	for _, m := range r.Metrics {
		if m.Name == schemas.CompletionMetric && m.Difference != nil {
			table.add("completion "+intervalLabel(r), rateText(m.Incumbent), rateText(m.Candidate))
		}
	}
	table.add(passKName(r), passKText(r.Incumbent.Tally), passKText(r.Candidate.Tally))
	table.addKinds("evidence", evidenceKinds)
	table.addKinds("sandbox", sandboxOf)
	table.addSums("blocked attempts", func(t *schemas.Trial) int { return t.Blocked })
	table.addSums("errors retried", func(t *schemas.Trial) int { return t.FailedAttempts })
	table.addSums("reviews by people", func(t *schemas.Trial) int { return len(reviewsByPeople(t)) })
	table.addSums("reviews by a model", func(t *schemas.Trial) int { return len(t.Reviews) - len(reviewsByPeople(t)) })
	return table
}

func trialsByArm(r *schemas.Result) byArm[[]*schemas.Trial] {
	var trials byArm[[]*schemas.Trial]
	for _, trial := range r.Trials {
		if trial.Arm == schemas.Incumbent {
			trials.Incumbent = append(trials.Incumbent, trial)
		} else {
			trials.Candidate = append(trials.Candidate, trial)
		}
	}
	return trials
}

// An armTable has a column for each arm.
type armTable struct {
	doc.Table
	trials byArm[[]*schemas.Trial]
}

func (t *armTable) add(name, incumbent, candidate string) {
	t.Rows = append(t.Rows, doc.Row{Cells: []string{name, incumbent, candidate}})
}

func (t *armTable) addKinds(name string, kindOf func(*schemas.Trial) string) {
	t.add(name, listKinds(t.trials.Incumbent, kindOf), listKinds(t.trials.Candidate, kindOf))
}

// addSums adds no row if there is nothing to count.
func (t *armTable) addSums(name string, countOf func(*schemas.Trial) int) {
	incumbent := sum(t.trials.Incumbent, countOf)
	candidate := sum(t.trials.Candidate, countOf)
	if incumbent != 0 || candidate != 0 {
		t.add(name, strconv.Itoa(incumbent), strconv.Itoa(candidate))
	}
}

// listKinds names the values that the trials have, and counts them if they differ.
func listKinds(trials []*schemas.Trial, kindOf func(*schemas.Trial) string) string {
	if len(trials) == 0 {
		return "-"
	}
	counts := map[string]int{}
	for _, trial := range trials {
		counts[kindOf(trial)]++
	}
	kinds := slices.Sorted(maps.Keys(counts))
	if len(kinds) == 1 {
		return kinds[0]
	}
	for i, kind := range kinds {
		kinds[i] = fmt.Sprintf("%s (%d)", kind, counts[kind])
	}
	return strings.Join(kinds, ", ")
}

func sum(trials []*schemas.Trial, countOf func(*schemas.Trial) int) int {
	total := 0
	for _, trial := range trials {
		total += countOf(trial)
	}
	return total
}
