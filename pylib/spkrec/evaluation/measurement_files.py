"""Measurements as JSON, between the tools that measure and the report."""

import json
from dataclasses import asdict

import numpy as np

from spkrec.errors import SpkrecError
from spkrec.evaluation.intervals import Estimate
from spkrec.evaluation.measurements import Measurement
from spkrec.io.files import reading, writing

# In a report's folder: all that it was made from, for compare-runs.
MEASUREMENTS = "measurements.json"


def write_measurements(name: str, measurements: list[Measurement], protocols: dict[str, str]) -> None:
    """`protocols` says in a line what each protocol scored."""
    content = {"protocols": protocols, "measurements": [asdict(item) for item in measurements]}
    with writing(name) as stream:
        stream.write(json.dumps(content, default=np.ndarray.tolist).encode())


def read_measurements(names: list[str]) -> tuple[list[Measurement], dict[str, str]]:
    measurements = []
    protocols: dict[str, str] = {}
    for name in names:
        try:
            with reading(name) as stream:
                content = json.load(stream)
            protocols |= content["protocols"]
            for item in content["measurements"]:
                figures = {
                    key: Estimate(value, np.array(rest)) for key, (value, rest) in item["figures"].items()
                }
                curves = {key: np.array(values) for key, values in item["curves"].items()}
                measurements.append(Measurement(**item | {"figures": figures, "curves": curves}))
        except (ValueError, KeyError, TypeError, AttributeError):
            raise SpkrecError(f"{name}: not a file of measurements") from None
    return measurements, protocols
