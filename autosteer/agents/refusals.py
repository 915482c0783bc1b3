"""The next step after a failed turn whose cause has none of its own."""

import re

REFUSED = "The API refused the request itself. Change the prompt or the model, or start a new chat."
TRY_AGAIN = "Try again in a moment."

# Each agent passes on the status or the API's own name for it, in a place of its own.
_REFUSAL = re.compile(
    r"(?:^|(?:error|status|code)\W{1,4})(?:400|413|422)\b"
    r"|invalid_(?:request|argument)|bad ?request",
    re.I,
)


def next_step(*said: object) -> str:
    """Waiting does not mend a request that the API has refused as it is."""
    return REFUSED if any(_REFUSAL.search(str(each)) for each in said) else TRY_AGAIN
