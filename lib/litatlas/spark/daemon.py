"""Spark's Python daemon in local mode, run from the installed PySpark.

Spark puts its own zipped copy first on the path. That has no bytecode, so every run would compile it anew.
"""

import runpy
import sys

if __name__ == "__main__":
    sys.path.sort(key=lambda entry: entry.endswith(("pyspark.zip", "-src.zip", ".jar")))
    runpy.run_module("pyspark.daemon", run_name="__main__")
