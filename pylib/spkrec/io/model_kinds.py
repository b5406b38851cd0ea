"""The names in model files. They belong to the format, so a rename in the code changes no file."""

from dataclasses import fields
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any, NamedTuple

from spkrec.errors import require


class Kind(NamedTuple):
    place: str  # of the class, within spkrec
    # In the file's order. `stored=attribute` is a field that the code names otherwise, and `name?` a later
    # addition, which is left out while it has its default, so that older models keep their checksums.
    stored_fields: str


# With the scorers in `METHODS` and the embedders' `Model`s, these are the only classes that a file can name.
KINDS = {
    "checkpoint": Kind("numerics.trainer:Checkpoint", "state iteration objective converged"),
    "gmm": Kind("gmm.mixture:Gmm", "weights means variances"),
    "gmm_sums": Kind("gmm.mixture:GmmSums", "moments log_likelihood frames"),
    "ubm_training": Kind("gmm.ubm:UbmTraining", "gmm least_variances stride"),
    "speaker_gmms": Kind("gmm.gmm_ubm:SpeakerGmms", "ubm speakers enrolled coefficients"),
    "ivector_extractor": Kind("embedders.ivector:Extractor", "loadings ubm_fingerprint"),
    "ivector_sums": Kind(
        "embedders.ivector_em:ExtractorSums", "weighted_moments cross moments log_evidence frames utterances"
    ),
    "map_settings": Kind("gmm.adaptation:MapSettings", "relevance adapt variance_floor"),
    "supervector_maker": Kind("embedders.supervector:SupervectorMaker", "ubm blocks adaptation"),
    "supervector_pca": Kind("embedders.supervector_pca:SupervectorPca", "maker mean scale directions"),
    "pca_settings": Kind(
        "embedders.supervector_pca:PcaSettings",
        "relevance adapt variance_floor blocks without standardise rank oversampling seed method?",
    ),
    "pca_training": Kind("embedders.supervector_pca:PcaTraining", "pca settings variances?"),
    "pca_sums": Kind("embedders.supervector_pca:PcaSums", "products captured total utterances"),
    "transform": Kind("backends.transforms:Transform", "dimension layers"),
    "transform_layer": Kind("backends.transforms:Layer", "mean matrix normalise nuisance"),
    "back_end": Kind("backends.back_end:BackEnd", "transform scorer cohort"),
    "cohort": Kind("backends.back_end:Cohort", "models probes=test_embeddings top skipped"),
    "calibration": Kind("scoring.calibration:Calibration", "weights offset strangers?"),
    "strangers": Kind("scoring.open_set:Strangers", "mean deviation ceiling"),
    "front_end": Kind(
        "features.frontend:FrontEnd",
        "style sample_frequency frame_length frame_shift snip_edges dither remove_dc_offset "
        "preemphasis_coefficient window_type round_to_power_of_two use_power raw_energy energy_floor "
        "num_mel_bins frequency_scale low_freq high_freq num_ceps cepstral_lifter use_energy keep_c0 "
        "htk_compat lpc_order compress_factor min_f0 max_f0 pitch_window min_voicing residual_order "
        "pulse_reach pulse_bands vad_energy_threshold vad_energy_mean_scale vad_range vad_frames_context "
        "vad_proportion_threshold root_power root_levelling delta_order delta_window cmn cmn_share "
        "norm_vars cmn_window center min_cmn_window feature vad cmn_voiced min_frames cut_tones?",
    ),
    "mean_supervectors": Kind("embedders.mean_supervector:MeanSupervectors", "ubm settings"),
    "mean_supervector_settings": Kind(
        "embedders.mean_supervector:MeanSupervectorSettings", "relevance sharpness=posterior_scale"
    ),
    "reduced_statistics": Kind("embedders.embedder:ReducedStatistics", "ubm order frame_weight reducer"),
    "onnx_embedder": Kind("embedders.onnx_embedder:OnnxEmbedder", "graph least_frames most_frames"),
    "speech_detector": Kind("features.speech_detector:SpeechDetector", "graph"),
    "network_front_end": Kind(
        "features.network_front_end:NetworkFrontEnd",
        "num_mel_bins window_type unit_samples subtract_mean detector",
    ),
    "branch": Kind("system.recogniser:Branch", "front_end embedder back_end"),
    "recogniser": Kind("system.recogniser:Recogniser", "branches calibration"),
    "ldrl": Kind(
        "backends.ldrl.model:Ldrl", "dictionary relevance classifier table speakers scale ridge anchors"
    ),
    "xvector_network": Kind("embedders.neural.xvector:Network", "layers"),
    "xvector_layer": Kind("embedders.neural.xvector:Layer", "weights bias taps dilation stride"),
    "network_training": Kind("embedders.neural.training_state:TrainingState", "names arrays step"),
    "plda": Kind("backends.plda:Plda", "mean projection between"),
    "cosine": Kind("backends.cosine:Cosine", ""),
    "elm": Kind("backends.elm:Elm", "weights biases outputs speakers"),
}
OWN_EMBEDDER = "embedder."
_KIND_OF = {f"spkrec.{kind.place}": name for name, kind in KINDS.items()}


def _scorers() -> dict[str, type]:
    """Imported late, since most tools load no back end."""
    from spkrec.backends.back_end import METHODS

    return {name: method.scorer for name, method in METHODS.items()}


def embedder_module(name: str) -> ModuleType:
    """A file of spkrec/embedders that has `Model` and `train`. No other code is run for a model file."""
    place = f"spkrec.embedders.{name}"
    require(name.isidentifier() and find_spec(place), f"spkrec/embedders has no file {name}.py")
    module = import_module(place)
    require(hasattr(module, "Model") and hasattr(module, "train"), f"{place} lacks `Model` or `train`")
    return module


def kind_of(model_class: type) -> str:
    package, _, module = model_class.__module__.rpartition(".")
    if (package, model_class.__name__) == ("spkrec.embedders", "Model"):
        return OWN_EMBEDDER + module
    listed = _KIND_OF.get(f"{model_class.__module__}:{model_class.__name__}")
    return listed or {scorer: kind for kind, scorer in _scorers().items()}[model_class]


def class_of(kind: str) -> Any:
    if kind.startswith(OWN_EMBEDDER):
        return embedder_module(kind.removeprefix(OWN_EMBEDDER)).Model
    if kind in KINDS:
        module, name = KINDS[kind].place.split(":")
        return getattr(import_module(f"spkrec.{module}"), name)
    require(kind in _scorers(), f"it holds a model of the kind '{kind}'; upgrade spkrec to open it")
    return _scorers()[kind]


def stored_values(model: Any) -> dict[str, Any]:
    """A model's fields, by their names in files."""
    kind = kind_of(type(model))
    additions = KINDS[kind].stored_fields.split() if kind in KINDS else []
    defaults = {item.name: item.default for item in fields(model)}
    values = {}
    for stored, attribute in attributes_of(kind).items():
        value, default = getattr(model, attribute), defaults[attribute]
        if not (f"{stored}?" in additions and type(value) is type(default) and value == default):
            values[stored] = value
    return values


def attributes_of(kind: str) -> dict[str, str]:
    """The attribute behind each stored field. A kind that is not listed stores its attributes' own names."""
    own = [item.name for item in fields(class_of(kind))]
    words = KINDS[kind].stored_fields.replace("?", "").split() if kind in KINDS else own
    attributes = {word.partition("=")[0]: word.rpartition("=")[2] for word in words}
    assert sorted(attributes.values()) == sorted(own), f"KINDS does not list the fields of {kind}"
    return attributes
