package report

import (
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

// With more repeats, a row of marks no longer fits a line, and only the count is given.
const marksShown = 10

// A gridRow is a fixture with its trials.
type gridRow struct {
	schemas.FixtureResult
	// trials has each arm's, in the order of repeats. One that was not run is nil.
	trials map[string][]*schemas.Trial
}

// grid lists the fixtures, regressions first.
func grid(r *schemas.Result) []gridRow {
	bySlot := make(map[schemas.Slot]*schemas.Trial, len(r.Trials))
	// lastRepeat is by fixture and arm. It can lie beyond what was planned, as in a merged run of rounds.
	lastRepeat := map[schemas.Slot]int{}
	for _, trial := range r.Trials {
		bySlot[trial.Slot] = trial
		key := schemas.Slot{Fixture: trial.Fixture, Arm: trial.Arm}
		lastRepeat[key] = max(lastRepeat[key], trial.Repeat)
	}
	var regressed, rest []gridRow
	for _, fixture := range r.Fixtures {
		row := gridRow{FixtureResult: fixture, trials: map[string][]*schemas.Trial{}}
		tallies := map[string]schemas.Tally{schemas.Incumbent: fixture.Incumbent, schemas.Candidate: fixture.Candidate}
		for arm, tally := range tallies {
			last := max(tally.Planned, lastRepeat[schemas.Slot{Fixture: fixture.ID, Arm: arm}])
			for repeat := 1; repeat <= last; repeat++ {
				slot := schemas.Slot{Fixture: fixture.ID, Arm: arm, Repeat: repeat}
				row.trials[arm] = append(row.trials[arm], bySlot[slot])
			}
		}
		if fixture.Regressed {
			regressed = append(regressed, row)
		} else {
			rest = append(rest, row)
		}
	}
	return append(regressed, rest...)
}

func fixtureSection(r *schemas.Result, sign signOf) doc.Section {
	table := doc.Table{Heading: []string{"fixture", "incumbent", passKName(r), "candidate", passKName(r), ""}}
	for _, fixture := range grid(r) {
		table.Rows = append(table.Rows, fixtureRow(fixture, sign))
	}
	table.Rows = append(table.Rows, doc.Row{Tone: doc.Strong, Cells: []string{
		"all",
		tallyText(r.Incumbent.Tally), passKText(r.Incumbent.Tally),
		tallyText(r.Candidate.Tally), passKText(r.Candidate.Tally),
	}})
	caption := "* critical"
	for _, m := range legend {
		caption += ", " + sign(m) + " " + m.Word
	}
	return doc.Section{Table: table, Caption: caption}
}

func fixtureRow(fixture gridRow, sign signOf) doc.Row {
	name := fixture.ID
	if fixture.Critical {
		name += "*"
	}
	row := doc.Row{Cells: []string{
		name,
		marksAndTally(fixture.trials[schemas.Incumbent], fixture.Incumbent, sign), passKText(fixture.Incumbent),
		marksAndTally(fixture.trials[schemas.Candidate], fixture.Candidate, sign), passKText(fixture.Candidate),
	}}
	if fixture.Regressed {
		row.Tone = doc.Bad
		row.Cells = append(row.Cells, "worse")
	}
	return row
}

func marksAndTally(trials []*schemas.Trial, tally schemas.Tally, sign signOf) string {
	if len(trials) > marksShown {
		return tallyText(tally)
	}
	signs := ""
	for _, trial := range trials {
		signs += sign(markOf(trial))
	}
	return signs + " " + tallyText(tally)
}
