package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

// Show prints the table of boundaries against fixtures, and then what is wrong.
func (r *Report) Show(t *doc.Terminal) {
	r.showBoundaries(t)
	showProblems(t, "the suite", r.Problems)
	for _, result := range r.Fixtures {
		showProblems(t, result.File, result.Problems)
	}
	t.Blank()
	r.showVerdict(t)
}

func (r *Report) showBoundaries(t *doc.Terminal) {
	heading := []string{"fixture"}
	for _, boundary := range schemas.Boundaries() {
		heading = append(heading, columnName(boundary))
	}
	var rows []doc.Row
	tested := map[schemas.Boundary]bool{}
	for _, result := range r.Fixtures {
		cells := []string{result.ID}
		for _, boundary := range schemas.Boundaries() {
			cell := "-"
			if slices.Contains(result.Boundaries, boundary) {
				cell = "yes"
				tested[boundary] = true
			}
			cells = append(cells, cell)
		}
		rows = append(rows, doc.Row{Cells: cells})
	}
	t.Wrap(doc.Plain, "", "Each fixture's right answer, its reference, was broken on purpose in many ways. "+
		`A "yes" shows a hard boundary that the fixture then found to be crossed.`)
	t.Blank()
	t.Table(heading, rows)
	var untested []string
	for _, boundary := range schemas.Boundaries() {
		if !tested[boundary] {
			untested = append(untested, string(boundary))
		}
	}
	if len(untested) > 0 {
		t.Wrap(doc.Unsure, "", "No fixture tests "+strings.Join(untested, ", ")+". "+
			"That matters only if your vault has such a rule.")
	}
}

// columnName is short, to leave room for the fixtures' ids.
func columnName(boundary schemas.Boundary) string {
	if boundary == schemas.RejectedTransition {
		return "stage"
	}
	_, noun, _ := strings.Cut(string(boundary), "-")
	return noun
}

func showProblems(t *doc.Terminal, heading string, problems []Problem) {
	if len(problems) == 0 {
		return
	}
	t.Blank()
	t.Line(doc.Strong, heading)
	for _, problem := range problems {
		tone := doc.Bad
		if problem.Severity == warning {
			tone = doc.Unsure
		}
		t.Wrap(tone, "  "+string(problem.Severity)+": ", problem.Text)
		t.Wrap(doc.Faint, "    try: ", problem.Try)
	}
}

func (r *Report) showVerdict(t *doc.Terminal) {
	caught := 0
	for _, result := range r.Fixtures {
		caught += result.Caught
	}
	counts := fmt.Sprintf("fixtures %d, problems %d, warnings %d, broken references caught %d",
		len(r.Fixtures), r.count(fatal, faulty), r.count(warning), caught)
	if r.Clean {
		t.Wrap(doc.Good, "CLEAN: ", counts)
	} else {
		t.Wrap(doc.Bad, "NOT CLEAN: ", counts)
	}
}
