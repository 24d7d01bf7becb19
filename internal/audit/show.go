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
	heading, untested, caught := []string{"fixture"}, schemas.Boundaries(), 0
	for _, boundary := range schemas.Boundaries() {
		_, noun, _ := strings.Cut(string(boundary), "-")
		heading = append(heading, noun)
	}
	var rows []doc.Row
	for _, result := range r.Fixtures {
		cells := []string{result.ID}
		for _, boundary := range schemas.Boundaries() {
			cells = append(cells, map[bool]string{true: "yes", false: "-"}[slices.Contains(result.Boundaries, boundary)])
		}
		untested = slices.DeleteFunc(untested, func(b schemas.Boundary) bool { return slices.Contains(result.Boundaries, b) })
		rows, caught = append(rows, doc.Row{Cells: cells}), caught+result.Caught
	}
	t.Table(heading, rows)
	for _, boundary := range untested {
		t.Line(doc.Unsure, "No fixture tests "+string(boundary)+".")
	}
	for _, result := range append([]Result{{File: "the suite", Problems: r.Problems}}, r.Fixtures...) {
		if len(result.Problems) > 0 {
			t.Blank()
			t.Line(doc.Strong, result.File)
		}
		for _, problem := range result.Problems {
			t.Wrap(map[Severity]doc.Tone{fatal: doc.Bad, faulty: doc.Bad, warning: doc.Unsure}[problem.Severity], "  "+string(problem.Severity)+": ", problem.Text)
			t.Wrap(doc.Faint, "    try: ", problem.Try)
		}
	}
	t.Blank()
	tone, verdict := doc.Good, "CLEAN"
	if !r.Clean {
		tone, verdict = doc.Bad, "NOT CLEAN"
	}
	t.Wrap(tone, verdict+": ", fmt.Sprintf("fixtures %d, problems %d, warnings %d, broken references caught %d", len(r.Fixtures), r.count(fatal, faulty), r.count(warning), caught))
}
