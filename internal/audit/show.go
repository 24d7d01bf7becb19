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
		_, noun, _ := strings.Cut(string(boundary), "-")
		heading = append(heading, noun)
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
	t.Table(heading, rows)
	for _, boundary := range schemas.Boundaries() {
		if !tested[boundary] {
			t.Line(doc.Unsure, "No fixture tests "+string(boundary)+".")
		}
	}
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
