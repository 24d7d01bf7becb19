package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// A quote that is shorter proves nothing, and one that is longer does not show which rule is meant.
const (
	fewestQuotedWords = 3
	longestQuote      = 800
)

// Contract is what the rules that a model drafts are held against: the owner's words, and the vault's shape.
type Contract struct {
	context tree.Tree
	// folders are the vault's and the context's.
	folders []string
	files   []ruleFile
	// foldedText is all the context's text, in which a path may be named.
	foldedText string
}

// ruleFile is a file that may be quoted.
type ruleFile struct {
	name string
	// wordings are its text as it is typed, without the marks that start its lines, and with links as they are shown.
	wordings []prose.Wording
}

// ReadContract takes a context, the files in it that may be quoted, and the vault's folders.
func ReadContract(context tree.Tree, quotable, folders []string) (*Contract, error) {
	c := &Contract{context: context}
	for _, name := range quotable {
		data, err := context[name].Bytes()
		if err != nil {
			return nil, fmt.Errorf("cannot read the context's %s: %w", name, err)
		}
		file := ruleFile{name: name}
		for _, text := range readings(prose.Decode(data)) {
			file.wordings = append(file.wordings, prose.NewWording(text))
		}
		c.files = append(c.files, file)
	}
	var all strings.Builder
	for _, name := range context.Paths() {
		data, err := context[name].Bytes()
		if err != nil && !errors.Is(err, tree.ErrTooLarge) {
			return nil, fmt.Errorf("cannot read the context's %s: %w", name, err)
		}
		all.WriteString(foldText(prose.Decode(data)) + "\n")
		c.folders = append(c.folders, glob.Above(name)...)
	}
	c.foldedText = all.String()
	for _, folder := range folders {
		c.folders = append(c.folders, glob.Clean(folder))
		c.folders = append(c.folders, glob.Above(glob.Clean(folder))...)
	}
	slices.Sort(c.folders)
	c.folders = slices.Compact(c.folders)
	return c, nil
}

func readings(text string) []string {
	var unmarked strings.Builder
	for line := range strings.Lines(text) {
		unmarked.WriteString(prose.WithoutMarks(line) + "\n")
	}
	return slices.Compact([]string{text, unmarked.String(), prose.AsShown(unmarked.String())})
}

// Find looks for a quote in each file in turn, whatever its wrapping, Markdown marks and typography.
// On an error the quote has no file.
func (c *Contract) Find(text string) (Quote, error) {
	quote := Quote{Text: strings.Join(strings.Fields(text), " ")}
	if len(quote.Text) > longestQuote {
		return quote, errors.New("the quote is too long; keep to the sentences that state the rule")
	}
	if prose.CountWords(quote.Text) < fewestQuotedWords {
		return quote, errors.New("the quote is too short to be a rule; quote the whole sentence or line")
	}
	// A full stop is often added to a heading, a cell or the first half of a sentence.
	wanted := readings(strings.TrimRight(text, ".。 \n"))
	for _, file := range c.files {
		if slices.ContainsFunc(wanted, file.has) {
			quote.File = file.name
			return quote, nil
		}
	}
	return quote, errors.New("the quote is not in the contract; copy one unbroken passage, word for word")
}

func (f ruleFile) has(words string) bool {
	return slices.ContainsFunc(f.wordings, func(wording prose.Wording) bool { return wording.Count(words) > 0 })
}

func (c *Contract) says(words string) bool {
	return slices.ContainsFunc(c.files, func(file ruleFile) bool { return file.has(words) })
}
