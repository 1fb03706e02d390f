"""The project as users get it: a repository or wheels, put into new environments."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
UNSET = ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE", "VIRTUAL_ENV", "NUMBA_CACHE_DIR")
CLEAN = {name: value for name, value in os.environ.items() if name not in UNSET}
UV = os.environ.get("UV", "uv")


def _run(*command, cwd=None, code=0, **variables):
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=CLEAN | variables, capture_output=True, text=True
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done


@pytest.fixture(scope="session")
def run():
    return _run


@pytest.fixture(scope="session")
def uv():
    return lambda *arguments, **options: _run(UV, "--quiet", *arguments, **options)


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """The files as they are now, committed to a repository of their own."""
    copy = tmp_path_factory.mktemp("repository") / "my checkout"
    listed = _run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.stdout.split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    _run("git", "init", cwd=copy)
    _run("git", "add", ".", cwd=copy)
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    _run("git", *identity, "commit", "-m", "Copy", cwd=copy)
    return copy


@pytest.fixture(scope="session")
def pins(repository, uv, tmp_path_factory):
    """qassay is on no index, so each distribution is pinned to a wheel, built from its sdist."""
    folder = tmp_path_factory.mktemp("wheels")
    uv("build", "--all-packages", "--out-dir", folder, cwd=repository)
    wheels = [f"{each.name.partition('-')[0]} @ {each.as_uri()}" for each in folder.glob("*.whl")]
    others = Path(shutil.copy(ROOT / "constraints.txt", folder)).read_text()
    (folder / "pins.txt").write_text(others + "\n".join(wheels))
    return folder / "pins.txt"


@pytest.fixture(scope="session")
def install(uv, pins):
    """Put requirements into an environment, new or not, and return its folder of programs."""

    def install(env, *requirements, python=sys.executable, cwd=None):
        if not env.exists():
            # The variable lets uv find a version among pyenv's, where there is pyenv.
            chosen = {"PYENV_VERSION": python} if "/" not in python else {}
            uv("venv", "--no-project", "--python", python, env, cwd=env.parent, **chosen)
        options = ("--python", env, "--constraints", pins)
        uv("pip", "install", *options, *requirements, cwd=cwd or env.parent)
        return env / "bin"

    return install


@pytest.fixture(scope="module")
def public_folder():
    """Unlike pytest's own, it can be entered by every user."""
    with tempfile.TemporaryDirectory(prefix="qassay install ") as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)
