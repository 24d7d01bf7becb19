package schemas

// Contract is the file that holds a vault's rules.
const Contract = "AGENTS.md"
