package run

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/vaultgate/migrate/schemas"
)

// OwnSettings are those that an arm has in place of the run's. An empty one is the run's.
type OwnSettings struct{ Harness, Effort, Endpoint string }

// ArmSpec is what a user asks of one arm.
type ArmSpec struct {
	Model string
	OwnSettings
}

// ParseArm reads MODEL,harness=NAME,effort=LEVEL,endpoint=URL, of which only the model is needed.
// The model's name runs up to the first of those keys, so it may hold commas and equals signs.
// No error quotes the text, since an endpoint may have been written with a password.
func ParseArm(text string) (ArmSpec, error) {
	text = "," + text
	keys := regexp.MustCompile(`,\s*(harness|effort|endpoint)=`).FindAllStringSubmatchIndex(text, -1)
	if len(keys) == 0 {
		return ArmSpec{Model: text[1:]}, nil
	}
	arm := ArmSpec{Model: strings.TrimSpace(strings.TrimPrefix(text[:keys[0][0]], ","))}
	if arm.Model == "" {
		return arm, errors.New("the model comes first, as in MODEL,harness=claude; in a YAML list, put that in quotes")
	}
	settings := map[string]*string{"harness": &arm.Harness, "effort": &arm.Effort, "endpoint": &arm.Endpoint}
	for i, at := range keys {
		end := len(text)
		if i+1 < len(keys) {
			end = keys[i+1][0]
		}
		key := text[at[2]:at[3]]
		value := strings.TrimSpace(text[at[1]:end])
		switch {
		case value == "" || *settings[key] != "":
			return arm, fmt.Errorf("give %s= once, with a value", key)
		case strings.Contains(value, ","):
			return arm, fmt.Errorf("only harness=, effort= and endpoint= can follow the value of %s=", key)
		}
		*settings[key] = value
	}
	arm.Endpoint = strings.TrimRight(arm.Endpoint, "/")
	return arm, checkEndpoint(arm.Endpoint)
}

// checkEndpoint refuses the parts of an address that can hold a credential, since a run stores and shows it.
func checkEndpoint(endpoint string) error {
	if endpoint == "" {
		return nil
	}
	address, err := url.Parse(endpoint)
	switch {
	case strings.ContainsAny(endpoint, "@?#"):
		return errors.New("an endpoint is stored and shown, so it cannot hold a user, a password or a query; " +
			"put its key in the CLI's own variable, and name that with --env")
	case err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https":
		return errors.New("endpoint= takes a base URL, such as http://localhost:11434/v1")
	}
	return nil
}

// String is the arm as a user would write it.
func (a ArmSpec) String() string {
	text := a.Model
	for _, setting := range [][2]string{{"harness", a.Harness}, {"effort", a.Effort}, {"endpoint", a.Endpoint}} {
		if setting[1] != "" {
			text += "," + setting[0] + "=" + setting[1]
		}
	}
	return text
}

func (a ArmSpec) named(name string) schemas.Arm {
	return schemas.Arm{Name: name, Model: a.Model, Harness: a.Harness, Effort: a.Effort, Endpoint: a.Endpoint}
}

func specOf(arm schemas.Arm) ArmSpec {
	own := OwnSettings{Harness: arm.Harness, Effort: arm.Effort, Endpoint: arm.Endpoint}
	return ArmSpec{Model: arm.Model, OwnSettings: own}
}

// SetIncumbent gives the spec its incumbent.
func (s *Spec) SetIncumbent(arm ArmSpec) {
	s.Incumbent = arm.Model
	s.IncumbentOwn = arm.OwnSettings
}

// SetCandidate gives the spec its candidate.
func (s *Spec) SetCandidate(arm ArmSpec) {
	s.Candidate = arm.Model
	s.CandidateOwn = arm.OwnSettings
}

func (s *Spec) incumbentArm() ArmSpec {
	return ArmSpec{Model: s.Incumbent, OwnSettings: s.IncumbentOwn}
}

func (s *Spec) candidateArm() ArmSpec {
	return ArmSpec{Model: s.Candidate, OwnSettings: s.CandidateOwn}
}

func (s *Spec) arms() []schemas.Arm {
	incumbent := cmp.Or(s.storedArm, s.incumbentArm().named(schemas.Incumbent))
	return []schemas.Arm{incumbent, s.candidateArm().named(schemas.Candidate)}
}

// resolved fills in the run's settings where the arm has none of its own.
func (s *Spec) resolved(arm ArmSpec) ArmSpec {
	arm.Harness = cmp.Or(arm.Harness, s.Harness)
	arm.Effort = cmp.Or(arm.Effort, s.Effort)
	return arm
}

// HasIdenticalArms reports whether both arms would be one model, run anew with the same settings.
func (s *Spec) HasIdenticalArms() bool {
	return s.storedArm.StoredIn == "" && s.resolved(s.incumbentArm()) == s.resolved(s.candidateArm())
}

func (s *Spec) refuseIdenticalArms() error {
	if !s.HasIdenticalArms() {
		return nil
	}
	return fmt.Errorf("both arms are the same model, %s, with the same settings, so there is nothing to compare.\n"+
		"To check it against its own stored trials, use: migrate gate --recheck RUN", s.Candidate)
}
