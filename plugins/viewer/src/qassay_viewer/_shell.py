"""The one document that every page is shown in, with its scripts and its security policy."""

import base64
import functools
import hashlib
import importlib.util
import re
from pathlib import Path

from qassay import MissingError

_STATIC = Path(__file__).with_name("static")
_SCRIPTS = ("tables.js", "figures.js", "actions.js", "pages.js")


@functools.cache
def assets() -> dict[str, str]:
    """By file name."""
    # Only its script is wanted, so plotly is found and never imported.
    spec = importlib.util.find_spec("plotly")
    plotly = Path(spec.origin or "").with_name("package_data") / "plotly.min.js" if spec else None
    if plotly is None or not plotly.is_file():
        raise MissingError("Plotly's script is missing.", "Reinstall plotly.")
    return {
        "viewer.css": _read(_STATIC / "theme.css") + _read(_STATIC / "parts.css"),
        "viewer.js": "\n".join(_read(_STATIC / name) for name in _SCRIPTS),
        "plotly.js": _read(plotly),
    }


@functools.cache
def unwanted_styles() -> list[str]:
    """Plotly adds a sheet for its maps, against the policy, unless an element has its id."""
    return re.findall(r'getElementById\("([0-9a-f]{64})"\)', assets()["plotly.js"])


def policy(scripts: str, styles: str, connections: str) -> str:
    """Nothing inline runs, and nothing loads from elsewhere."""
    directives = {
        "default-src": "'none'",
        "script-src": scripts,
        "style-src": f"{styles} {source_hash('')}",  # plotly adds an empty sheet, then fills it
        "style-src-attr": f"'unsafe-hashes' {source_hash('')}",  # and it empties some attributes
        "img-src": "data: blob:",
        "connect-src": connections,
        "base-uri": "'none'",
        "form-action": "'none'",
    }
    return "; ".join(f"{name} {sources}" for name, sources in directives.items())


def source_hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")
