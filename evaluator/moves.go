package evaluator

import (
	"github.com/vaultgate/migrate/internal/vault/damage"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// noteMoves pairs the notes that are gone with the new ones that they became, just as the damage check does.
type noteMoves struct{ pairs damage.Moves }

func findMoves(changes []tree.Change) (noteMoves, error) {
	pairs, err := damage.FindMoves(changes)
	return noteMoves{pairs: pairs}, err
}

// ends gives the path that a note had before the trial, and the one that it has now.
func (m noteMoves) ends(name string) (source, target string) { return m.pairs.Ends(name) }
