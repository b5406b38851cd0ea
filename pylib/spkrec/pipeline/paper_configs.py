"""The config files of the papers' recipes: their conf/ folders, with the command line's values filled in."""

import os
from collections.abc import Mapping, Sequence
from string import Template

from spkrec.errors import SpkrecError, require
from spkrec.io.text import read_lines
from spkrec.pipeline.own_files import OwnFeature, located_network, own_feature, own_scores, words_of
from spkrec.pipeline.plan_files import PlanFiles
from spkrec.pipeline.preset import load_preset, option_lines

# Folders of conf/. What every feature starts from, each feature's own lines, and each system's back end.
_DEFAULT, _BACKENDS = "default", "backends"
_FEATURE_FILE = "features.conf"


class _Conf:
    def __init__(self, folders: Sequence[str], settings: Mapping[str, str]) -> None:
        """A file in a later folder adds to one of the same name in an earlier folder."""
        self._folders, self._settings = folders, settings

    def listed(self, *path: str) -> list[str]:
        folders = (os.path.join(folder, *path) for folder in self._folders)
        return sorted({name for folder in folders if os.path.isdir(folder) for name in os.listdir(folder)})

    def lines(self, groups: Sequence[str], name: str, own: Sequence[str] = ()) -> list[str]:
        """A line that is only `$some_options` stands for several, and comes last, so that it wins."""
        lines, last = [], []
        paths = (os.path.join(folder, group, name) for group in groups for folder in self._folders)
        for path in filter(os.path.isfile, paths):
            for number, line in read_lines(path):
                try:
                    filled = "" if line.startswith("#") else Template(line).substitute(self._settings)
                except (KeyError, ValueError) as error:
                    raise SpkrecError(f"{path}:{number}: the recipe has no option {error}") from None
                if line.startswith("$"):
                    last += filled.split()
                elif filled:
                    lines.append(filled)
        return [*lines, *own, *last]


def _add_feature(files: PlanFiles, conf: _Conf, feature: OwnFeature, max_lost: str) -> None:
    groups = (_DEFAULT, feature.name)
    for name in {name for group in groups for name in conf.listed(group)}:
        own = feature.lines if name == _FEATURE_FILE else ()
        files.config(f"{feature.name}/{name}", conf.lines(groups, name, own))
    if feature.ready:
        lines = option_lines({"source": feature.ready, "max_lost": max_lost}, {})
        files.config(f"{feature.name}/import.conf", lines)
    files.add("features", feature.name)
    files.add("ready_features" if feature.ready else "computed_features", feature.name)


def _add_backends(files: PlanFiles, conf: _Conf, seed: str) -> None:
    """A system's back end is the catalogue's, with no score normalisation, and then the paper's settings."""
    catalogue, variables = load_preset("ivector"), {"seed": seed, "score_norm": "none", "cohort_top": 100}
    for system, parts in catalogue.systems.items():
        if backend := catalogue.backends.get(parts.backend):
            names = dict.fromkeys((parts.backend, system))
            own = [line for name in names for line in conf.lines([_BACKENDS], f"{name}.conf")]
            files.config(f"{_BACKENDS}/{system}.conf", option_lines(backend.options, variables), own)


def paper_configs(
    folders: Sequence[str], settings: Mapping[str, str], bases: Sequence[str], output: str
) -> PlanFiles:
    conf, files = (
        _Conf(folders, settings),
        PlanFiles(output, ("features", "computed_features", "ready_features", "own_scores")),
    )
    known = [group for group in conf.listed() if group != _DEFAULT and _FEATURE_FILE in conf.listed(group)]
    option = "features" if "features" in settings else "feature"
    words = words_of(settings[option])
    require(words and (option == "features" or len(words) == 1), f"--{option} names too few or too many")
    for word in words:
        is_known = word.lower() in known
        feature = (
            OwnFeature(word.lower(), [], "") if is_known else own_feature(word, bases, known, f"--{option}")
        )
        require(feature.name not in files.lines["features"], f"--{option} names {feature.name} twice")
        _add_feature(files, conf, feature, settings["max_lost"])
    for group in set(os.listdir(folders[-1])) - {*known, _DEFAULT, _BACKENDS}:
        for name in conf.listed(group):
            files.config(f"{group}/{name}", conf.lines([group], name))
    _add_backends(files, conf, settings["seed"])
    for name, path in own_scores(settings["scores"], bases).items():
        files.config(f"own/{name}.conf", option_lines({"source": path}, {}))
        files.add("own_scores", name)
    if network := settings["network"]:
        own = {"network": located_network(network, bases)}
        losing = {name: settings[name] for name in ("max_lost", "skip_unreadable")}
        files.config("network.conf", option_lines(own | losing, {}))
    return files
