package doc

import (
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/schemas"
)

// Format is a value of --format.
type Format string

// The formats.
const (
	Text     Format = "text"
	JSON     Format = "json"
	Markdown Format = "markdown"
	JUnit    Format = "junit"
	HTML     Format = "html"
)

// Renderer writes a result in one format.
type Renderer func(io.Writer) error

// Renderers holds a result's renderer for each format that it has.
type Renderers struct {
	Text, JSON, Markdown, JUnit, HTML Renderer
}

// Write is the one place that chooses between the formats.
func (r Renderers) Write(w io.Writer, format Format) error {
	var render Renderer
	switch format {
	case Text:
		render = r.Text
	case JSON:
		render = r.JSON
	case Markdown:
		render = r.Markdown
	case JUnit:
		render = r.JUnit
	case HTML:
		render = r.HTML
	}
	if render == nil {
		return fmt.Errorf("this cannot be shown as %s", format)
	}
	return render(w)
}

// Renderers lays the document out in each format but JSON, which shows the data behind it.
func (d Document) Renderers(data Renderer) Renderers {
	return Renderers{Text: Infallible(d.Text), JSON: data, Markdown: d.Markdown, HTML: d.HTML}
}

// Infallible makes a renderer of a function that writes for a terminal, and so reports no error.
func Infallible(write func(io.Writer)) Renderer {
	return func(w io.Writer) error {
		write(w)
		return nil
	}
}

// StoredJSON renders the same bytes that a run would store.
func StoredJSON(data schemas.Document) Renderer {
	return func(w io.Writer) error {
		encoded, err := schemas.Encode(data)
		if err != nil {
			return err
		}
		_, err = w.Write(encoded)
		return err
	}
}

// PlainJSON renders output that has no schema.
func PlainJSON[T any](data T) Renderer {
	return func(w io.Writer) error {
		encoder := jsontext.NewEncoder(w, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
		return json.MarshalEncode(encoder, data, json.Deterministic(true))
	}
}
