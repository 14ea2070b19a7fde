"""Where the person gives a goal: on which branch, in which subfolder, and with what work that no Lead will have."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import anyio
from sqlalchemy import select

from herdsman.adapters.git.checkout import Checkout
from herdsman.adapters.git.command import GitError
from herdsman.adapters.git.location import Location, top_of
from herdsman.adapters.git.remote import tracking_ref
from herdsman.adapters.workspace.copying import copied_among
from herdsman.core.messaging.mailbox import IS_ADDRESSED, addresses_of
from herdsman.core.services import Services
from herdsman.core.work.queries import live_assignments
from herdsman.core.work.targets import choose_target, try_to_fetch
from herdsman.model.errors import Code, HerdsmanError, join_names
from herdsman.model.messages import Kind
from herdsman.model.text import counted, truncate, well_formed
from herdsman.settings.schema import Settings
from herdsman.settings.sources import PROJECT_FOLDER
from herdsman.store.tables import Assignment, Goal, Message, Project, Session
from herdsman.store.transaction import Tx

_MOST_FILES = 10
_PATH_LENGTH = 120


@dataclass(frozen=True)
class GoalPlace:
    checkout: Path
    subfolder: str  # empty at the top of the checkout
    branch: str | None  # that the checkout is on
    target: str
    uncommitted: Sequence[str]
    commits: str  # in words, those of the checkout that the target lacks. Empty if there are none

    @property
    def lacks(self) -> str:
        """Say what the checkout has, and the target has not."""
        names = join_names((truncate(name, _PATH_LENGTH) for name in self.uncommitted), _MOST_FILES)
        return "; ".join(filter(None, [f"uncommitted changes to {names}" if self.uncommitted else "", self.commits]))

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

    def with_attached(self, names: Iterable[str]) -> Self:
        """A copy that does not lack these files, which are named as from the subfolder."""
        attached = {Path(os.path.normpath(self.checkout / self.subfolder / name)) for name in names}
        return replace(self, uncommitted=[name for name in self.uncommitted if self.checkout / name not in attached])

    def attributes(self, project: Project) -> dict[str, str]:
        """What the Manager is told with the person's message."""
        checkout = "" if self.checkout == project.root else str(self.checkout)
        facts = {"checkout": checkout, "folder": self.subfolder, "target": self.target, "lacks": self.lacks}
        return {name: value for name, value in facts.items() if value}

    def apply_to(self, project: Project, message: Message) -> None:
        """Make this the target of the work that has no goal, and add the facts to the person's message."""
        message.attributes, project.goal_branch = message.attributes | self.attributes(project), self.target


def checkouts_named_to(tx: Tx, session: Session) -> set[Path]:
    """The person's own worktrees in which they have given a session a goal, and from which it may pass files on."""
    checkout = Message.attributes["checkout"].as_string()
    from_them = (IS_ADDRESSED, Message.kind == Kind.OPERATOR, checkout.is_not(None))
    return set(map(Path, tx.scalars(select(checkout).where(*from_them), addresses_of(session))))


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


async def target_for_work(
    services: Services, manager: Session, project: Project, settings: Settings, goal: Goal | None = None
) -> str:
    """Choose the target of work that a Manager delegates now: its goal's, or else that of its own folder."""
    if goal and goal.branch:
        return goal.branch
    if not (branch := goal.target if goal else project.goal_branch) or settings.integration.target:
        return await target_for_goal(
            services, project, manager.folder, settings, services.environments.of_project(project)
        )
    repository = services.workspaces.repository(project)
    if settings.integration.target_remote or await repository.head_of(branch):
        return branch
    if renamed := await repository.new_name_of(branch, (goal or manager).created):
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
    remote, branch, files, commits = settings.integration.target_remote, None, [], ""
    with suppress(GitError):  # a bare repository has no files, and a new branch no commit
        branch = (name := await checkout.branch()) and await repository.real_name(name)
        files = await _not_copied(await checkout.uncommitted(), project.root, settings)
        if remote or branch != target:
            start = await (repository.resolve(tracking_ref(remote, target)) if remote else repository.head_of(target))
            if start and (own := await repository.commit_ids(start, await checkout.head())):
                commits = f"{counted(len(own), 'commit')} not on {f'{remote}/{target}' if remote else target}"
    inside = (await anyio.Path(folder).resolve()).parts[len(checkout.path.parts) :]
    return GoalPlace(checkout.path, well_formed("/".join(inside)), branch, target, files, commits)


async def _not_copied(names: list[str], root: Path, settings: Settings) -> list[str]:
    """Leave out the project's settings, which Leads do not need, and the files that `copy` gives them."""
    copied = set(await copied_among(names, root, settings.worktrees.copy_))
    return [name for name in names if name not in copied and name.split("/")[0] != PROJECT_FOLDER]
