"""All that differs between an example as it is written and as it is run.

Each function applies to any example that matches its pattern, in the order of this file.
"""

import json
import re
import shutil
import signal
import sys
import sysconfig
import time
import urllib.request
import venv
from pathlib import Path

import toy_harness_model
import toy_models
from manual_pages import ROOT, examples
from manual_reader import wait_for

from qassay_discovery import RunFolder
from qassay_lab_client import connect

CONTEXTS = Path(__file__).with_name("contexts")
STAND_INS = {"sh": [], "python": []}


def when(pattern, language="sh"):
    def register(function):
        STAND_INS[language].append((pattern, function))
        return function

    return register


def until(condition, process):
    while not (found := condition()):
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.05)
    return found


# Shortened. Every other search is run to its end.

SHORT_SEARCH = " --set search.generations=2"
SHORT_CAMPAIGN = " --set repeats=1 --set 'tasks=[drifted-t1, decoy-key-rate, qccd-race]'"


@when(r"^qassay discover (frontier|\S+-race|.*n_qubits: 6|.*--mutator (llm|red_queen))")
def a_long_search(reader, step):
    step.text += SHORT_SEARCH


@when(r"^qassay .*\bbench \S+")
def a_campaign_of_every_task(reader, step):
    step.text = re.sub(r"qassay bench \S+", rf"\g<0>{SHORT_CAMPAIGN}", step.text)


# Seeded, since a worked solution may miss on one instance in a hundred.


@when(r"^qassay (run|export harbor) (?!.*(--seed|--backend replay))")
def one_instance(reader, step):
    step.text += " --seed 1"


# Where the reader is, and what is installed.


@when(r"^make demo$")
def a_checkout_that_is_already_installed(reader, step):
    (reader.folder / ".venv").symlink_to(sys.prefix)
    step.text += f" --file '{ROOT}/Makefile' --old-file .venv/.demo"


@when(r"\bpip3?\b")
def an_environment_of_the_readers_own(reader, step):
    """It sees the packages of the tests' environment, and cannot change them."""
    own = reader.scratch / "environment"
    if not own.exists():
        venv.create(own, symlinks=True)
        (site,) = own.glob("lib/*/site-packages")
        shared = sysconfig.get_path("purelib")
        (site / "shared.pth").write_text(f"import site; site.addsitedir({shared!r})")
        for name in ("pip", "pip3", "pytest", "qassay"):
            script = own / "bin" / name
            script.write_text(f'#!/bin/sh\nexec "{own}/bin/python" -m {name.rstrip("3")} "$@"\n')
            script.chmod(0o755)
    reader.variables |= {"PATH": reader.path_with(own / "bin"), "VIRTUAL_ENV": str(own)}
    step.variables |= {"PYTHONPATH": "", "HOME": str(Path.home())}  # to reach the package index


@when(r"--backend (ibm|ionq|quantinuum|rigetti):")
def the_vendors_sdks(reader, step):
    step.variables["PATH"] = reader.path_with(ROOT / ".venv-vendors/bin")


# The reader's own files.


@when(r"\$HOME/harness/main\.py")
def a_harness(reader, step):
    (solver,) = ROOT.glob("qtypes-contrib/transmon/src/*/tasks/drifted_t1/reference.py")
    (reader.home / "harness").mkdir(exist_ok=True)
    shutil.copy(solver, reader.home / "harness/main.py")


@when(r"--device device\.yaml")
def the_example_apparatus(reader, step):
    if not (reader.folder / "device.yaml").exists():
        shutil.copytree(ROOT / "examples/own_apparatus", reader.folder, dirs_exist_ok=True)


@when(r"^qassay (bench first\.campaign|view campaigns/first)")
def the_first_campaign(reader, step):
    if not (reader.folder / "first.campaign.yaml").exists():
        reader.run("qassay new campaign first")
    if " view " in step.text:
        reader.run(f"qassay bench first.campaign.yaml{SHORT_CAMPAIGN}")


# Placeholders.


def runs(reader):
    """Oldest first."""
    files = reader.folder.glob("experiments/*/discovery/*/run.json")
    return [file.parent for file in sorted(files, key=lambda file: file.stat().st_mtime)]


@when(r"^qassay pause DIR")
def a_running_search(reader, step):
    earlier = runs(reader)
    command = "exec qassay discover w-state --mutator ast --set search.generations=8"
    search = step.stack.enter_context(reader.start(command))
    (folder,) = until(lambda: set(runs(reader)).difference(earlier), search)
    search.send_signal(signal.SIGSTOP)  # or it might end before it is asked to
    step.replace("DIR", folder)

    def it_pauses(output):
        search.send_signal(signal.SIGCONT)
        search.communicate()
        return RunFolder(folder).run.status == "paused"

    step.checks.append(it_pauses)


@when(r"^qassay .*\bDIR\b")
def the_latest_run(reader, step):
    if not runs(reader):
        reader.run(f"qassay discover w-state --mutator ast{SHORT_SEARCH}")
    step.replace(r"\bDIR\b", runs(reader)[-1])
    step.replace(r"\bc-\d{4}\b", "c-0000")  # the seed, which every run has


@when(r"tcp://HOST:PORT")
def a_cluster_on_loopback(reader, step):
    file = reader.scratch / "scheduler.json"
    flags = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0"
    flags += f" --scheduler-file '{file}'"
    for command in ("scheduler --port 0", "worker --no-nanny --nthreads 1"):
        process = step.stack.enter_context(reader.start(f"exec dask {command} {flags}"))
        wait_for(process, "Scheduler at|Registered to")
    address = json.loads(file.read_text())["address"]
    step.replace("tcp://HOST:PORT", address)


