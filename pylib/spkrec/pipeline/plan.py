"""The plan: the one definition of a system, from a preset and the command line."""

from collections.abc import Sequence
from dataclasses import dataclass

from spkrec.errors import require
from spkrec.pipeline.options import RunOptions
from spkrec.pipeline.own_files import located, located_network, name_of, own_feature, own_scores, words_of
from spkrec.pipeline.preset import Backend, Embedder, Preset, Template, load_preset

READY_EMBEDDINGS = "embeddings"


@dataclass(frozen=True)
class FrontEnd:
    """It computes features from `settings` and `more_lines`, unless it is a network's or they are `ready`."""

    name: str
    settings: Template | None = None
    more_lines: tuple[str, ...] = ()
    ready: str = ""


@dataclass(frozen=True)
class Branch:
    """One way from audio to scores. GMM-UBM has no embedder and no back end."""

    front_end: FrontEnd
    system: str
    embedder_name: str
    embedder: Embedder | None
    backend: Backend | None

    @property
    def name(self) -> str:
        return f"{self.front_end.name}/{self.system}"

    @property
    def enrolls_from_vectors(self) -> bool:
        return self.backend is not None and not self.backend.is_classifier

    @property
    def starts_from_audio(self) -> bool:
        return not self.front_end.ready


@dataclass(frozen=True)
class Plan:
    options: RunOptions
    preset: Preset
    branches: tuple[Branch, ...]
    members: tuple[Branch, ...]  # those that are fused and calibrated
    network: str
    own_scores: dict[str, str]

    @property
    def makes_system(self) -> bool:
        return bool(self.members) and all(branch.starts_from_audio for branch in self.members)

    @property
    def needs_torch(self) -> bool:
        trained = [branch.embedder for branch in self.branches if branch.front_end.name != READY_EMBEDDINGS]
        return any(embedder.is_network for embedder in trained if embedder)


def find_preset(name: str, bases: Sequence[str]) -> Preset:
    return load_preset(located(name, bases, "--preset") if name.endswith(".toml") else name)


def _front_end(word: str, preset: Preset, options: RunOptions, bases: Sequence[str]) -> FrontEnd:
    more = tuple(options.feature_options.split())
    if word.lower() in preset.front_ends:
        return FrontEnd(word.lower(), preset.front_ends[word.lower()], more)
    own = own_feature(word, bases, preset.front_ends, "--feature")
    if own.ready:
        return FrontEnd(own.name, ready=own.ready)
    return FrontEnd(own.name, {"sample_frequency": {"of": "sample_rate"}}, (*own.lines, *more))


def _front_ends_of(embedder: Embedder | None, front_ends: list[FrontEnd], network: str) -> list[FrontEnd]:
    if embedder and embedder.reads == "audio":
        return [FrontEnd(name_of(network))]
    return front_ends[:1] if embedder and embedder.is_network else front_ends


def _require_distinct(names: list[str], flag: str) -> None:
    require(names, f"{flag} is empty")
    require(len(set(names)) == len(names), f"{flag} names one twice: {', '.join(names)}")


def make_plan(options: RunOptions, bases: Sequence[str]) -> Plan:
    """Users' files are looked for in the folders `bases`."""
    preset, systems = find_preset(options.preset, bases), words_of(options.systems.lower())
    network = located_network(options.network, bases)
    if options.embeddings:
        front_ends = [FrontEnd(READY_EMBEDDINGS, ready=options.embeddings)]
    else:
        front_ends = [_front_end(word, preset, options, bases) for word in words_of(options.feature)]
    _require_distinct([front_end.name for front_end in front_ends], "--feature")
    _require_distinct(systems, "--systems")
    branches = []
    for system in systems:
        require(
            system in preset.systems, f"--systems is one of {', '.join(preset.systems)}, and not '{system}'"
        )
        parts = preset.systems[system]
        embedder, backend = preset.embedders.get(parts.embedder), preset.backends.get(parts.backend)
        if options.embeddings:
            takes_any = (
                embedder
                and backend
                and (embedder.is_network or embedder.reads == "audio" or backend.is_classifier)
            )
            require(takes_any, f"{system} needs audio, and --embeddings gives vectors")
        for front_end in front_ends if options.embeddings else _front_ends_of(embedder, front_ends, network):
            branches.append(Branch(front_end, system, parts.embedder, embedder, backend))
    order = list(dict.fromkeys(branch.front_end.name for branch in branches))
    branches.sort(key=lambda branch: order.index(branch.front_end.name))
    candidates = branches if options.fuse else branches[:1]
    members = tuple(branch for branch in candidates if branch.enrolls_from_vectors)
    return Plan(options, preset, tuple(branches), members, network, own_scores(options.scores, bases))
