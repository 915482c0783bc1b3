from tests.support.dialects.directives import tool


def run(command):
    return tool("Bash", command=command)


def write(path, text):
    return tool("Write", file_path=str(path), content=text)


def edit(path, old, new):
    change = tool("Edit", file_path=str(path), old_string=old, new_string=new)
    return f"{tool('Read', file_path=str(path))} {change}"
