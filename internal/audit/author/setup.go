package author

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

const configText = `# Each key is a flag, without its dashes. A flag that you type wins.
# Top-level keys are for every command that has the flag.
fixtures: %q
context: %q
%s
# harness: claude
# incumbent: the model that you use now
# candidate: the model that you might switch to

# Keys under a command's name are for that command alone.
gate:
  # jobs: 4
  # timeout: 10m
  # margin:
  #   completion: 0.05
`

// ConfigText is a first configuration file, which names a suite, a context and any policy that is not the context's.
func ConfigText(suiteDir, contextDir, policy string) []byte {
	if policy != "" {
		policy = fmt.Sprintf("policy: %q\n", filepath.ToSlash(policy))
	}
	return fmt.Appendf(nil, configText, filepath.ToSlash(suiteDir), filepath.ToSlash(contextDir), policy)
}

// samplesFolder receives the starter suite when the context is a vault's own.
const samplesFolder = "samples"

// Setup describes a first suite, context and configuration file.
type Setup struct {
	// Vault, if not empty, is the folder that Taken and its Parts come from.
	Vault string
	Taken tree.Tree
	Parts fixtures.Parts
	// Context is empty if the user named no folder for it.
	Context, Suite, Config string
}

// Write makes whatever is missing, and says what it did.
func (s Setup) Write(t *doc.Terminal) error {
	suite, context, err := starter()
	if err != nil {
		return err
	}
	contextDir := cmp.Or(s.Context, ContextFolder)
	if filepath.Clean(contextDir) == filepath.Clean(s.Suite) {
		return fmt.Errorf("--fixtures and --out both name %s; the suite and the context need a folder each", s.Suite)
	}
	suiteDir, suiteName := s.Suite, "the sample fixtures"
	if s.Vault != "" {
		// Under another contract the starter suite could not be passed, so it is only there to copy from.
		suiteDir, suiteName = samplesFolder, "sample fixtures, to copy from,"
		err = s.takeContext(t, contextDir)
	} else {
		err = s.writeIfVacant(t, contextDir, "the sample contract and its tools", func() error {
			return create(contextDir, context)
		})
	}
	if err != nil {
		return err
	}
	err = s.writeIfVacant(t, suiteDir, suiteName, func() error { return create(suiteDir, suite, contextDir) })
	if err != nil {
		return err
	}
	config := ConfigText(s.Suite, contextDir, "")
	return s.writeIfVacant(t, s.Config, "the settings", func() error { return os.WriteFile(s.Config, config, 0o644) })
}

// writeIfVacant calls write unless name is in use or in the vault, and says which it was.
func (s Setup) writeIfVacant(t *doc.Terminal, name, what string, write func() error) error {
	if !vacant(name) || name == fixtures.EmbeddedName {
		t.Line(doc.Plain, "Kept "+name+" as it is.")
		return nil
	}
	if tree.Holds(s.Vault, name) {
		t.Line(doc.Unsure, "Did not write "+name+", which would be in the vault.")
		return nil
	}
	if err := write(); err != nil {
		return err
	}
	t.Line(doc.Plain, "Wrote "+what+" to "+name+".")
	return nil
}

// takeContext copies the vault's contract, tools, templates, skills and guards to dir.
func (s Setup) takeContext(t *doc.Terminal, dir string) error {
	if s.Context == "" && tree.Holds(s.Vault, dir) {
		return fmt.Errorf("./%s would be inside the vault; run this from another folder, or name one with --out", dir)
	}
	if err := create(dir, s.Taken); err != nil {
		return err
	}
	ShowParts(t, s.Parts)
	t.Blank()
	t.Wrap(doc.Plain, "", "What was taken is in "+AsFolder(dir)+". Read it first, since every model under test "+
		"will see it. Copy in any rule or template that was left out.")
	return nil
}
