// An OpenCode plugin that renews the user's login and sends nothing to any model.
// The CLI has no command for that. It renews inside the provider's fetch, which a
// plugin is first handed just before a request, so this one gets that far and exits.

// Kept across instances: the CLI starts another once its own command is done.
let exit

export const Renew = async ({ client }, { provider }) => {
  const fail = (error) => process.stderr.write(String(error?.message ?? error), () => exit(1))
  const prepareRequest = async () => {
    const { data } = await client.config.providers({ throwOnError: true })
    const model = { providerID: provider, modelID: data.default[provider] }
    const session = await client.session.create({ body: { title: "Login" }, throwOnError: true })
    await client.session.prompt({ path: { id: session.data.id }, body: { model, parts: [] }, throwOnError: true })
    throw new Error("no request was prepared")
  }
  // Where the CLI would exit, it prepares a request instead.
  if (!exit) {
    exit = process.exit.bind(process)
    process.exit = () => void prepareRequest().catch(fail)
  }
  return {
    "chat.params": ({ provider }) =>
      new Promise(() => {
        // The promise never settles, so the real request is never made.
        const renew = async () => provider.options.fetch("data:,", {})
        renew().then(() => exit(0), fail)
      }),
  }
}
