"""Where the person gives a goal: on which branch, in which subfolder, and with what work that no Lead will have."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import anyio

from herdsman.adapters.git.checkout import Checkout
from herdsman.adapters.git.command import GitError
from herdsman.adapters.git.location import Location, top_of
from herdsman.adapters.git.moves import new_name_of
from herdsman.adapters.git.remote import tracking_ref
from herdsman.adapters.workspace.copying import matches
from herdsman.core.services import Services
from herdsman.core.work.queries import live_assignments
from herdsman.core.work.targets import choose_target, try_to_fetch
from herdsman.model.errors import Code, HerdsmanError, join_names
from herdsman.model.text import counted, truncate, well_formed
from herdsman.settings.schema import Settings
from herdsman.settings.sources import PROJECT_FOLDER
from herdsman.store.tables import Assignment, Message, Project, Session

_MOST_FILES = 10
_PATH_LENGTH = 120


@dataclass(frozen=True)
class GoalPlace:
    checkout: Path
    subfolder: str  # empty at the top of the checkout
    branch: str | None  # that the checkout is on
    target: str
    lacks: str  # what the checkout has, and the target has not. Empty if there is nothing

    def apply_to(self, project: Project, message: Message) -> None:
        """Make this the target of what the Manager delegates next, and add the facts to the person's message."""
        facts = {"folder": self.subfolder, "target": self.target, "lacks": self.lacks}
        message.attributes = message.attributes | {name: value for name, value in facts.items() if value}
        project.goal_branch = self.target

    @property
    def warnings(self) -> list[str]:
        """What the person is told."""
        warnings = []
        if self.branch != self.target:
            here = self.branch or "a detached head"
            warnings.append(f"{self.checkout} is on {here}, but the work starts from {self.target} and goes into it.")
        if self.lacks:
            cure = f"If the work needs any of that, commit it to {self.target}, or give a file with --attach."
            warnings.append(f"Leads will not have what only {self.checkout} has: {self.lacks}. {cure}")
        return warnings


async def target_for_goal(
    services: Services, project: Project | Location, folder: Path, settings: Settings, environment: Mapping[str, str]
) -> str:
    """Choose the target of a goal that is given in this folder. The branch that is checked out there counts."""
    repository, branch = services.workspaces.repository(project), None
    if folder != project.root and not settings.integration.target:
        with suppress(GitError):  # the folder is gone
            branch = await Checkout(folder).branch()
    if branch:
        of_a_lead = (Assignment.project.has(Project.git_dir == project.git_dir), Assignment.branch == branch)
        remote = settings.integration.target_remote
        if await services.store.run(live_assignments, *of_a_lead) or (
            remote and not await try_to_fetch(repository.remote(remote, environment), branch)
        ):
            branch = None
    return await choose_target(repository, settings, branch)


async def target_for_work(services: Services, manager: Session, project: Project, settings: Settings) -> str:
    """Choose the target of work that a Manager delegates now: its goal's, or else that of its own folder."""
    if not (branch := project.goal_branch) or settings.integration.target:
        return await target_for_goal(
            services, project, manager.folder, settings, services.environments.of_project(project)
        )
    repository = services.workspaces.repository(project)
    if settings.integration.target_remote or await repository.head_of(branch):
        return branch
    if renamed := await new_name_of(repository, branch, manager.created):
        return renamed
    raise HerdsmanError(
        Code.NOT_FOUND,
        f"The goal was given on the branch {branch}, which is gone, so work has nowhere to merge. "
        "The person must bring it back, or give the goal again.",
    )


async def look_at_place(
    services: Services, project: Project | Location, folder: Path, settings: Settings, target: str
) -> GoalPlace:
    """Compare the checkout that holds a folder with the target, as that was last fetched."""
    repository, checkout = services.workspaces.repository(project), Checkout(await top_of(folder))
    remote, lacks, branch = settings.integration.target_remote, [], None
    with suppress(GitError):  # a bare repository has no files, and a new branch no commit
        branch = await checkout.branch()
        if files := await _not_copied(await checkout.uncommitted(), project.root, settings):
            names = (truncate(name, _PATH_LENGTH) for name in files)
            lacks.append(f"uncommitted changes to {join_names(names, _MOST_FILES)}")
        if remote or branch != target:
            start = await (repository.resolve(tracking_ref(remote, target)) if remote else repository.head_of(target))
            if start and (commits := await repository.commit_ids(start, await checkout.head())):
                lacks.append(f"{counted(len(commits), 'commit')} not on {remote + '/' if remote else ''}{target}")
    inside = (await anyio.Path(folder).resolve()).parts[len(checkout.path.parts) :]
    branch = branch and await repository.real_name(branch)
    return GoalPlace(checkout.path, well_formed("/".join(inside)), branch, target, "; ".join(lacks))


async def _not_copied(names: list[str], root: Path, settings: Settings) -> list[str]:
    """Leave out the project's settings, which Leads do not need, and the files that `copy` gives them."""
    if not (names := [name for name in names if name.split("/")[0] != PROJECT_FOLDER]):
        return []
    copied = await anyio.to_thread.run_sync(lambda: {file for file, _ in matches(root, settings.worktrees.copy_)})
    return [name for name in names if root / name not in copied]
