"""Real searches and trials of the toys, and one viewer that serves a copy of them to each test."""

import http.client
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import pytest

import qassay
from qassay_discovery import discover
from qassay_lab import bench, open_trial

HERE = Path(__file__).parent
MARKUP = "<img src=x id=planted></script><a href='#planted'>click</a><b>%{x}"
BODIES = [
    f"return [9, 9]  # {MARKUP}",
    "return [9, 9, 2]",
    "return [1] * 13",
    f"raise ValueError({MARKUP!r})",
    "return [-1, 20]",
    "return [9, 9, 1]",
]


class Page(HTMLParser):
    """A page as a browser would take it apart."""

    def __init__(self, html):
        super().__init__()
        self.html, self.text, self.tags, self.tables, self.figures = html, "", [], {}, {}
        self._card, self._in_script = {}, False
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        self._in_script = tag == "script"
        if {"data-table", "data-figure"} & dict(attributes).keys():
            self._card = dict(attributes)

    def handle_endtag(self, tag):
        self._in_script = False

    def handle_data(self, data):
        if not self._in_script:
            self.text += data
        elif "data-figure" in self._card:
            self.figures[self._card["data-figure"]] = json.loads(data)["data"]
        else:
            table = json.loads(data)
            names = ["link", *(name.strip() for name, _ in table["columns"])]
            self.tables[table["name"]] = [dict(zip(names, r, strict=True)) for r in table["rows"]]

    def trace(self, figure, name):
        return next(trace for trace in self.figures[figure] if trace.get("name") == name)


class Viewer:
    """`qassay view` on a folder, in a process of its own."""

    def __init__(self, root, **variables):
        self.root = root
        self.process = subprocess.Popen(
            [Path(sys.executable).with_name("qassay"), "view", root, "--json"],
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | variables,
            start_new_session=True,
        )
        lines = iter(self.process.stdout.readline, "}\n")
        self.url = json.loads("".join(next(lines) for _ in range(3)) + "}")["url"]
        self.address = urlsplit(self.url)

    def stop(self):
        """As Ctrl-C does, which reaches the whole group."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGINT)
        self.process.communicate(timeout=60)

    def request(self, path, body=None, **headers):
        connection = http.client.HTTPConnection(self.address.netloc, timeout=120)
        target = path if path.startswith("/") else self.address.path + path
        connection.request("GET" if body is None else "POST", target, body, headers)
        response = connection.getresponse()
        response.text = response.read().decode()
        connection.close()
        return response

    def at(self, folder):
        return str(folder.relative_to(self.root)) if isinstance(folder, Path) else folder

    def page(self, folder, tab="", id=""):
        response = self.request("page?" + urlencode({"at": self.at(folder), "tab": tab, "id": id}))
        assert response.status == 200
        return Page(response.text)

    def ask(self, action, folder="", id="", **fields):
        wish = {"action": action, "at": self.at(folder), "id": id, "fields": fields}
        origin = f"http://{self.address.netloc}"
        return json.loads(self.request("actions", json.dumps(wish), Origin=origin).text)

    def do(self, *wish, **fields):
        reply = self.ask(*wish, **fields)
        assert "error" not in reply
        while True:
            news = json.loads(self.request(f"actions/{reply['id']}").text)
            if news["state"] != "running":
                return news
            time.sleep(0.1)


def search(folder, name, evaluator, bodies):
    config = {
        "schema": 2,
        "name": MARKUP,
        "program": str(HERE / "seed.py"),
        "evaluator": {"kind": evaluator},
        "mutator": {"kind": "scripted", "config": {"bodies": bodies}},
        "search": {"generations": len(bodies) // 2, "candidates_per_generation": 2, "islands": 2},
        "evaluation": {"cascade": False},
        "budget": {"max_concurrent_evaluations": 1},
        "confirm": {"seeds": 2},
    }
    (folder / "run.yaml").write_text(qassay.to_yaml(config))
    return discover(folder / "run.yaml", out=folder).path.rename(folder / name)


def trial(folder, name, agent, answer):
    with open_trial("coin-bias", agent=agent, seed=5, out=folder) as opened:
        opened.lab.call("run_toss", {"shots": 4000})
        opened.lab.call("run_toss", {"shots": 10, "mishap": "miss"})
        opened.lab.call("add_notebook_entry", {"text": MARKUP})
        value = answer(opened.lab.record("job-0001")["heads"].mean())
        opened.lab.call("submit_final_answer", {"answer": {"value": value, "jobs": ["job-0001"]}})
    (opened.folder / "transcript.txt").write_text(f"I tossed it. {MARKUP}\n")
    opened.folder.rename(folder / name)


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def parsed():
    return Page


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    file = search(folder, "run", "numbers", BODIES) / "candidates/c-0002.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"rationale": MARKUP}))
    search(folder, "local", str(HERE / "digit_sum.py"), ["return [9, 9]", "return [1, 99]"])
    trial(folder, "passed", f"=1+1{MARKUP}", lambda seen: seen)
    trial(folder, "failed", "hasty", lambda seen: seen + 0.1)
    agents = {"careful": {"kind": "tosser", "dollars": 2}}
    agents["hasty"] = {"kind": "tosser", "shots": 1, "dollars": 0.5}
    plan = {"agents": agents, "tasks": ["coin-bias"], "repeats": 2, "workers": 1}
    (folder / "campaign.yaml").write_text(qassay.to_yaml(plan))
    bench(folder / "campaign.yaml", out=folder)
    return folder


@pytest.fixture(scope="session")
def viewer(tmp_path_factory):
    outside = tmp_path_factory.mktemp("viewed")
    (outside / "root").mkdir()
    started = Viewer(outside / "root", DIGIT_SUM_WITNESS=str(outside / "witness"))
    yield started
    started.stop()


@pytest.fixture
def own_viewer():
    """Starts further viewers, and stops them after the test."""
    started = []
    yield lambda root, **variables: started.append(Viewer(root, **variables)) or started[-1]
    for each in started:
        each.stop()


@pytest.fixture
def project(original, viewer):
    """A copy of the searches, trials and campaign, inside the viewer's folder."""
    return shutil.copytree(original, qassay.new_folder(viewer.root), dirs_exist_ok=True)


@pytest.fixture
def races(project):
    """The campaign with a race added, in which `hasty` has the lower cost and so wins."""
    for number, slot in enumerate(sorted(project.glob("campaign/trials/*/standard/coin-bias/*"))):
        (copy,) = shutil.copytree(slot, slot.parents[1] / "coin-race" / slot.name).iterdir()
        cost = dict.fromkeys(("value", "low", "high"), 10 - number) | {"method": "exact"}
        race = {"metric": "cost", "direction": "min"}
        changes = {"task": "coin-race", "race": race, "outcome": "pass", "instance": "one"}
        verdict = json.loads((copy / "verdict.json").read_text())
        verdict |= changes | {"metrics": {"cost": cost}, "checks": [], "evidence_head": str(number)}
        (copy / "verdict.json").write_text(json.dumps(verdict))
    return project / "campaign"
