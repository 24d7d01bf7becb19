package adapter

import (
	"bytes"
	"context"
	"io"
	"os"
	"time"

	"github.com/vaultgate/migrate/internal/process"
)

// A FollowUp puts the closing question to a CLI that is still running, which saves starting it again.
// Nothing may act once the work has ended, since the tree is frozen only when the CLI has exited.
type FollowUp interface {
	// Hear takes each line that the CLI prints.
	Hear(line []byte) Cue
}

// Cue is what to do after a line.
type Cue struct {
	// EndsWork says that the lines after this one are the closing turn's.
	EndsWork bool
	// Say is written to the CLI's input, and HangUp then closes that.
	Say    string
	HangUp bool
}

// followingUp carries a [FollowUp] out. It is the CLI's standard output, and writes its standard input.
type followingUp struct {
	followUp FollowUp
	// output is the work's stream at first, and then closingOutput.
	output, closingOutput io.Writer
	// unheard is the start of a line whose end has not come.
	unheard []byte
	// workEnded is zero for as long as the work goes on.
	workEnded time.Time

	// toSay takes what is to be written to the CLI's input. It is nil after a hang-up.
	toSay chan string
}

// mostCues is more than any follow-up says, so that hearing never waits for the CLI to read.
const mostCues = 8

// runFollowingUp is [process.Run] with a follow-up.
func runFollowingUp(ctx context.Context, spec process.Spec, followUp FollowUp, closing io.Writer) (ending, error) {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return ending{}, err
	}
	defer theirs.Close()
	f := &followingUp{followUp: followUp, output: spec.Stdout, closingOutput: closing, toSay: make(chan string, mostCues)}
	defer f.hangUp()
	f.toSay <- spec.Stdin
	go writeEach(ours, f.toSay)

	spec.OpenStdin = theirs
	spec.Stdout = f
	result, err := process.Run(ctx, spec)
	return ending{Result: result, workEnded: f.workEnded}, err
}

func writeEach(input *os.File, texts <-chan string) {
	defer input.Close()
	for text := range texts {
		_, _ = input.WriteString(text) // A CLI that has gone says why in its output.
	}
}

func (f *followingUp) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		if _, err := f.output.Write(piece); err != nil {
			return 0, err
		}
		if f.toSay == nil {
			continue
		}
		f.unheard = append(f.unheard, piece...)
		if bytes.HasSuffix(piece, []byte("\n")) {
			f.follow(f.followUp.Hear(f.unheard))
			f.unheard = f.unheard[:0]
		}
	}
	return len(data), nil
}

func (f *followingUp) follow(cue Cue) {
	if cue.EndsWork {
		f.workEnded = time.Now()
		f.output = f.closingOutput
	}
	if cue.Say != "" {
		f.toSay <- cue.Say
	}
	if cue.HangUp {
		f.hangUp()
	}
}

func (f *followingUp) hangUp() {
	if f.toSay != nil {
		close(f.toSay)
		f.toSay = nil
	}
}
