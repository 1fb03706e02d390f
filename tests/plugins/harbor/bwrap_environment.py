"""A Harbor environment in which bubblewrap stands in for Docker. It runs in Harbor's Python.

Each container has a root folder of its own, made by following the export's Dockerfile, and its
volumes and command come from the export's compose file. The test gives Harbor a private network.
pip has no index there, so a pinned package is linked in from the tests' own environment first.
"""

import asyncio
import hashlib
import json
import os
import shutil
import signal
import subprocess
import tempfile
from importlib import metadata
from pathlib import Path

import yaml
from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.environments.capabilities import EnvironmentCapabilities

HOST = json.loads(os.environ["STAND_IN_HOST"])
SCRATCH = Path(HOST["scratch"])
VENV = "/opt/python"
PINNED = "/opt/pinned"


class Container:
    def __init__(self, root, workdir="/", variables=None):
        self.root, self.workdir, self.volumes = root, workdir, {}
        self.variables = {"PATH": f"{VENV}/bin:/usr/bin:/bin", "HOME": "/tmp", **(variables or {})}
        self.process = None

    def path(self, inside):
        return self.root / str(inside).lstrip("/")

    def command(self, arguments, cwd=None):
        (self.root / "tmp").mkdir(parents=True, exist_ok=True)
        command = ["bwrap", "--bind", self.root, "/", "--dev", "/dev"]
        for folder in ("/usr", "/bin", "/lib", "/lib64", "/etc", HOST["prefix"]):
            command += ["--ro-bind-try", folder, folder]
        command += ["--ro-bind", HOST["packages"], PINNED]
        for target, source in self.volumes.items():
            command += ["--bind", source, target]
        return [*command, "--chdir", cwd or self.workdir, *arguments]

    def run(self, script, cwd=None, env=None, timeout_s=None):
        done = subprocess.run(
            self.command(["sh", "-c", script], cwd),
            env=self.variables | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=timeout_s,
        )
        return ExecResult(stdout=done.stdout, stderr=done.stderr, return_code=done.returncode)

    def start(self, arguments):
        command = self.command(arguments)
        self.process = subprocess.Popen(command, env=self.variables, start_new_session=True)

    def stop(self):
        if self.process and self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def copy(self, root):
        """By hard links, which is enough while no script rewrites a file of its image."""
        subprocess.run(["cp", "--archive", "--link", self.root, root], check=True)
        return Container(root, self.workdir, self.variables)


def build(context):
    """Follow a Dockerfile, keeping each layer for the next image that begins in the same way."""
    image, digest = None, hashlib.sha256()
    for line in (context / "Dockerfile").read_text().splitlines():
        if not line or line.startswith("#"):
            continue
        word, _, rest = line.partition(" ")
        digest.update(line.encode())
        for source in rest.split()[:-1] if word == "COPY" else ():
            for file in sorted([context / source, *(context / source).rglob("*")]):
                digest.update(file.read_bytes() if file.is_file() else b"")
        root = SCRATCH / f"layer-{digest.hexdigest()}"
        if word == "ENV":
            image.variables |= dict([rest.split("=", 1)])
        elif word == "WORKDIR":
            image.workdir = rest
        elif root.exists():
            image = Container(root, image.workdir, image.variables) if image else Container(root)
        else:
            draft = Path(tempfile.mkdtemp(dir=SCRATCH), "root")
            image = image.copy(draft) if image else Container(draft)
            apply(image, word, rest, context)
            image.root = draft.rename(root)
    return image


def apply(image, word, rest, context):
    if word == "COPY":
        *sources, target = rest.split()
        for source in sources:
            copy(context / source, image.path(target + source if target.endswith("/") else target))
            if source == "requirements.txt":
                link_pinned((context / source).read_text().split(), image)
        return
    assert word in ("FROM", "RUN"), word
    done = image.run(f"{HOST['python']} -m venv {VENV}" if word == "FROM" else rest)
    assert done.return_code == 0, done


def link_pinned(pins, image):
    (packages,) = image.path(VENV).glob("lib/python*/site-packages")
    for pin in pins:
        (found,) = metadata.distributions(name=pin.partition("==")[0], path=[HOST["packages"]])
        for top in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
            if not (packages / top).is_symlink():
                (packages / top).symlink_to(Path(PINNED, top))


def copy(source, target):
    Path(target).parent.mkdir(parents=True, exist_ok=True)
    if Path(source).is_dir():
        shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)
    else:
        shutil.copy(source, target)


class BwrapEnvironment(BaseEnvironment):
    @staticmethod
    def type():
        return "bwrap"

    @property
    def capabilities(self):
        # Nothing beyond loopback can be reached, which is within any allowlist.
        return EnvironmentCapabilities(
            docker_compose=True, network_allowlist=True, dynamic_network_policy=True
        )

    async def _apply_network_policy(self, network_policy):
        pass

    def _validate_definition(self):
        assert (self.environment_dir / "Dockerfile").is_file()

    async def start(self, force_build):
        file = self.environment_dir / "docker-compose.yaml"
        services = yaml.safe_load(file.read_text())["services"] if file.exists() else {"main": {}}
        self.containers, home = {}, SCRATCH / self.session_id
        home.mkdir()
        for name, service in services.items():
            assert name == "main" or service["network_mode"] == "service:main"
            image = build(self.environment_dir / service.get("build", {}).get("context", "."))
            container = self.containers[name] = image.copy(home / name)
            for volume, target in (each.split(":") for each in service.get("volumes", ())):
                container.volumes[target] = home / f"volume-{volume}"
                container.volumes[target].mkdir(exist_ok=True)
            if "command" in service:
                container.start(service["command"])
        await self.ensure_dirs(self._mount_targets(writable_only=True))

    async def stop(self, delete):
        for container in self.containers.values():
            container.stop()

    async def stop_service(self, service):
        self.containers[service].stop()

    async def exec(self, command, cwd=None, env=None, timeout_sec=None, user=None):
        cwd, env = cwd or self.task_env_config.workdir, self._merge_env(env)
        return await self.service_exec(command, cwd=cwd, env=env, timeout_sec=timeout_sec)

    async def service_exec(self, command, *, service=None, cwd=None, env=None, **options):
        container = self.containers[service or "main"]
        return await asyncio.to_thread(container.run, command, cwd, env, options.get("timeout_sec"))

    async def upload_file(self, source_path, target_path):
        copy(source_path, self.containers["main"].path(target_path))

    async def upload_dir(self, source_dir, target_dir):
        await self.upload_file(source_dir, target_dir)

    async def download_file(self, source_path, target_path):
        await self.service_download_dir(source_path, target_path)

    async def download_dir(self, source_dir, target_dir):
        await self.service_download_dir(source_dir, target_dir)

    async def service_download_dir(self, source_dir, target_dir, *, service=None):
        copy(self.containers[service or "main"].path(source_dir), target_dir)
