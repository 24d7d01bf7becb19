package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"path/filepath"

	"github.com/natefinch/atomic"

	"github.com/vaultgate/migrate/internal/ab"
	"github.com/vaultgate/migrate/internal/run/store"
)

// abView joins an A/B result to its run.
type abView struct {
	*ab.Report
	run *store.Run
}

func decideAB(run *store.Run) (*abView, error) {
	trials, err := run.Trials()
	return &abView{ab.Decide(run.Manifest, trials), run}, err
}

// concludeAB decides a run that has just been written to, and saves its reports in it.
func concludeAB(run *store.Run) (*abView, error) {
	view, err := decideAB(run)
	for name, format := range map[string]string{"report.md": "markdown", pageFile: "html"} {
		var content bytes.Buffer
		if err = cmp.Or(err, view.render(&content, format)); err == nil {
			err = atomic.WriteFile(filepath.Join(run.Dir, name), &content)
		}
	}
	return view, err
}

// show prints the result, and returns its verdict as an exit status.
func (v *abView) show(stdout io.Writer, format string) error {
	return cmp.Or(v.render(stdout, format), map[string]error{ab.Fail: failed, ab.Hold: held}[v.Verdict])
}

func (v *abView) render(w io.Writer, format string) error {
	switch format {
	case "text":
		v.Private().Text(w)
		return nil
	case "json":
		return writeDocument(w, v.ABResult)
	}
	var private []string
	for _, planned := range v.run.Manifest.Fixtures {
		input, err := v.run.Input(planned.ID)
		if err != nil {
			return fmt.Errorf("the run's copy of a fixture is damaged: %w; restore it, or use --format text", err)
		}
		private = append(private, input.Fixture.Expected.PrivateText.Values...)
	}
	return renderLayout(w, format, v.Shared(private))
}

// reportAB is `migrate report` for an A/B run.
func (o *reportOptions) reportAB(stdout io.Writer, run *store.Run) error {
	if o.regrade {
		return fmt.Errorf("%s is an A/B run, whose criteria are fixed before it starts; run it again for a new series", run.Dir)
	}
	view, err := decideAB(run)
	if err = cmp.Or(oneOf("format", o.format, abFormats...), err); err != nil {
		return err
	}
	return view.show(stdout, o.format)
}
