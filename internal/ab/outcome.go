package ab

import (
	"fmt"
	"io"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/run/store"
)

// Outcome joins an A/B result to its run.
type Outcome struct {
	Run *store.Run
	// Redact makes the page safe to share.
	Redact bool
	report *report
}

// Read decides a stored A/B run, and changes nothing.
func Read(stored *store.Run) (*Outcome, error) {
	trials, err := stored.Trials()
	if err != nil {
		return nil, err
	}
	return &Outcome{Run: stored, report: decide(stored.Manifest, trials)}, nil
}

// Conclude decides a run that has just been written to, and saves its reports in it.
func Conclude(stored *store.Run) (*Outcome, error) {
	outcome, err := Read(stored)
	if err != nil {
		return nil, err
	}
	return outcome, run.SaveReports(stored, outcome.Renderers())
}

// Verdict is [Pass], [Fail] or [Hold].
func (o *Outcome) Verdict() string { return o.report.Verdict }

// Renderers shows the result in each format. Markdown and HTML are safe to share.
func (o *Outcome) Renderers() doc.Renderers {
	return doc.Renderers{
		Text:     doc.Infallible(func(w io.Writer) { o.report.privateDocument().Text(w) }),
		JSON:     doc.StoredJSON(o.report.ABResult),
		Markdown: o.shared(doc.Document.Markdown),
		HTML:     o.shared(doc.Document.HTML),
	}
}

func (o *Outcome) shared(render func(doc.Document, io.Writer) error) doc.Renderer {
	return func(w io.Writer) error {
		var private []string
		for _, planned := range o.Run.Manifest.Fixtures {
			input, err := o.Run.Input(planned.ID)
			if err != nil {
				return fmt.Errorf("the run's copy of a fixture is damaged: %w; restore it, or use --format text", err)
			}
			private = append(private, input.Fixture.PrivateValues()...)
		}
		return render(o.report.sharedDocument(private), w)
	}
}
