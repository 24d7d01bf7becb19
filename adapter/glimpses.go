package adapter

import (
	"bytes"
	"slices"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// worthAGlimpse matches the files whose passing text can matter: those in a sink, and those that must be left alone.
func (t *Trial) worthAGlimpse() func(string) bool {
	var sinks [][]string
	var allowances []glob.Set
	for _, want := range t.Fixture.Rules() {
		sinks = append(sinks, want.PrivateText.Sinks)
		if want.AllowedWrites != nil {
			allowances = append(allowances, glob.New(want.AllowedWrites.Files()...))
		}
	}
	isSink := matchesAny(sinks)
	context := slices.Concat(t.Context, t.Trace.Capture.Tools)
	return func(name string) bool {
		leavesOut := func(allowed glob.Set) bool { return !allowed.Match(name) }
		isOffLimits := slices.Contains(context, name) || slices.ContainsFunc(allowances, leavesOut)
		return !t.ignored.GitState(name) && (isSink(name) || isOffLimits && t.Before[name].Kind == tree.File)
	}
}

// keepGlimpses puts the paused watch's glimpses into the trace.
func (t *Trial) keepGlimpses() {
	if t.watcher == nil {
		return
	}
	var stored []schemas.Glimpse
	var room textRoom
	for _, glimpse := range t.watcher.Glimpses {
		kept := schemas.Glimpse{Path: t.storedName(glimpse.Path), Time: glimpse.Time, Missed: glimpse.Missed}
		before := t.Before[glimpse.Path]
		earlier, err := before.Bytes()
		kept.AsBefore = err == nil && before.Kind == tree.File && bytes.Equal(earlier, glimpse.Content)
		if !kept.AsBefore {
			text, fits := room.take(glimpse.Content)
			kept.Text = t.secrets.Text(text)
			kept.Missed = kept.Missed || !fits
		}
		stored = append(stored, kept)
	}
	t.Trace.Capture.Glimpses = stored
}
