// Reads who answered a request, and what it used, from a provider's stream of events.
// The CLI reports usage only once a reply's calls have ended,
// which is too late for a turn that is killed during one.

// events yields each JSON event of a response.
async function* events(response) {
  const decoder = new TextDecoder()
  let unfinished = ""
  for await (const chunk of response.body) {
    const lines = (unfinished + decoder.decode(chunk, { stream: true })).split("\n")
    unfinished = lines.pop()
    for (const line of lines) {
      const data = /^data: ?(\{.*)/s.exec(line)?.[1]
      if (data) yield JSON.parse(data)
    }
  }
}

// tokensOf takes the counts of OpenAI's two APIs, Anthropic's or Google's, and gives counts that do not overlap.
function tokensOf(usage) {
  const prompt = usage.prompt_tokens ?? usage.input_tokens ?? usage.promptTokenCount ?? 0
  const answer = usage.completion_tokens ?? usage.output_tokens ?? usage.candidatesTokenCount ?? 0
  const promptDetails = usage.prompt_tokens_details ?? usage.input_tokens_details
  const answerDetails = usage.completion_tokens_details ?? usage.output_tokens_details
  const cachedInPrompt = promptDetails?.cached_tokens ?? usage.cachedContentTokenCount ?? 0
  const reasoningInAnswer = answerDetails?.reasoning_tokens ?? 0
  return {
    input: Math.max(prompt - cachedInPrompt, 0),
    output: Math.max(answer - reasoningInAnswer, 0),
    reasoning: usage.thoughtsTokenCount ?? reasoningInAnswer,
    cache: { read: usage.cache_read_input_tokens ?? cachedInPrompt, write: usage.cache_creation_input_tokens ?? 0 },
  }
}

// Prices are in dollars for a million tokens.
function costOf(tokens, prices) {
  const input = tokens.input * (prices?.input ?? 0)
  const output = (tokens.output + tokens.reasoning) * (prices?.output ?? 0)
  const cache = tokens.cache.read * (prices?.cache?.read ?? 0) + tokens.cache.write * (prices?.cache?.write ?? 0)
  return (input + output + cache) / 1e6
}

// meter calls onModel once, and onUsage with the total so far whenever the provider gives one.
export async function meter(response, prices, { onModel, onUsage }) {
  let model
  const usage = {}
  for await (const event of events(response)) {
    const reply = event.message ?? event.response ?? event
    if (!model) {
      model = reply.model || reply.modelVersion
      if (model) onModel(model)
    }
    const counts = Object.entries(reply.usage ?? reply.usageMetadata ?? {}).filter(([, count]) => count !== null)
    if (counts.length === 0) continue
    Object.assign(usage, Object.fromEntries(counts))
    const tokens = tokensOf(usage)
    onUsage({ tokens, cost: costOf(tokens, prices) })
  }
}
