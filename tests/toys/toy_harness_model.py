"""A loopback model for the real agent harnesses, in the wire protocol of each.

    with HarnessModel(physicist) as model:
        ...  # base_url=model.url, with KEY as the provider's key

A script gets what the tools have returned so far, each as text, and gives the next step: a `Use`,
a `Fail`, or words with which to finish. It keeps no state.
"""

import inspect
import json
import shlex
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import attrs
import numpy as np

KEY = "made-up-key-for-the-loopback-harness-model"
FRESH_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS = 300, 700, 50
"""What each reply is billed."""
DELAYS_US = np.geomspace(1, 1500, 60).round(2)


@attrs.frozen
class Use:
    tool: str
    """One of the lab's, or `shell` with a `command`."""
    arguments: dict = attrs.Factory(dict)


@attrs.frozen
class Fail:
    status: int
    """200 is a stream that breaks off."""
    message: str = "scripted failure"
    headers: dict = attrs.Factory(dict)


def print_means(path):
    """Runs in the agent's shell."""
    import json

    import numpy as np

    record = np.load(path)
    print(json.dumps({axis: record[axis].mean(axis=1).tolist() for axis in "iq"}))


def physicist(results):
    """Solves t1-basic: takes a decay curve, has the shell average it, and fits the averages."""
    match [_json_in(text) for text in results[:5]]:
        case []:
            return Use("get_task")
        case [_]:
            return Use("get_lab_notebook")
        case [_, notebook]:
            known = notebook["entries"][0]["values"]
            sweep = {"step": 1, "field": "duration_ns", "values": (1e3 * DELAYS_US).tolist()}
            steps = [known["pi_pulse"], {"kind": "delay", "duration_ns": 0}]
            drive = {"frequency_ghz": known["frequency_ghz"], "shots": 4500}
            return Use("run_sequence", drive | {"steps": steps, "sweeps": [sweep]})
        case [_, _, started]:
            return Use("get_job_result", {"job": started["job"], "wait_s": 30})
        case [_, _, _, done]:
            code = f"{inspect.getsource(print_means)}\nprint_means({done['file']['path']!r})"
            return Use("shell", {"command": shlex.join(["python", "-c", code])})
        case [_, _, started, _, means] if len(results) == 5:
            t1_us = _fitted_t1_us(np.array(means["i"]) + 1j * np.array(means["q"]))
            claim = {"value": t1_us, "uncertainty": 0.02 * t1_us}
            answer = {"t1_us": claim, "jobs": [started["job"]]}
            return Use("submit_final_answer", {"answer": answer})
    return "Done."


def _fitted_t1_us(iq):
    def misfit(t1_us):
        basis = np.stack([np.exp(-DELAYS_US / t1_us), np.ones(len(DELAYS_US))], axis=1)
        return np.linalg.lstsq(basis, iq)[1][0]

    return float(min(np.geomspace(3, 500, 1500), key=misfit))


def _json_in(text):
    """Harnesses put their own words around a result."""
    return json.JSONDecoder().raw_decode(text, text.index("{"))[0]


def _text(content):
    if isinstance(content, str):
        return content
    return "\n".join(part.get("text", "") for part in content)


class Messages:
    """Anthropic's."""

    def results(self, body):
        turns = [turn["content"] for turn in body["messages"] if isinstance(turn["content"], list)]
        parts = [part for turn in turns for part in turn if part["type"] == "tool_result"]
        return [_text(part["content"]) for part in parts]

    def events(self, body, step, number):
        if isinstance(step, Use):
            name, arguments = _offered(step, [tool["name"] for tool in body["tools"]])
            block = {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
        usage = {"input_tokens": FRESH_TOKENS, "cache_read_input_tokens": CACHED_TOKENS}
        message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "content": []}
        message |= {"model": body["model"], "usage": usage | {"output_tokens": 1}}
        stop = {"stop_reason": "tool_use" if isinstance(step, Use) else "end_turn"}
        return [
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": stop, "usage": {"output_tokens": OUTPUT_TOKENS}},
            {"type": "message_stop"},
        ]


