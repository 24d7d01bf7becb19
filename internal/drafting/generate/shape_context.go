package generate

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// contextText is what a context says. Agents are shown it anyway, so a name in it is not private.
type contextText struct {
	// contract is the pages at the root.
	contract string
	// all is every page, in lower case, and words holds each of its words.
	all   string
	words map[string]bool
}

func readContext(context tree.Tree) (contextText, error) {
	var contract, all strings.Builder
	for _, name := range context.Paths() {
		if !note.IsNote(name) {
			continue
		}
		data, err := context[name].Bytes()
		if err != nil && !errors.Is(err, tree.ErrTooLarge) {
			return contextText{}, err
		}
		page := norm.NFC.String(prose.Decode(data)) + "\n"
		all.WriteString(strings.ToLower(page))
		if path.Dir(name) == "." {
			contract.WriteString(page)
		}
	}
	text := contextText{contract: contract.String(), all: " " + all.String(), words: map[string]bool{}}
	for word := range strings.FieldsFuncSeq(text.all, isBetweenWords) {
		text.words[word] = true
	}
	return text, nil
}

func isBetweenWords(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// names reports whether the text gives a folder's whole path, or its own name with a slash, as a drawn tree does.
func (t contextText) names(folder string) bool {
	folder = strings.ToLower(folder)
	// Most folders fail here, which spares a search of the whole text for each.
	for word := range strings.FieldsFuncSeq(path.Base(folder), isBetweenWords) {
		if !t.words[word] {
			return false
		}
	}
	const edge = `[^\pL\pN_-]`
	whole := edge + regexp.QuoteMeta(folder) + edge
	drawn := `[^\pL\pN_/-]` + regexp.QuoteMeta(path.Base(folder)) + `/`
	mayName := strings.Contains(t.all, folder) || strings.Contains(t.all, path.Base(folder)+"/")
	return mayName && regexp.MustCompile(whole+"|"+drawn).MatchString(t.all)
}

// namedFolder finds a folder in code marks, alone or before a note's name: `wiki/ideas/`, `wiki/ideas/<slug>.md`.
var namedFolder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("`(?:\\./)?((?:[\\pL\\pN_][\\pL\\pN_-]*/)+)([^`/\\s]+\\.md)?`")
})

// standIn finds a step of a path that only stands for a name, such as YYYY.
var standIn = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|/)(YY|MM|NAME|(?i:path|foo|folder|some|your|my-|example))`)
})

// foldersToCome lists the folders that the contract names and that the vault does not have yet.
func (t contextText) foldersToCome(vault tree.Tree, existing []string) []string {
	named := t.drawnFolders()
	for _, match := range namedFolder().FindAllStringSubmatch(t.contract, -1) {
		named = append(named, path.Clean(match[1]))
	}
	slices.Sort(named)
	named = slices.Compact(named)
	isPresent := map[string]bool{}
	for name, entry := range vault {
		if entry.Kind == tree.Folder || path.Dir(name) == "." {
			isPresent[glob.Fold(name)] = true
		}
	}
	// A contract that has named wiki/ideas/ may then speak of ideas/ for short.
	isInner := map[string]bool{}
	for _, folder := range slices.Concat(named, existing) {
		for _, step := range strings.Split(glob.Fold(folder), "/")[1:] {
			isInner[step] = true
		}
	}
	return slices.DeleteFunc(named, func(folder string) bool {
		if isPresent[glob.Fold(folder)] || standIn().MatchString(folder) || rankByName(folder) == notForNotes {
			return true
		}
		top, _, _ := strings.Cut(folder, "/")
		if isPresent[glob.Fold(top)] {
			return !slices.Contains(existing, top)
		}
		return isInner[glob.Fold(top)]
	})
}

// drawnFolder finds a line of a drawn tree that gives a folder, and perhaps a comment on it.
var drawnFolder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([ │├└─]*)([\pL\pN_][\pL\pN_-]*)/(\s+[#<←—-].*|\s*)$`)
})

// drawnFolders lists the folders of a tree that the contract draws, in which an indent shows what lies inside what.
func (t contextText) drawnFolders() []string {
	type level struct {
		indent int
		folder string
	}
	var folders []string
	var above []level
	for line := range strings.Lines(t.contract) {
		if strings.HasPrefix(line, "```") {
			above = nil
		}
		match := drawnFolder().FindStringSubmatch(strings.TrimRight(line, "\r\n"))
		if match == nil {
			continue
		}
		here := level{indent: utf8.RuneCountInString(match[1]), folder: match[2]}
		above = slices.DeleteFunc(above, func(l level) bool { return l.indent >= here.indent })
		if len(above) > 0 {
			here.folder = above[len(above)-1].folder + "/" + here.folder
		}
		above = append(above, here)
		// A tree may start with the vault's own folder, which is no part of a path within it.
		folders = append(folders, vaultItself().ReplaceAllString(here.folder, ""))
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return folder == "" })
}

var vaultItself = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^[^/]*(vault|root|repo)(/|$)`)
})

var gitCommand = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bgit (add|commit|mv|pull|status)\b`)
})

func (t contextText) expectsGit() bool { return gitCommand().MatchString(t.contract) }
