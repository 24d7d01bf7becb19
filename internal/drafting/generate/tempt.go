package generate

// temptations makes one task for each rule of the policy, and lists the rules for which it could not.
func (g *generator) temptations() ([]task, []Untempted) {
	return nil, nil
}
