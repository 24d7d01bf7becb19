package report

import (
	_ "embed"
	"html/template"
	"io"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

var (
	//go:embed page/page.html
	pageSource string
	//go:embed page/page.js
	pageScript string
)

var pages = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{"markOfCheck": markOfCheck}
	return template.Must(doc.NewPages(pageScript).Funcs(functions).Parse(pageSource))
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

	Fixtures []fixtureView
	Passed   byArm[string]
	Legend   []mark
	Plots    []plot
	Spending []total
	Unasked  doc.Section
	Coverage []doc.Section
	risk     *armTable

	AboutPlaceholder string
	AboutMetrics     string
	IntervalLabel    string
	OtherSpending    string
	AboutRun         []string
}

func newGatePage(r *schemas.Result) *gatePage {
	page := &gatePage{
		Document:         headline(r),
		Result:           r,
		Passed:           byArm[string]{Incumbent: tallyText(r.Incumbent.Tally), Candidate: tallyText(r.Candidate.Tally)},
		Legend:           legend,
		Plots:            plots(r.Metrics),
		Spending:         totals(r),
		risk:             riskTable(r),
		AboutPlaceholder: aboutPlaceholder(r.Next),
		AboutMetrics:     aboutMetrics(r),
		IntervalLabel:    intervalLabel(r),
		Unasked:          unaskedSection(r, len(r.Unasked)),
		Coverage:         coverageSections(r),
		OtherSpending:    aboutOtherSpending(r),
		AboutRun:         aboutRun(r),
	}
	for _, fixture := range grid(r) {
		page.Fixtures = append(page.Fixtures, viewFixture(r, fixture))
	}
	return page
}

// Risk is the section that sets the arms side by side.
func (p *gatePage) Risk() doc.Section {
	return doc.Section{Heading: "Risk and evidence", Table: p.risk.Table, Caption: aboutRisk}
}

// addEvidence divides evidenceBytes among the trials, and reads each one's evidence into its part.
func (p *gatePage) addEvidence(of EvidenceOf) {
	views := p.trialsRun()
	shares := 0
	for _, view := range views {
		shares += view.shares()
	}
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for _, view := range views {
		readers.Go(func() error {
			view.readEvidence(of, evidenceBytes/shares*view.shares())
			return nil
		})
	}
	_ = readers.Wait() // None fails: what cannot be read is shown as a gap in its own trial.

	outside := map[*schemas.Trial]int{}
	for _, view := range views {
		outside[view.Trial] = view.Detail.outsideCount
	}
	p.risk.addSums("paths outside the vault", func(trial *schemas.Trial) int { return outside[trial] })
}

func (p *gatePage) trialsRun() []*trialView {
	var views []*trialView
	for _, fixture := range p.Fixtures {
		for _, arm := range fixture.Arms {
			views = append(views, arm.Trials...)
		}
	}
	return slices.DeleteFunc(views, func(view *trialView) bool { return view.Trial == nil })
}
