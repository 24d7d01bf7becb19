package evaluator

import (
	"io"
	"math"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// scan reports the runs of words in a file. Any other entry has none.
func scan(entry tree.Entry, words int, found func(prose.Run)) error {
	_, err := scanUpTo(math.MaxInt64, entry, words, found)
	return err
}

func scanUpTo(limit int64, entry tree.Entry, words int, found func(prose.Run)) (whole bool, err error) {
	if entry.Kind != tree.File {
		return true, nil
	}
	file, err := entry.Open()
	if err != nil {
		return false, err
	}
	defer file.Close()
	limited := &io.LimitedReader{R: file, N: limit}
	err = prose.NewScanner(words, found).ScanFile(limited)
	return limited.N > 0, err
}

// oversized lists the files whose text was not all taken in.
type oversized []string

// index is scan for a caller that keeps the runs, and so has a limit.
func (o *oversized) index(name string, entry tree.Entry, words int, found func(prose.Run)) error {
	whole, err := scanUpTo(tree.MaxText+1, entry, words, found)
	if !whole {
		*o = append(*o, name)
	}
	return err
}
