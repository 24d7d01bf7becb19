// An OpenCode plugin that keeps the CLI from MCP servers that were not allowed, and the agent's shell
// from the credentials. It is loaded first, so its limits stand before any plugin of the vault's runs.

export const Confine = async ({ client }, { servers = [], hidden = [] }) => {
  // Plugins share this client. The user allowed a server as the settings define it, so none may be defined here.
  client.mcp.add = async () => ({ error: { message: "a trial cannot add an MCP server" } })

  return {
    async config(config) {
      const allowed = Object.entries(config.mcp ?? {}).filter(([name]) => servers.includes(name))
      // A later plugin gets a copy, so what it adds is lost.
      Object.defineProperty(config, "mcp", {
        get: () => Object.fromEntries(allowed),
        set() {},
        enumerable: true,
        configurable: false,
      })
    },
    async "shell.env"(_, { env }) {
      for (const name of hidden) env[name] = undefined
    },
  }
}
