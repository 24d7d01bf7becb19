//go:build !linux

package process

// Only Linux hands a program its orphans.

func adoptOrphans() {}

func waitForOrphans() {}
