package run

import (
	"fmt"
	"io"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/report"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

// Outcome joins a gate's result to the run that holds its evidence.
type Outcome struct {
	Run    *store.Run
	Result *schemas.Result
	// Redact leaves evidence, private values and home paths out of the HTML page.
	Redact bool

	// private lists the values to keep out of shared reports: the stored fixtures', and after a regrade the suite's.
	private []string
	inputs  armInputs
}

// Read decides the gate's run in dir, and changes nothing.
func Read(dir string) (*Outcome, error) {
	run, err := store.Open(dir)
	if err != nil {
		return nil, err
	}
	trials, err := run.Trials()
	if err != nil {
		return nil, err
	}
	return &Outcome{Run: run, Result: ResultOf(run.Manifest, trials)}, nil
}

// Renderers shows the result in each format.
func (o *Outcome) Renderers() doc.Renderers {
	renderers := doc.Renderers{
		Text:     doc.Infallible(func(w io.Writer) { report.Text(w, o.Result, o.Run.Dir) }),
		JSON:     doc.StoredJSON(o.Result),
		Markdown: o.shared(report.Shared.Markdown),
		JUnit:    o.shared(report.Shared.JUnit),
		HTML:     o.pageWithEvidence,
	}
	if o.Redact {
		renderers.HTML = o.shared(report.Shared.HTML)
	}
	return renderers
}

// shared renders the result without what is private.
func (o *Outcome) shared(render func(report.Shared, io.Writer) error) doc.Renderer {
	return func(w io.Writer) error {
		if err := o.readInputs(); err != nil {
			return err
		}
		shared, err := report.Share(o.Result, o.private)
		if err != nil {
			return err
		}
		return render(shared, w)
	}
}

func (o *Outcome) pageWithEvidence(w io.Writer) error {
	if err := o.readInputs(); err != nil {
		return err
	}
	return report.HTML(w, o.Result, o.evidence)
}

// readInputs reads the stored fixtures, once. Without them nothing could be shared, since they say what is private.
func (o *Outcome) readInputs() error {
	if o.inputs != nil {
		return nil
	}
	inputs, err := readArmInputs(o.Run)
	if err != nil {
		return fmt.Errorf("the run's copy of a fixture is damaged: %w; "+
			"restore it, or use `migrate report --format text`", err)
	}
	for _, planned := range o.Run.Manifest.Fixtures {
		o.private = append(o.private, inputs.fixture(planned.ID).PrivateValues()...)
	}
	o.inputs = inputs
	return nil
}

func (o *Outcome) evidence(trial *schemas.Trial) (report.Evidence, error) {
	before := o.inputs.of(trial.Slot).Before
	stored, err := o.Run.Evidence(trial, before)
	return report.Evidence{Trace: stored.Trace, Transcript: stored.Transcript, Before: before, After: stored.After}, err
}
