package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// A repeatedCommand is one that xargs or find -exec runs on a list of items.
type repeatedCommand struct {
	words       []string
	placeholder string // stands for the item; if it is "", the items are added at the end
	batchSize   int    // items for each run; 0 is all at once
}

var xargsRules = optionRules{
	takesValue:     []string{"-I", "-J", "-n", "-L", "-P", "-d", "-s", "-E", "-a", "--max-args", "--delimiter"},
	mayAttachValue: []string{"-i"},
	endAtOperand:   true,
}

func (f frame) xargs(args []string) {
	a := xargsRules.parse(args)
	if files := a.values("-a"); len(files) > 0 {
		f.in = f.read(files...)
	}
	items := splitAt(f.stdinText(), " \t\n")
	if a.has("-0", "--null", "-d", "--delimiter", "-I", "-i") {
		items = f.stdinLines()
	}
	c := repeatedCommand{words: a.operands}
	if len(c.words) == 0 {
		c.words = []string{"echo"}
	}
	for _, size := range a.values("-n", "-L", "--max-args") {
		c.batchSize, _ = strconv.Atoi(size)
	}
	for _, placeholder := range a.values("-I", "-i") {
		c.placeholder = cmp.Or(placeholder, "{}")
		c.batchSize = 1
	}
	for _, placeholder := range a.values("-J") { // BSD's, which stands for all the items at once
		c.placeholder = placeholder
		c.batchSize = 1
	}
	f.runOver(c, items, f.stdin().listed)
}

// runOver runs a command on items that come from a listing of the folders listed.
func (f frame) runOver(c repeatedCommand, items, listed []string) {
	if len(items) == 0 || len(c.words) == 0 {
		return
	}
	// Grep over a listing of the whole vault is a wide search, the same as grep -r.
	_, searches := searchToolNamed(c.words[0])
	if searches && slices.Contains(listed, f.root) && f.topName(items[0]) != f.topName(items[len(items)-1]) {
		items = []string{someFileIn([]string{f.root})}
	}
	if c.batchSize <= 0 {
		c.batchSize = len(items)
	}
	f.in = nil
	for batch := range slices.Chunk(items, c.batchSize) {
		words, ok := f.fillIn(c, batch)
		if !ok {
			return
		}
		once := f.subshell(Masked)
		once.mayHaveNoItems = f.mayHaveNoItems || !known(batch[0])
		once.run(words)
	}
}

// fillIn gives the words of one run of a command, unless the budget runs out.
func (f frame) fillIn(c repeatedCommand, batch []string) (words []string, ok bool) {
	if c.placeholder == "" {
		return slices.Concat(c.words, batch), true
	}
	item := batch[0]
	words = make([]string, len(c.words))
	for i, word := range c.words {
		size := len(word) + strings.Count(word, c.placeholder)*len(item)
		if !f.spend(1 + size/bytesPerUnit) {
			return nil, false
		}
		words[i] = strings.ReplaceAll(word, c.placeholder, item)
	}
	return words, true
}

// topName gives the first name in the vault-relative path of a word.
func (f frame) topName(word string) string {
	p, _ := f.locateWord(word, keepLink)
	name, _, _ := strings.Cut(f.relative(p), "/")
	return name
}
