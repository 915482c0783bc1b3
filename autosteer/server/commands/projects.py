"""Commands for projects and their trust."""

from pathlib import Path

from autosteer.events.jobs import Job
from autosteer.projects.folders import FolderListing, list_folders
from autosteer.projects.model import Branches, Project, TrustReview
from autosteer.projects.proposal import Proposal, propose
from autosteer.projects.set_up_choices import SetUpChoices
from autosteer.server.commands.refs import ProjectId
from autosteer.server.commands.registry import Call, Commands, Nothing
from autosteer.system.model import Model
from autosteer.system.user_paths import user_path
from autosteer.worktrees.catalog.relocation import adopt_if_moved
from autosteer.worktrees.creation.starting import folder_within

commands = Commands()


class ProjectPath(Model):
    path: str


class CloneAddress(Model):
    url: str


class ReviewPlace(ProjectId):
    folder: str | None = None  # anywhere in one of its worktrees; by default the main one


class TrustGrant(ProjectId):
    digests: list[str]


class ProjectRemoval(ProjectId):
    confirmed: bool = False


class ProjectSetUp(Model):
    current: Proposal
    proposed: Proposal  # only for the fields that nobody has set


class ChosenSetUp(ProjectId, Proposal):
    pass


class FolderPath(Model):
    path: str | None = None


@commands.add("project.add")
def add_project(call: Call, wanted: ProjectPath) -> Project:
    services = call.services
    adopt_if_moved(services.worktrees.context, user_path(wanted.path), call.child_env())
    project = services.projects.add(wanted.path, call.child_env())
    services.worktrees.relist(project.id)
    services.sessions.load_project(project.id)
    return project


@commands.add("project.clone")
def clone_project(call: Call, wanted: CloneAddress) -> Job:
    return call.services.projects.clone(wanted.url, call.child_env())


@commands.add("project.list")
def list_projects(call: Call, _: Nothing) -> list[Project]:
    projects = call.services.projects
    return [projects.refresh(project.id) for project in projects.all()]


@commands.add("project.branches")
def list_branches(call: Call, which: ProjectId) -> Branches:
    return call.services.projects.branches(which.project_id)


@commands.add("project.review")
def review_project(call: Call, place: ReviewPlace) -> TrustReview:
    worktree = call.services.worktrees.containing(user_path(place.folder)) if place.folder else None
    trust = call.services.trust
    if not (place.folder and worktree and worktree.project_id == place.project_id):
        return trust.question(place.project_id)
    inside = folder_within(Path(worktree.path), [], place.folder, None)
    return trust.question(place.project_id, worktree.path, inside or worktree.folder)


@commands.add("project.trust")
def trust_project(call: Call, grant: TrustGrant) -> Project:
    call.require_person()
    call.services.trust.grant(grant.project_id, grant.digests)
    return call.services.projects.get(grant.project_id)


@commands.add("project.propose")
def propose_set_up(call: Call, which: ProjectId) -> ProjectSetUp:
    services = call.services
    services.worktrees.relist(which.project_id)
    present = (w for w in services.worktrees.all(which.project_id) if not w.missing)
    first, catalog = next(present, None), services.worktrees.context.catalog
    choices = _set_up_choices(call, which)
    proposal = propose(catalog.reader(catalog.entry(first.id))) if first else Proposal()
    return ProjectSetUp(current=choices.current, proposed=choices.for_the_gaps(proposal))


@commands.add("project.offerSetUp")
def offer_set_up(call: Call, which: ProjectId) -> bool:
    """True once, if there is something to propose and the window has not offered it yet."""
    state, told = call.services.ui_state, f"offered:{which.project_id}"
    if not state.load().keys().isdisjoint((told, f"proposed:{which.project_id}")):
        return False
    if _set_up_choices(call, which).current != Proposal():
        return False
    if propose_set_up(call, which).proposed == Proposal():
        return False
    state.save({told: True})
    return True


@commands.add("project.setUp")
def save_set_up(call: Call, chosen: ChosenSetUp) -> None:
    """A field that is left out, or is as it was, is not saved."""
    call.require_person()
    values = chosen.model_dump(exclude_unset=True, exclude={"project_id"})
    _set_up_choices(call, chosen).save(values)


def _set_up_choices(call: Call, which: ProjectId) -> SetUpChoices:
    root = Path(call.services.projects.get(which.project_id).path)
    return SetUpChoices(call.services.settings, root)


@commands.add("project.remove")
def remove_project(call: Call, removal: ProjectRemoval) -> Project:
    call.require_person()
    project = call.services.projects.get(removal.project_id)
    call.services.tasks.remove_project(project.id, removal.confirmed)
    return project


@commands.add("folder.list")
def browse_folder(call: Call, folder: FolderPath) -> FolderListing:
    return list_folders(folder.path or "~")
