package opencode

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/schemas"
)

// export is what `opencode export` prints.
type export struct {
	Info struct {
		Session string `json:"id"`
	} `json:"info"`
	Messages []message `json:"messages"`
}

type message struct {
	Info struct {
		Role     string   `json:"role"`
		Agent    string   `json:"agent"`
		Provider string   `json:"providerID"`
		Model    string   `json:"modelID"`
		Error    *failure `json:"error"`
		Time     struct {
			Completed millis `json:"completed"`
		} `json:"time"`
	} `json:"info"`
	Parts []part `json:"parts"`
}

// isExport looks for the first key. The CLI prints a heading on stderr, which may have been captured too.
func isExport(input *bufio.Reader) bool {
	head, _ := input.Peek(256)
	_, rest, _ := bytes.Cut(head, []byte("{"))
	return bytes.HasPrefix(bytes.TrimSpace(rest), []byte(`"info"`))
}

func (r *reader) readExport(input io.Reader) error {
	data, err := io.ReadAll(input)
	if err != nil {
		return err
	}
	var session export
	afterHeading := data[bytes.IndexByte(data, '{'):]
	if err := stream.Decode(afterHeading, &session); err != nil {
		return err
	}
	if session.Messages == nil {
		return errors.New("it has no messages")
	}
	r.Session = session.Info.Session
	userRanCommand := false
	for _, m := range session.Messages {
		switch {
		case m.Info.Role == "user":
			r.takePrompt(m)
			userRanCommand = m.announcesUsersCommand()
		case !userRanCommand:
			r.takeAnswer(m)
		}
	}
	if bytes.Contains(data, []byte(`"[redacted:`)) {
		return errors.New("it was exported with --sanitize, which hides what the agent did")
	}
	return nil
}

// announcesUsersCommand reports that the user ran a command, which the CLI then logs as the agent's.
func (m message) announcesUsersCommand() bool {
	return slices.ContainsFunc(m.Parts, func(p part) bool {
		return p.Synthetic && strings.HasPrefix(p.Text, "The following tool was executed by the user")
	})
}

func (r *reader) takePrompt(m message) {
	var text []string
	for _, p := range m.Parts {
		if p.Type == "text" && !p.Synthetic {
			text = append(text, p.Text)
		}
	}
	if len(text) > 0 {
		r.finishedOnce = r.finishedOnce || r.Finished
		r.emitText(schemas.PromptStep, &part{Text: strings.Join(text, "\n")})
	}
}

// endsInAnswer is for older versions, which do not say why a step finished.
func (m message) endsInAnswer() bool {
	isAnswer := false
	for _, p := range m.Parts {
		switch {
		case p.Type == "text":
			isAnswer = !p.Synthetic
		case p.Type == "tool", p.Type == "step-start", p.Reason != "":
			isAnswer = false
		}
	}
	return isAnswer && m.Info.Error == nil && m.Info.Time.Completed != 0
}

func (r *reader) takeAnswer(m message) {
	for _, p := range m.Parts {
		r.takeMainPart(&p)
	}
	if m.endsInAnswer() {
		r.Finished = true
	}
	switch {
	case m.Info.Error != nil && m.Info.Error.Name == "MessageAbortedError": // The user interrupted it.
		r.Finished = r.finishedOnce
	case m.Info.Error != nil:
		r.fail(m.Info.Error)
	case m.Info.Model != "" && m.Info.Agent != "compaction":
		r.Served(m.Info.Provider + "/" + m.Info.Model)
	}
}
