"""`@kernel`: Numba's `njit`, with a cache that also works from a zip or wheel and without a home folder."""

import hashlib
import inspect
import sys
from collections.abc import Callable
from functools import cache, partial
from numbers import Number
from pathlib import Path
from typing import Any, Self

import numba
from numba.extending import is_jitted

from litatlas.cache import cache_folder


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile on first use and cache. Use bare, or with `njit`'s options: `@kernel(fastmath=True)`."""
    if function is None:
        return partial(kernel, **options)
    # Numba reads this while decorating; putting it back leaves the process's other Numba users alone.
    settings = vars(numba.config)
    locators = settings["CACHE_LOCATOR_CLASSES"]
    settings["CACHE_LOCATOR_CLASSES"] = f"{__name__}.{SourceHashLocator.__name__}"
    try:
        return numba.njit(function, **{"cache": True, "nogil": True, "error_model": "numpy", **options})
    finally:
        settings["CACHE_LOCATOR_CLASSES"] = locators


@cache
def _source_hash(module_name: str) -> str:
    """Covers the kernels and the numbers that the module imports, since those are compiled into it."""
    module = sys.modules[module_name]
    imported = {
        value.__module__
        for value in vars(module).values()
        if is_jitted(value) or isinstance(value, numba.core.extending._Intrinsic)
    }
    numbers = {name: value for name, value in vars(module).items() if isinstance(value, Number)}
    sources = [inspect.getsource(module), repr(numbers), *map(_source_hash, sorted(imported - {module_name}))]
    return hashlib.sha256("".join([numba.__version__, *sources]).encode()).hexdigest()[:16]


class SourceHashLocator:
    """Numba's cache-locator protocol, keyed by what the source says and not by where it lies."""

    def __init__(self, function: Callable[..., Any], source_file: str) -> None:
        self._py_file = source_file
        self._line = function.__code__.co_firstlineno
        self._stamp = f"{function.__module__}-{_source_hash(function.__module__)}"

    @classmethod
    def from_function(cls, function: Callable[..., Any], source_file: str) -> Self:
        return cls(function, source_file)

    def get_cache_path(self) -> str:
        return str(cache_folder() / "kernels" / self._stamp)

    def ensure_cache_path(self) -> None:
        Path(self.get_cache_path()).mkdir(parents=True, exist_ok=True)

    def get_source_stamp(self) -> str:
        return self._stamp

    def get_disambiguator(self) -> str:
        return str(self._line)
