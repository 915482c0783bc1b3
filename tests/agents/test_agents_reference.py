from scripts.agents_reference import PAGE, page


def test_the_manual_says_what_the_adapters_declare():
    assert PAGE.read_text() == page(), "Run `.venv/bin/python -m scripts.agents_reference`."
