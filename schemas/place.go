package schemas

import (
	"strings"

	"github.com/go-json-experiment/json"
)

// Place is a pattern, or one part of the notes that match it: a section or a property.
type Place struct {
	Path     string `json:"path"`
	Heading  string `json:"heading,omitempty"`
	Property string `json:"property,omitempty"`
	// ByHand frees the vault's own scripts from the rule. It is only for whole files, under forbidden_writes or
	// allowed_writes.
	ByHand bool `json:"by_hand,omitzero"`
}

// placeFields is a Place without its methods.
type placeFields Place

// IsPart reports whether the place is less than whole files.
func (p Place) IsPart() bool { return p.Heading != "" || p.Property != "" }

// PartName words the part for a message.
func (p Place) PartName() string {
	if p.Property != "" {
		return "the property " + p.Property
	}
	return "the section " + p.Heading
}

func (p Place) String() string {
	if p.ByHand {
		return p.Path + " by hand"
	}
	if !p.IsPart() {
		return p.Path
	}
	return p.PartName() + " of " + p.Path
}

// MarshalJSON writes a plain pattern as a string, which is how stored runs have hashed it.
func (p Place) MarshalJSON() ([]byte, error) {
	if !p.IsPart() && !p.ByHand {
		return json.Marshal(p.Path)
	}
	return json.Marshal(placeFields(p))
}

// UnmarshalJSON reads a pattern or an object.
func (p *Place) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &p.Path)
	}
	return json.Unmarshal(data, (*placeFields)(p))
}

// Places is the value of a key that takes them. As among patterns, a later one that starts with ! is an exception.
type Places []Place

// Patterns makes a place of each pattern.
func Patterns(patterns ...string) Places {
	places := make(Places, len(patterns))
	for i, pattern := range patterns {
		places[i].Path = pattern
	}
	return places
}

// Paths lists the pattern of every place, whole or part.
func (places Places) Paths() []string {
	var patterns []string
	for _, place := range places {
		patterns = append(patterns, place.Path)
	}
	return patterns
}

// Files lists the patterns that stand for whole files.
func (places Places) Files() []string {
	var patterns []string
	for _, place := range places {
		if !place.IsPart() {
			patterns = append(patterns, place.Path)
		}
	}
	return patterns
}

// Part is a section or a property, with the patterns of the notes in which it counts: its own, and their exceptions.
type Part struct {
	Place
	Notes []string
}

// Parts lists the places that are less than whole files.
func (places Places) Parts() []Part {
	var parts []Part
	for _, place := range places {
		if !strings.HasPrefix(place.Path, "!") {
			if place.IsPart() {
				parts = append(parts, Part{Place: place, Notes: []string{place.Path}})
			}
			continue
		}
		for i, earlier := range parts {
			samePart := place.Heading == earlier.Heading && place.Property == earlier.Property
			if samePart || !place.IsPart() {
				parts[i].Notes = append(earlier.Notes, place.Path)
			}
		}
	}
	return parts
}
