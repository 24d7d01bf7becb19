package noteview

// All of these are in bytes of a note's text.
const (
	// Fewer bytes than shortestFold are not worth a click.
	shortestFold = 500
	// This much is shown of the start of a new note, and of a removed passage.
	openingBytes        = 2500
	removedOpeningBytes = 1000
)

// A stretch is lines that follow each other, and that are all shown or all folded away.
type stretch struct {
	lines    []line
	isFolded bool
}

// fold leaves in sight what differs, and enough around it to tell where it is.
func fold(lines []line, isNew bool) []stretch {
	shown := make([]bool, len(lines))
	showDifferences(lines, shown)
	if isNew {
		showOpening(lines, shown)
	}
	var stretches []stretch
	for start := 0; start < len(lines); {
		end := start + 1
		for end < len(lines) && shown[end] == shown[start] && lines[end].state == lines[start].state {
			end++
		}
		run := lines[start:end]
		stretches = append(stretches, stretch{lines: run, isFolded: !shown[start] && sizeOf(run) >= shortestFold})
		start = end
	}
	return stretches
}

// showDifferences shows with each difference its neighbours, the heading above it, and its table's header.
func showDifferences(lines []line, shown []bool) {
	heading := -1
	header := -1
	removedBytes := 0
	for i, l := range lines {
		switch {
		case l.form.isHeading():
			heading = i
			header = -1
		case l.form == headerRow:
			header = i
		case l.form != tableRow:
			header = -1
		}
		if l.state != removed {
			removedBytes = 0
		}
		if l.state == unchanged || removedBytes > removedOpeningBytes {
			continue
		}
		if l.state == removed {
			removedBytes += l.size()
		}
		for _, near := range []int{heading, header, i - 1, i, i + 1} {
			if near >= 0 && near < len(lines) {
				shown[near] = true
			}
		}
	}
}

func showOpening(lines []line, shown []bool) {
	size := 0
	for i, l := range lines {
		if size > openingBytes {
			return
		}
		shown[i] = true
		size += l.size()
	}
}

func sizeOf(lines []line) int {
	size := 0
	for _, l := range lines {
		size += l.size()
	}
	return size
}
