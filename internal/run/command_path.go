package run

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// checkCommand catches a script that is named from here, where the agent will not be.
func (j *gateJob) checkCommand() error {
	programs, _ := shell.Programs(j.spec.Command) // sh will say what is wrong with it.
	// A longer line may make its own script.
	if len(programs) != 1 || strings.ContainsAny(j.spec.Command, ";&|\n") {
		return nil
	}
	program := programs[0]
	for _, before := range j.plan.Before {
		if before[program].Kind != tree.Absent {
			return nil
		}
	}
	absolute, _ := filepath.Abs(program)
	if _, err := os.Stat(absolute); err == nil {
		return fmt.Errorf("--command starts in a copy of the fixture, which has no %s; name it as %s",
			program, shell.Quote(absolute))
	}
	return nil
}
