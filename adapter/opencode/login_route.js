// An OpenCode plugin that gives a turn its provider's settings. They come in a variable, since they can hold a key.

const isObject = (value) => value !== null && typeof value === "object" && !Array.isArray(value)

function merge(lower, upper) {
  if (!isObject(lower) || !isObject(upper)) return upper ?? lower
  const merged = { ...lower }
  for (const [name, value] of Object.entries(upper)) merged[name] = merge(lower[name], value)
  return merged
}

export const Route = async () => ({
  async config(config) {
    if (!process.env.OPENCODE_ROUTE) return
    const { provider, layers, ownEndpoint } = JSON.parse(process.env.OPENCODE_ROUTE)
    if (ownEndpoint) {
      // Nothing in the vault may replace an arm's own endpoint, or send it a key.
      const settings = config.provider?.[provider] ?? {}
      for (const name of ["baseURL", "apiKey", "headers"]) delete settings.options?.[name]
      for (const model of Object.values(settings.models ?? {})) {
        delete model.provider
        delete model.headers
      }
      delete config.enabled_providers
      delete config.disabled_providers
    } else {
      config.provider ??= {}
      config.provider[provider] = [config.provider[provider], ...layers].reduce(merge)
    }
  },
})
