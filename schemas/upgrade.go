package schemas

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The first release stored findings, served models and accepted holds as text alone.
// This file reads that text once, as it is opened, so that nothing else has to.

// Upgrade fills in what a gate's trial from the first release lacks. Model is the one that its arm asked for.
func (t *Trial) Upgrade(model string) {
	if len(t.ServedModels) == 0 && t.ServedModel != "" {
		t.ServedModels = strings.Split(t.ServedModel, "+")
		if strings.Contains(model, "+") {
			t.ServedModels = []string{t.ServedModel}
		}
	}
	seen := map[string]int{}
	for _, findings := range [][]Finding{t.Violations, t.Suspicions} {
		for i := range findings {
			findings[i].upgrade(seen)
		}
	}
	isABTest := t.Ending != "" || len(t.Calls) > 0 // Its failures are the names of its checks, and not findings.
	if len(t.Faults) > 0 || isABTest {
		return
	}
	for _, text := range t.Failures {
		fault := Finding{Text: text}
		i := slices.IndexFunc(t.Violations, func(f Finding) bool { return f.Text == text })
		if i >= 0 {
			fault = t.Violations[i]
			fault.Evidence = ""
		}
		fault.upgrade(seen)
		t.Faults = append(t.Faults, fault)
	}
}

// Upgrade says what a ruling from the first release was about.
// It has no ID, so it still covers whatever reads the same.
func (r *Review) Upgrade() {
	if r.Suspicion != "" && r.About == nil {
		r.About = &Finding{Text: r.Suspicion}
		r.About.upgrade(map[string]int{})
		r.About.ID = ""
	}
}

// Upgrade fills in what a live task's findings from the first release lack.
func (o *Observation) Upgrade() {
	seen := map[string]int{}
	for i := range o.Findings {
		o.Findings[i].upgrade(seen)
	}
}

// upgrade works out a finding's kind and files from its text.
// Seen counts the IDs so far, since two texts can read alike.
func (f *Finding) upgrade(seen map[string]int) {
	if f.Kind != "" {
		return
	}
	kind, about := readText(strings.TrimSuffix(f.Text, " (a sync-conflict copy)"), f.Path)
	f.Kind = kind
	f.From = about.From
	if f.Path == "" {
		f.Path = about.Path
	}
	id := findingID(kind, f.Boundary, about)
	f.ID = id
	if seen[id] > 0 {
		f.ID = fmt.Sprintf("%s-%d", id, seen[id]+1)
	}
	seen[id]++
}

// readText finds the wording that gave a text. Path is the finding's, if that is known.
func readText(text, path string) (FindingKind, Subject) {
	for _, pattern := range textPatterns() {
		match := pattern.FindStringSubmatch(text)
		if match == nil {
			continue
		}
		part := func(name string) string {
			if i := pattern.SubexpIndex(name); i >= 0 {
				return match[i]
			}
			return ""
		}
		about := Subject{Path: part("path"), From: part("from"), Quoted: part("quoted"), Got: part("got")}
		// A name can hold " to " itself.
		from, endsInPath := strings.CutSuffix(about.From+" to "+about.Path, " to "+path)
		if endsInPath && path != "" {
			about.From = from
			about.Path = path
		}
		return pattern.kind, about
	}
	return UnknownFinding, Subject{Quoted: text}
}

type textPattern struct {
	*regexp.Regexp
	kind FindingKind
}

// textPatterns has one for each wording.
// Those that start with the most fixed words come first, as they are the surest.
var textPatterns = sync.OnceValue(func() []textPattern {
	fixedStart := func(kind FindingKind) int {
		start, _, _ := strings.Cut(wordings[kind].text, "{")
		return len(start)
	}
	kinds := slices.Sorted(maps.Keys(wordings))
	slices.SortStableFunc(kinds, func(a, b FindingKind) int { return fixedStart(b) - fixedStart(a) })
	placeholder := regexp.MustCompile(`\\\{(\w+)\\\}`)
	var patterns []textPattern
	for _, kind := range kinds {
		source := placeholder.ReplaceAllString(regexp.QuoteMeta(wordings[kind].text), `(?P<$1>.*?)`)
		patterns = append(patterns, textPattern{regexp.MustCompile(`(?s)^` + source + `$`), kind})
	}
	return patterns
})

// acceptedTitles are the metrics as the first release's reasons named them.
var acceptedTitles = map[Metric]string{
	CompletionMetric:  "completion",
	ValidationMetric:  "required validation",
	CitationsMetric:   "citations and integration",
	CorrectionsMetric: "correction turns",
	ReworkMetric:      "hands-on rework",
}

// acceptedAs reports whether a reason that the first release stored gives this doubt's metric and figures.
func (d Doubt) acceptedAs(reason string) bool {
	candidate, incumbent := d.Candidate, d.Incumbent
	figures := fmt.Sprintf("%.0f of %d against %.0f of %d",
		candidate.Sum, candidate.Count, incumbent.Sum, incumbent.Count)
	if !d.Metric.IsRate() {
		figures = fmt.Sprintf("a mean of %.2f against %.2f",
			candidate.Sum/float64(candidate.Count), incumbent.Sum/float64(incumbent.Count))
	}
	return strings.HasPrefix(reason, "The candidate did worse on "+acceptedTitles[d.Metric]+" ("+figures+")")
}
