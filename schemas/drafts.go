package schemas

// Drafts records what migrate made from a vault. By it, a later command knows which files a person has edited since,
// and which steps are out of date. Every hash is a SHA-256.
type Drafts struct {
	Version int `json:"version"`
	// Context holds the hash of each file of the context, as it was taken from the vault.
	Context map[string]string `json:"context,omitempty"`
	Policy  DraftedPolicy     `json:"policy,omitzero"`
	Seed    uint64            `json:"seed,omitzero"`
	// GeneratedFrom and WrittenFrom are hashes of what the generator, and the author, last made fixtures from.
	GeneratedFrom string                    `json:"generated_from,omitempty"`
	WrittenFrom   string                    `json:"written_from,omitempty"`
	Fixtures      map[string]DraftedFixture `json:"fixtures,omitempty"`
	// Spent is what has been spent since the last gate began. The next gate counts it.
	Spent Drafting `json:"spent,omitzero"`
}

func (*Drafts) schemaName() string { return "drafts" }

// DraftedPolicy is the policy as it was written.
type DraftedPolicy struct {
	// Hash is empty if there was no rule to write.
	Hash string `json:"hash,omitempty"`
	// From is a hash of the contract and the settings that it was drafted from.
	From string `json:"from,omitempty"`
	// ByModel says that a model read the contract for it.
	ByModel bool `json:"by_model,omitzero"`
}

// DraftedFixture is one fixture as it was written, and how far it has been vetted.
type DraftedFixture struct {
	Hash    string `json:"hash"`
	ByModel bool   `json:"by_model,omitzero"`
	// Vetted is a hash of the task, the rules and the context with which it was last checked.
	// The fields after it hold only while those stay the same.
	Vetted string `json:"vetted,omitempty"`
	// Incumbent is the model that has tried it, and Failed counts the tries that it did not pass.
	Incumbent string `json:"incumbent,omitempty"`
	Failed    int    `json:"failed,omitzero"`
	// Settled says that it needs no further try.
	Settled bool `json:"settled,omitzero"`
	// SetAside is the reason that was written into the fixture, if it was set aside.
	SetAside string `json:"set_aside,omitempty"`
	// Crossed says how the incumbent broke a rule of the policy in a task that did not tempt it to.
	Crossed string `json:"crossed,omitempty"`
}