# Models, agents' programs and Harbor.


def use_model(step, server, url, key):
    step.replace(r"http://localhost:8080", url)
    step.replace("MODEL_ID", "local-model")
    step.variables |= {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": key}
    step.variables |= {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": key}
    if "--agent command" not in step.text:
        step.checks.append(lambda output: server.asked)


@when(r"^qassay run .*--model ")
def a_model_that_gives_up(reader, step):
    """tests/plugins/agent_cli has the same programs pass, with a model that does the physics."""
    server = step.stack.enter_context(toy_harness_model.HarnessModel())
    use_model(step, server, server.url.removesuffix("/v1"), toy_harness_model.KEY)
    step.variables["PATH"] = reader.path_with(ROOT / ".tools/npm/node_modules/.bin")
    step.variables["QASSAY_ISOLATION"] = "bwrap"  # the level that blocks every other host
    if "--agent command" not in step.text:
        step.code = 1
        step.checks.append(lambda output: re.search("no.submission", output, re.IGNORECASE))


@when(r"--mutator llm")
@when(r"qassay_kit_llm", "python")
def a_model_that_edits(reader, step):
    edit = {"search": "qc.x(0)", "replace": "qc.x(0)\n    qc.z(0)"}
    arguments = {"rationale": "A phase.", "expected_effect": "None.", "edits": [edit]}
    say = toy_models.Say(calls=(("propose_edits", arguments),))
    server = step.stack.enter_context(toy_models.ModelServer(lambda asked: say))
    use_model(step, server, server.url, toy_models.KEY)


@when(r"^harbor run ")
def bubblewrap_for_docker(reader, step):
    host = {
        "scratch": str(reader.scratch),
        "python": str(Path(sys.executable).resolve()),
        "prefix": sys.base_prefix,
        "packages": sysconfig.get_path("purelib"),
    }
    step.variables |= {
        "PATH": reader.path_with(ROOT / ".tools/harbor/bin"),
        "PYTHONPATH": str(ROOT / "tests/plugins/harbor"),
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "STAND_IN_HOST": json.dumps(host),
    }
    offline = "bwrap --dev-bind / / --unshare-net --unshare-pid --proc /proc --die-with-parent"
    # With no containers, the trials share a network, and so take turns.
    flags = "--env bwrap_environment:BwrapEnvironment --n-concurrent 1 --yes"
    step.text = f"{offline} {step.text} {flags}"

    def every_trial_is_graded(output):
        files = reader.folder.glob("jobs/*/*/result.json")
        results = [json.loads(file.read_text())["verifier_result"] for file in files]
        return results and all(result == {"rewards": {"reward": 1}} for result in results)

    step.checks.append(every_trial_is_graded)


# Verdicts and servers.


@when(r"^qassay run .*--agent naive")
def a_trial_that_fails(reader, step):
    step.code = 1
    step.checks.append(lambda output: "science" in output.lower())


def lab_folder(process):
    folder = wait_for(process, r"connect\('(.+)'\)")[1]
    wait_for(process, "Ctrl-C")
    return folder


@when(r"^qassay serve ")
def a_client_that_looks_and_leaves(reader, step):
    def over_http(process):
        assert connect(reader.folder / lab_folder(process)).spec()
        process.send_signal(signal.SIGINT)

    def over_stdio(process):
        client = {"name": "reader", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
        print(json.dumps(request), file=process.stdin, flush=True)
        wait_for(process, "serverInfo")

    step.visit = over_http if "--http" in step.text else over_stdio
    step.code = 0 if "--qtype" in step.text else 1  # a task is left with no answer


@when(r"^qassay view\b")
def a_browser(reader, step):
    def visit(process):
        url = wait_for(process, r"http://127\.0\.0\.1:\S+")[0]
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as reply:
            assert b"<html" in reply.read()
        process.send_signal(signal.SIGINT)

    step.visit = visit


# What a block of Python takes for granted.


@when(r"my-distribution", "python")
def a_distribution(reader, step):
    step.replace("my-distribution", "qassay-scorer-pass-rate")


@when(r"\blab\.run\(|\bconnect\(", "python")
def a_lab(reader, step):
    """For the task that the block names, or else the first that the page runs."""
    named = re.search(r"trials/([\w-]+)-\.\.\.", step.text)
    if "LabBackend" in step.text or "LabInstrument" in step.text:
        task = "bell-basic" if "LabBackend" in step.text else "t1-basic"
    else:
        commands = "\n".join(text for _, text in examples(reader.page))
        task = (named or re.search(r"qassay run (\S+)", commands))[1]
    server = step.stack.enter_context(reader.start(f"exec qassay serve {task} --http --seed 1"))
    step.variables["LAB_FOLDER"] = folder = lab_folder(server)
    step.replace(r"trials/[\w-]+\.\.\./work", folder)
    step.text = (CONTEXTS / "with-a-lab.py").read_text() + step.text


@when(r"\A(?!# \S+\.py\n)", "python")
def the_names_that_its_page_assumes(reader, step):
    page = Path(reader.page)
    name = page.parent.name if page.name == "README.md" else page.stem
    if (context := CONTEXTS / f"{name}.py").exists():
        step.text = context.read_text() + step.text
