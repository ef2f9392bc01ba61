// Written by Ziggurat, which replaces it on each install.
// It runs the commands in ziggurat.json, beside it, as Claude Code runs hooks.
import { execFile } from "node:child_process"
import { randomUUID } from "node:crypto"
import { readFileSync } from "node:fs"
import { isMainThread } from "node:worker_threads"

const SETTINGS = new URL("ziggurat.json", import.meta.url)
const STOPPABLE = ["UserPromptSubmit", "PreToolUse"]
const SHELL =
  process.platform === "win32"
    ? ["powershell.exe", "-NoProfile", "-NonInteractive", "-Command"]
    : ["/bin/sh", "-c"]

// A guard that cannot run stops the prompt. Any other hook only says so.
function failure(command, problem) {
  const reason = `Ziggurat's hook could not run: ${problem}`
  return /--guard(?!=warn)/.test(command) ? { decision: "block", reason } : { systemMessage: reason }
}

function run({ command, timeout = 60 }, event) {
  const [shell, ...flags] = SHELL
  const options = { timeout: timeout * 1000, killSignal: "SIGKILL", windowsHide: true }
  return new Promise((resolve, reject) => {
    const child = execFile(shell, [...flags, command], options, (error, output, errors) =>
      error ? reject(new Error(errors.trim() || "it did not finish")) : resolve(output),
    )
    child.stdin.on("error", () => {}).end(JSON.stringify(event))
  })
    .then((output) => JSON.parse(output))
    .catch((error) => failure(command, error.message))
}

async function answers(event) {
  let text = "--guard" // A file that cannot be read may name one.
  try {
    text = readFileSync(SETTINGS, "utf8")
    const hooks = (JSON.parse(text).hooks?.[event.hook_event_name] ?? []).flatMap((it) => it.hooks)
    const wanted = hooks.filter((it) => !event.only_for_guard || it.command.includes("--guard"))
    return await Promise.all(wanted.map((hook) => run(hook, event)))
  } catch (error) {
    return [failure(text, `${SETTINGS}: ${error.message}`)]
  }
}

function typed(parts) {
  const texts = parts.filter((it) => !it.synthetic).map((it) => it.text ?? it.prompt)
  return texts.filter(Boolean).join("\n")
}

// OpenCode calls every export as a plugin, so this must be the only one.
export const Ziggurat = async ({ client, directory }) => {
  const [created, compacting] = [new Set(), new Set()]
  // For each session that has started here, what is still to be added. A stopped prompt is not saved.
  const unsaved = new Map()
  // Skills and settings are read once, now, so every session answers for what is there.
  const launch = randomUUID()
  await answers({ hook_event_name: "SessionStart", session_id: launch, cwd: directory, only_for_guard: true })

  function show(message) {
    // Only the interactive screen runs plugins in a worker.
    if (isMainThread) console.error(message)
    // It has room for one toast, and shows its own as soon as a prompt is stopped.
    const body = { message, variant: "warning", duration: 15000 }
    setTimeout(() => client.tui.showToast({ body }).catch(() => {}), 500).unref()
  }

  // A subagent has a session of its own.
  async function identify(id) {
    const parent = (await client.session.get({ path: { id } })).data?.parentID
    return parent ? { ...(await identify(parent)), agent_id: id } : { session_id: id }
  }

  async function promptsOf(id, query) {
    const { data } = await client.session.messages({ path: { id }, query })
    return (data ?? []).filter((it) => it.info.role === "user").map((it) => it.parts)
  }

  // Returns the parts to add for the model, or throws to stop the prompt or the tool call.
  async function send(hook_event_name, id, fields) {
    const all = await answers({ hook_event_name, ...(await identify(id)), cwd: directory, ...fields })
    const stop = STOPPABLE.includes(hook_event_name) && all.find((it) => it.decision === "block")
    const lines = [stop && stop.reason, ...all.map((it) => it.systemMessage)].filter(Boolean)
    if (lines.length) show(lines.join("\n"))
    if (stop) throw new Error(stop.reason)
    const texts = all.map((it) => it.hookSpecificOutput?.additionalContext)
    return texts.filter(Boolean).map((text) => ({ text }))
  }

  // A fork copies its parent's parts, so one that no model sees says where it came from.
  async function start(id) {
    const earlier = await promptsOf(id)
    const marks = earlier.flat().map((it) => it.metadata?.ziggurat).filter(Boolean)
    const forked_from = [...new Set(marks)].filter((it) => it !== id)
    const source = !earlier.length ? "startup" : created.has(id) ? "fork" : "resume"
    const parts = await send("SessionStart", id, { source, forked_from, earlier_in_process: [launch] })
    return [...parts, { text: "", ignored: true, metadata: { ziggurat: id } }]
  }

  return {
    async event({ event }) {
      if (event.type === "session.created") created.add(event.properties.info.id)
    },
    async "chat.message"({ sessionID }, { message, parts }) {
      compacting.delete(sessionID)
      const [isSubagent, prompt] = [(await identify(sessionID)).agent_id, typed(parts)]
      if (!unsaved.has(sessionID)) unsaved.set(sessionID, isSubagent ? [] : await start(sessionID))
      const previous_prompt = (await promptsOf(sessionID, { limit: 50 })).map(typed).at(-1)
      const name = isSubagent ? "SubagentStart" : "UserPromptSubmit"
      const recalled = await send(name, sessionID, { prompt, previous_prompt })
      for (const part of [...unsaved.get(sessionID).splice(0), ...recalled]) {
        const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}z` // Parts are sorted by ID.
        parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, ...part })
      }
    },
    // It reads the instruction files again for each request, so a tool call may have changed them.
    async "experimental.chat.messages.transform"(_, { messages }) {
      const id = messages.at(-1)?.info.sessionID
      if (id) await send("UserPromptSubmit", id, { only_for_guard: true })
    },
    async "tool.execute.before"({ sessionID, tool }, { args }) {
      await send("PreToolUse", sessionID, { tool_name: tool, tool_input: args })
    },
    async "tool.execute.after"({ sessionID, tool, args }, result) {
      if (!result) return
      const code = tool === "bash" && result.metadata?.exit
      const error = code ? `Exit code ${code}\n${result.output}` : undefined
      const name = code ? "PostToolUseFailure" : "PostToolUse"
      for (const { text } of await send(name, sessionID, { tool_name: tool, tool_input: args, error })) {
        if (result.content) result.content.push({ type: "text", text }) // From an MCP server.
        else result.output += `\n\n${text}`
      }
    },
    async "experimental.session.compacting"({ sessionID }) {
      compacting.add(sessionID)
    },
    // The next text is the summary. The agent may go on from it with no prompt.
    async "experimental.text.complete"({ sessionID }, summary) {
      if (!compacting.delete(sessionID)) return
      const parts = await send("SessionStart", sessionID, { source: "compact" })
      summary.text = [summary, ...parts].map((it) => it.text).join("\n\n")
    },
  }
}