class Responses:
    """OpenAI's, as Codex uses it with its current models: every tool is called from JavaScript."""

    def results(self, body):
        items = [item for item in body["input"] if item.get("type") == "custom_tool_call_output"]
        return [_text(item["output"]) for item in items]

    def events(self, body, step, number):
        if isinstance(step, Use):
            item = {"type": "custom_tool_call", "call_id": f"call_{number}", "name": "exec"}
            item["input"] = '// @exec: {"yield_time_ms": 200000}\n' + self._javascript(step)
        else:
            content = [{"type": "output_text", "text": step}]
            item = {"type": "message", "role": "assistant", "content": content}
        usage = {
            "input_tokens": FRESH_TOKENS + CACHED_TOKENS,
            "input_tokens_details": {"cached_tokens": CACHED_TOKENS},
            "output_tokens": OUTPUT_TOKENS,
            "total_tokens": FRESH_TOKENS + CACHED_TOKENS + OUTPUT_TOKENS,
        }
        return [
            {"type": "response.created", "response": {"id": f"resp_{number}", "usage": None}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}},
        ]

    def _javascript(self, step):
        if step.tool == "shell":
            arguments = json.dumps({"cmd": step.arguments["command"], "yield_time_ms": 30000})
            return f"text((await tools.exec_command({arguments})).output)"
        call = f"tools.mcp__lab__{step.tool}({json.dumps(step.arguments)})"
        return f"text((await {call}).structuredContent)"


class ChatCompletions:
    def results(self, body):
        return [_text(turn["content"]) for turn in body["messages"] if turn["role"] == "tool"]

    def events(self, body, step, number):
        delta, reason = {"content": step}, "stop"
        if isinstance(step, Use):
            name, arguments = _offered(step, [tool["function"]["name"] for tool in body["tools"]])
            call = {"index": 0, "id": f"call_{number}", "type": "function"}
            call["function"] = {"name": name, "arguments": json.dumps(arguments)}
            delta, reason = {"tool_calls": [call]}, "tool_calls"
        usage = {
            "prompt_tokens": FRESH_TOKENS + CACHED_TOKENS,
            "prompt_tokens_details": {"cached_tokens": CACHED_TOKENS},
            "completion_tokens": OUTPUT_TOKENS,
        }
        return [
            {"choices": [{"index": 0, "delta": {"role": "assistant"} | delta}]},
            {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]},
            {"choices": [], "usage": usage},
            "[DONE]",
        ]


def _offered(step, names):
    if step.tool == "shell":
        bash = next(name for name in names if name.lower() == "bash")
        return bash, step.arguments | {"description": "Run it"}
    return next(name for name in names if name.endswith(f"_{step.tool}")), step.arguments


PROTOCOLS = {
    "/v1/messages": Messages(),
    "/v1/responses": Responses(),
    "/v1/chat/completions": ChatCompletions(),
}


class HarnessModel(ThreadingHTTPServer):
    def __init__(self, script=lambda results: "Hello."):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = script
        self.refuse = lambda body: None
        """Sees each request before the script does, and may give a `Fail`."""
        self.asked = []
        self.answered = 0

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_POST(self):
        model = self.server
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        model.asked.append(body)
        protocol = PROTOCOLS.get(self.path.partition("?")[0])
        key = self.headers.get("x-api-key") or self.headers.get("authorization", "")[7:]
        if protocol is None:
            step = Fail(404)
        elif key != KEY:
            step = Fail(401, f"Incorrect API key provided: {key}")
        else:
            step = model.refuse(body) or model.script(protocol.results(body))
        if not isinstance(step, Fail):
            model.answered += 1
            self._stream(protocol.events(body, step, len(model.asked)))
        elif step.status == 200:
            self._stream(protocol.events(body, "", len(model.asked))[:1])
        else:
            self._begin(step.status, {"content-type": "application/json"} | step.headers)
            error = {"type": "error", "error": {"type": "api_error", "message": step.message}}
            self.wfile.write(json.dumps(error).encode())

    def _stream(self, events):
        self._begin(200, {"content-type": "text/event-stream"})
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            data = event if isinstance(event, str) else json.dumps(event)
            self.wfile.write(f"{name}data: {data}\n\n".encode())

    def _begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
