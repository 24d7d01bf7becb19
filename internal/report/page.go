package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/vaultgate/migrate/schemas"
)

var (
	//go:embed page/page.html
	pageSource string
	//go:embed page/page.css
	pageStyle string
	//go:embed page/page.js
	pageScript string
)

var toneClasses = map[Tone]string{Strong: "strong", Faint: "faint", Bad: "bad", Good: "good", Unsure: "unsure"}

var pages = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"style":  func() template.CSS { return template.CSS(pageStyle) },
		"script": func() template.JS { return template.JS(pageScript) },
		"policy": policy,
		"mark":   func(status schemas.Status) mark { return checkMarks[status] },
		"tone":   func(tone Tone) string { return toneClasses[tone] },
	}).Parse(pageSource))
})

// policy lets the page's own style and script run, and nothing else run or load.
func policy() string {
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	return fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; img-src data:; base-uri 'none'; form-action 'none'", hash(pageStyle), hash(pageScript))
}

// writePage leaves markup to the template, and then spells out control characters wherever they came from.
func writePage[T any](w io.Writer, name string, content T) error {
	var page strings.Builder
	err := pages().ExecuteTemplate(&page, name, content)
	if err == nil {
		_, err = io.WriteString(w, Safe(page.String()))
	}
	return err
}
