"""A real Spark standalone master with one-core workers, on loopback, and the drivers that tests submit to it."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pyspark

JOBS = Path(__file__).parents[1] / "jobs"
SPARK_HOME = Path(pyspark.__file__).parent
SPARK_SUBMIT = SPARK_HOME / "bin" / "spark-submit"
ON_LOOPBACK = {"SPARK_HOME": str(SPARK_HOME), "SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
QUICK_JVM = "-XX:+UseSerialGC -XX:TieredStopAtLevel=1"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, what, seconds=240):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if found := condition():
                return found
        time.sleep(0.05)
    raise TimeoutError(what)


def kill(process):
    """SIGKILL to a process that was started in a session of its own, and to all that it started."""
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _daemon(name, *words):
    return [SPARK_HOME / "bin/spark-class", f"org.apache.spark.deploy.{name}", *words, "--host", "127.0.0.1"]


class Cluster:
    def __init__(self, folder):
        self.folder, self.status_port, port = folder, free_port(), free_port()
        self.url = f"spark://127.0.0.1:{port}"
        self.environment = {**os.environ, **ON_LOOPBACK, "SPARK_DAEMON_JAVA_OPTS": QUICK_JVM}
        self.master = self._spawn(_daemon("master.Master", "--port", port, "--webui-port", self.status_port))
        self.workers = []

    def with_two_workers(self, memory="1g"):
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        while len(self.workers) < 2:
            self.add_worker(memory)
        return self.ready()

    def add_worker(self, memory, core=None):
        """It runs one task at a time. With `core`, it and all that it starts can use no other (on Linux)."""
        wait_for(self.status, "the master")
        options = ["--cores", 1, "--memory", memory, "--webui-port", 0]
        options += ["--work-dir", self.folder / f"work-{free_port()}"]
        pinning = [] if core is None else ["taskset", "--cpu-list", core]
        self.workers.append(self._spawn([*pinning, *_daemon("worker.Worker", self.url, *options)]))
        return self

    def ready(self):
        wait_for(lambda: self.status()["aliveworkers"] == len(self.workers), "the workers")
        return self

    def status(self):
        with build_opener(ProxyHandler({})).open(
            f"http://127.0.0.1:{self.status_port}/json/", timeout=10
        ) as reply:
            return json.load(reply)

    def start(self, job, *words, options=(), environment=None):
        """A driver, with its output in `.log`."""
        command = [SPARK_SUBMIT, "--master", self.url, "--driver-java-options", QUICK_JVM]
        for setting in ("spark.ui.enabled=false", f"spark.executor.extraJavaOptions={QUICK_JVM}"):
            command += ["--conf", setting]
        return self._spawn([*command, *options, JOBS / f"{job}.py", *words], environment)

    def submit(self, job, *words, status=0, **more):
        driver = self.start(job, *words, **more)
        try:
            assert driver.wait(timeout=900) == status, driver.log.read_text()[-4000:]
        finally:
            kill(driver)
        return driver.log.read_text()

    def stop(self):
        for process in (*self.workers, self.master):
            kill(process)

    def _spawn(self, command, environment=None):
        log = self.folder / f"{time.monotonic_ns()}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                list(map(str, command)),
                stdout=output,
                stderr=output,
                env=self.environment | (environment or {}),
                cwd=self.folder,
                start_new_session=True,
            )
        process.log = log
        return process


@contextmanager
def running_cluster(folder):
    """The daemons have sessions of their own, so they would outlive a SIGTERM that did not unwind."""
    earlier = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    cluster = Cluster(folder)
    try:
        yield cluster
    finally:
        cluster.stop()
        signal.signal(signal.SIGTERM, earlier)
