package claude

// LongestSocketName is that of the bridge to the sandbox's proxy on Linux. On macOS the proxy's own is shorter.
func (harness) LongestSocketName() int { return len("claude-socks-0123456789abcdef.sock") }
