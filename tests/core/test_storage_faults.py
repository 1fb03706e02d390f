"""A full disk or a closed folder is the user's to mend, and is never called a fault of ours."""

import errno
import os
import resource
import subprocess
from pathlib import Path

import pytest


def test_a_scaffold_that_does_not_fit_leaves_no_file_and_can_be_written_again(cli, quick_cli):
    done = subprocess.run(
        [cli.program, "new", "qtype", "spin"],
        cwd=cli.folder,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2200, 2200)),
    )
    assert done.returncode == 2
    assert done.stderr.startswith("Error: File too large.\nFree some space")
    assert not [file for file in cli.folder.rglob("*") if file.is_file()]
    quick_cli("new", "qtype", "spin")


def test_output_to_a_full_disk_is_reported_once(cli):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([cli.program, "plugins"], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2
    assert done.stderr.startswith(b"Error: No space left on device.")
    assert len(done.stderr.splitlines()) == 2


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("number", [errno.EROFS, errno.EACCES, errno.EDQUOT])
def test_the_message_names_the_cause_and_the_folder(quick_cli, monkeypatch, number, grouped):
    def refuse(path, _data):
        error = OSError(number, os.strerror(number), f"{path.parent}/.{path.name}.0a1b2c3d.tmp")
        raise ExceptionGroup("in a task group", [error]) if grouped else error

    monkeypatch.setattr("qassay._storage.write_atomically", refuse)
    message = quick_cli("new", "scorer", "fair", code=2).stderr
    assert message.startswith(f"Error: {os.strerror(number)}: fair.\n")
