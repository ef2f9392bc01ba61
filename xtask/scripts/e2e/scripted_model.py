"""A stand-in for a hosted model, which speaks the APIs of Anthropic, OpenAI and Google.

It makes the tool calls of a script, one a turn, then says "Done.". It keeps every request, so that
a check can see exactly what a client sent to its model.
"""

import json
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from uuid import uuid4

Json = dict[str, Any]


@dataclass
class Call:
    """A tool call. `tool` is the end of the name under which the client offers the tool."""

    tool: str
    arguments: Mapping[str, object]


# A step can also be made from the text of the last tool result. With None, the model stops.
Step = Call | Callable[[str], Call | None]


def strings(value: object) -> Iterator[str]:
    """Every string inside a JSON value."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def objects(value: object) -> Iterator[Json]:
    """Every object inside a JSON value."""
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from objects(item)


def tool_results(request: Json) -> list[str]:
    """The text of each tool result in a request, oldest first."""
    results = []
    for part in objects([request.get(key) for key in ("messages", "input", "contents")]):
        if part.get("type") in ("tool_result", "function_call_output"):
            result = part.get("content", part.get("output"))
            blocks = (
                [result] if isinstance(result, str) else [it.get("text") for it in result or []]
            )
            results.append("\n".join(strings(blocks)))
        elif "functionResponse" in part:
            results.append("\n".join(strings(part["functionResponse"]["response"])))
    return results


def offered_name(request: Json, tool: str) -> Json:
    """The fields that name a tool in a call. Codex groups a server's tools in a namespace."""
    groups = [
        (group, group.get("tools") or group.get("functionDeclarations"))
        for group in request["tools"]
    ]
    found = [
        {"name": offered["name"], **({"namespace": group["name"]} if "tools" in group else {})}
        for group, members in groups
        for offered in members or [group]
        if offered.get("name", "").endswith(tool)
    ]
    if found:
        return min(found, key=lambda it: len(it["name"]))
    raise AssertionError(f"the client offered no tool {tool}")


def anthropic(call: Json | None) -> list[Json]:
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{uuid4().hex}", "role": "assistant", "model": "scripted", "usage": usage}
    block: Json = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": "Done."}
    if call:
        block = {
            "type": "tool_use",
            "id": f"toolu_{uuid4().hex}",
            "name": call["name"],
            "input": {},
        }
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call["arguments"])}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    return [
        {"type": "message_start", "message": {"type": "message", "content": [], **message}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def openai(call: Json | None) -> list[Json]:
    text = [{"type": "output_text", "text": "Done."}]
    item: Json = {"type": "message", "role": "assistant", "content": text}
    if call:
        encoded = {"arguments": json.dumps(call["arguments"]), "call_id": f"call_{uuid4().hex}"}
        item = {"type": "function_call", **call, **encoded}
    response = {"id": f"resp_{uuid4().hex}"}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def google(call: Json | None) -> list[Json]:
    part: Json = {"text": "Done."}
    if call:
        part = {"functionCall": {"name": call["name"], "args": call["arguments"]}}
    return [
        {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    ]


def unstreamed(events: list[Json]) -> Json:
    """The one response that the events of Anthropic's or OpenAI's API add up to."""
    if "response" in events[0]:
        return {**events[0]["response"], "output": [events[1]["item"]]}
    block, delta = events[1]["content_block"], events[2]["delta"]
    added = (
        {"text": delta["text"]} if "text" in delta else {"input": json.loads(delta["partial_json"])}
    )
    return {**events[0]["message"], **events[4]["delta"], "content": [block | added]}


APIS = {"/messages": anthropic, "/responses": openai, ":streamGenerateContent": google}


@dataclass
class ScriptedModel:
    steps: list[Step]
    url: str = ""
    requests: list[Json] = field(default_factory=list)
    mistakes: list[AssertionError] = field(default_factory=list)

    def next_call(self, request: Json) -> Json | None:
        # Anthropic's SDK leaves it to the server to remember a thread's earlier turns.
        if request.get("thread", {}).get("type") == "continue":
            last = self.requests[-1]
            request = last | request | {"messages": last["messages"] + request["messages"]}
        self.requests.append(request)
        # A request with no tools is a client's side job, such as naming the conversation.
        if not self.steps or not request.get("tools"):
            return None
        step = self.steps.pop(0)
        try:
            call = step if isinstance(step, Call) else step(tool_results(request)[-1])
            if call is None:
                return None
            return {**offered_name(request, call.tool), "arguments": call.arguments}
        except AssertionError as mistake:
            self.mistakes.append(mistake)
            return None


@contextmanager
def scripted_model(steps: Sequence[Step]) -> Iterator[ScriptedModel]:
    model = ScriptedModel(list(steps))

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            route = self.path.partition("?")[0]
            api = next((api for end, api in APIS.items() if route.endswith(end)), None)
            if api is None:
                self.send_error(404)
                return
            request = json.loads(body)
            events = api(model.next_call(request))
            self.send_response(200)
            if api is not google and not request.get("stream"):
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(json.dumps(unstreamed(events)).encode())
                return
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in events:
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

        def log_message(self, format: str, *args: object) -> None:
            """Stays quiet."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        model.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield model
        finally:
            server.shutdown()
    if model.mistakes:
        raise model.mistakes[0]
