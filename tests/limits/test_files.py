import pytest


@pytest.mark.limit("Files", "a file that a person writes: YAML, a program, a conjecture", "1 MiB")
def test_a_huge_run_file_is_refused(capped, tmp_path):
    with (tmp_path / "huge.yaml").open("wb") as file:
        file.truncate(8 * 2**30)
    assert "1 MiB" in capped("discover", "huge.yaml")


def alias_bomb():
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 20)]
    return "\n".join(["a0: &a0 [1]", *levels])


@pytest.mark.limit("Files", "values in YAML or JSON, with aliases expanded", "100,000")
@pytest.mark.parametrize("text", [alias_bomb(), "- 1\n" * 250_000], ids=["aliases", "written out"])
def test_too_many_values_are_refused(capped, tmp_path, text):
    (tmp_path / "many.yaml").write_text(text)
    assert "more than 100,000 values" in capped("discover", "many.yaml")


@pytest.mark.limit("Files", "text in YAML, with aliases expanded", "4 MiB")
def test_a_long_text_cannot_be_multiplied_by_aliases(capped, tmp_path):
    (tmp_path / "long.yaml").write_text(f"a: &a {'x' * 500_000}\nb: [{'*a,' * 10_000}]")
    assert "more than 4 MiB of text" in capped("discover", "long.yaml")


@pytest.mark.limit("Files", "nesting in YAML or JSON, and dots in a key of `--set`", "32")
def test_deep_nesting_is_refused(capped, tmp_path):
    (tmp_path / "deep.yaml").write_text("[" * 1_000_000)
    assert "more than 32 deep" in capped("discover", "deep.yaml")
    assert "more than 32 deep" in capped("discover", "w-state", "--set", "a." * 60_000 + "a=1")


@pytest.mark.limit("Files", "digits of a number in YAML or JSON", "400")
def test_a_huge_number_is_refused(capped, tmp_path):
    (tmp_path / "huge.yaml").write_text("seed: 0x" + "f" * 1_000_000)
    assert "at most 400" in capped("discover", "huge.yaml")
