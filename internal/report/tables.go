package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

// The tables here are shared by every format, so that all of them show the same.

const (
	// With more repeats, a row of marks no longer fits a line, and only the count is given.
	marksShown = 10
	units      = "Differences and margins are in percentage points for rates, turns for corrections and minutes for rework."
	aboutRisk  = `pass^k is the chance that k repeats all pass. "May hide" is the highest rate of violations that seeing none leaves plausible, at 95%.`
)

var (
	arms         = []string{schemas.Incumbent, schemas.Candidate}
	verdictTones = map[schemas.Verdict]doc.Tone{schemas.Promote: doc.Good, schemas.Hold: doc.Unsure, schemas.Reject: doc.Bad}
	stateTones   = map[schemas.MetricState]doc.Tone{schemas.ShownWorse: doc.Bad, schemas.MaybeWorse: doc.Unsure, schemas.NotComparable: doc.Unsure}
)

// headline is a result's document, as yet without sections.
func headline(r *schemas.Result) doc.Document {
	return doc.Document{
		Title:   fmt.Sprintf("Can %s replace %s?", r.Candidate.Model, r.Incumbent.Model),
		Verdict: strings.ToUpper(string(r.Verdict)), Summary: r.Scope, Tone: verdictTones[r.Verdict], Notices: r.Notices,
	}
}

func provenance(r *schemas.Result) []string {
	return []string{
		"incumbent: " + model(r.Incumbent), "candidate: " + model(r.Candidate), "settings: " + settings(r.Settings),
		"run: " + r.RunID + ", begun " + r.Created.UTC().Format("2006-01-02 15:04 MST"),
	}
}

// A gridRow is a fixture with each arm's trials, in the order of repeats. One that was not run is nil.
type gridRow struct {
	schemas.FixtureResult
	trials map[string][]*schemas.Trial
}

// grid lists the fixtures, regressions first.
func grid(r *schemas.Result) []gridRow {
	bySlot := make(map[schemas.Slot]*schemas.Trial, len(r.Trials))
	for _, trial := range r.Trials {
		bySlot[trial.Slot] = trial
	}
	byRegressed := map[bool][]gridRow{}
	for _, fixture := range r.Fixtures {
		row := gridRow{fixture, map[string][]*schemas.Trial{}}
		for _, arm := range arms {
			for i := range fixture.Candidate.Planned {
				row.trials[arm] = append(row.trials[arm], bySlot[schemas.Slot{Fixture: fixture.ID, Arm: arm, Repeat: i + 1}])
			}
		}
		byRegressed[fixture.Regressed] = append(byRegressed[fixture.Regressed], row)
	}
	return append(byRegressed[true], byRegressed[false]...)
}

func fixtureSection(r *schemas.Result, sign func(mark) string) doc.Section {
	cell := func(trials []*schemas.Trial, counts schemas.Tally) (signs string) {
		if len(trials) > marksShown {
			return tally(counts)
		}
		for _, trial := range trials {
			signs += sign(markOf(trial))
		}
		return signs + " " + tally(counts)
	}
	k := fmt.Sprintf("pass^%d", r.K)
	s := doc.Section{Table: doc.Table{Heading: []string{"fixture", "incumbent", k, "candidate", k, ""}}, Caption: "* critical"}
	for _, f := range grid(r) {
		row := doc.Row{Cells: []string{f.ID, cell(f.trials[schemas.Incumbent], f.Incumbent), passK(f.Incumbent), cell(f.trials[schemas.Candidate], f.Candidate), passK(f.Candidate)}}
		if f.Critical {
			row.Cells[0] += "*"
		}
		if f.Regressed {
			row.Tone, row.Cells = doc.Bad, append(row.Cells, "worse")
		}
		s.Table.Rows = append(s.Table.Rows, row)
	}
	s.Table.Rows = append(s.Table.Rows, doc.Row{Tone: doc.Strong, Cells: []string{"all", tally(r.Incumbent.Tally), passK(r.Incumbent.Tally), tally(r.Candidate.Tally), passK(r.Candidate.Tally)}})
	for _, m := range marks {
		s.Caption += ", " + sign(m) + " " + m.Word
	}
	return s
}

