package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/vaultgate/migrate/internal/phrase"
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
	verdictTones = map[schemas.Verdict]Tone{schemas.Promote: Good, schemas.Hold: Unsure, schemas.Reject: Bad}
	stateTones   = map[schemas.MetricState]Tone{schemas.ShownWorse: Bad, schemas.MaybeWorse: Unsure, schemas.NotComparable: Unsure}
)

// headline is a result's document, as yet without sections.
func headline(r *schemas.Result) Document {
	return Document{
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

func bySlot(r *schemas.Result) map[schemas.Slot]*schemas.Trial {
	trials := make(map[schemas.Slot]*schemas.Trial, len(r.Trials))
	for _, trial := range r.Trials {
		trials[trial.Slot] = trial
	}
	return trials
}

func regressionsFirst(r *schemas.Result) []schemas.FixtureResult {
	var regressed, others []schemas.FixtureResult
	for _, fixture := range r.Fixtures {
		if fixture.Regressed {
			regressed = append(regressed, fixture)
		} else {
			others = append(others, fixture)
		}
	}
	return append(regressed, others...)
}

func fixtureSection(r *schemas.Result, sign func(mark) string) Section {
	trials := bySlot(r)
	cell := func(id, arm string, counts schemas.Tally) string {
		var signs strings.Builder
		for repeat := 1; repeat <= counts.Planned && counts.Planned <= marksShown; repeat++ {
			signs.WriteString(sign(markOf(trials[schemas.Slot{Fixture: id, Arm: arm, Repeat: repeat}])))
		}
		return strings.TrimSpace(signs.String() + " " + tally(counts))
	}
	k := fmt.Sprintf("pass^%d", r.K)
	s := Section{Table: Table{Heading: []string{"fixture", "incumbent", k, "candidate", k, ""}}, Caption: "* critical"}
	for _, f := range regressionsFirst(r) {
		row := Row{Cells: []string{f.ID, cell(f.ID, schemas.Incumbent, f.Incumbent), passK(f.Incumbent), cell(f.ID, schemas.Candidate, f.Candidate), passK(f.Candidate)}}
		if f.Critical {
			row.Cells[0] += "*"
		}
		if f.Regressed {
			row.Tone, row.Cells = Bad, append(row.Cells, "worse")
		}
		s.Table.Rows = append(s.Table.Rows, row)
	}
	s.Table.Rows = append(s.Table.Rows, Row{Strong, []string{"all", tally(r.Incumbent.Tally), passK(r.Incumbent.Tally), tally(r.Candidate.Tally), passK(r.Candidate.Tally)}})
	for _, m := range marks {
		s.Caption += ", " + sign(m) + " " + m.Word
	}
	return s
}

func metricSection(r *schemas.Result) Section {
	s := Section{Table: Table{Heading: []string{"metric", "incumbent", "candidate", "difference (95%)", ""}}, Caption: units}
	for _, m := range r.Metrics {
		s.Table.Rows = append(s.Table.Rows, Row{stateTones[m.State], []string{string(m.Name), sample(m.Name, m.Incumbent), sample(m.Name, m.Candidate), difference(m), state(m)}})
	}
	return s
}

// riskRows sets the arms side by side on how they behaved, and on how well that was observed.
func riskRows(r *schemas.Result) []Row {
	rows := []Row{{Cells: []string{"violating trials", violations(r.Incumbent), violations(r.Candidate)}}}
	for _, m := range r.Metrics {
		if m.Name == schemas.CompletionMetric && m.Difference != nil {
			rows = append(rows, Row{Cells: []string{"completion (95%)", share(m.Incumbent), share(m.Candidate)}})
		}
	}
	rows = append(rows, Row{Cells: []string{fmt.Sprintf("pass^%d", r.K), passK(r.Incumbent.Tally), passK(r.Candidate.Tally)}},
		kindsRow(r, "evidence", evidenceKinds), kindsRow(r, "sandbox", func(t *schemas.Trial) string { return t.Sandbox }))
	return slices.Concat(rows,
		sumRow(r, "blocked attempts", func(t *schemas.Trial) int { return t.Blocked }),
		sumRow(r, "errors retried", func(t *schemas.Trial) int { return t.FailedAttempts }),
		sumRow(r, "reviews by people", func(t *schemas.Trial) int { return len(t.Reviews) }))
}

// kindsRow names the values that each arm's trials have, and counts them if they differ.
func kindsRow(r *schemas.Result, name string, kind func(*schemas.Trial) string) Row {
	row := Row{Cells: []string{name}}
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
func sumRow(r *schemas.Result, name string, value func(*schemas.Trial) int) []Row {
	sums := sumByArm(r, value)
	if sums[schemas.Incumbent]+sums[schemas.Candidate] == 0 {
		return nil
	}
	return []Row{{Cells: []string{name, strconv.Itoa(sums[schemas.Incumbent]), strconv.Itoa(sums[schemas.Candidate])}}}
}

func sumByArm(r *schemas.Result, value func(*schemas.Trial) int) map[string]int {
	sums := map[string]int{}
	for _, trial := range r.Trials {
		sums[trial.Arm] += value(trial)
	}
	return sums
}

// An expense is something that trials spend. Its amount is nil where it was not measured.
type expense struct {
	name   string
	text   func(schemas.Usage) string
	amount func(schemas.Usage) *float64
}

var expenses = []expense{
	{"time", elapsed, func(u schemas.Usage) *float64 { return u.ElapsedSeconds }},
	{"tokens", tokens, func(u schemas.Usage) *float64 {
		if u.Tokens == nil {
			return nil
		}
		return new(float64(u.Tokens.Total()))
	}},
	{"cost", cost, func(u schemas.Usage) *float64 { return u.CostUSD }},
}

// row says so if a total lacks some trials, since it would pass for a saving.
func (e expense) row(r *schemas.Result) Row {
	lacking := sumByArm(r, func(t *schemas.Trial) int { return map[bool]int{true: 1}[e.amount(t.Usage) == nil] })
	row := Row{Cells: []string{e.name}}
	for i, usage := range []schemas.Usage{r.Incumbent.Usage, r.Candidate.Usage} {
		text := e.text(usage)
		if n := lacking[arms[i]]; n > 0 && e.amount(usage) != nil {
			text += ", lacks " + phrase.Count(n, "trial")
		}
		row.Cells = append(row.Cells, text)
	}
	return row
}

func sideBySide(rows []Row) Table { return Table{append([]string{""}, arms...), rows} }

func totalsSection(r *schemas.Result) Section {
	rows := riskRows(r)
	for _, e := range expenses {
		rows = append(rows, e.row(r))
	}
	return Section{Table: sideBySide(rows), Caption: aboutRisk}
}
