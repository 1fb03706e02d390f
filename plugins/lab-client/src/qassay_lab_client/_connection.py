"""Calls the lab's tools by its door for scripts, where a call is one POST of plain JSON.

The MCP SDK would add a second to the start of every script that an agent runs, and to the lab's.
"""

import http.client
import json
import os
import urllib.error
import urllib.request
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from qassay_lab_client._errors import LabError, Refused

URL_VARIABLE = "QASSAY_LAB_URL"
TOKEN_VARIABLE = "QASSAY_LAB_TOKEN"
ADDRESS_FILE = "lab.json"
MAX_REQUEST_BYTES = 4 * 2**20

# The lab is on this machine, so its token must never go by way of a proxy.
_OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass(frozen=True)
class Connection:
    url: str
    token: str = field(repr=False)

    def __post_init__(self) -> None:
        if not self.url.lower().startswith(("http://", "https://")):
            raise LabError(f"A lab's address is like http://127.0.0.1:8000/mcp, not {self.url!r}.")

    @classmethod
    def find(cls, folder: str | Path | None) -> "Connection":
        if folder is None and os.environ.get(URL_VARIABLE):
            return cls(os.environ[URL_VARIABLE], os.environ.get(TOKEN_VARIABLE, ""))
        file = Path(folder or ".", ADDRESS_FILE)
        if not file.is_file():
            raise LabError(
                f"No lab is open: there is no {file}, and {URL_VARIABLE} is not in use. Start one "
                "with `qassay serve TASK --http`, and give connect() the work folder that it names."
            )
        try:
            address = json.loads(file.read_bytes())
            return cls(str(address["url"]), str(address["token"]))
        except (OSError, ValueError, TypeError, KeyError, RecursionError) as error:
            raise LabError(f"{file} does not hold a lab's address: {error!r}") from None

    def tools(self) -> list[dict[str, Any]]:
        return list(self._post("tools", {}, None))

    def call(self, tool: str, arguments: dict[str, Any], timeout_s: float | None) -> dict[str, Any]:
        result = self._post("call", {"tool": tool, "arguments": arguments}, timeout_s)
        if "refused" in result:
            raise Refused(result["refused"])
        return dict(result["reply"])

    def _post(self, path: str, message: dict[str, Any], timeout_s: float | None) -> Any:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        body = json.dumps(message, default=_plain).encode()
        if len(body) > MAX_REQUEST_BYTES:  # the lab would hang up before it could be heard
            raise Refused("A request may be 4 MiB. Send a large answer as a file.")
        try:
            request = urllib.request.Request(f"{self.url.rstrip('/')}/{path}", body, headers)
            with _OPENER.open(request, timeout=timeout_s) as response:
                return json.load(response)
        except urllib.error.HTTPError as error:
            with error:
                reason = error.read(500).decode(errors="replace")
            raise Refused(f"HTTP {error.code}: {reason}") from None
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise LabError(f"The lab at {self.url} did not answer: {error}") from None


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, range):
        return list(value)
    raise TypeError(f"A {type(value).__name__} cannot be sent to the lab.")
