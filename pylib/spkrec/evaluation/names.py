"""Systems' names as a legend shows them."""

_FEATURES = {
    "all": "",
    "none": "",
    "own": "your scores",
    "glomm": "GLOMM-style",
    "rcc_linear": "RCC, linear bands",
    "rcc_low": "RCC, low band",
    "rcc_high": "RCC, high band",
    "mfcc_normal": "MFCC, normalised",
    "campplus": "CAM++",
}
_WORDS = {
    "gmm": "GMM-UBM",
    "ubm": "",
    "ivector": "i-vector",
    "xvector": "x-vector",
    "glomm": "GLOMM",
    "eq12": "(eq. 12)",
    "oracle": "(oracle)",
}
_SYSTEMS = {
    "calibrated": "calibrated system",
    "supervector": "standard supervector",
    "supervector_standardised": "standardised supervector",
    "extended": "extended supervector",
    "ivector_cosine_plain": "i-vector plain cosine",
    "vae": "VAE-style",
    "clstm": "CLSTM-style",
    "elm_fusion": "ELM, weighted fusion",
    "elm_fusion_mean": "ELM, mean fusion",
    "elm_fusion_max": "ELM, maximum fusion",
    "ldrl_xvector": "LDRL on x-vectors",
    "ldrl_pretrained": "LDRL on pretrained embeddings",
}
_INITIALS = {
    "mfcc",
    "plp",
    "ssc",
    "rcc",
    "pncc",
    "plda",
    "nap",
    "elm",
    "ldrl",
    "ldl",
    "lrl",
    "vae",
    "clstm",
    "uai",
}


def _spelled(name: str) -> str:
    words = (word.upper() if word in _INITIALS else _WORDS.get(word, word) for word in name.split("_"))
    return " ".join(filter(None, words))


def readable_name(feature: str, system: str) -> str:
    """Such as `i-vector PLDA (MFCC)`."""
    source, name = _FEATURES.get(feature, _spelled(feature)), _SYSTEMS.get(system) or _spelled(system)
    return f"{name} ({source})" if source else name
