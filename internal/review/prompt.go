package review

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/vaultgate/migrate/internal/doc"
)

// choice is an answer in full. A person may type any start of it.
type choice string

const (
	confirm choice = "confirm it"
	dismiss choice = "dismiss it"
	pass    choice = "pass"
	fail    choice = "fail"
	skip    choice = "skip"
)

// prompter asks a person questions, one a line.
type prompter struct {
	out     io.Writer
	answers *bufio.Scanner
	// ended means that the person quit or input ran out. Every answer is then empty.
	ended bool
	quit  bool
}

func newPrompter(in io.Reader, out io.Writer) *prompter {
	return &prompter{out: out, answers: bufio.NewScanner(in)}
}

func (p *prompter) ask(question string) string {
	if p.ended {
		return ""
	}
	fmt.Fprint(p.out, doc.SafeLine(question), ": ")
	if !p.answers.Scan() {
		p.ended = true
		fmt.Fprintln(p.out)
		return ""
	}
	answer := strings.TrimSpace(p.answers.Text())
	if answer == "q" || answer == "quit" {
		p.ended = true
		p.quit = true
		return ""
	}
	return answer
}

// choose asks until it gets one of the choices. Enter skips.
func (p *prompter) choose(question string, choices ...choice) choice {
	var letters string
	for _, c := range choices {
		letters += string(c[:1]) + "/"
	}
	for {
		answer := strings.ToLower(p.ask(question + " [" + letters + "q]"))
		if answer == "" {
			return skip
		}
		for _, c := range choices {
			if strings.HasPrefix(string(c), answer) {
				return c
			}
		}
	}
}

// minutes asks until it gets a number of them. Enter gives nil.
func (p *prompter) minutes(question string) *float64 {
	for {
		answer := p.ask(question)
		if answer == "" {
			return nil
		}
		minutes, err := strconv.ParseFloat(answer, 64)
		if err == nil && minutes >= 0 && minutes < 1e6 {
			return &minutes
		}
	}
}
