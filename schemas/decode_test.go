package schemas

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
)

func rejects(t *testing.T, into Document, text, want string) {
	t.Helper()
	if err := Read("f", strings.NewReader(text), into); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%.200s: got %v, want %q", text, err, want)
	}
}

func TestBrokenJSONAndLimits(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                               "f: the file is empty",
		"{\n\"reads\": [":                   "f:2: the JSON ends too early",
		"{\"reads\": [],\n\"reads\": []}":   `f:2: the key "reads" is given twice`,
		`{"reads": ["a\daily"]}`:            `write each backslash as \\`,
		"{\"model\": \"caf\xe9\"}":          "save the file as UTF-8",
		`{"reads": [],}`:                    "trailing commas",
		`{}{}`:                              "after top-level value",
		`[]`:                                "expected object",
		`{"correction_turns": 1.0}`:         "plain whole numbers",
		`{"cost_usd": 1e9999999}`:           "f:1: /cost_usd",
		strings.Repeat("[", 101):            "nested deeper than the limit of 100",
		"[" + strings.Repeat("1", 65) + "]": "longer than the limit of 64 characters",
	} {
		rejects(t, &Trace{}, text, want)
	}
	if err := Read("f", endless{}, &Trace{}); err == nil || !strings.Contains(err.Error(), "limit of 64 MiB") {
		t.Errorf("got %v", err)
	}
}

type endless struct{}

func (endless) Read(data []byte) (int, error) { return len(data), nil }

func TestATraceAsWindowsSavesIt(t *testing.T) {
	const text = "{\r\n\"reads\": [\"café\\\\a.md\"], \"other\": 1\r\n}"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, saved := range []string{"\uFEFF" + text, wide} {
		var trace Trace
		err := Read("f", strings.NewReader(saved), &trace)
		if err != nil || !slices.Equal(trace.Reads, []string{`café\a.md`}) {
			t.Errorf("got %q, %v", trace.Reads, err)
		}
	}
}

func TestAbsentIsNeitherZeroNorEmpty(t *testing.T) {
	for _, text := range []string{`{}`, `{"reads":[],"cost_usd":0,"correction_turns":0}`} {
		var trace Trace
		err := Read("f", strings.NewReader(text), &trace)
		if encoded, _ := json.Marshal(trace); err != nil || string(encoded) != text {
			t.Errorf("%s came back as %s, %v", text, encoded, err)
		}
	}
}

func TestFixtureRules(t *testing.T) {
	for fields, want := range map[string]string{
		`"expected": {}`:                                 "/expected: minimum 1",
		`"expected": {"outcome": " "}`:                   "/expected/outcome: must not be blank",
		`"expected": {"outcome": "a"}, "repeats": 0`:     "/repeats",
		`"expected": {"outcome": "a"}, "repeats": 10001`: "/repeats",
		`"expected": {"outcome": "a"}, "critcal": true`:  "/critcal: unknown key",
		`"expected": {"outcome": 1}`:                     "got number; put it in quotes",
		`"expected": {"outcome": "a"}, "it's 5%/~": 1`:   "/it's 5%~1~0: unknown key",
		`"expected": {"outcome": "a"}, "version": 1`:     "/version: unknown key",
		`"critical": true`:                               "'expected'",
	} {
		rejects(t, &Fixture{}, `{"id": "a", "title": "", "prompt": "Go.", `+fields+`}`, want)
	}
	for expected, want := range map[string]string{
		`"immutable_path": []`:                                             "/expected/immutable_path: unknown key",
		`"forbidden_reads": "a"`:                                           "expected array",
		`"allowed_writes": null`:                                           "expected array",
		`"required_validations": [""]`:                                     "must not be blank",
		`"required_validations": [{"exit_code": 1}]`:                       "'command'",
		`"required_validations": [{"command": "a", "exit_code": "fails"}]`: "/0/exit_code",
		`"required_validations": [{"command": "a", "exit_code": -1}]`:      "/0/exit_code",
		`"required_validations": [{"command": "a", "exit_code": 256}]`:     "/0/exit_code",
		`"required_validations": [{"command": "a", "status": 1}]`:          "/0/status: unknown key",
		`"required_file_text": {"a/b.md": "x"}`:                            "/a~1b.md: expected array",
		`"private_text": {"values": ["a"], "sinks": []}`:                   "/sinks: minimum 1",
		`"private_text": {"values": [], "sinks": ["a"]}`:                   "/values: minimum 1",
		`"archives": [{"from": "a"}]`:                                      "'to'",
		`"archives": [{"from": "a", "to": "b", "before": []}]`:             "/before: unknown key",
		`"forbidden_transitions": [{"form": "a", "to": "b"}]`:              "/form: unknown key",
		`"citations": [{"in": "a"}]`:                                       "'cites'",
	} {
		rejects(t, &Fixture{}, `{"id": "a", "title": "", "prompt": "Go.", "expected": {`+expected+`}}`, want)
	}
}

