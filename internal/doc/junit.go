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

// Case is one test case.
type Case struct {
	Name    string
	Outcome Outcome
	// Type and Message say why it did not pass.
	Type, Message string
	// Detail may have several lines, and is kept for a pass too.
	Detail  string
	Seconds *float64
}

// xmlRoot has no count of the skipped, which the format allows only on a suite.
type xmlRoot struct {
	XMLName  xml.Name   `xml:"testsuites"`
	Name     string     `xml:"name,attr"`
	Tests    int        `xml:"tests,attr"`
	Failures int        `xml:"failures,attr"`
	Errors   int        `xml:"errors,attr"`
	Suites   []xmlSuite `xml:"testsuite"`
}

type xmlSuite struct {
	Name     string    `xml:"name,attr"`
	Tests    int       `xml:"tests,attr"`
	Failures int       `xml:"failures,attr"`
	Errors   int       `xml:"errors,attr"`
	Skipped  int       `xml:"skipped,attr"`
	Cases    []xmlCase `xml:"testcase"`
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
	root := xmlRoot{Name: SafeLine(name)}
	for _, suite := range suites {
		element := suite.element()
		root.Suites = append(root.Suites, element)
		root.Tests += element.Tests
		root.Failures += element.Failures
		root.Errors += element.Errors
	}
	data, err := xml.MarshalIndent(root, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	return err
}

func (s Suite) element() xmlSuite {
	element := xmlSuite{Name: SafeLine(s.Name), Tests: len(s.Cases)}
	for _, c := range s.Cases {
		element.Cases = append(element.Cases, c.element(s.Name))
		switch c.Outcome {
		case Failed:
			element.Failures++
		case Errored:
			element.Errors++
		case Skipped:
			element.Skipped++
		}
	}
	return element
}

func (c Case) element(class string) xmlCase {
	element := xmlCase{Name: SafeLine(c.Name), Class: SafeLine(class)}
	if c.Seconds != nil {
		element.Time = fmt.Sprintf("%.3f", *c.Seconds)
	}
	if c.Outcome == Passed {
		element.Output = Safe(c.Detail)
		return element
	}
	element.Outcome = &xmlOutcome{
		XMLName: xml.Name{Local: string(c.Outcome)},
		Type:    SafeLine(c.Type),
		Message: SafeLine(c.Message),
		Detail:  Safe(c.Detail),
	}
	return element
}
