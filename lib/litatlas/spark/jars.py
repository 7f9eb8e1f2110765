"""Puts Delta Lake on a JVM that is already running, which is all that a job under `spark-submit` can do."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

from py4j.protocol import Py4JJavaError

from litatlas.cache import cache_folder
from litatlas.errors import InputError
from litatlas.settings.spark import SparkSettings

DELTA_VERSION = "4.5.0"
DELTA_EXTENSION = "io.delta.sql.DeltaSparkSessionExtension"


def load_delta(jvm: Any, spark_version: str, settings: SparkSettings) -> list[str]:
    """The URIs of the jars that were added, for the executors. None are if the cluster has its own Delta."""
    loader = jvm.java.lang.Thread.currentThread().getContextClassLoader()
    if loader.getResource(DELTA_EXTENSION.replace(".", "/") + ".class") is not None:
        return []
    if settings.delta_jars:
        jars = sorted(Path(settings.delta_jars).glob("*.jar"))
        if not jars:
            raise InputError(f"spark.delta_jars: there are no jars in {settings.delta_jars}.")
    else:
        # Tables named by path need none of the libraries that these two would bring with them.
        artifacts = (f"delta-spark_{'.'.join(spark_version.split('.')[:2])}_2.13", "delta-storage")
        jars = [_cached(jvm, artifact, settings.maven_repository) for artifact in artifacts]
    for jar in jars:
        loader.addURL(jvm.java.io.File(str(jar)).toURI().toURL())
    return [jar.as_uri() for jar in jars]


def _cached(jvm: Any, artifact: str, repository: str | None) -> Path:
    jar = cache_folder() / "jars" / f"{artifact}-{DELTA_VERSION}.jar"
    if jar.exists():
        return jar
    jar.parent.mkdir(exist_ok=True)
    coordinate = f"io.delta:{artifact}:{DELTA_VERSION}"
    with tempfile.TemporaryDirectory(dir=jar.parent) as folder:
        # Spark's resolver takes its options from system properties, the user's `spark.jars.ivySettings` too.
        properties = jvm.java.lang.System.getProperties()
        properties.putIfAbsent("spark.jars.ivy", folder)
        if repository:
            properties.put("spark.jars.repositories", repository)
        try:
            found = jvm.org.apache.spark.util.DependencyUtils.resolveMavenDependencies(
                jvm.java.net.URI(f"ivy://{coordinate}?transitive=false")
            )
        except Py4JJavaError:
            raise InputError(
                f"Could not download {coordinate}. Name a mirror with `--set spark.maven_repository=URL`, or a "
                "folder that holds the delta-spark and delta-storage jars with `--set spark.delta_jars=DIR`."
            ) from None
        finally:
            properties.remove("spark.jars.ivy", folder)
        Path(shutil.copy(found.head(), folder)).replace(jar)
    return jar
