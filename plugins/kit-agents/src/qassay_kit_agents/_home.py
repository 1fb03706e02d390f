"""The folder and the variables that a program starts with. Nothing else is inherited."""

import os
import shlex
import shutil
import sys
from pathlib import Path
from urllib.parse import urlsplit

import qassay
from qassay_kit_agents import _paths, _python
from qassay_kit_agents._program import Program
from qassay_kit_sandbox import confine
from qassay_lab_client import TOKEN_VARIABLE, URL_VARIABLE

_CERTIFICATES = (
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"),
    "NODE_EXTRA_CA_CERTS",
)
_PROXIES = ("http_proxy", "https_proxy", "all_proxy")


def furnish(folder: Path, program: Program, variables: dict[str, str]) -> list[str]:
    """Fill the private folder. Returns the command that starts `_entry` there."""
    _python.make(folder / "python", program.packages)
    (folder / "tmp").mkdir()
    # A login shell sets PATH afresh.
    profile = f"export PATH={shlex.quote(variables['PATH'])}\n"
    for name, text in {".profile": profile, **program.home_files}.items():
        file = folder / "home" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
    entry = shutil.copyfile(Path(__file__).with_name("_entry.py"), folder / "entry.py")
    return [os.path.realpath(sys.executable), "-I", "-S", str(entry)]


def variables(
    folder: Path, assignment: qassay.Assignment, program: Program, proxy_port: int | None
) -> dict[str, str]:
    home = str(folder / "home")
    path = [folder / "python" / "bin", *program.path, *_paths.PROGRAM_FOLDERS]
    found = confine.environment(home) | {
        "PATH": os.pathsep.join(map(str, path)),
        "TMPDIR": str(folder / "tmp"),
        "LANG": "C.UTF-8",
        "PYTHONUNBUFFERED": "1",
        "OMP_NUM_THREADS": "1",  # trials run side by side, and threads slow small fits
        # Under Landlock, git stops at any file of its own that it can see but not read.
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CEILING_DIRECTORIES": str(assignment.work_folder.resolve().parent),
        URL_VARIABLE: assignment.url,
        TOKEN_VARIABLE: assignment.token,
    }
    found |= _inherited("OPENBLAS_CORETYPE") | certificates(assignment, program)
    proxies = {}
    if assignment.network == "open":
        proxies = users_proxies()
    elif proxy_port:
        proxies = dict.fromkeys(("http_proxy", "https_proxy"), f"http://127.0.0.1:{proxy_port}")
    if proxies:
        direct = ["127.0.0.1", "localhost", "::1"]
        if assignment.network == "open":
            direct += _inherited("no_proxy", "NO_PROXY").values()
        proxies["no_proxy"] = ",".join(direct)
        found |= proxies | {name.upper(): value for name, value in proxies.items()}
        found["NODE_USE_ENV_PROXY"] = "1"
    return found | {name: text.replace("{home}", home) for name, text in program.variables.items()}


def certificates(assignment: qassay.Assignment, program: Program) -> dict[str, str]:
    """The user's own certificate authorities, for a program that can reach another machine."""
    if assignment.network == "limited" and all(endpoint.local for endpoint in program.endpoints):
        return {}
    named = _inherited(*_CERTIFICATES).items()
    return {name: str(Path(path).absolute()) for name, path in named if Path(path).exists()}


def users_proxies() -> dict[str, str]:
    found = _inherited(*map(str.upper, _PROXIES), *_PROXIES)
    return {name.lower(): value for name, value in found.items()}


def proxy_logins() -> list[str]:
    return [urlsplit(url).netloc.rpartition("@")[0] for url in users_proxies().values()]


def _inherited(*names: str) -> dict[str, str]:
    return {name: os.environ[name] for name in names if os.environ.get(name)}
