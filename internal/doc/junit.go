package doc

import (
	"encoding/xml"
	"fmt"
	"io"
)

// Outcome is how a test case ended.
type Outcome string

// The outcomes. A CI system shows Failed and Errored in red.
const (
	Passed  Outcome = ""
	Failed  Outcome = "failure"
	Errored Outcome = "error"
	Skipped Outcome = "skipped"
)

// Suite is a group of test cases.
type Suite struct {
	Name  string
	Cases []Case
}

// Case is one test case. Type and Message say why it did not pass. Detail may have several lines, and is kept for a pass too.
type Case struct {
	Name                  string
	Outcome               Outcome
	Type, Message, Detail string
	Seconds               *float64
}

// xmlSuites is a suite of cases, or the root, which is a suite of suites and may not count the skipped.
type xmlSuites struct {
	XMLName  xml.Name
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  *int        `xml:"skipped,attr"`
	Suites   []xmlSuites `xml:"testsuite"`
	Cases    []xmlCase   `xml:"testcase"`
}

type xmlCase struct {
	Name    string `xml:"name,attr"`
	Class   string `xml:"classname,attr"`
	Time    string `xml:"time,attr,omitempty"`
	Outcome *xmlOutcome
	Output  string `xml:"system-out,omitempty"`
}

type xmlOutcome struct {
	XMLName xml.Name
	Type    string `xml:"type,attr,omitempty"`
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

// WriteJUnit writes suites as JUnit XML. It keeps every string text, and hides nothing.
func WriteJUnit(w io.Writer, name string, suites []Suite) error {
	all := xmlSuites{XMLName: xml.Name{Local: "testsuites"}, Name: SafeLine(name)}
	for _, suite := range suites {
		var cases []xmlCase
		counts := map[Outcome]int{}
		for _, c := range suite.Cases {
			cases = append(cases, c.element(suite.Name))
			counts[c.Outcome]++
		}
		all.Suites = append(all.Suites, xmlSuites{Name: SafeLine(suite.Name), Tests: len(cases), Failures: counts[Failed], Errors: counts[Errored], Skipped: new(counts[Skipped]), Cases: cases})
		all.Tests, all.Failures, all.Errors = all.Tests+len(cases), all.Failures+counts[Failed], all.Errors+counts[Errored]
	}
	data, err := xml.MarshalIndent(all, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	}
	return err
}

func (c Case) element(class string) xmlCase {
	element := xmlCase{Name: SafeLine(c.Name), Class: SafeLine(class)}
	if c.Seconds != nil {
		element.Time = fmt.Sprintf("%.3f", *c.Seconds)
	}
	if c.Outcome == Passed {
		element.Output = Safe(c.Detail)
	} else {
		element.Outcome = &xmlOutcome{xml.Name{Local: string(c.Outcome)}, SafeLine(c.Type), SafeLine(c.Message), Safe(c.Detail)}
	}
	return element
}
