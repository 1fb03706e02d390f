import pytest


@pytest.mark.limit("Files", "a file that a person writes: YAML, a program, a conjecture", "1 MiB")
def test_a_huge_run_file_is_refused(capped, tmp_path):
    with (tmp_path / "huge.yaml").open("wb") as file:
        file.truncate(8 * 2**30)
    assert "1 MiB" in capped("discover", "huge.yaml")
