import base64
import errno
import gzip
import json
import re
from unittest import mock

import pytest


def pages_of(file):
    packed = re.search(r'<script id="pages"[^>]*>([^<]*)', file.read_text())[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))


@pytest.fixture
def pages(quick_cli, races, tmp_path):
    assert quick_cli.json("report", races.parent, "--out", "new/all.html")["left_out"] == []
    return pages_of(tmp_path / "new/all.html")


def test_a_whole_report_has_every_page_that_it_links_and_only_text_from_its_files(
    pages, parsed, races, markup
):
    links = set()
    for address, html in pages.items():
        if address.endswith("tab=csv"):
            continue
        page = parsed(html)
        links |= set(re.findall(r'"#((?:at|tab)=[^"]*)"', html.replace("&amp;", "&")))
        assert "cannot be shown" not in page.text
        for _, each in page.tags:
            assert "data-action" not in each
            assert not {"planted", "#planted"} & set(each.values())
        assert not re.search("<(?!br>)", json.dumps(page.figures))
    assert {re.sub(r"&where\..*", "", link) for link in links} <= pages.keys()
    for address in ("run&tab=candidate&id=c-0001", "failed&tab=notebook", "failed&tab=transcript"):
        assert markup in parsed(pages[f"at={address}"]).text

    secrets = [json.loads(file.read_text())["secret"] for file in races.rglob("instance.json")]
    secrets.append(json.loads((races / "secret.json").read_text())["secret"])
    everything = "".join(pages.values())
    assert not any(secret in everything for secret in secrets)
    assert str(races.parent) not in everything


def test_a_report_keeps_the_pages_that_matter_and_says_what_it_leaves_out(
    quick_cli, project, tmp_path
):
    output = quick_cli("report", project / "run", "--details", 2).stdout
    omission = "the pages of 5 of the 7 candidates"
    assert omission in output
    assert omission in (tmp_path / "report.html").read_text()
    kept = [address for address in pages_of(tmp_path / "report.html") if "id=" in address]
    assert kept == ["tab=candidate&id=c-0002", "tab=candidate&id=c-0000"]


def test_a_report_of_one_trial_has_its_jobs(quick_cli, project, tmp_path):
    quick_cli("report", project / "failed")
    assert {"", "tab=hidden", "tab=job&id=job-0002"} <= pages_of(tmp_path / "report.html").keys()


def test_a_report_refuses_an_empty_folder_and_spares_another_kind_of_file(
    quick_cli, project, tmp_path
):
    assert "holds no search" in quick_cli("report", tmp_path, code=2).stderr
    refusal = quick_cli("report", project, "--out", project / "run/run.json", code=2)
    assert "overwritten" in refusal.stderr


def test_a_full_disk_leaves_the_last_report_and_says_so(quick_cli, project, tmp_path):
    (tmp_path / "report.html").write_text("the last one")
    with mock.patch("os.fsync", side_effect=OSError(errno.ENOSPC, "No space left on device")):
        assert "No space left" in quick_cli("report", project / "failed", code=2).stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["the last one"]
