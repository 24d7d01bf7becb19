package ab

import (
	"fmt"
	"io"

	"github.com/vaultgate/migrate/internal/ab/answer"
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
	decided := decide(stored.Manifest, trials)
	decided.addEvidence(stored)
	return &Outcome{Run: stored, report: decided}, nil
}

// Conclude decides a run that has just been written to, and saves its reports in it.
func Conclude(stored *store.Run) (*Outcome, error) {
	outcome, err := Read(stored)
	if err != nil {
		return nil, err
	}
	return outcome, run.SaveReports(stored, outcome.Renderers())
}

// Verdict sets the exit status.
func (o *Outcome) Verdict() answer.Verdict { return o.report.verdict }

// Renderers shows the result in each format. As for a gate, Markdown is safe to share, and so is a redacted page.
func (o *Outcome) Renderers() doc.Renderers {
	renderers := doc.Renderers{
		Text:     doc.Infallible(o.report.terminalDocument(o.Run.Dir).Text),
		JSON:     doc.StoredJSON(o.report.ABResult),
		Markdown: o.shared(doc.Document.Markdown),
		HTML:     o.report.privateDocument().HTML,
	}
	if o.Redact {
		renderers.HTML = o.shared(doc.Document.HTML)
	}
	return renderers
}

// shared renders the result without what is private.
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
