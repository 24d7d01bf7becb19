package setup

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/vaultgate/migrate/internal/tree"
)

// ErrLinkLeadsOut means that a file is not part of the vault, although the vault has a name for it.
var ErrLinkLeadsOut = errors.New("it is a link that leads out of the vault")

// VaultFile returns the text of a settings file without any byte order mark, or nothing if there is no such file.
// It follows the links that stay in the vault.
func VaultFile(vault tree.Tree, name string) ([]byte, error) {
	target, err := followLinks(vault, name)
	if err != nil {
		return nil, err
	}
	entry := vault[target]
	if entry.Kind != tree.File && vault[name].Kind != tree.Absent {
		return nil, errors.New("it is neither a file nor a link to one")
	}
	data, err := entry.Bytes()
	return bytes.TrimPrefix(data, []byte("\ufeff")), err
}

// followLinks gives the path that name stands for, with no link left in it.
func followLinks(vault tree.Tree, name string) (string, error) {
	const mostLinks = 40
	reached := "."
	ahead := strings.Split(name, "/")
	for followed := 0; len(ahead) > 0; {
		next := path.Join(reached, ahead[0])
		ahead = ahead[1:]
		entry := vault[next]
		switch {
		case next == "..", path.IsAbs(entry.Target):
			return "", ErrLinkLeadsOut
		case entry.Kind != tree.Link:
			reached = next
		case followed == mostLinks:
			return "", fmt.Errorf("the link %s leads in a circle", next)
		default:
			followed++
			ahead = append(strings.Split(entry.Target, "/"), ahead...)
		}
	}
	return reached, nil
}
