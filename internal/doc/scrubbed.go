package doc

// Scrubbed returns a copy in which all text has been through hide. The program's own words, which are the verdict and
// the links, stay as they are.
func (d Document) Scrubbed(hide func(string) string) Document {
	return Document{
		Answer:  hide(d.Answer),
		Because: hide(d.Because),
		Tone:    d.Tone,
		Next:    Step{Advice: hide(d.Next.Advice), Command: hide(d.Next.Command), Caption: hide(d.Next.Caption)},
		Notices: mapped(d.Notices, hide),
		Reasons: scrubbedReasons(d.Reasons, hide),

		Title:    hide(d.Title),
		Verdict:  d.Verdict,
		Summary:  hide(d.Summary),
		Sections: mapped(d.Sections, func(s Section) Section { return s.scrubbed(hide) }),
	}
}

func scrubbedReasons(reasons []Reason, hide func(string) string) []Reason {
	return mapped(reasons, func(r Reason) Reason { return Reason{Text: hide(r.Text), Link: r.Link} })
}

func (s Section) scrubbed(hide func(string) string) Section {
	hideInQuote := func(q Quote) Quote { return Quote{Label: hide(q.Label), Text: hide(q.Text)} }
	hideInRow := func(r Row) Row { return Row{Tone: r.Tone, Cells: mapped(r.Cells, hide)} }
	return Section{
		Heading:    hide(s.Heading),
		Paragraphs: mapped(s.Paragraphs, hide),
		List:       mapped(s.List, hide),
		Reasons:    scrubbedReasons(s.Reasons, hide),
		Quotes:     mapped(s.Quotes, hideInQuote),
		Table:      Table{Heading: mapped(s.Table.Heading, hide), Rows: mapped(s.Table.Rows, hideInRow)},
		Caption:    hide(s.Caption),
		Command:    hide(s.Command),
	}
}

func mapped[T any](items []T, change func(T) T) []T {
	var changed []T
	for _, item := range items {
		changed = append(changed, change(item))
	}
	return changed
}
