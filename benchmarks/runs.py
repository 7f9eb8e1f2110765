"""Runs in the benchmark's own Spark session or on a standalone master, and the workspaces that they leave."""

import io
import json
import os
import shutil
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from litatlas.cli import app
from tests.standalone import Cluster

WORKER_MEMORY = "3g"


def run_here(*words: object) -> None:
    """`litatlas run`, silently. Later calls find Spark started."""
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        app(["run", *map(str, words)], standalone_mode=False)


def options_for(cluster: Cluster) -> list[str]:
    """They send a run's tasks to the cluster, once every worker's executor is up."""
    conf = {
        "master": cluster.url,
        "executor.memory": WORKER_MEMORY,
        "cores.max": len(cluster.workers),
        "scheduler.minRegisteredResourcesRatio": 1,
    }
    return [f'--set=spark.conf.spark.{name}="{value}"' for name, value in conf.items()]


def last_run(workspace: Path) -> dict[str, Any]:
    return json.loads((workspace / "runs" / "latest.json").read_text())


def linked_copy(workspace: Path, copy: Path) -> Path:
    """On the same file system. Only the data files are shared, since only they are never written again."""

    def place(source: str, target: str) -> None:
        (os.link if source.endswith(".parquet") else shutil.copy2)(source, target)

    return shutil.copytree(workspace, copy, copy_function=place)
