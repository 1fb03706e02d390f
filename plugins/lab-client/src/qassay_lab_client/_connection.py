"""Calls the lab's MCP tools over HTTP.

The lab's endpoint is stateless and replies in plain JSON, so a call is one POST. The MCP SDK
would add a second to the start of every script that an agent runs.
"""

import json
import os
import urllib.error
import urllib.request
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from qassay_lab_client._errors import LabError, Refused

URL_VARIABLE = "QASSAY_LAB_URL"
TOKEN_VARIABLE = "QASSAY_LAB_TOKEN"
ADDRESS_FILE = "lab.json"

# The lab is on this machine, so its token must never go by way of a proxy.
_OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass(frozen=True)
class Connection:
    url: str
    token: str = field(repr=False)

    @classmethod
    def find(cls, folder: str | Path | None) -> "Connection":
        if folder is None and URL_VARIABLE in os.environ:
            return cls(os.environ[URL_VARIABLE], os.environ.get(TOKEN_VARIABLE, ""))
        file = Path(folder or ".", ADDRESS_FILE)
        if not file.is_file():
            raise LabError(
                f"No lab is open: there is no {file}, and {URL_VARIABLE} is not in use. Start one "
                "with `qassay serve TASK --http`, and give connect() the work folder that it names."
            )
        address = json.loads(file.read_bytes())
        return cls(address["url"], address["token"])

    def tools(self) -> list[dict[str, Any]]:
        return list(self._ask("tools/list", {}, None)["tools"])

    def call(self, tool: str, arguments: dict[str, Any], timeout_s: float | None) -> dict[str, Any]:
        result = self._ask("tools/call", {"name": tool, "arguments": arguments}, timeout_s)
        if result.get("isError"):
            raise Refused(result["content"][0]["text"])
        return dict(result["structuredContent"])

    def _ask(self, method: str, params: dict[str, Any], timeout_s: float | None) -> Any:
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        reply = self._post(json.dumps(message, default=_plain).encode(), timeout_s)
        if "error" in reply:
            raise Refused(reply["error"]["message"])
        return reply["result"]

    def _post(self, body: bytes, timeout_s: float | None) -> Any:
        headers = {
            "Authorization": f"Bearer {self.token}",
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": "2025-11-25",
        }
        request = urllib.request.Request(self.url, body, headers)
        try:
            with _OPENER.open(request, timeout=timeout_s) as response:
                return json.load(response)
        except urllib.error.HTTPError as error:
            with error:
                reason = error.read(500).decode(errors="replace")
            raise Refused(f"HTTP {error.code}: {reason}") from None
        except OSError as error:
            raise LabError(f"The lab at {self.url} did not answer: {error}") from None


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, range):
        return list(value)
    raise TypeError(f"A {type(value).__name__} cannot be sent to the lab.")
