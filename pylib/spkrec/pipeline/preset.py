"""Presets: TOML files that define a system, on top of the catalogue of its possible parts."""

import math
import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from fractions import Fraction
from typing import Any, TypeVar

from spkrec.errors import SpkrecError, error_context, require
from spkrec.io.files import open_file
from spkrec.pipeline.options import SystemOptions

FOLDER = os.path.join(os.path.dirname(__file__), "presets")
_CATALOGUE = "catalogue"

# A tool's options, whose values may follow the recipe's.
Template = dict[str, Any]
Part = TypeVar("Part")


@dataclass(frozen=True)
class Embedder:
    # `stats`: it trains on a UBM's statistics. `feats`: it trains on features and their speakers or, with no
    # `train_step`, takes the UBM as its model. `audio`: it is the pretrained network.
    reads: str = "feats"
    statistics_order: int = 1
    train_step: str = ""
    extract_step: str = ""
    train: Template = field(default_factory=dict)
    extract: Template = field(default_factory=dict)
    more_options: str = ""  # the recipe's option that adds to `train`
    # A network needs PyTorch to train and hears every frame, and only the first front end gets one.
    is_network: bool = False
    # In place of the steps: a file of spkrec/embedders that has `train` and `Model`.
    module: str = ""

    def __post_init__(self) -> None:
        require(self.reads in ("feats", "stats", "audio"), "`reads` is feats, stats or audio")
        require(self.module or self.extract_step, "it needs a `module`, or an `extract_step`")


@dataclass(frozen=True)
class Backend:
    step: str = "train_backend"
    options: Template = field(default_factory=dict)
    for_default_network: Template = field(default_factory=dict)  # what changes in them, for its embeddings
    more_options: str = ""  # the recipe's option that adds to them
    needs_lookup_table: bool = False
    # It learns the enrolled speakers themselves, so it can join no trained system.
    is_classifier: bool = False


@dataclass(frozen=True)
class SystemParts:
    embedder: str = ""
    backend: str = ""


@dataclass(frozen=True)
class Preset:
    options: dict[str, Any]
    front_ends: dict[str, Template]
    embedders: dict[str, Embedder]
    backends: dict[str, Backend]
    systems: dict[str, SystemParts]
    augmentation: Template
    outside_training: Template
    statistics: Template
    calibration: Template
    calibration_in_sample: Template
    calibration_from_ready: Template
    with_embeddings: dict[str, Any]


def preset_names() -> list[str]:
    return sorted({name.removesuffix(".toml") for name in os.listdir(FOLDER)} - {_CATALOGUE})


def _read(path: str) -> dict[str, Any]:
    try:
        with open_file(path) as stream:
            return tomllib.loads(stream.read().decode("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise SpkrecError(f"not TOML in UTF-8: {error}") from None


def _merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Tables are joined line by line; a value that follows an option counts as one value."""
    merged = dict(base)
    for name, value in changes.items():
        are_tables = isinstance(value, dict) and isinstance(base.get(name), dict) and "of" not in value
        merged[name] = _merged(base[name], value) if are_tables else value
    return merged


def _inherited(tables: Mapping[str, Any], name: str, seen: tuple[str, ...] = ()) -> dict[str, Any]:
    require(name in tables and name not in seen, f"`like` names {name}, which is missing or leads back here")
    require(isinstance(tables[name], dict), f"{name} is not a table")
    own = dict(tables[name])
    parent = own.pop("like", None)
    return own if parent is None else _merged(_inherited(tables, str(parent), (*seen, name)), own)


def _typed(kind: type[Part], lines: Mapping[str, Any]) -> Part:
    known = {item.name: item for item in fields(kind)}  # type: ignore[arg-type]
    for name, value in lines.items():
        require(name in known, f"`{name}` is none of {', '.join(known)}")
        wanted = dict if callable(known[name].default_factory) else type(known[name].default)
        require(type(value) is wanted, f"`{name}` is a {wanted.__name__}, and not {value!r}")
    return kind(**lines)


def _parts(content: Mapping[str, Any], section: str, kind: type[Part] | None) -> dict[str, Any]:
    """A section's tables. Those whose names start with _ serve only for `like`."""
    parts = {}
    for name in content[section]:
        with error_context(f"[{section}.{name}]"):
            require(name.isascii() and name.isidentifier(), "a name is letters, digits and _")
            lines = _inherited(content[section], name)
            if not name.startswith("_"):
                parts[name] = _typed(kind, lines) if kind else lines
    return parts


def load_preset(name: str) -> Preset:
    """`name` is a built-in preset's, or a TOML file."""
    path = name if name.endswith(".toml") else os.path.join(FOLDER, f"{name.lower()}.toml")
    built_in = ", ".join(preset_names())
    require(os.path.isfile(path), f"--preset is one of {built_in}, or a .toml file, and not '{name}'")
    catalogue: dict[str, Any] = _read(os.path.join(FOLDER, f"{_CATALOGUE}.toml")) | {"options": {}}
    with error_context(path):
        own = _read(path)
        for section, table in own.items():
            require(
                section in catalogue and isinstance(table, dict), f"[{section}] is no section of a preset"
            )
        content = _merged(catalogue, own)
        for option in content["options"]:
            require(hasattr(SystemOptions, option), f"[options]: there is no option `{option}`")
        preset = Preset(
            front_ends=_parts(content, "front_end", None),
            embedders=_parts(content, "embedder", Embedder),
            backends=_parts(content, "backend", Backend),
            systems=_parts(content, "system", SystemParts),
            **{item.name: content[item.name] for item in fields(Preset) if item.name in content},
        )
        for system, parts in preset.systems.items():
            is_known = parts.embedder in preset.embedders and parts.backend in preset.backends
            require(
                is_known or parts == SystemParts(), f"[system.{system}]: its embedder or backend is unknown"
            )
    return preset


def as_text(value: object) -> str:
    """A value as a command line spells it."""
    if isinstance(value, list):
        return ",".join(map(as_text, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _followed(value: Mapping[str, Any], variables: Mapping[str, Any]) -> Any:
    option, times = value.get("of"), value.get("times")
    is_sound = isinstance(option, str) and value.keys() <= {"of", "times"} and option in variables
    require(
        is_sound, f'{value}: write {{ of = "OPTION", times = NUMBER }}, with one of the recipe\'s options'
    )
    base = variables[value["of"]]
    if times is None:
        return base
    require(
        isinstance(times, int | float) and isinstance(base, int | float), f"{value}: these are not numbers"
    )
    return math.floor(base * Fraction(str(times))) if isinstance(base, int) else base * times


def option_lines(template: Template, variables: Mapping[str, Any]) -> list[str]:
    """The lines of a tool's config file."""
    lines = []
    for name, value in template.items():
        text = as_text(_followed(value, variables) if isinstance(value, dict) else value)
        quote = "'" if '"' in text else '"' if set(text) & set(" #'") else ""
        lines.append(f"--{name.replace('_', '-')}={quote}{text}{quote}")
    return lines
