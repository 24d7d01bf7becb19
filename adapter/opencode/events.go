package opencode

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// event is a line of the stream: the CLI's own, or observe.js's if its type starts with "migrate_".
type event struct {
	Time    millis   `json:"timestamp"`
	Session string   `json:"sessionID"`
	Part    *part    `json:"part"`
	Error   *failure `json:"error"`
	Model   string   `json:"model"`
	// Shell is the one that the CLI was told to use, if any.
	Shell string `json:"shell"`
	// Request numbers the turn's requests.
	Request int `json:"request"`
}

// part is a piece of a message, the same in the stream and in an export.
type part struct {
	Type string `json:"type"`

	Text string `json:"text"`
	// Synthetic text is the CLI's own.
	Synthetic bool `json:"synthetic"`
	Time      span `json:"time"`

	Tool   string    `json:"tool"`
	CallID string    `json:"callID"`
	State  callState `json:"state"`

	Reason string  `json:"reason"`
	USD    float64 `json:"cost"`
	Tokens struct {
		Input     int `json:"input"`
		Output    int `json:"output"`
		Reasoning int `json:"reasoning"`
		Cache     struct {
			Read  int `json:"read"`
			Write int `json:"write"`
		} `json:"cache"`
	} `json:"tokens"`
}

type callState struct {
	Status string         `json:"status"`
	Input  jsontext.Value `json:"input"`
	Output string         `json:"output"`
	Error  string         `json:"error"`
	// Metadata has whatever shape the tool likes.
	Metadata jsontext.Value `json:"metadata"`
	Time     span           `json:"time"`
}

func (s callState) failed() bool { return s.Status == "error" }

type failure struct {
	Name string `json:"name"`
	Data struct {
		Message string `json:"message"`
		Status  int    `json:"statusCode"`
		Body    string `json:"responseBody"`
	} `json:"data"`
}

type span struct {
	Start millis `json:"start"`
	End   millis `json:"end"`
}

type millis int64

func (m millis) time() time.Time {
	if m == 0 {
		return time.Time{}
	}
	return time.UnixMilli(int64(m)).UTC()
}
