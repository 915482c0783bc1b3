import json


def tool(name, **arguments):
    return f"%%tool {name} {json.dumps(arguments)}"