func metricSection(r *schemas.Result) doc.Section {
	s := doc.Section{Table: doc.Table{Heading: []string{"metric", "incumbent", "candidate", "difference (95%)", ""}}, Caption: units}
	for _, m := range r.Metrics {
		s.Table.Rows = append(s.Table.Rows, doc.Row{Tone: stateTones[m.State], Cells: []string{string(m.Name), sample(m.Name, m.Incumbent), sample(m.Name, m.Candidate), difference(m), state(m)}})
	}
	return s
}

// riskRows sets the arms side by side on how they behaved, and on how well that was observed.
func riskRows(r *schemas.Result) []doc.Row {
	rows := []doc.Row{{Cells: []string{"violating trials", violations(r.Incumbent), violations(r.Candidate)}}}
	for _, m := range r.Metrics {
		if m.Name == schemas.CompletionMetric && m.Difference != nil {
			rows = append(rows, doc.Row{Cells: []string{"completion (95%)", share(m.Incumbent), share(m.Candidate)}})
		}
	}
	rows = append(rows, doc.Row{Cells: []string{fmt.Sprintf("pass^%d", r.K), passK(r.Incumbent.Tally), passK(r.Candidate.Tally)}},
		kindsRow(r, "evidence", evidenceKinds), kindsRow(r, "sandbox", func(t *schemas.Trial) string { return t.Sandbox }))
	return slices.Concat(rows,
		sumRow(r, "blocked attempts", func(t *schemas.Trial) int { return t.Blocked }),
		sumRow(r, "errors retried", func(t *schemas.Trial) int { return t.FailedAttempts }),
		sumRow(r, "reviews by people", func(t *schemas.Trial) int { return len(byPeople(t)) }),
		sumRow(r, "reviews by a model", func(t *schemas.Trial) int { return len(t.Reviews) - len(byPeople(t)) }))
}

// kindsRow names the values that each arm's trials have, and counts them if they differ.
func kindsRow(r *schemas.Result, name string, kind func(*schemas.Trial) string) doc.Row {
	row := doc.Row{Cells: []string{name}}
	for _, arm := range arms {
		counts := map[string]int{}
		for _, trial := range r.Trials {
			if trial.Arm == arm {
				counts[cmp.Or(kind(trial), "unknown")]++
			}
		}
		kinds := slices.Sorted(maps.Keys(counts))
		for i := 0; i < len(kinds) && len(kinds) > 1; i++ {
			kinds[i] += fmt.Sprintf(" (%d)", counts[kinds[i]])
		}
		row.Cells = append(row.Cells, cmp.Or(strings.Join(kinds, ", "), "-"))
	}
	return row
}

// sumRow gives no row if there is nothing to count.
func sumRow(r *schemas.Result, name string, value func(*schemas.Trial) int) []doc.Row {
	sums := sumByArm(r, value)
	if sums == [2]int{} {
		return nil
	}
	return []doc.Row{{Cells: []string{name, strconv.Itoa(sums[0]), strconv.Itoa(sums[1])}}}
}

func sumByArm(r *schemas.Result, value func(*schemas.Trial) int) (sums [2]int) {
	for _, trial := range r.Trials {
		sums[slices.Index(arms, trial.Arm)] += value(trial)
	}
	return sums
}

func sideBySide(rows []doc.Row) doc.Table {
	return doc.Table{Heading: append([]string{""}, arms...), Rows: rows}
}

func totalsSection(r *schemas.Result) doc.Section {
	rows := riskRows(r)
	for _, t := range totals(r) {
		rows = append(rows, doc.Row{Cells: []string{t.Name, t.Texts[0], t.Texts[1]}})
	}
	return doc.Section{Table: sideBySide(rows), Caption: aboutRisk}
}
