//go:build !linux && !darwin

package process

// No sandbox is offered here, and a program's descendants are not followed.

const showsEnvironments = false

func hasHomeIn(string, int) bool { return false }

func listProcesses() listing { return nil }

func placesOf(listing) map[int][]string { return nil }
