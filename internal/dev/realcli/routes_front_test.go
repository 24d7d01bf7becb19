//go:build realcli

package realcli

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"

	model "github.com/vaultgate/migrate/internal/dev/modelserver"
)

// mintedToken is what the front gives for a login to Google Cloud.
const mintedToken = "dummy-minted-token"

// front serves a scripted model under the paths of every cloud and gateway, and notes how it was asked.
type front struct {
	URL string

	mu sync.Mutex
	// asked holds each model request's path and headers.
	asked []string
}

// frontPaths lead to the scripted server's own. The first group is the model, where the path names it.
var frontPaths = []struct{ pattern, target string }{
	{`/model/([^/]+)/invoke-with-response-stream$`, "/v1/messages"},
	{`/models/([^/]+):streamRawPredict$`, "/v1/messages"},
	{`/models/([^/]+):streamGenerateContent$`, "/v1beta/models/MODEL:streamGenerateContent"},
	{`()/messages$`, "/v1/messages"},
	{`()/responses$`, "/v1/responses"},
	{`()/chat/completions$`, "/v1/chat/completions"},
}

func startFront(t *testing.T, server *model.Server) *front {
	f := &front{}
	listener := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/token" && r.FormValue("refresh_token") != "" {
			fmt.Fprintf(out, `{"access_token": %q}`, mintedToken)
			return
		}
		for _, path := range frontPaths {
			if match := regexp.MustCompile(path.pattern).FindStringSubmatch(r.URL.Path); match != nil {
				f.forward(out, r, server.URL+strings.Replace(path.target, "MODEL", match[1], 1), match[1])
				return
			}
		}
		http.NotFound(out, r)
	}))
	t.Cleanup(listener.Close)
	f.URL = listener.URL
	return f
}

func (f *front) forward(out http.ResponseWriter, r *http.Request, target, modelName string) {
	f.mu.Lock()
	f.asked = append(f.asked, fmt.Sprint(r.URL, " ", r.Header))
	f.mu.Unlock()
	body, _ := io.ReadAll(r.Body)
	isBedrock := strings.HasSuffix(r.URL.Path, "invoke-with-response-stream")
	if isBedrock {
		body = bytes.Replace(body, []byte("{"), []byte(`{"stream":true,`), 1)
	}
	if modelName != "" {
		body = bytes.Replace(body, []byte("{"), fmt.Appendf(nil, `{"model":%q,`, modelName), 1)
	}
	answer, err := http.Post(target, "application/json", bytes.NewReader(body))
	if err != nil {
		http.Error(out, err.Error(), http.StatusBadGateway)
		return
	}
	defer answer.Body.Close()
	reply, _ := io.ReadAll(answer.Body)
	out.Header().Set("Content-Type", answer.Header.Get("Content-Type"))
	if isBedrock && answer.StatusCode == http.StatusOK {
		out.Header().Set("Content-Type", "application/vnd.amazon.eventstream")
		reply = eventStream(string(reply))
	}
	out.WriteHeader(answer.StatusCode)
	_, _ = out.Write(reply)
}

// eventStream puts server-sent events in AWS's frames: two lengths, a checksum, headers, the payload, a checksum.
func eventStream(events string) []byte {
	var headers, frames []byte
	for name, value := range map[string]string{":message-type": "event", ":event-type": "chunk"} {
		const isText = 7
		headers = fmt.Appendf(headers, "%c%s%c\x00%c%s", len(name), name, isText, len(value), value)
	}
	for line := range strings.Lines(events) {
		data, isData := strings.CutPrefix(line, "data: ")
		if !isData {
			continue
		}
		payload := fmt.Sprintf(`{"bytes": %q}`, base64.StdEncoding.EncodeToString([]byte(data)))
		frame := binary.BigEndian.AppendUint32(nil, uint32(16+len(headers)+len(payload)))
		frame = binary.BigEndian.AppendUint32(frame, uint32(len(headers)))
		frame = binary.BigEndian.AppendUint32(frame, crc32.ChecksumIEEE(frame))
		frame = append(append(frame, headers...), payload...)
		frames = append(frames, binary.BigEndian.AppendUint32(frame, crc32.ChecksumIEEE(frame))...)
	}
	return frames
}

// wantAsked checks that every request, of which there is one at least, showed all that is wanted and no stray key.
func (f *front) wantAsked(t *testing.T, wanted ...string) {
	t.Helper()
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.asked) == 0 {
		t.Error("the route's server got no request")
	}
	for _, request := range f.asked {
		for _, text := range wanted {
			if !strings.Contains(request, text) {
				t.Fatalf("want %s in %s", text, request)
			}
		}
		if strings.Contains(request, strayKey) {
			t.Fatalf("a stray key was sent: %s", request)
		}
	}
}
