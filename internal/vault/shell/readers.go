package shell

import (
	"regexp"
	"slices"
	"strings"
)

// A reader is a program that reads the files that are its operands, or else standard input.
type reader struct {
	names          []string
	takesValue     []string // options
	mayAttachValue []string // options, as in optionRules
	givesScript    []string // if it has such options and none is used, the first operand is a script
	readsFile      []string // options whose value is a file
	writesFile     []string // options whose value is a file
	prints         readerOutput
	isSed, isAwk   bool
}

// readerOutput is what a reader prints. That matters when its input is a list of files.
type readerOutput int

const (
	otherText readerOutput = iota
	// wholeInput is the input as it is, and sameLines its lines in another order or without repeats.
	wholeInput
	sameLines
	someLines
)

var readers = []reader{
	{
		names:  []string{"cat"},
		prints: wholeInput,
	},
	{
		names:  []string{"tac"},
		prints: sameLines,
	},
	{
		names: []string{"rev", "bat", "less", "more", "view", "zcat", "pbcopy", "comm"},
	},
	{
		names:      measuringPrograms,
		takesValue: []string{"-a"},
	},
	{
		names:      []string{"head", "tail"},
		takesValue: []string{"-n", "-c", "--lines", "--bytes"},
		prints:     someLines,
	},
	{
		names:      []string{"cut", "paste"},
		takesValue: []string{"-d", "-f", "-c", "-b", "--delimiter", "--fields"},
	},
	{
		names:      []string{"nl", "od", "xxd", "hexdump", "strings", "fold", "fmt", "column", "expand", "join", "pr"},
		takesValue: []string{"-w", "-n", "-t", "-l", "-A", "-j", "-N"},
	},
	{
		names:      []string{"uniq"},
		takesValue: []string{"-w", "-n", "-t", "-l", "-A", "-j", "-N"},
		prints:     sameLines,
	},
	{
		names:      []string{"sort"},
		takesValue: []string{"-o", "--output", "-k", "-t", "-T", "-S"},
		writesFile: []string{"-o", "--output"},
		prints:     sameLines,
	},
	{
		names:      []string{"shuf"},
		takesValue: []string{"-o", "--output", "-k", "-t", "-T", "-S"},
		writesFile: []string{"-o", "--output"},
		prints:     someLines,
	},
	{
		names:      []string{"base64"},
		takesValue: []string{"-w", "-o"},
		writesFile: []string{"-o"},
	},
	{
		names:      []string{"iconv", "pandoc"},
		takesValue: []string{"-f", "-t", "-o", "--output"},
		writesFile: []string{"-o", "--output"},
	},
	{
		names:          []string{"sed", "gsed"},
		takesValue:     []string{"-e", "-f", "--expression", "--file", "-l"},
		mayAttachValue: []string{"-i", "-I"},
		givesScript:    []string{"-e", "-f", "--expression", "--file"},
		readsFile:      []string{"-f", "--file"},
		isSed:          true,
	},
	{
		names:       []string{"awk", "gawk", "mawk"},
		takesValue:  []string{"-F", "-v", "-f", "-i"},
		givesScript: []string{"-f"},
		readsFile:   []string{"-f"},
		isAwk:       true,
	},
	{
		names:       []string{"jq", "yq"},
		takesValue:  []string{"-f", "--from-file", "--indent"},
		givesScript: []string{"-f", "--from-file"},
		readsFile:   []string{"-f", "--from-file"},
	},
}

func readerNamed(name string) (reader, bool) {
	i := slices.IndexFunc(readers, func(r reader) bool { return slices.Contains(r.names, name) })
	if i < 0 {
		return reader{}, false
	}
	return readers[i], true
}

func (r reader) runsScript() bool { return len(r.givesScript) > 0 }

// parse tells the scripts that a call spells out from the files that it reads.
func (r reader) parse(args []string) (a arguments, scripts, files []string) {
	if r.isSed {
		args = withoutBackupSuffix(args)
	}
	a = optionRules{takesValue: r.takesValue, mayAttachValue: r.mayAttachValue}.parse(args)
	if r.runsScript() && !a.has(r.givesScript...) && len(a.operands) > 0 {
		return a, a.operands[:1], a.operands[1:]
	}
	return a, a.values("-e", "--expression"), a.operands
}

func (r reader) editsInPlace(a arguments) bool {
	return r.runsScript() && a.has("-i", "--in-place", "--inplace") || r.isSed && a.has("-I")
}

func (f frame) runReader(r reader, args []string) {
	a, scripts, files := r.parse(args)
	for _, script := range scripts {
		if r.isAwk && (strings.Contains(script, "getline") || strings.Contains(script, "system(")) {
			f.mentionIn(script)
		}
	}
	f.read(a.values(r.readsFile...)...)
	content := f.stdin()
	switch {
	case r.isSed && a.has("--follow-symlinks") && a.has("-i", "--in-place"):
		f.read(files...)
		f.write(files...)
	case r.editsInPlace(a):
		f.edit(files...)
	case len(files) > 0:
		content = f.read(files...)
	}
	f.write(a.values(r.writesFile...)...)
	switch r.prints {
	case wholeInput:
		f.passOn(content)
	case sameLines:
		f.passOn(&stream{text: content.text, listed: content.listed, isGuess: true})
	case someLines:
		f.printSomeFileIn(content.listed)
	case otherText:
		f.printUnknown()
	}
}

var (
	inPlaceOption = regexp.MustCompile(`^-[Eanrsu]*[iI]$`)
	backupSuffix  = regexp.MustCompile(`^(~|[._]\w+)?$`)
)

// withoutBackupSuffix drops the word that BSD sed takes after -i or -I, if it looks like one.
func withoutBackupSuffix(args []string) []string {
	i := slices.IndexFunc(args, inPlaceOption.MatchString)
	if i < 0 || i+1 == len(args) || !backupSuffix.MatchString(args[i+1]) {
		return args
	}
	return slices.Concat(args[:i+1], args[i+2:])
}
