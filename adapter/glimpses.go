package adapter

import (
	"bytes"
	"slices"

	"github.com/vaultgate/migrate/adapter/watch"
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

// storedGlimpses gives the watch's glimpses as a trace keeps them.
func (t *Trial) storedGlimpses(seen []watch.Glimpse) []schemas.Glimpse {
	var stored []schemas.Glimpse
	var room textRoom
	for _, glimpse := range seen {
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
	return stored
}
