package adapter

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/vaultgate/migrate/internal/process"
)

// rawStreams are the files that receive what a turn's process prints.
type rawStreams struct {
	stdout, stderr *os.File
	// closingStdout is for the next turn, if the same process takes that. It is nil if it cannot.
	closingStdout *os.File
}

func (t *Trial) createStreams(launch Launch) (rawStreams, error) {
	var problems []error
	create := func(turn int, name string) *os.File {
		file, err := os.Create(filepath.Join(t.EvidenceDir, fmt.Sprintf("turn-%d.%s", turn, name)))
		problems = append(problems, err)
		return file
	}
	streams := rawStreams{stdout: create(t.turn.Number, "stdout"), stderr: create(t.turn.Number, "stderr")}
	if launch.FollowUp != nil {
		streams.closingStdout = create(t.turn.Number+1, "stdout")
	}
	if err := errors.Join(problems...); err != nil {
		t.closeStreams(streams)
		return rawStreams{}, err
	}
	return streams, nil
}

// closeStreams also removes each that is empty, or that the transcript holds word for word.
func (t *Trial) closeStreams(streams rawStreams) {
	for _, stream := range []*os.File{streams.stdout, streams.stderr, streams.closingStdout} {
		if stream == nil {
			continue
		}
		info, err := stream.Stat()
		isEmpty := err == nil && info.Size() == 0
		_ = stream.Close()
		if isEmpty || !t.workspace.info.Transcript {
			_ = os.Remove(stream.Name())
		}
	}
}

func fromStart(stream *os.File) io.Reader {
	return io.NewSectionReader(stream, 0, 2*process.MaxOutput)
}
