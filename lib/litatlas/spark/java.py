"""Checks for the one prerequisite before Spark trips over its absence."""

import os
import re
import shutil
import subprocess

from litatlas.errors import InputError

LEAST_VERSION = 25

_ADVICE = (
    f"litatlas needs Java {LEAST_VERSION} or later. Install it with `sudo apt install openjdk-25-jre-headless` "
    "(Debian 13, Ubuntu), `sudo dnf install java-25-openjdk-headless` (Fedora, RHEL) or "
    "`brew install --cask temurin@25` (macOS), or point JAVA_HOME at it."
)


def require_java() -> None:
    home = os.environ.get("JAVA_HOME")
    java = shutil.which(f"{home}/bin/java" if home else "java")
    if java is None:
        raise InputError(
            f"{f'JAVA_HOME is {home}, which has no Java' if home else 'Java was not found'}. {_ADVICE}"
        )
    reply = subprocess.run([java, "-version"], capture_output=True, text=True, check=False).stderr
    version = re.search(r'version "(?:1\.)?(\d+)', reply)
    if version is None:
        raise InputError(f"{java} does not run. {_ADVICE}")
    if int(version[1]) < LEAST_VERSION:
        raise InputError(f"{java} is Java {version[1]}. {_ADVICE}")
