"""Conversations in each real Python framework, set up as the docs show, with a scripted model."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import agents
import anthropic
import langchain.agents
import openai
from langchain_anthropic import ChatAnthropic
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from ziggurat import Vault, openai_agents
from ziggurat.anthropic import AsyncMemoryTool, MemoryTool
from ziggurat.langchain import MemoryMiddleware, system_message, tools

from .scripted_model import Call, Step

OWN = "You keep the garden."


@dataclass
class Framework:
    name: str
    converse: Callable[[Vault, str, str], object]  # With the model's address, and the prompt.
    has_files: bool = False

    def save(self, name: str, text: str) -> Call:
        if self.has_files:
            path = f"/memories/{name}.md"
            return Call("memory", {"command": "create", "path": path, "file_text": text})
        return Call("submit_note", {"title": name, "text": text})

    def look(self, *names: str) -> list[Step]:
        """Every way in which its model can look for these."""
        if not self.has_files:
            searches = [Call("search_context", {"query": name}) for name in names]
            return [Call("list_context", {}), *searches]

        def first_file(listing: str) -> Call:
            paths = [line.split("\t")[1] for line in listing.splitlines()[1:]]
            return Call("memory", {"command": "view", "path": [*paths, "/memories"][0]})

        return [Call("memory", {"command": "view", "path": "/memories"}), first_file]


def request(prompt: str) -> dict[str, Any]:
    messages = [{"role": "user", "content": prompt}]
    return {"model": "scripted", "max_tokens": 100, "system": OWN, "messages": messages}


def anthropic_sync(vault: Vault, url: str, prompt: str) -> object:
    messages = anthropic.Anthropic(base_url=url, api_key="unused").beta.messages
    return messages.tool_runner(tools=[MemoryTool(vault)], **request(prompt)).until_done()


async def anthropic_async(vault: Vault, url: str, prompt: str) -> object:
    async with anthropic.AsyncAnthropic(base_url=url, api_key="unused") as client:
        runner = client.beta.messages.tool_runner(tools=[AsyncMemoryTool(vault)], **request(prompt))
        return await runner.until_done()


def chat_model(url: str) -> ChatAnthropic:
    return ChatAnthropic.model_validate({"model": "scripted", "base_url": url, "api_key": "unused"})


def langchain_agent(vault: Vault, url: str) -> Any:
    middleware = [MemoryMiddleware(vault)]
    return langchain.agents.create_agent(chat_model(url), system_prompt=OWN, middleware=middleware)


def langgraph_graph(vault: Vault, url: str) -> Any:
    def call_model(state: MessagesState) -> dict[str, object]:
        messages = [system_message(vault, state["messages"], OWN), *state["messages"]]
        return {"messages": [chat_model(url).bind_tools(tools(vault)).invoke(messages)]}

    graph = StateGraph(MessagesState).add_node(call_model).add_node(ToolNode(tools(vault)))
    graph.add_edge(START, "call_model").add_edge("tools", "call_model")
    return graph.add_conditional_edges("call_model", tools_condition).compile()


async def openai_agent(vault: Vault, url: str, prompt: str) -> object:
    agents.set_tracing_disabled(True)
    async with openai.AsyncOpenAI(base_url=url, api_key="unused") as client:
        agent = agents.Agent[None](
            "gardener",
            model=agents.OpenAIResponsesModel("scripted", client),
            instructions=openai_agents.instructions(vault, OWN),
            tools=openai_agents.tools(vault),
        )
        parts: Any = [{"role": "user", "content": [{"type": "input_text", "text": prompt}]}]
        return await agents.Runner.run(agent, parts if "?" in prompt else prompt)


def said(prompt: str) -> dict[str, object]:
    return {"messages": [("user", prompt)]}


FRAMEWORKS = (
    Framework("Anthropic", anthropic_sync, has_files=True),
    Framework("Anthropic async", lambda *it: asyncio.run(anthropic_async(*it)), has_files=True),
    Framework("LangChain", lambda vault, url, it: langchain_agent(vault, url).invoke(said(it))),
    Framework(
        "LangChain async",
        lambda vault, url, it: asyncio.run(langchain_agent(vault, url).ainvoke(said(it))),
    ),
    Framework("LangGraph", lambda vault, url, it: langgraph_graph(vault, url).invoke(said(it))),
    Framework("OpenAI Agents", lambda *it: asyncio.run(openai_agent(*it))),
)
