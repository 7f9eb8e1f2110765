"""What `run`, `trends` and every job do: lay their options over the workspace's, run, and show the result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from litatlas.config import Request
from litatlas.errors import InputError, unknown
from litatlas.locations import absolute
from litatlas.methods.registry import DEFAULT
from litatlas.pipeline import Run
from litatlas.progress import Progress
from litatlas.report.status import status_of
from litatlas.report.terminal import console, show_results
from litatlas.stage_names import STAGES
from litatlas.workspace.claim import claimed
from litatlas.workspace.journal import journalled
from litatlas.workspace.storage import Folder
from litatlas.workspace.store import Workspace


@dataclass(frozen=True)
class Command:
    name: str  # run, trends, or the stage of a job
    workspace: str
    inputs: Sequence[str] | None = None
    config: Path | None = None
    assignments: Sequence[str] | None = None
    methods: str | None = None
    until: str | None = None
    refit: bool = False
    allow_shrink: bool = False
    is_job: bool = False
    publish: bool = True

    def execute(self) -> None:
        stages, root, progress = self._stages(), Folder(absolute(self.workspace)), Progress()
        with claimed(root), journalled(root, self.name) as summary:
            workspace = Workspace(self.workspace)
            summary["steps"], new_run = progress.seconds, workspace.manifest.next_run
            run = Run(workspace, self._request(Request(**workspace.manifest.request)), progress)
            release = run.execute(stages, self.publish, self.refit, self.allow_shrink)
            outcome = (
                "unpublished" if release is None else "published" if release.run == new_run else "up to date"
            )
            summary |= {"outcome": outcome, "status": status_of(workspace)}

        if not progress.seconds:
            console().print("Everything is up to date.")
        if release is None:
            console().print("Not published yet: the last stage's job does that, or --publish.")
        else:
            show_results(workspace.published(), summary["status"])

    def _stages(self) -> Sequence[str]:
        if self.until is not None and self.until not in STAGES:
            raise unknown("stage", self.until, STAGES)
        reached = STAGES[: STAGES.index(self.until or STAGES[-1]) + 1]
        if self.is_job and self.name not in reached:
            raise InputError(
                f"`--until {self.until}` stops before this job's stage, `{self.name}`. Leave it out."
            )
        # The last stage's job publishes, so it also does the steps that it does not read.
        return [self.name] if self.is_job and self.name != STAGES[-1] else reached

    def _request(self, remembered: Request) -> Request:
        turned_on = ["trends.enabled=true"] if "trends" in (self.name, self.until) else []
        request = remembered.updated(self.inputs or (), self.config, [*(self.assignments or ()), *turned_on])
        asked = [name.strip() for name in (self.methods or "").split(",") if name.strip()]
        # Trends need no method, so only a command that is about the map brings in the default.
        default = [] if request.wants_trends and self.name in ("trends", "report") else [DEFAULT]
        return replace(request, methods=asked or request.methods or default)
