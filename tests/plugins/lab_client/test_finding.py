import pytest

from qassay_lab_client import LabError, connect


@pytest.mark.parametrize("text", ["", "[]", '{"url": "http://127.0.0.1"}', "[" * 100_000], ids=len)
def test_a_damaged_address_file_is_named(tmp_path, text):
    (tmp_path / "lab.json").write_text(text)
    with pytest.raises(LabError, match=r"lab\.json does not hold a lab's address"):
        connect(tmp_path)


def test_an_address_needs_its_scheme():
    with pytest.raises(LabError, match=r"is like http://127\.0\.0\.1:8000/mcp"):
        connect(url="127.0.0.1:8000/mcp")
