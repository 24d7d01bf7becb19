package main

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// manualPage is what can be checked on a page of the manual.
type manualPage struct {
	name             string
	steps            []manualStep
	opensWithExample bool
	links            []string
	anchors          []string
}

// manualStep is shell code to run, with the output that the page shows for it, if it shows any.
type manualStep struct {
	line     int
	commands string
	shown    string
}

var (
	hiddenStep  = regexp.MustCompile(`^<!-- run: (.+) -->`)
	exitInFence = regexp.MustCompile(` exit=(\d+)$`)
)

func readManualPage(t *testing.T, path string) manualPage {
	t.Helper()
	source := readFile(t, path)
	page := manualPage{name: pageName(path)}
	addStep := func(node ast.Node, commands, shown string) {
		line := 1 + strings.Count(string(source[:node.Lines().At(0).Start]), "\n")
		page.steps = append(page.steps, manualStep{line: line, commands: commands, shown: shown})
	}
	isOpening := true
	visit := func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Heading:
			isOpening = isOpening && node.Level == 1
			page.anchors = append(page.anchors, anchorOf(string(node.Lines().Value(source))))
		case *ast.Link:
			page.links = append(page.links, string(node.Destination))
		case *ast.Image:
			page.links = append(page.links, string(node.Destination))
		case *ast.HTMLBlock:
			if match := hiddenStep.FindSubmatch(node.Lines().Value(source)); match != nil {
				addStep(node, string(match[1]), "")
			}
		case *ast.FencedCodeBlock:
			commands, shown := codeIn(node, "sh", source), codeIn(node.NextSibling(), "text", source)
			if commands != "" && (shown != "" || page.name == "RUNBOOK") {
				if match := exitInFence.FindSubmatch(node.Info.Value(source)); match != nil {
					commands = strings.TrimSpace(commands) + " # exit " + string(match[1])
				}
				addStep(node, commands, shown)
				page.opensWithExample = page.opensWithExample || isOpening
			}
		}
		return ast.WalkContinue, nil
	}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	if err := ast.Walk(document, visit); err != nil {
		t.Fatal(err)
	}
	return page
}

func pageName(path string) string {
	return strings.TrimSuffix(filepath.Base(path), ".md")
}

// codeIn is empty unless the node is a code block in that language.
func codeIn(node ast.Node, language string, source []byte) string {
	block, isCode := node.(*ast.FencedCodeBlock)
	if !isCode || string(block.Language(source)) != language {
		return ""
	}
	return string(block.Lines().Value(source))
}

var notInAnchors = regexp.MustCompile(`[^\pL\pN _-]`)

// anchorOf names a heading as GitHub does.
func anchorOf(heading string) string {
	return strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
}

// checkLink follows a link within the repository. It does not follow one to the web.
func checkLink(t *testing.T, from, link string) {
	t.Helper()
	address, err := url.Parse(link)
	if err != nil {
		t.Error(err)
		return
	}
	if address.IsAbs() {
		return
	}
	target := from
	if address.Path != "" {
		target = filepath.Join(filepath.Dir(from), address.Path)
	}
	if _, err := os.Stat(target); err != nil {
		t.Errorf("the link to %s finds no file", link)
		return
	}
	if address.Fragment != "" && !slices.Contains(readManualPage(t, target).anchors, address.Fragment) {
		t.Errorf("the link to %s finds no such heading", link)
	}
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}
