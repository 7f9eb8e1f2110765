"""What a command asks for: inputs, methods and settings, laid over what the workspace remembers."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self, get_args, get_origin

from pydantic import ValidationError
from pydantic.fields import FieldInfo

from litatlas.errors import InputError, nearest
from litatlas.locations import absolute
from litatlas.settings.tree import Settings, setting_fields

# Made absolute when they are given, so that a later job finds them from any folder.
_PATH_SETTINGS = (
    "ingest.ids",
    "ingest.exclude_ids",
    "similarity.ranked_lists",
    "evaluate.clusterings.",
    "report.grants",
    "spark.delta_jars",
)

_SECRET = re.compile(r"spark\.([^=]*(secret|passw|token|key|credential)|.*://[^/]*@)", re.IGNORECASE)


@dataclass(frozen=True)
class Request:
    inputs: list[str] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)  # as asked: `paper` and `all` are not spelt out
    from_file: dict[str, Any] = field(default_factory=dict)  # by dotted key
    from_options: dict[str, Any] = field(default_factory=dict)

    def updated(self, inputs: Sequence[str], config: Path | None, assignments: Sequence[str]) -> Self:
        """New inputs replace the old, and a new file the old file. `KEY=` forgets an earlier `--set`."""
        from_file, from_options = self.from_file, self.from_options
        if config is not None:
            from_file = _read_config(config)
            from_options = {key: value for key, value in from_options.items() if key not in from_file}
        for assignment in assignments:
            key, equals, text = (part.strip() for part in assignment.partition("="))
            if not equals:
                raise InputError(f"--set takes KEY=VALUE, as in `--set cluster.size=50`, not `{assignment}`.")
            _owner(key)
            from_options = {
                old: value for old, value in from_options.items() if not f"{old}.".startswith(f"{key}.")
            }
            if text:
                from_options |= _flattened({key: _parsed(key, text)}, ".")
        named = [absolute(location) for location in inputs] or self.inputs
        return replace(self, inputs=named, from_file=from_file, from_options=from_options)

    @property
    def given(self) -> dict[str, Any]:
        return self.from_file | self.from_options

    @property
    def wants_trends(self) -> bool:
        enabled = self.settings().trends.enabled
        return any(key.startswith("trends.") for key in self.given) if enabled is None else enabled

    def settings(self) -> Settings:
        tree: dict[str, Any] = {}
        for key, value in self.given.items():
            owner, info = _owner(key)
            # The rest of the key, dots and all, is one entry of a setting that is a table.
            *parents, leaf = [*owner.split("."), *filter(None, [key[len(owner) + 1 :]])]
            branch = tree
            for parent in parents:
                branch = branch.setdefault(parent, {})
            branch[leaf] = [value] if _takes(info, list, tuple) and not isinstance(value, list) else value
        try:
            return Settings.model_validate(tree)
        except ValidationError as error:
            fault = error.errors()[0]
            key = ".".join(part for part in fault["loc"] if isinstance(part, str))
            cause = fault["msg"].removeprefix("Value error, ")
            raise InputError(f"The setting {key} cannot be {fault['input']!r}: {cause}.") from None

    def as_json(self) -> dict[str, Any]:
        """For the workspace to remember, and `status` to show: so without credentials."""
        layers = {
            layer: {
                key: value
                for key, value in getattr(self, layer).items()
                if not _SECRET.match(f"{key}={value}")
            }
            for layer in ("from_file", "from_options")
        }
        return asdict(self) | layers


def _owner(key: str) -> tuple[str, FieldInfo]:
    """The setting that a key names, or whose table it is an entry of."""
    fields = dict(setting_fields())
    for name, info in fields.items():
        if key == name or (key.startswith(f"{name}.") and _takes(info, dict)):
            return name, info
    by_last_word = [name for name in fields if name.endswith(f".{key}")]
    raise InputError(f"Unknown setting `{key}`. Did you mean `{nearest(key, by_last_word or fields)}`?")


def _takes(info: FieldInfo, *kinds: type) -> bool:
    return any(get_origin(option) in kinds for option in (info.annotation, *get_args(info.annotation)))


def _parsed(key: str, text: str) -> Any:
    """A TOML value, else the text as it is, so that words and paths need no quotes."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        if not _takes(_owner(key)[1], list, tuple) or key.endswith("titles"):  # a pattern may hold commas
            return text
        # A list whose quotes the shell removed: [eng,ger] or eng,ger.
        return [item.strip() for item in text.removeprefix("[").removesuffix("]").split(",")]


def _read_config(path: Path) -> dict[str, Any]:
    try:
        tree = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read the settings file {path}: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None
    return _flattened(tree, str(path.parent))


def _flattened(tree: Mapping[str, Any], base: str, prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in tree.items():
        key = prefix + name
        if isinstance(value, dict):
            flat |= _flattened(value, base, f"{key}.")
        elif key.startswith(_PATH_SETTINGS):
            flat[key] = absolute(str(value), base)
        elif key.startswith("spark.conf.") and isinstance(value, bool):
            flat[key] = str(value).lower()
        else:
            flat[key] = value
    return flat
