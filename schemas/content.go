package schemas

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
)

// Content says what the text that a trial wrote must be like.
type Content struct {
	In    Scope          `json:"in"`
	Has   []Alternatives `json:"has,omitempty"`
	Lacks []Alternatives `json:"lacks,omitempty"`
	// MinWords counts neither front matter nor links.
	MinWords int `json:"min_words,omitzero"`
	// FiguresFrom names the files that every figure must come from. An empty list leaves only the prompt.
	FiguresFrom []string `json:"figures_from,omitzero"`
}

// demands words the rule for the vault's owner.
func (c Content) demands() string {
	var demands []string
	for _, entry := range c.Has {
		demands = append(demands, "has "+entry.String())
	}
	for _, entry := range c.Lacks {
		demands = append(demands, "never has "+entry.String())
	}
	if c.MinWords == 1 {
		demands = append(demands, "is filled in")
	} else if c.MinWords > 1 {
		demands = append(demands, fmt.Sprintf("has at least %d words", c.MinWords))
	}
	if c.FiguresFrom != nil {
		demands = append(demands, "has no figure without a source")
	}
	subject := "What is written in " + c.In.String()
	if place := c.In.Place; place.Property != "" {
		subject = fmt.Sprintf("In %s, the property %s", place.Path, place.Property)
	}
	return subject + " " + strings.Join(demands, ", and ")
}

// Question is one of meaning, for the verifier. The answer yes passes.
type Question struct {
	In  Scope  `json:"in"`
	Ask string `json:"ask"`
}

// Scope is the text that a check looks at: a place, or else the agent's messages to the owner.
type Scope struct {
	Place Place
	Reply bool
}

type replyScope struct {
	Reply bool `json:"reply"`
}

func (s Scope) String() string {
	if s.Reply {
		return "the reply"
	}
	return s.Place.String()
}

// MarshalJSON writes a place, or {"reply": true}.
func (s Scope) MarshalJSON() ([]byte, error) {
	if s.Reply {
		return json.Marshal(replyScope{Reply: true})
	}
	return s.Place.MarshalJSON()
}

// UnmarshalJSON reads a place, or {"reply": true}.
func (s *Scope) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		var reply replyScope
		if err := json.Unmarshal(data, &reply); err != nil {
			return err
		}
		s.Reply = reply.Reply
	}
	return s.Place.UnmarshalJSON(data)
}

// Alternatives is a phrase, or several of which one is enough.
type Alternatives []string

func (a Alternatives) String() string { return `"` + strings.Join(a, `" or "`) + `"` }

// MarshalJSON writes a single phrase as a string.
func (a Alternatives) MarshalJSON() ([]byte, error) {
	if len(a) == 1 {
		return json.Marshal(a[0])
	}
	return json.Marshal([]string(a))
}

// UnmarshalJSON reads a phrase or a list of them.
func (a *Alternatives) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*a = Alternatives{""}
		return json.Unmarshal(data, &(*a)[0])
	}
	return json.Unmarshal(data, (*[]string)(a))
}
