"""The lab's tools as methods, with records as NumPy arrays."""

import hashlib
import io
import json
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qassay_lab_client._connection import Connection
from qassay_lab_client._errors import JobFailed, LabError


@dataclass(frozen=True, eq=False)
class Record:
    """The raw data of one job. `record["name"]` is one of its arrays."""

    job: str
    arrays: dict[str, NDArray[Any]]
    axes: dict[str, tuple[str, ...]]

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.arrays[name]


class Lab:
    """Made by `connect`."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def tools(self) -> list[dict[str, Any]]:
        """Each tool's `name`, `description` and `inputSchema`, as MCP lists them."""
        return self._connection.tools()

    def relay(
        self, tool: str, arguments: dict[str, Any], *, timeout_s: float | None = None
    ) -> dict[str, Any]:
        """Call a tool for a model. A long reply stays in its file, as with any MCP client."""
        return self._connection.call(tool, arguments, timeout_s)

    def call(self, tool: str, /, **arguments: Any) -> dict[str, Any]:
        """Call any tool by name. Raises `Refused` with the lab's reason."""
        reply = self.relay(tool, arguments)
        return _read(reply["reply_file"], json.loads) if "reply_file" in reply else reply

    def task(self) -> dict[str, Any]:
        """The task's `name`, `text`, `given` inputs and `answer_schema`."""
        return self.call("get_task")

    def spec(self) -> dict[str, Any]:
        return dict(self.call("get_device_spec")["spec"])

    def notebook(self) -> list[dict[str, Any]]:
        return list(self.call("get_lab_notebook")["entries"])

    def note(self, text: str) -> None:
        self.call("add_notebook_entry", text=text)

    def budget(self) -> dict[str, float]:
        """What remains, by resource."""
        return dict(self.call("get_budget")["remaining"])

    def submit(self, action: str, /, **arguments: Any) -> str:
        """Start a job, and return its id at once."""
        return str(self.call(f"run_{action}", **arguments)["job"])

    def result(self, job: str) -> Record:
        """Wait for a job's record. Raises `JobFailed` if there is none."""
        while (reply := self.call("get_job_result", job=job))["status"] == "running":
            pass  # the lab itself waits before it says so
        if reply["status"] == "failed":
            raise JobFailed(f"{job}: {reply['reason']}")
        layout = reply["arrays"]
        if "file" in reply:
            arrays = _read(reply["file"], lambda data: dict(np.load(io.BytesIO(data))))
        else:
            arrays = {
                name: np.array(reply["data"][name], about["dtype"]).reshape(about["shape"])
                for name, about in layout.items()
            }
        return Record(job, arrays, {name: tuple(about["axes"]) for name, about in layout.items()})

    def run(self, action: str, /, **arguments: Any) -> Record:
        """Start a job and wait for its record."""
        return self.result(self.submit(action, **arguments))

    def answer(self, answer: Mapping[str, Any] | str | Path) -> None:
        """Submit the final answer, or name a JSON file in the work folder that holds it.

        The last one accepted counts.
        """
        if isinstance(answer, str | Path):
            self.call("submit_final_answer", answer_file=str(answer))
        else:
            self.call("submit_final_answer", answer=answer)


def connect(folder: str | Path | None = None, *, url: str | None = None, token: str = "") -> Lab:
    """Find the lab by its work folder or its address.

    With neither, use the environment that the lab gives an agent, or else the current folder.
    """
    return Lab(Connection(url, token) if url else Connection.find(folder))


def _read(file: dict[str, Any], decode: Callable[[bytes], dict[str, Any]]) -> dict[str, Any]:
    try:
        data = Path(file["path"]).read_bytes()
    except OSError as error:
        raise LabError(
            f"Cannot read {file['path']}: {error.strerror}. A client must see the lab's work "
            "folder under the same path: see `qassay serve --work-folder`."
        ) from None
    with ThreadPoolExecutor(1) as meanwhile:
        decoded = meanwhile.submit(decode, data)
        if hashlib.sha256(data).hexdigest() != file["sha256"]:
            raise LabError(f"{file['path']} has changed since the lab wrote it. Ask for it again.")
        return decoded.result()
