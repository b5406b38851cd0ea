"""One module per command, each with `configure(parser)` and `run(args)`; its docstring ends its help."""

GROUPS = {
    "Tables and models": {
        "copy-table": "Copy a table of matrices or vectors, changing its form",
        "convert-model": "Convert a diagonal GMM or a PLDA model from or to Kaldi's file",
        "show-model": "Print a model's kind, sizes and settings",
    },
    "Data directories": {
        "validate-data": "Check a data directory",
        "fix-data": "Sort a data directory and keep what all its files agree on",
        "split-data": "Split a data directory into parts of equal duration",
        "subset-data": "Take some speakers or utterances from a data directory",
        "combine-data": "Join data directories",
        "prepare-custom": "Make data directories and trials from your own corpus",
        "make-demo-corpus": "Synthesise a small corpus of distinct voices",
    },
    "Features": {
        "compute-features": "Audio to model-ready frames: features, deltas, normalisation and VAD at once",
        "compute-mfcc": "Compute MFCCs in Kaldi's style or HTK's",
        "compute-vad": "Mark the frames that hold speech, by their energy",
        "add-deltas": "Append deltas to features",
        "apply-cmvn": "Normalise features' mean and variance, per utterance or in a sliding window",
        "select-voiced-frames": "Keep the frames that a VAD table marks",
    },
    "Models": {
        "train-ubm": "Train a diagonal universal background model",
        "compute-posteriors": "Compute each frame's posteriors over a GMM's components",
        "compute-stats": "Compute each utterance's Baum-Welch statistics",
        "train-ivector-extractor": "Train an i-vector extractor on statistics",
        "extract-ivectors": "Turn statistics into i-vectors",
        "train-backend": "Train a transform and a scorer on any table of vectors",
        "transform-vectors": "Apply a back end's transform to vectors",
    },
    "Scores and results": {
        "score-trials": "Score a list of trials",
        "score-speakers": "Score every test against every enrolled speaker",
        "evaluate": "Print the error rates of a score file",
        "measure-verification": "Measure systems on a list of trials, for the report",
        "measure-identification": "Measure systems on closed-set identification, for the report",
        "report": "Write results.tsv and report.html",
    },
    "Used by recipes": {
        "run-jobs": "Run a command as jobs; utils/run_local and its kin call this",
        "accumulate": "Run one job's share of an EM iteration",
        "concatenate": "Join jobs' text files",
        "gather-features": "Join jobs' feature tables, and account for lost utterances",
        "check-stage": "Tell whether the jobs of a stage still stand",
        "lock-work": "Wait for sole use of a work folder",
    },
}

TOOLS = {name: purpose for tools in GROUPS.values() for name, purpose in tools.items()}
