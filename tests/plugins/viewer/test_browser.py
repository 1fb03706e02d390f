"""Every tab and action, in Chromium. Any console error or outside request fails a test."""

import csv
import json
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from qassay_discovery import RunFolder, discover

pytestmark = [pytest.mark.tools, pytest.mark.timeout(900)]
PATIENCE_MS = 240_000
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium")
    assert program, "These tests need `chromium` on PATH. On Debian: apt-get install chromium"
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens an address, and watches all that the page does until the test ends."""
    context = browser.new_context(viewport={"width": 1300, "height": 900})
    context.set_default_timeout(PATIENCE_MS)
    page, faults, homes = context.new_page(), [], []

    def check(request):
        if not request.url.startswith((*homes, "data:", "blob:")):
            faults.append(f"asked for {request.url}")

    page.on("request", check)
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda m: faults.append(m.text) if m.type == "error" else None)

    def go(url):
        homes.append(url.partition("#")[0])
        page.goto(url)
        return settled(page)

    yield go
    context.close()
    assert faults == []


def settled(page):
    address = page.evaluate("location.hash")
    expect(page.locator("main:not([aria-busy])")).to_have_attribute("data-address", address)
    expect(page.locator(".plot:not(.js-plotly-plot)")).to_have_count(0)
    assert page.locator("#planted, a[href='#planted'], a[*|href='#planted']").count() == 0
    assert "cannot be" not in page.locator("h1").first.inner_text()
    return page


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()
    return settled(page)


def each_tab(page):
    labels = page.locator(".tabs a").all_inner_texts()
    for label in reversed(labels):
        page.locator(".tabs").get_by_role("link", name=label, exact=True).click()
        expect(settled(page).locator(".tabs [aria-current]")).to_have_text(label)
    return labels


def point_at(page, mark):
    mark.scroll_into_view_if_needed()
    box = mark.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(page.locator(".hovertext")).to_be_visible()


def click_mark(page, mark):
    point_at(page, mark)
    before = page.url
    page.mouse.down()
    page.mouse.up()
    page.wait_for_url(lambda url: url != before)
    return settled(page)


def press(page, name, within="main", ending="done"):
    page.evaluate("document.getElementById('errands').replaceChildren()")
    page.locator(within).get_by_role("button", name=name, exact=True).click()
    expect(page.locator("#errands .state:not(.busy)")).to_be_visible()
    card = page.locator("#errands .card")
    assert card.get_attribute("data-state") == ending, card.text_content()
    output = card.text_content()
    card.get_by_role("button", name="Dismiss").click()
    return output


@pytest.mark.parametrize("form", ["live", "report"])
def test_every_page_opens_and_markup_stays_text(visit, viewer, races, markup, cli, tmp_path, form):
    if form == "report":
        cli("report", races.parent)
        home = (tmp_path / "report.html").as_uri()
    else:
        home = f"{viewer.url}#at={viewer.at(races.parent)}"
    page = visit(home)
    page.get_by_role("row").filter(has_text="numbers").get_by_role("link").click()
    expect(settled(page).locator("h1")).to_have_text(markup)
    assert len(each_tab(page)) == 8
    star = page.locator("[data-figure=Fitness] .trace").nth(-2).locator(".point")
    point_at(page, star)
    expect(page.locator(".hovertext")).to_contain_text(markup)
    expect(click_mark(page, star).locator("h2.large")).to_have_text("c-0002")
    expect(page.locator("p.lines")).to_have_text(markup)
    page.keyboard.press("[")
    expect(settled(page).locator(".line.added")).to_contain_text(markup)

    follow(visit(home), "coin-bias")
    assert len(each_tab(page)) == 6
    follow(follow(page, "Jobs"), "job-0001")
    expect(page.locator("figure")).to_have_count(2)

    follow(visit(home), "Compare these trials")
    expect(page.locator("[data-figure='Pass rate'] .ytick").first).to_contain_text("=1+1<img src=x")

    follow(visit(home), "campaign")
    assert each_tab(page) == ["Results", "Trials", "Cost"]
    page.get_by_role("button", name="Light or dark").click()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    for mark, agent, outcome in (
        ("[data-figure='Pass rate'] .point >> nth=0", "careful", "pass"),
        ("[data-figure=Outcomes] .trace >> nth=1 >> .point >> nth=1", "hasty", "science"),
        ("[data-figure=Races] .trace >> nth=1 >> .point >> nth=0", "hasty", "pass"),
    ):
        rows = click_mark(page, page.locator(mark)).locator("tbody tr")
        expect(rows).to_contain_text([f"{agent}{outcome}"] * 2)
        expect(rows).to_have_count(2)
        follow(page, "Results")
    expect(follow(page, "0 of 2").locator("tbody .state")).to_have_text(["science"] * 2)
    expect(follow(page, "coin-bias").locator("#why")).to_contain_text("failed a check")

    follow(follow(page, "campaign"), "Results")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export CSV").click()
    with download.value.path().open(encoding="utf-8-sig") as stream:
        assert [row["agent"] for row in csv.DictReader(stream)] == ["careful"] * 4 + ["hasty"] * 4
    with page.expect_download() as download:
        page.get_by_role("button", name="Save Pass rate as SVG").click()
    assert "careful" in download.value.path().read_text()


def test_the_transmons_plots_are_drawn_under_the_policy(visit, viewer, cli):
    folder = cli.json("run", "t1-basic", "--seed", 1, "--out", viewer.root)["directory"]
    page = follow(visit(f"{viewer.url}#at={folder.rpartition('/')[2]}&tab=jobs"), "job-0001")
    expect(page.locator("[data-figure='i and q, shot by shot'] .hm image")).to_be_visible()


def test_a_table_works_by_keyboard_and_keeps_its_place_as_the_run_grows(visit, viewer, project):
    stored = json.loads((project / "run/candidates/c-0006.json").read_text())

    def add(number):
        name = f"c-{number:04d}"
        (project / f"run/candidates/{name}.json").write_text(json.dumps(stored | {"id": name}))

    for number in range(7, 150):
        add(number)
    page = visit(f"{viewer.url}#at={viewer.at(project / 'run')}&tab=candidates")
    names = page.locator("tbody th")
    page.get_by_role("button", name="Next").press("Enter")
    expect(names).to_have_count(50)
    page.get_by_role("button", name="fitness").press("Enter")
    expect(names.first).to_have_text("c-0002")
    page.keyboard.press("/")
    page.keyboard.type("c-015")
    expect(names).to_have_count(0)
    add(150)
    expect(names).to_have_text(["c-0150"])
    expect(page.get_by_role("searchbox")).to_be_focused()


def test_a_search_is_started_paused_resumed_and_its_champion_chosen(own_viewer, visit, tmp_path):
    page = follow(visit(own_viewer(tmp_path).url), "New discovery")
    page.get_by_role("link", name="state-search").click()
    settled(page).get_by_role("link", name="w-state").click()
    for section in ("search", "mutator", "evaluation"):
        settled(page).get_by_role("heading", name=section, exact=True).click()
    page.select_option("[name='mutator.kind']", "ast")
    page.select_option("[name='evaluation.cascade']", "false")
    page.fill("[name='search.islands']", "99")
    assert "1 to 64" in press(page, "Start the search", ending="failed")
    settings = {
        "name": "mine: #1",
        "evaluator.config.target.n_qubits": "3",
        "search.islands": "2",
        "search.generations": "100000",
        "search.early_stop_patience": "0",
        "budget.max_evaluations": "100000",
        "budget.max_wall_minutes": "5",
        "budget.max_concurrent_evaluations": "1",
    }
    for key, value in settings.items():
        page.fill(f"[name='{key}']", value)
    page.get_by_role("button", name="Start the search").click()
    state = page.locator(".heading .state").first
    expect(page.locator("h1")).to_have_text("mine: #1")
    expect(page.locator("#champion")).to_be_visible()
    press(page, "Pause")
    expect(state).to_have_text("paused")
    page.get_by_role("button", name="Resume", exact=True).click()
    expect(state).to_have_text("running")
    press(page, "Pause")
    expect(state).to_have_text("paused")

    (path,) = tmp_path.glob("experiments/*/discovery/*")
    folder = RunFolder(path)
    assert folder.run.config["evaluator"]["config"]["target"]["n_qubits"] == 3
    page.get_by_role("button", name="Go further…").click()
    page.fill("[name='search.generations']", str(max(3, folder.run.generation + 1)))
    press(page, "Go on")
    expect(state).to_have_text("completed")
    press(page, "Confirm on fresh seeds")
    assert folder.run.confirmations == 2

    feasible = (c.id for c in folder.candidates() if c.evaluation and c.evaluation.feasible)
    other = next(name for name in feasible if name != folder.run.champion.id)
    follow(follow(page, "Candidates"), other)
    expect(page.locator("svg.circuit .wire")).to_have_count(3)
    press(page, "Promote")
    expect(page.locator("#champion")).to_have_text(other)
    assert (path / "champion.py").read_text() == folder.candidate(other).program


def test_an_audit_finds_an_exploit_and_the_champion_changes(visit, viewer, project):
    page = follow(visit(f"{viewer.url}#at={viewer.at(project / 'local')}"), "c-0002")
    press(page, "Run audit")
    expect(page.locator("#audit")).to_contain_text("the largest is 99")
    expect(page.locator("#champion")).to_have_text("c-0001")
    press(follow(page, "Audits"), "Audit the champion")
    expect(page.locator("tbody .state")).to_have_text(["consistent", "exploit"])


def test_conjectures_are_rejected_accepted_edited_and_tested(visit, viewer, markup):
    from qassay_conjectures import add, parse_conjectures, read_ledger

    small = ["budget.max_evaluations=1", "confirm.seeds=0", "evaluator.config.qubits=[4, 6]"]
    run = discover("frontier", settings=[*small, "mutator.kind=ast"], out=viewer.root).path
    family = {"rotation_axes": ["x", "y"], "entangler": "cz", "pattern": "brick", "layers": 2}
    claim = {
        "statement": markup,
        "prediction": {"quantity": "beta_upper95", "op": "<", "value": 0.1},
        "test_family": family | {"observable": "preset:local_z"},
        "n_range": [8, 32],
        "circuits": 5,
        "points": 4,
    }
    add(run, parse_conjectures(json.dumps(claim)))
    page = follow(visit(f"{viewer.url}#at={viewer.at(run)}"), "Conjectures")
    first, second = "#conjecture-K1", "#conjecture-K2"
    expect(page.locator(first)).to_contain_text(markup)
    expect(page.locator(".caveat")).to_be_visible()
    assert "API key" in press(page, "Propose with a model", ending="failed")
    press(page, "Reject", first)
    expect(page.locator(f"{first} .state")).to_have_text("rejected")
    press(page, "Accept", first)
    expect(page.locator(f"{first} .state")).to_have_text("accepted")
    page.get_by_role("button", name="Edit…").click()
    page.fill("[name='test_family.observable']", "preset:global_z")
    page.select_option("[name='prediction.op']", "<=")
    press(page, "Save", first)
    expect(page.locator(f"{first} .state")).to_have_text("replaced")
    press(page, "Test", second)
    expect(page.locator(f"{second} .title .state")).to_have_text("refuted")
    page.get_by_text("A counterexample,").click()
    expect(settled(page).locator(f"{second} .code")).to_contain_text("def build")
    assert read_ledger(run).entry("K2").conjecture.prediction.op == "<="
