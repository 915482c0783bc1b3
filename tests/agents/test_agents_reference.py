from scripts.agents_reference import pages


def test_the_tables_follow_the_adapters():
    for file, text in pages():
        assert file.read_text() == text, "Run `.venv/bin/python -m scripts.agents_reference`."
