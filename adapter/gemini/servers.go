package gemini

import (
	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/internal/tree"
)

func (*harness) Servers(tree.Tree) ([]adapter.Server, error) { return nil, nil }
