"""A branch from its trained parts, each of which says what it was made from."""

import os
from collections.abc import Mapping
from dataclasses import fields
from typing import Any, NamedTuple

from spkrec.backends.back_end import BackEnd
from spkrec.embedders.embedder import Embedder, ReducedStatistics
from spkrec.embedders.ivector import Extractor
from spkrec.embedders.mean_supervector import MeanSupervectors, MeanSupervectorSettings
from spkrec.embedders.supervector_pca import SupervectorPca
from spkrec.errors import SpkrecError, require
from spkrec.features.frontend import FrontEnd
from spkrec.gmm.mixture import Gmm
from spkrec.io.model_kinds import attributes_of
from spkrec.io.models import StoredModel, open_model
from spkrec.io.provenance import Origin, Step
from spkrec.system.recogniser import Branch

_NO_STEP = Step("", {})


class Packed(NamedTuple):
    branch: Branch
    channel: int


def _last_step(origin: Origin, tool: str) -> Step:
    return next((step for step in reversed(origin) if step.tool == tool), _NO_STEP)


def _agreed(
    known: Mapping[str, Any], given: Mapping[str, Any], names: list[str], place: str
) -> dict[str, Any]:
    """Options stand in for what a model from another toolkit, or an older release, does not record."""
    for name in names:
        if name in known and name in given and known[name] != given[name]:
            flag = f"--{name.replace('_', '-')}"
            raise SpkrecError(f"{flag}={given[name]}, but {place} was trained with {flag}={known[name]}")
    return {name: value for name, value in (dict(given) | dict(known)).items() if name in names}


def _open_part(name: str, step: Step, user: str, advice: str) -> StoredModel[Any]:
    """The model that a step used, from the file given or else from where it was then."""
    require(name or os.path.isfile(step.model_file), advice)
    part: StoredModel[Any] = open_model(name or step.model_file)
    is_same = step.model_checksum in (None, part.checksum)
    require(is_same, f"{user} was not trained with {part.name}, but with the {step.model_file} of its time")
    return part


def _embedder(
    model: StoredModel[Any], ubm_name: str, origin: Origin, given: Mapping[str, Any], frame_step: int
) -> Embedder:
    """A system hears every frame, so what made up for leaving some out in training is undone."""
    if isinstance(model.model, Gmm):
        known = dict(_last_step(origin, "extract-mean-supervectors").settings)
        if known:
            known["relevance"] *= frame_step
        settings = _agreed(known, given, ["relevance", "posterior_scale"], model.name)
        return MeanSupervectors(model.model, MeanSupervectorSettings(**settings))
    if not isinstance(model.model, Extractor | SupervectorPca):
        require(hasattr(model.model, "extract"), f"{model.name}: this kind makes no vectors")
        embedder: Embedder = model.model
        return embedder
    step = _last_step(origin, "compute-stats")
    ubm = _open_part(ubm_name, step, model.name, f"{model.name} takes statistics, so name its UBM with --ubm")
    require(isinstance(ubm.model, Gmm), f"{ubm.name}: not a UBM")
    reducer = model.model
    order, own = (
        (1, reducer.ubm_fingerprint) if isinstance(reducer, Extractor) else (2, reducer.maker.ubm.fingerprint)
    )
    require(own == ubm.model.fingerprint, f"{model.name} was trained with another UBM than {ubm.name}")
    is_plain = step.settings.get("posterior_scale", 1) == 1
    require(
        is_plain, f"{model.name} takes statistics with a --posterior-scale, which a system cannot compute"
    )
    known = {"frame_weight": step.settings["frame_weight"] / frame_step} if step.settings else {}
    weight = _agreed(known, given, ["frame_weight"], model.name).get("frame_weight", 1.0)
    return ReducedStatistics(ubm.model, order, weight, reducer)


def _pack_network(name: str, back_end: StoredModel[BackEnd], step: Step) -> Packed:
    from spkrec.system.networks import load_network

    network = load_network(name or step.model_file, vad=step.settings.get("vad", True))
    is_same = step.model_checksum in (None, network.checksum)
    require(is_same, f"{back_end.name} was trained on the embeddings of another network than {network.path}")
    return Packed(
        Branch(network.front_end, network.embedder, back_end.model), step.settings.get("channel", -1)
    )


def pack_branch(
    model_name: str, back_end: StoredModel[BackEnd], ubm_name: str, given: Mapping[str, Any]
) -> Packed:
    """`given` holds the options that the user wrote. They must agree with what the parts record."""
    last = back_end.origin[-1] if back_end.origin else _NO_STEP
    if last.tool == "extract-embeddings" or model_name.endswith(".onnx"):
        return _pack_network(model_name, back_end, last)
    advice = f"{back_end.name} does not say where its embedder is; name that model first"
    model = _open_part(model_name, last, back_end.name, advice)
    origin = model.origin + back_end.origin
    features = _last_step(origin, "compute-features")
    known = {
        attribute: features.settings[stored]
        for stored, attribute in attributes_of("front_end").items()
        if stored in features.settings
    }
    front_end = FrontEnd(**_agreed(known, given, [item.name for item in fields(FrontEnd)], model.name))
    embedder = _embedder(model, ubm_name, origin, given, features.settings.get("subsample", 1))
    return Packed(Branch(front_end, embedder, back_end.model), features.settings.get("channel", -1))
