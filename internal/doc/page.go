package doc

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"
	"sync"
)

var (
	//go:embed page/page.html
	sharedTemplates string
	//go:embed page/page.css
	pageStyle string
)

var plainPages = sync.OnceValue(func() *template.Template { return NewPages("", "") })

// HTML writes the document as one page that needs no other file.
func (d Document) HTML(w io.Writer) error { return WritePage(w, plainPages(), "document", d) }

// NewPages gives the templates and the style that every page shares, for a caller to add its own to.
// No script but the one given may run on them.
func NewPages(ownStyle, script string) *template.Template {
	style := pageStyle + ownStyle
	return template.Must(template.New("").Funcs(template.FuncMap{
		"style":  func() template.CSS { return template.CSS(style) },
		"script": func() template.JS { return template.JS(script) },
		"policy": func() string { return policy(style, script) },
	}).Parse(sharedTemplates))
}

// policy lets the page's own style and script run, and nothing else run or load.
func policy(style, script string) string {
	const format = "default-src 'none'; style-src %s; script-src %s; img-src data:; base-uri 'none'; form-action 'none'"
	return fmt.Sprintf(format, sourceHash(style), sourceHash(script))
}

func sourceHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// WritePage leaves markup to the named template, and then spells out control characters wherever they came from.
func WritePage[T any](w io.Writer, pages *template.Template, name string, content T) error {
	var page strings.Builder
	if err := pages.ExecuteTemplate(&page, name, content); err != nil {
		return err
	}
	_, err := io.WriteString(w, Safe(page.String()))
	return err
}
