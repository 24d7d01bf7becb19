// Package realcli tests migrate with the real agent CLIs and a scripted model
// server. It tests no real model or provider.
//
// The tests have the build tag realcli. Run them with .ci/realcli, which installs
// the pinned CLIs, builds migrate and leaves loopback as the only network.
package realcli
