"""The jobs that lead from audio to a branch's vectors: stages 2 to 6 of egs/custom.

Asking for a table adds the jobs that make it and its inputs, so only what some branch needs is computed.
"""

import json
from dataclasses import asdict
from typing import Any, NamedTuple

from spkrec.corpora.training_sets import CALIBRATION_BACKEND_SET, EXTRACTOR_SET
from spkrec.pipeline.corpus_facts import CorpusFacts
from spkrec.pipeline.plan import READY_EMBEDDINGS, Branch, FrontEnd, Plan
from spkrec.pipeline.plan_files import PlanFiles
from spkrec.pipeline.preset import Template, option_lines

LISTS = ("screening", "features", "ubms", "statistics", "embedders", "vectors")
_TRAINING_SETS = ("train", "augmented")


class Tables(NamedTuple):
    """Where one set's tables lie, for one front end."""

    folder: str  # under exp/, and under the plan's folder
    frame_step: int  # its features keep every n-th frame
    cores: str  # `all` for a set that is large enough to have them to itself


class VectorJobs:
    def __init__(self, plan: Plan, corpus: CorpusFacts, files: PlanFiles) -> None:
        self._plan, self._options, self._corpus, self._files = plan, plan.options, corpus, files
        self.lost_lists: dict[str, None] = {}

    def lines(self, template: Template, more_options: str = "", frame_step: int = 1) -> list[str]:
        variables: dict[str, Any] = asdict(self._options) | {"sample_rate": self._corpus.sample_rate}
        variables |= {"frame_step": float(frame_step), "frame_share": 1 / frame_step}
        return option_lines(template, variables) + str(variables.get(more_options, "")).split()

    def data_of(self, name: str) -> str:
        folder = EXTRACTOR_SET if name in _TRAINING_SETS else name
        return f"data/{self._options.enroll_set if name == 'enroll' else folder}"

    def _holder(self, name: str) -> str:
        """Training utterances are not computed a second time to be enrolled or to calibrate."""
        is_enrolled = name == "enroll" and self._options.enroll_set == "train"
        is_held = is_enrolled and self._corpus.trains_on_everything
        is_held |= name == "calibration" and self._corpus.extractor_hears_calibration
        return "train" if is_held else name

    def _tables(self, front_end: FrontEnd, name: str, every_frame: bool = False) -> Tables:
        if name not in _TRAINING_SETS:
            return Tables(f"{front_end.name}/{name}", 1, "shared")
        step = self._options.train_subsample if front_end.settings else 1
        if every_frame and step > 1:
            return Tables(f"{front_end.name}/{name}_every_frame", 1, "all")
        return Tables(f"{front_end.name}/{name}", step, "all")

    def _reading_audio(self, name: str) -> list[str]:
        """Options for the steps that take a set's audio."""
        own = {option: {"of": option} for option in ("channel", "max_lost", "skip_unreadable")}
        return self.lines(own | (self._plan.preset.augmentation if name == "augmented" else {}))

    def front_end_config(self, front_end: FrontEnd) -> str:
        assert front_end.settings is not None
        return self._files.config(
            f"{front_end.name}/front_end.conf", self.lines(front_end.settings), front_end.more_lines
        )

    def _refused(self, name: str) -> list[str]:
        """The clips that the trained system would refuse are lost to every branch, and so to the report."""
        front_ends = [branch.front_end for branch in self._plan.members if branch.front_end.settings]
        if name not in ("enroll", "test") or not front_ends or not self._plan.makes_system:
            return []
        configs = dict.fromkeys(f"--front-end={self.front_end_config(item)}" for item in front_ends)
        self._files.config("screening.conf", configs, self.lines({"channel": {"of": "channel"}}))
        self._files.add("screening", self.data_of(name), f"exp/refused/{name}")
        return [f"--refused=exp/refused/{name}"]

    def features(self, front_end: FrontEnd, name: str, every_frame: bool = False) -> Tables:
        name = self._holder(name)
        tables = self._tables(front_end, name, every_frame)
        if front_end.ready:
            step, source_set = "import_features", "train" if name in ("train", "calibration") else name
            lines = self.lines({"source": front_end.ready, "set": source_set, "max_lost": {"of": "max_lost"}})
        else:
            step, compress = "make_features", self._options.compress and name in _TRAINING_SETS
            as_heard = {} if name in _TRAINING_SETS else self._plan.preset.outside_training
            settings = (front_end.settings or {}) | as_heard
            lines = [*self.lines(settings), *front_end.more_lines, *self._reading_audio(name)]
            lines += self.lines({"subsample": tables.frame_step, "compress": compress}) + self._refused(name)
        config = self._files.config(f"{tables.folder}/features.conf", lines)
        self._files.add(
            "features", tables.cores, f"{step}.sh", config, self.data_of(name), f"exp/{tables.folder}"
        )
        self.lost_lists[f"exp/{tables.folder}/lost"] = None
        return tables

    def ubm(self, front_end: FrontEnd) -> str:
        name, options = front_end.name, self._options
        self.features(front_end, "train")
        embedders = [branch.embedder for branch in self._plan.branches if branch.front_end == front_end]
        has_rank = any(embedder.reads == "stats" for embedder in embedders if embedder)
        sizes = {"num_components": options.num_components, "rank": options.rank if has_rank else 0}
        self._files.config(f"{name}/sizes.conf", self.lines(sizes))
        training = {"iterations": options.ubm_iterations, "seed": options.seed}
        self._files.config(f"{name}/ubm.conf", self.lines(training, "ubm_options"))
        self._files.add("ubms", name)
        return f"exp/{name}/ubm.mdl"

    def statistics(self, front_end: FrontEnd, name: str) -> Tables:
        ubm, tables = self.ubm(front_end), self.features(front_end, name)
        embedders = [branch.embedder for branch in self._plan.branches if branch.front_end == front_end]
        order = max(embedder.statistics_order if embedder else 2 for embedder in embedders)
        lines = self.lines({"order": order} | self._plan.preset.statistics, frame_step=tables.frame_step)
        config = self._files.config(f"{tables.folder}/stats.conf", lines)
        self._files.add("statistics", tables.cores, config, ubm, f"exp/{tables.folder}")
        return tables

    def is_augmented(self, branch: Branch) -> bool:
        return bool(self._options.augment) and branch.starts_from_audio

    def model(self, branch: Branch) -> str:
        """What the branch's vectors are extracted with."""
        front_end, embedder = branch.front_end, branch.embedder
        assert embedder is not None
        if embedder.reads == "audio":
            return self._plan.network
        if not (embedder.train_step or embedder.module):
            return self.ubm(front_end)
        lines, step = self.lines(embedder.train, embedder.more_options), embedder.train_step
        if embedder.reads == "stats":
            stats = f"exp/{self.statistics(front_end, 'train').folder}/stats.scp"
            inputs = ["--config", f"exp/{front_end.name}/rank.conf", self.ubm(front_end), stats]
        else:
            names = _TRAINING_SETS if self.is_augmented(branch) and embedder.is_network else ("train",)
            folders = [self.features(front_end, name, embedder.is_network).folder for name in names]
            # It learns its speakers by name, so it must not hear the calibration's.
            inputs = [f"data/{CALIBRATION_BACKEND_SET}", *(f"exp/{folder}/feats.scp" for folder in folders)]
        if embedder.module:
            own = {"module": embedder.module, "settings": json.dumps(embedder.train)}
            lines, step = self.lines(own), "train_embedder"
        stem = f"{front_end.name}/{branch.embedder_name}"
        config = self._files.config(f"{stem}.conf", lines)
        self._files.add("embedders", f"{step}.sh", config, f"exp/{stem}.mdl", *inputs)
        return f"exp/{stem}.mdl"

    def vectors(self, branch: Branch, name: str) -> str:
        """The script of a set's vectors."""
        front_end, embedder, name = branch.front_end, branch.embedder, self._holder(name)
        assert embedder is not None
        if front_end.name == READY_EMBEDDINGS:
            return f"{self.data_of(name)}/embeddings.scp"
        model, more = self.model(branch), []
        if embedder.reads == "audio":
            tables, source = self._tables(front_end, name), self.data_of(name)
            more = [*self._reading_audio(name), *self.lines({"network": model})]
            self.lost_lists[f"exp/{tables.folder}/lost"] = None
        elif embedder.reads == "stats":
            tables = self.statistics(front_end, name)
            source = f"exp/{tables.folder}/stats.scp"
        else:
            tables = self.features(front_end, name, embedder.is_network)
            source = f"exp/{tables.folder}/feats.scp"
        stem = f"{tables.folder}/{branch.embedder_name}"
        config = self._files.config(
            f"{stem}.conf", self.lines(embedder.extract, frame_step=tables.frame_step), more
        )
        step = "apply_embedder" if embedder.module else embedder.extract_step
        inputs = [source] if embedder.reads == "audio" else [model, source]
        self._files.add("vectors", tables.cores, f"{step}.sh", config, f"exp/{stem}.scp", *inputs)
        return f"exp/{stem}.scp"
