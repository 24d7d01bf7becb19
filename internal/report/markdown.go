package report

import (
	"fmt"
	"io"
	"strconv"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

const faultsPerFixture = 3

// Markdown writes the result for a pull request, a step summary or a note.
func (s Shared) Markdown(w io.Writer) error {
	r := s.result
	d := headline(r, PageFile)
	d.Sections = doc.Filled([]doc.Section{
		{Heading: "Worth knowing", List: phrase.Few(r.Notes, itemsShown)},
		withHeading("Fixtures", fixtureSection(r, glyphSign)),
		withHeading("Metrics", metricSection(r)),
		withHeading("Side by side", totalsSection(r)),
		faultSection(r, schemas.Candidate),
		faultSection(r, schemas.Incumbent),
		reviewSection(r),
		unaskedSection(r, itemsShown),
	})
	d.Sections = append(d.Sections, coverageSections(r)...)
	d.Sections = append(d.Sections, doc.Section{Heading: "The run", List: aboutRun(r)})
	return d.Markdown(w)
}

func withHeading(heading string, section doc.Section) doc.Section {
	section.Heading = heading
	return section
}

// faultSection gives the first few faults of each fixture, with the number of trials in which each came up.
func faultSection(r *schemas.Result, arm string) doc.Section {
	table := doc.Table{Heading: []string{"fixture", "fault", "trials"}}
	leftOut := 0
	for _, fixture := range grid(r) {
		distinct, counts := countFaults(fixture.trials[arm])
		shown := min(len(distinct), faultsPerFixture, itemsShown-len(table.Rows))
		for _, f := range distinct[:shown] {
			cells := []string{fixture.ID, phrase.Shorten(f.String(), itemBytes), strconv.Itoa(counts[f.String()])}
			table.Rows = append(table.Rows, doc.Row{Cells: cells})
		}
		leftOut += len(distinct) - shown
	}
	section := doc.Section{Heading: "The " + arm + "'s faults", Table: table}
	if leftOut > 0 {
		section.Caption = fmt.Sprintf("And %d more, in the run's report.html.", leftOut)
	}
	return section
}

// countFaults takes faults that read alike as one, and gives the gravest first.
func countFaults(trials []*schemas.Trial) (distinct []fault, counts map[string]int) {
	counts = map[string]int{}
	for _, trial := range trials {
		counted := map[string]bool{} // Two of a trial's findings can read alike.
		for _, f := range faults(trial) {
			if counted[f.String()] {
				continue
			}
			counted[f.String()] = true
			if counts[f.String()] == 0 {
				distinct = append(distinct, f)
			}
			counts[f.String()]++
		}
	}
	return gravestFirst(distinct), counts
}

func reviewSection(r *schemas.Result) doc.Section {
	var items []string
	for _, trial := range r.Trials {
		for _, review := range reviewsByPeople(trial) {
			text := phrase.Shorten(describeReview(review), itemBytes)
			items = append(items, fmt.Sprintf("%s, %s %d: %s", trial.Fixture, trial.Arm, trial.Repeat, text))
		}
	}
	return doc.Section{Heading: "Reviews by people", List: phrase.Few(items, itemsShown)}
}
