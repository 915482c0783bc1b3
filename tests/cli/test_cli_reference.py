from scripts.cli_reference import PAGE, page


def test_the_reference_follows_the_commands():
    assert PAGE.read_text() == page(), "Run `.venv/bin/python -m scripts.cli_reference`."
