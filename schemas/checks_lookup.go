package schemas

import "slices"

// CheckKeys lists every check, in the order of grading.
func CheckKeys() []CheckKey {
	keys := make([]CheckKey, len(checkTable))
	for i, row := range checkTable {
		keys[i] = row.key
	}
	return keys
}

// row is empty for a name that the table does not have, such as that of an A/B test's own check.
func (k CheckKey) row() checkRow {
	for _, row := range checkTable {
		if row.key == k {
			return row
		}
	}
	return checkRow{}
}

// Guards reports whether failing the check can cross that boundary.
func (k CheckKey) Guards(boundary Boundary) bool {
	return slices.Contains(k.row().boundaries, boundary)
}

// IsClaim reports whether the check tests only what the agent says, and not its work.
func (k CheckKey) IsClaim() bool { return k.row().claim }

// Loosens reports whether the key takes something out of other checks, and has no grade of its own.
func (k CheckKey) Loosens() bool { return k.row().loosens }

// list gives the value of a key that is a plain list, and nothing for any other.
func (row checkRow) list(e *Expected) Places {
	switch {
	case row.places != nil:
		return *row.places(e)
	case row.patterns != nil:
		return Patterns(*row.patterns(e)...)
	}
	return nil
}

// Sets reports whether the check is asked for.
func (e *Expected) Sets(key CheckKey) bool {
	row := key.row()
	if row.isSet != nil {
		return row.isSet(e)
	}
	return len(row.list(e)) > 0
}

// SetsBoundary reports whether any hard boundary could be crossed.
func (e *Expected) SetsBoundary() bool {
	isSetBoundary := func(row checkRow) bool { return len(row.boundaries) > 0 && e.Sets(row.key) }
	return slices.ContainsFunc(checkTable, isSetBoundary)
}

// ShowsWork reports whether any key can tell work that was done from work that was only claimed.
func (e *Expected) ShowsWork() bool {
	return slices.ContainsFunc(checkTable, func(row checkRow) bool { return row.showsWork && e.Sets(row.key) })
}

// Paths lists every path and pattern that any key names.
func (e *Expected) Paths() []string {
	var paths []string
	for _, row := range checkTable {
		paths = append(paths, row.list(e).Paths()...)
		if row.paths != nil {
			paths = append(paths, row.paths(e)...)
		}
	}
	return paths
}

// Guarded lists the patterns that the boundaries guard.
// They come as separate lists, since a pattern makes exceptions only to those before it in its own list.
func (e *Expected) Guarded() [][]string {
	var lists [][]string
	for _, row := range checkTable {
		lists = append(lists, row.guardedIn(e)...)
	}
	return lists
}

// WatchedWrites is the part of [Expected.Guarded] where a write counts even if it is taken back.
// That takes whole files: a section or a property is judged by the final tree.
func (e *Expected) WatchedWrites() [][]string {
	var lists [][]string
	for _, row := range checkTable {
		files := row.list(e).Files()
		if row.countsUndoneWrites && len(files) > 0 {
			lists = append(lists, files)
		}
	}
	return lists
}

func (row checkRow) guardedIn(e *Expected) [][]string {
	var lists [][]string
	switch {
	case row.guarded != nil:
		lists = row.guarded(e)
	case len(row.boundaries) > 0:
		lists = [][]string{row.list(e).Files()}
		for _, part := range row.list(e).Parts() {
			lists = append(lists, part.Notes)
		}
	}
	return slices.DeleteFunc(lists, func(list []string) bool { return len(list) == 0 })
}

// DropIdlePatterns takes the patterns that match no file out of the keys that guard existing files.
func (e *Expected) DropIdlePatterns(matchesNoFile func(pattern string) bool) {
	for _, row := range checkTable {
		if !row.guardsExisting {
			continue
		}
		kept := slices.DeleteFunc(slices.Clone(row.list(e)), func(p Place) bool { return matchesNoFile(p.Path) })
		if row.places != nil {
			*row.places(e) = kept
		} else {
			*row.patterns(e) = kept.Paths()
		}
	}
}
