"""Commands that only a chat has."""

from pydantic import Field

from autosteer.agents.adapter import Summary
from autosteer.agents.chat import McpAction, McpServer
from autosteer.agents.items import Item
from autosteer.server.commands.refs import SessionRef, WorktreeId
from autosteer.server.commands.registry import Call, Commands
from autosteer.sessions.chat import controls
from autosteer.sessions.chat.finding import ItemMatches, find
from autosteer.sessions.chat.search import Hit, search
from autosteer.sessions.model import AttachmentIds, SessionInfo
from autosteer.system.model import Model
from autosteer.tasks.model import MAX_PROMPT_CHARACTERS, not_blank

commands = Commands()


class ChatPrompt(SessionRef):
    text: str = Field(max_length=MAX_PROMPT_CHARACTERS)  # blank only beside an attachment
    attachments: AttachmentIds = []
    later: bool = False  # wait for a turn of its own, rather than steer
    draft_key: str = Field(default="", max_length=100)  # the same draft is sent only once


class ItemsBefore(SessionRef):
    before: int | None = None  # a position
    long: bool = False  # for a client that has far to go


class ItemRef(SessionRef):
    item_id: str


class ItemPage(Model):
    items: list[Item]
    more: bool


class Configure(SessionRef, controls.Choices):
    pass


class TaskRef(SessionRef):
    task_id: str


class Fork(SessionRef):
    item_id: str | None = None  # by default, all of it
    worktree_id: str | None = None  # by default, its own


class PickUp(WorktreeId):
    conversation_id: str = Field(pattern=r"^[\w-]+$")


class SearchText(Model):
    text: str = Field(max_length=500)


class FindText(SessionRef, SearchText):
    pass


class McpRequest(SessionRef):
    name: str
    action: McpAction


class SignIn(Model):
    url: str | None


@commands.add("chat.send")
def send(call: Call, prompt: ChatPrompt) -> SessionInfo:
    chat = call.services.sessions.chat(prompt.id)
    call.require_same_budget(chat.info.worktree_id)
    is_bare = prompt.attachments and not prompt.text.strip()
    text = "" if is_bare else not_blank(prompt.text)
    chat.submit(text, call.env, prompt.attachments, later=prompt.later, draft_key=prompt.draft_key)
    return chat.info


@commands.add("chat.withdraw")
def withdraw(call: Call, ref: ItemRef) -> None:
    """Take back a prompt that is queued or was never sent."""
    call.services.sessions.chat(ref.id).withdraw(ref.item_id)


@commands.add("session.items")
def items(call: Call, page: ItemsBefore) -> ItemPage:
    found, more = call.services.sessions.chat(page.id).conversation.page(
        page.before, long=page.long
    )
    return ItemPage(items=found, more=more)


@commands.add("session.item")
def whole_item(call: Call, ref: ItemRef) -> Item:
    return call.services.sessions.chat(ref.id).conversation.get(ref.item_id)


@commands.add("session.configure")
def configure(call: Call, wanted: Configure) -> SessionInfo:
    call.require_person()
    chat = call.services.sessions.chat(wanted.id)
    controls.configure(chat, wanted)
    return chat.info


@commands.add("chat.stop_task")
def stop_task(call: Call, ref: TaskRef) -> None:
    call.services.sessions.chat(ref.id).tell(lambda agent: agent.stop_task(ref.task_id))


@commands.add("chat.fork")
def fork(call: Call, wanted: Fork) -> SessionInfo:
    services = call.services
    chat = services.sessions.chat(wanted.id)
    worktree = services.worktrees.get(wanted.worktree_id or chat.info.worktree_id)
    return services.chats.fork(chat, worktree, wanted.item_id).info


@commands.add("chat.conversations")
def conversations(call: Call, place: WorktreeId) -> list[Summary]:
    worktree = call.services.worktrees.get(place.worktree_id)
    return call.services.chats.not_picked_up(worktree, call.env)


@commands.add("chat.pick_up")
def pick_up(call: Call, wanted: PickUp) -> SessionInfo:
    worktree = call.services.worktrees.get(wanted.worktree_id)
    return call.services.chats.pick_up(worktree, wanted.conversation_id, call.env).info


@commands.add("chat.search")
def search_chats(call: Call, wanted: SearchText) -> list[Hit]:
    services = call.services
    return search(services.database, wanted.text, services.projects.ids())


@commands.add("chat.find")
def find_in_chat(call: Call, wanted: FindText) -> list[ItemMatches]:
    services = call.services
    return find(services.database, services.sessions.chat(wanted.id).id, wanted.text)


@commands.add("mcp.list")
def list_mcp(call: Call, ref: SessionRef) -> list[McpServer]:
    return controls.mcp_servers(call.services.sessions.chat(ref.id), call.env)


@commands.add("mcp.act")
def act_on_mcp(call: Call, wanted: McpRequest) -> SignIn:
    call.require_person()
    chat = call.services.sessions.chat(wanted.id)
    return SignIn(url=controls.act_on_mcp(chat, call.env, wanted.name, wanted.action))
