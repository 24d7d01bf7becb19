// An OpenCode plugin that holds the CLI to the turn's settings, and adds to its event
// stream what that lacks: calls still running, sub-agents, retries, usage and the model served.
// It is loaded last, so the vault's own plugins have had their say on a call before it sees one.

import { meter } from "./meter.js"

const mostRetries = 2
const longestWait = 60_000
// These are the CLI's own agents, to which a vault may give another model.
const builtInAgents = ["compaction", "summary", "title"]

const emit = (type, fields, then) =>
  process.stdout.write(JSON.stringify({ type: "migrate_" + type, timestamp: Date.now(), ...fields }) + "\n", then)

// stop never settles, so the hook that waits for it lets nothing more happen.
const stop = (name, message) =>
  new Promise(() => emit("stop", { error: { name, data: { message } } }, () => process.exit(1)))

// watchRequests changes no request and no response. It returns a getter for the last HTTP error.
// latestRequests holds each session's latest request: the agent that makes it, and the model's prices.
function watchRequests(latestRequests) {
  const realFetch = globalThis.fetch
  let httpError
  let requests = 0
  globalThis.fetch = Object.assign(async (input, init) => {
    const headers = new Headers(init?.headers)
    const session = headers.get("x-opencode-session-id")
    if (!session) return realFetch(input, init)
    const { agent, prices } = latestRequests.get(session) ?? {}
    const forMainAgent = !headers.has("x-opencode-parent-session-id") && !builtInAgents.includes(agent)
    const request = ++requests
    httpError = undefined
    const response = await realFetch(input, init)
    if (!response.ok) {
      httpError = { statusCode: response.status, responseBody: await response.clone().text() }
      return response
    }
    const onModel = (model) => forMainAgent && emit("model", { model })
    const onUsage = (part) => emit("usage", { request, part })
    // The CLI reports a stream that breaks off.
    meter(response.clone(), prices, { onModel, onUsage }).catch(() => {})
    return response
  }, realFetch)
  return () => httpError
}

// The last rule that matches wins.
function deny(owner, tools) {
  const rules = Object.entries(owner.permission ?? {}).filter(([tool]) => !tools.includes(tool))
  owner.permission = Object.fromEntries([...rules, ...tools.map((tool) => [tool, "deny"])])
}

// With its settings read from a mirror, the CLI no longer looks in the vault for instructions.
// This finds them as it would.
function instructions(vault, listed = []) {
  const options = { cwd: vault, absolute: true, dot: true, followSymlinks: true }
  const find = (pattern) => [...new Bun.Glob(pattern).scanSync(options)]
  const isOutsideVault = (entry) => /^(https?:|~?\/)/.test(entry)
  const contract = ["AGENTS.md", "CLAUDE.md", "CONTEXT.md"].map(find).find((files) => files.length) ?? []
  return [...contract, ...listed.flatMap((entry) => (isOutsideVault(entry) ? entry : find(entry)))]
}

// The CLI would carry on without a guard that does not load.
async function requirePlugins(config) {
  const local = config.plugin.flat().filter((spec) => String(spec).startsWith("file:"))
  for (const spec of local) {
    try {
      await import(spec)
    } catch (error) {
      const advice = "put the packages that it needs in .opencode/node_modules"
      await stop("SetUp", `a plugin of the vault's did not load (${error.message}); ${advice}`)
    }
  }
}

// The CLI would report no more than an unexpected error.
async function requireModel(client, { providerID, modelID }) {
  const { providers } = (await client.config.providers()).data
  const provider = providers.find(({ id }) => id === providerID)
  if (!provider?.models[modelID]) await stop("NoModel", `${providerID}/${modelID}`)
}

async function requireServers(client) {
  const servers = (await client.mcp.status()).data ?? {}
  for (const [name, { status }] of Object.entries(servers)) {
    if (status === "failed") {
      await stop("SetUp", `the vault's MCP server "${name}" did not start; repair it or take it out of opencode.json`)
    }
  }
}

// The CLI would silently run at its default.
async function requireEffort(model, effort) {
  const efforts = Object.keys(model.variants ?? {})
  if (!effort || efforts.includes(effort)) return
  const advice = efforts.length ? "use one of " + efforts.join(", ") : "leave out --effort"
  await stop("SetUp", `${model.id} has no reasoning effort "${effort}"; ${advice}`)
}

// reportRetry also ends the CLI if it has tried too often, or would wait too long.
function reportRetry(status, httpError) {
  const giveUp = status.attempt > mostRetries || status.next > Date.now() + longestWait
  const error = { name: "APIError", data: { message: status.message, ...httpError } }
  emit("retry", { error }, () => {
    if (giveUp) process.exit(1)
  })
}

// The CLI words the date as "Wed Jan 02 2030".
const withDate = (text, date) => text.replace(/(?<=Today's date: ).*/, new Date(date + "T12:00").toDateString())

const hasEnded = (part) => part.type === "step-finish" || part.time?.end || part.state?.time?.end

export const Observe = async ({ client, project, directory, worktree }, { denied = [], closing, date, expires }) => {
  if (worktree !== directory) {
    const advice = "install git, which it needs to find the vault's edge"
    await stop("SetUp", `it would load skills from above the vault; ${advice}`)
  }
  // The repository only marks the edge, so the model is not told of one.
  delete project.vcs
  const latestRequests = new Map()
  const lastHTTPError = watchRequests(latestRequests)
  const subagents = new Set()
  let shell

  return {
    async config(config) {
      shell = config.shell ?? process.env.SHELL
      config.instructions = instructions(directory, config.instructions)
      for (const owner of [config, ...Object.values(config.agent ?? {})]) deny(owner, denied)
      await requirePlugins(config)
    },
    async "chat.message"(_, { message }) {
      await requireModel(client, message.model)
      await requireServers(client)
      emit("ready", { shell })
    },
    async "experimental.chat.system.transform"(_, { system }) {
      if (date) system.splice(0, Infinity, ...system.map((text) => withDate(text, date)))
    },
    async "chat.params"({ sessionID, agent, model, message }) {
      latestRequests.set(sessionID, { agent, prices: model.cost })
      if (expires < Date.now()) await stop("Expired", "the login expired during the turn; the next attempt renews it")
      if (!subagents.has(sessionID)) await requireEffort(model, message.model.variant)
    },
    async "tool.execute.before"({ tool, callID }, { args }) {
      if (closing) throw new Error("No tool can be used now. Answer the question from what you know.")
      // Waiting for the write means that no call runs unreported.
      await new Promise((written) => emit("call", { part: { tool, callID, state: { input: args } } }, written))
    },
    async event({ event: { type, properties } }) {
      const { info, part, status } = properties
      if (type === "session.created" && info.parentID) subagents.add(info.id)
      if (type === "message.part.updated" && subagents.has(part.sessionID) && hasEnded(part)) emit("subagent", { part })
      if (type === "session.status" && status.type === "retry") reportRetry(status, lastHTTPError())
    },
  }
}
