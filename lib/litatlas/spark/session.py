"""Starts Spark with Delta. Under `spark-submit`, whatever the user or the cluster has set is left alone."""

import os
import sys
import warnings
from pathlib import Path

import pyspark
from pyspark import SparkConf, SparkContext
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from litatlas.settings.spark import SparkSettings
from litatlas.spark.jars import DELTA_EXTENSION, load_delta
from litatlas.spark.java import require_java

# Below this much input the optimising compiler takes more of two cores than it gives back.
_BRIEF_RUN_BYTES = 100 << 20

_S3_VARIABLES = (
    "AWS_ENDPOINT_URL",
    "AWS_REGION",
    "AWS_ACCESS_KEY_ID",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
)

_DEFAULTS = {
    "spark.app.name": "litatlas",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    # Our Delta logs are short, and the default of 50 tasks to read one is most of a small run.
    "spark.databricks.delta.snapshotPartitions": "1",
    # A threaded BLAS adds in an order that depends on the number of cores.
    "spark.executorEnv.OPENBLAS_NUM_THREADS": "1",
    # Workers keep freed memory for their next task: getting it from the system again took up to a third of one.
    "spark.executorEnv.ARROW_DEFAULT_MEMORY_POOL": "system",
    "spark.executorEnv.MALLOC_ARENA_MAX": "1",
    "spark.executorEnv.MALLOC_MMAP_MAX_": "0",
    "spark.executorEnv.MALLOC_TRIM_THRESHOLD_": str(2_000_000_000),
    "spark.driver.maxResultSize": "4g",
}

_LOCAL_DEFAULTS = {
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.python.daemon.module": "litatlas.spark.daemon",
    # No hidden checksum file beside each data file: vacuuming would leave them behind.
    "spark.hadoop.fs.file.impl": "org.apache.hadoop.fs.RawLocalFileSystem",
}


def start_spark(settings: SparkSettings, input_bytes: int = 0, log: Path | None = None) -> SparkSession:
    """The process's session. A JVM that we launch writes its messages to `log`."""
    if active := SparkSession.getActiveSession():
        return active
    # PySpark checks pandas' version on its first call to Java. We hand it Arrow, and never pandas.
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas", FutureWarning)
    submitted = "PYSPARK_GATEWAY_PORT" in os.environ
    if not submitted and SparkContext._gateway is None:
        _launch_local_jvm(settings, input_bytes, log or Path(os.devnull))
    SparkContext._ensure_initialized()
    conf = SparkConf()
    for name, value in {**_DEFAULTS, **_object_store_options(), **settings.conf}.items():
        conf.setIfMissing(name, value)
    _add(conf, "spark.sql.extensions", [DELTA_EXTENSION])
    _add(conf, "spark.jars", load_delta(SparkContext._jvm, pyspark.__version__, settings))
    return SparkSession.builder.config(conf=conf).getOrCreate()


def _launch_local_jvm(settings: SparkSettings, input_bytes: int, log: Path) -> None:
    require_java()
    cores = settings.cores or _available_cores()
    java_options = "-XX:+UseParallelGC" + " -XX:TieredStopAtLevel=1" * (input_bytes < _BRIEF_RUN_BYTES)
    options = {
        **_LOCAL_DEFAULTS,
        "spark.master": f"local[{cores}]",
        "spark.driver.memory": settings.memory or f"{3 + cores // 2}g",
        "spark.driver.extraJavaOptions": java_options,
        "spark.sql.shuffle.partitions": str(cores),
        **settings.conf,
    }
    # Workers and Spark's own files must be this environment's, whether or not it is activated.
    os.environ["PYSPARK_PYTHON"] = sys.executable
    os.environ["SPARK_HOME"] = _spark_home()
    with log.open("w") as messages:
        gateway = launch_gateway(
            SparkConf(loadDefaults=False).setAll(list(options.items())),
            {"stdout": messages, "stderr": messages},
        )
    SparkContext._ensure_initialized(gateway=gateway)


def _object_store_options() -> dict[str, str]:
    """The driver's S3 variables also serve the executors' Python and Spark's own connector."""
    options = {f"spark.executorEnv.{name}": os.environ[name] for name in _S3_VARIABLES if name in os.environ}
    if endpoint := os.environ.get("AWS_ENDPOINT_URL"):
        options |= {"spark.hadoop.fs.s3a.endpoint": endpoint, "spark.hadoop.fs.s3a.path.style.access": "true"}
    return options


def _spark_home() -> str:
    package = Path(pyspark.__file__).parent
    return str(package) if (package / "jars").is_dir() else os.environ["SPARK_HOME"]


def _available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _add(conf: SparkConf, name: str, values: list[str]) -> None:
    present = [value for value in (conf.get(name) or "").split(",") if value]
    conf.set(name, ",".join(dict.fromkeys([*present, *values])))
