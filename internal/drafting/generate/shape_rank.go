package generate

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// rank says how likely an owner is to ask for everyday work in a folder. The lowest is the likeliest.
type rank int

const (
	// general is a folder that, by its name, takes notes on anything.
	general rank = iota
	ordinary
	// promised is an ordinary folder that only the contract knows of.
	promised
	// vaultRoot and spare are for a vault with no ordinary folder. They are safer than one that may have its own rules.
	vaultRoot
	spare
	// special is for notes of one kind, such as a journal, which a contract may guard where the policy does not.
	special
	notForNotes
)

// These are compared with the words of a folder's path, with or without a final s.
var (
	generalWords = strings.Fields(`note project area resource reference concept topic active evergreen permanent
		zettel zettelkasten page garden knowledge`)
	inboxWords   = strings.Fields("inbox capture unsorted unfiled fleeting")
	specialWords = strings.Fields(`archive archived raw source clipping processed daily weekly monthly journal diary log
		calendar people person contact meeting private personal secret public published ready release draft
		doc example meta metadata system framework output export memory memories session trash`)
	notForNotesWords = strings.Fields(`attachment asset image img media file template tool script bin hook skill
		agent command src lib test config build dist graph bases canvas excalidraw tmp`)
)

func rankByName(folder string) rank {
	switch {
	case hasWord(folder, notForNotesWords):
		return notForNotes
	case hasWord(folder, specialWords), hasWord(folder, inboxWords):
		return special
	case hasWord(folder[strings.LastIndex(folder, "/")+1:], generalWords):
		return general
	}
	return ordinary
}

func (s Shape) rank(folder string) rank {
	switch {
	case folder == ".":
		return vaultRoot
	case folder == spareFolder && !slices.Contains(s.Folders, folder):
		return spare
	case s.promised[folder]:
		return max(promised, rankByName(folder))
	}
	return rankByName(folder)
}

// byRank sorts folders with the likeliest first. Those that are as likely as each other keep their order.
func (s Shape) byRank(folders []string) []string {
	ranks := map[string]rank{}
	for _, folder := range folders {
		ranks[folder] = s.rank(folder)
	}
	slices.SortStableFunc(folders, func(a, b string) int { return cmp.Compare(ranks[a], ranks[b]) })
	return folders
}

func hasWord(folder string, words []string) bool {
	isNoLetter := func(r rune) bool { return !unicode.IsLetter(r) }
	return slices.ContainsFunc(strings.FieldsFunc(strings.ToLower(folder), isNoLetter), func(word string) bool {
		return slices.Contains(words, word) || slices.Contains(words, strings.TrimSuffix(word, "s"))
	})
}