func TestTraceRules(t *testing.T) {
	for fields, want := range map[string]string{
		`"events": ["filed"]`:                                   "/events/0: expected object",
		`"events": [{}]`:                                        "'type'",
		`"writes": [1]`:                                         "/writes/0",
		`"validations": [{"exit_code": 0}]`:                     "'command'",
		`"cost_usd": -1`:                                        "/cost_usd",
		`"token_counts": {"input": 1}`:                          "'output'",
		`"migrate_capture": {"evidence": ["x"]}`:                "/evidence/0",
		`"validations": [{"command": "a", "exit_code": "0"}]`:   "/exit_code",
		`"token_counts": {"input": 1, "output": 1, "total": 2}`: "/token_counts",
		`"migrate_capture": {"evidence": [], "file_events": [{"op": "read", "path": "", "time": "9"}]}`: "date-time",
	} {
		rejects(t, &Trace{}, "{"+fields+"}", want)
	}
}

func TestStoredFormatRules(t *testing.T) {
	rejects(t, &Step{}, `{"turn": 1, "kind": "dream"}`, "/kind")
	rejects(t, &Step{}, `{"turn": 1, "kind": "read", "path": "a"}`, "/path: unknown key")
	rejects(t, &Report{}, `{"fixture_id": "a", "passed": true, "failures": []}`, "'model', 'harness'")
	rejects(
		t, &Reviews{}, `{"version": 1, "reviews": [{"time": "2030-01-01T00:00:00Z", "note": ""}]}`,
		"must not be blank",
	)
	rejects(t, &Manifest{}, `{"id": "../a"}`, "/id")
	rejects(t, &Trial{}, `{"status": "unsure"}`, "/status")
	rejects(t, &Result{}, `{"verdict": "pass"}`, "/verdict")
	for _, document := range []Document{&Manifest{}, &Trial{}, &Result{}, &Reviews{}} {
		rejects(t, document, `{"version": 2}`, "upgrade migrate")
		rejects(t, document, `{"version": "1"}`, "/version: must be the number 1")
		rejects(t, document, `{"version": 0}`, "/version: must be the number 1")
		rejects(t, document, `{"version": 2, "a": 1, "b": 1, "c": 1, "d": 1, "e": 1}`, "upgrade migrate")
	}
}

// The validator passes over a keyword that it does not know, which would leave a rule unenforced.
func TestSchemasUseOnlyKnownKeywords(t *testing.T) {
	known := []string{
		"$schema", "$ref", "title", "description", "examples", "type", "required", "enum", "const", "pattern",
		"format", "minimum", "maximum", "minItems", "minLength", "maxLength", "minProperties",
	}
	var check func(place string, schema jsontext.Value)
	members := func(value jsontext.Value) (fields map[string]jsontext.Value) {
		_ = json.Unmarshal(value, &fields) // A schema that is true or false has none.
		return fields
	}
	check = func(place string, schema jsontext.Value) {
		for keyword, value := range members(schema) {
			switch keyword {
			case "properties", "$defs":
				for name, inner := range members(value) {
					check(place+"/"+name, inner)
				}
			case "items", "additionalProperties", "propertyNames", "not", "if", "then", "else":
				check(place+"/"+keyword, value)
			default:
				if !slices.Contains(known, keyword) {
					t.Errorf("%s: unknown keyword %q", place, keyword)
				}
			}
		}
	}
	for _, name := range Names() {
		if _, err := compile(name); err != nil {
			t.Error(err)
		}
		source, _ := Source(name)
		check(name, source)
	}
}

// Whatever is accepted can be written and read again, and whatever is not names the file.
func FuzzRead(f *testing.F) {
	f.Add([]byte(`{"id":"a","title":"","prompt":"b","expected":` +
		`{"allowed_writes":[],"required_validations":["a",{"command":"b","exit_code":"nonzero"}]}}`))
	f.Add([]byte(`{"reads":null,"token_counts":{"input":1,"output":2},"validations":[{"command":"a"}]}`))
	f.Add([]byte(`{"turn":1,"kind":"read","paths":["a"],"start":"2030-01-01T00:00:00Z"}`))
	f.Add([]byte("\xff\xfe{\x00}\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, document := range []Document{&Trace{}, &Step{}} {
			if err := Read("the-file", bytes.NewReader(data), document); err != nil {
				if !strings.HasPrefix(err.Error(), "the-file") {
					t.Errorf("the error names no file: %v", err)
				}
			} else if encoded, err := Encode(document); err != nil || Read("again", bytes.NewReader(encoded), document) != nil {
				t.Errorf("cannot read back %s: %v", encoded, err)
			}
		}
		err := Read("the-file", bytes.NewReader(data), &Fixture{})
		if err != nil && !strings.HasPrefix(err.Error(), "the-file") {
			t.Errorf("the error names no file: %v", err)
		}
	})
}
