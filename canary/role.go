package canary

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"github.com/vaultgate/migrate/internal/text/textfile"
	"github.com/vaultgate/migrate/internal/vault/glob"
)

// This file tells the guard the role of a task that `begin` opened. The agent's app may have been started long before,
// so no variable can carry it, and the guard has no time to replay the ledger.

// A roleNotice stands for one vault's open task.
type roleNotice struct {
	Role string `json:"role"`
	// The notice holds only while the ledger has this size, so it cannot outlive its task, even after a kill.
	Ledger     string `json:"ledger"`
	LedgerSize int64  `json:"ledger_size"`
}

// noticeDir depends on the home folder alone, since the guard knows no --dir and an app may lack XDG_STATE_HOME.
func noticeDir() string {
	home, _ := os.UserHomeDir()
	return filepath.Join(home, ".local", "state", "migrate", "roles")
}

func noticeFile(vault string) string {
	if resolved, err := filepath.EvalSymlinks(vault); err == nil {
		vault = resolved
	}
	return filepath.Join(noticeDir(), fmt.Sprintf("%x.json", sha256.Sum256([]byte(glob.Fold(vault)))))
}

// readNotice gives an empty notice where there is none.
func readNotice(vault string) (notice roleNotice) {
	if filepath.IsAbs(noticeDir()) { // With no home folder it would be looked for in the agent's own.
		data, _ := textfile.Bytes(noticeFile(vault), 1)
		_ = json.Unmarshal(data, &notice)
	}
	return notice
}

// OpenRole gives the role of the task that `begin` has opened in a vault, or nothing. It waits for no lock.
func OpenRole(vault string) string {
	notice := readNotice(vault)
	info, err := os.Stat(notice.Ledger)
	if err != nil || info.Size() != notice.LedgerSize {
		return ""
	}
	return notice.Role
}

// RoleFolders lists the folders on whose files [OpenRole] depends.
func RoleFolders(vault string) []string {
	folders := []string{noticeDir(), DefaultDir()}
	if ledger := readNotice(vault).Ledger; ledger != "" {
		folders = append(folders, filepath.Dir(ledger))
	}
	return folders
}

// postRole follows each new entry. A task that a command or a session's hook opened gets no notice: its role is in its
// CLI's environment, and so ends with it and reaches no other session.
// A notice that cannot be written does not undo the entry. [Canary.GuardKnowsRole] then says so.
func (c *Canary) postRole() {
	ledger, err := filepath.Abs(c.ledger.path)
	if err != nil || !filepath.IsAbs(noticeDir()) { // There may be no home folder.
		return
	}
	file := noticeFile(c.terms.Vault)
	task := c.begun
	if task == nil || task.Role == "" || task.Wrapped || task.Session != nil || c.decision != "" {
		if readNotice(c.terms.Vault).Ledger == ledger {
			_ = os.Remove(file) // One that stays no longer holds.
		}
		return
	}
	data, err := json.Marshal(roleNotice{Role: task.Role, Ledger: ledger, LedgerSize: c.ledger.size})
	if err == nil && os.MkdirAll(noticeDir(), 0o700) == nil {
		_ = textfile.Replace(file, bytes.NewReader(data))
	}
}

// GuardKnowsRole reports whether the guard will find the role of the task that `begin` has just opened.
func (c *Canary) GuardKnowsRole() bool {
	return c.begun == nil || OpenRole(c.terms.Vault) == c.begun.Role
}
