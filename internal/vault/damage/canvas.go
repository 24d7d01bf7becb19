package damage

import (
	"encoding/json"
	"strings"
)

// canvas is what the owner put on one of Obsidian's boards, without its layout.
type canvas struct {
	Nodes []card  `json:"nodes"`
	Edges []arrow `json:"edges"`
}

// card is a text, a file, a web page or a group.
type card struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	File string `json:"file"`
	// Subpath is a heading or a block of the file, with its #.
	Subpath string `json:"subpath"`
	URL     string `json:"url"`
	// Label is a group's name.
	Label string `json:"label"`
}

type arrow struct {
	ID    string `json:"id"`
	From  string `json:"fromNode"`
	To    string `json:"toNode"`
	Label string `json:"label"`
}

func isCanvas(name string) bool { return extensionOf(name) == ".canvas" }

func parseCanvas(text string) (board canvas, isValid bool) {
	err := json.Unmarshal([]byte(text), &board)
	return board, err == nil
}

// asMarkdown gives a canvas as a note that has a paragraph for each card. Any other text stays as it is.
func asMarkdown(name, text string) string {
	if !isCanvas(name) {
		return text
	}
	board, isValid := parseCanvas(text)
	if !isValid {
		return text
	}
	var cards strings.Builder
	for _, card := range board.Nodes {
		cards.WriteString("\n\n" + card.Text + card.URL)
		if card.File != "" { // A card gives its file's whole path, from the vault's root.
			cards.WriteString("[[/" + card.File + card.Subpath + "]]")
		}
	}
	return cards.String()
}
