"""Score normalisation, calibration, fusion and the open-set decision."""
