from scripts.settings_reference import PAGE, page


def test_the_reference_follows_the_schema():
    assert PAGE.read_text() == page(), "Run `.venv/bin/python -m scripts.settings_reference`."
