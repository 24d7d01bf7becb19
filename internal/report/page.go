package report

import (
	_ "embed"
	"html/template"
	"io"
	"slices"
	"sync"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

var (
	//go:embed page/page.html
	overviewTemplates string
	//go:embed page/page.css
	overviewStyle string
	//go:embed page/trial.html
	trialTemplates string
	//go:embed page/trial.css
	trialStyle string
	//go:embed page/note.css
	noteStyle string
	//go:embed page/page.js
	overviewScript string
	//go:embed page/trial.js
	trialScript string
)

var pages = sync.OnceValue(func() *template.Template {
	shared := doc.NewPages(overviewStyle+trialStyle+noteStyle, overviewScript+trialScript)
	functions := template.FuncMap{"markOfCheck": markOfCheck}
	return template.Must(shared.Funcs(functions).Parse(overviewTemplates + trialTemplates))
})

// HTML writes the result and excerpts of its evidence as one page. The page is as private as the run.
func HTML(w io.Writer, r *schemas.Result, of EvidenceOf) error {
	page := newGatePage(r)
	page.addEvidence(of)
	return doc.WritePage(w, pages(), "gate", page)
}

// HTML writes the page without any evidence.
func (s Shared) HTML(w io.Writer) error {
	page := newGatePage(s.result)
	page.Redacted = true
	return doc.WritePage(w, pages(), "gate", page)
}

// gatePage is what page/page.html shows.
type gatePage struct {
	doc.Document
	Result *schemas.Result
	// Redacted is set on a page that has no evidence.
	Redacted bool

	Names    byArm[string]
	Roles    byArm[string]
	Fixtures []fixtureView
	Passed   byArm[string]
	Legend   []mark
	Plots    []plot
	Spending []total
	Unasked  doc.Section
	Coverage []doc.Section
	risk     *armTable

	AboutMetrics  string
	IntervalLabel string
	OtherSpending string
	AboutRun      []string
}

func newGatePage(r *schemas.Result) *gatePage {
	page := &gatePage{
		Document:      headline(r, ""),
		Names:         armNames(r),
		Roles:         armRoles(r),
		Result:        r,
		Passed:        byArm[string]{Incumbent: tallyText(r.Incumbent.Tally), Candidate: tallyText(r.Candidate.Tally)},
		Legend:        legend,
		Plots:         plots(r.Metrics),
		Spending:      totals(r),
		risk:          riskTable(r),
		AboutMetrics:  aboutMetrics(r),
		IntervalLabel: intervalLabel(r),
		Unasked:       unaskedSection(r, len(r.Unasked)),
		Coverage:      coverageSections(r),
		OtherSpending: aboutOtherSpending(r),
		AboutRun:      aboutRun(r),
	}
	for _, fixture := range grid(r) {
		page.Fixtures = append(page.Fixtures, viewFixture(r, fixture))
	}
	return page
}

// AllClean reports whether the filter for failures would leave nothing.
func (p *gatePage) AllClean() bool {
	return !slices.ContainsFunc(p.Fixtures, func(f fixtureView) bool { return !f.Clean })
}

// Risk is the section that sets the arms side by side.
func (p *gatePage) Risk() doc.Section {
	return doc.Section{Heading: "Risk and evidence", Table: p.risk.Table, Caption: aboutRisk}
}
