"""Commands that only a chat has."""

from autosteer.agents.items import Item
from autosteer.server.commands.registry import Call, Commands
from autosteer.server.commands.sessions import SessionRef
from autosteer.sessions.model import Mode, SessionInfo
from autosteer.system.model import Model

commands = Commands()


class ItemsBefore(SessionRef):
    before: int | None = None  # a position


class ItemRef(SessionRef):
    item_id: str


class ItemPage(Model):
    items: list[Item]
    more: bool


class Configure(SessionRef):
    mode: Mode | None = None
    model: str | None = None


@commands.add("session.items")
def items(call: Call, page: ItemsBefore) -> ItemPage:
    found, more = call.services.sessions.chat(page.id).conversation.page(page.before)
    return ItemPage(items=found, more=more)


@commands.add("session.item")
def whole_item(call: Call, ref: ItemRef) -> Item:
    return call.services.sessions.chat(ref.id).conversation.get(ref.item_id)


@commands.add("session.configure")
def configure(call: Call, wanted: Configure) -> SessionInfo:
    call.require_person()
    chat = call.services.sessions.chat(wanted.id)
    if wanted.mode:
        chat.set_mode(wanted.mode)
    if wanted.model:
        chat.set_model(wanted.model)
    return chat.info
