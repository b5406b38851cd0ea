"""A training plan as data directories."""

import os

from spkrec.corpora.training_plan import Plan
from spkrec.io.text import write_lines, write_map
from spkrec.io.trials import write_trials

EXTRACTOR_SET = "train_extractor"
CALIBRATION_BACKEND_SET = "train_calibration_backend"
BACKEND_SET = "train_backend"
CALIBRATION_SET = "calibration"
NAMES = (EXTRACTOR_SET, CALIBRATION_BACKEND_SET, BACKEND_SET, CALIBRATION_SET)


def write_training_sets(plan: Plan, folder: str) -> None:
    sets = (plan.extractor_set, plan.calibration_backend_set, plan.backend_set, plan.calibration)
    for name, data in zip(NAMES, sets, strict=True):
        data.write(os.path.join(folder, name))
    calibration = os.path.join(folder, CALIBRATION_SET)
    write_map(os.path.join(calibration, "enroll", "utt2spk"), plan.enrollment)
    write_trials(os.path.join(calibration, "trials"), plan.trials)
    write_lines(os.path.join(calibration, "notes"), plan.notes)
