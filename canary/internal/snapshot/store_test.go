package snapshot

import "testing"

// A task that was begun with one release must be graded by the next.
func TestAStoredSnapshotOfVersion1Opens(t *testing.T) {
	stored, hash := Store("testdata").Load()
	note := stored.Find("daily/today.md")
	if hash == "" || len(stored.Files) != 2 || !note.Kept || note.Stamp.Size != 19 || note.Digest == (Digest{}) {
		t.Errorf("got %+v", stored)
	}
}
