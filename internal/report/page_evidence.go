package report

import (
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/vaultgate/migrate/schemas"
)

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
