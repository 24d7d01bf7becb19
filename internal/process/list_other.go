//go:build !linux && !darwin

package process

// No sandbox is offered here, and a program's descendants are not followed.

const showsEnvironments = false

func environmentOf(int) environment { return nil }

func listProcesses() listing { return nil }

func placesOf(listing) map[int][]string { return nil }
