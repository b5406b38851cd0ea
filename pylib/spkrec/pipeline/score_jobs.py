"""The jobs that lead from vectors to the system and the report: stages 7 to 9 of egs/custom."""

from spkrec.corpora.training_sets import BACKEND_SET, CALIBRATION_BACKEND_SET
from spkrec.io.model_hub import DEFAULT_NETWORK
from spkrec.pipeline import vector_jobs
from spkrec.pipeline.corpus_facts import CorpusFacts
from spkrec.pipeline.plan import Branch, Plan
from spkrec.pipeline.plan_files import PlanFiles
from spkrec.pipeline.preset import Template
from spkrec.pipeline.vector_jobs import VectorJobs

_LISTS = (
    *vector_jobs.LISTS,
    *("lookup_tables", "backends", "gmm_ubms", "speaker_scores", "trial_scores", "own_scores"),
    *("fusions", "speaker_fusions", "uncalibrated", "branches", "answered", "identified", "verified"),
)
_CALIBRATION = "data/calibration"


class ScoreJobs:
    def __init__(self, plan: Plan, corpus: CorpusFacts, folder: str) -> None:
        self._plan, self._corpus, self.files = plan, corpus, PlanFiles(folder, _LISTS)
        self._vectors = VectorJobs(plan, corpus, self.files)
        self._enrolled, self._identifies = self._vectors.data_of("enroll"), "all" in corpus.protocols

    def _ready_options(self, branch: Branch) -> Template:
        """Those by which a back end starts from the default network's ready one."""
        is_pretrained = branch.embedder and branch.embedder.reads == "audio" and not branch.front_end.ready
        is_default = is_pretrained and self._plan.network == DEFAULT_NETWORK
        return branch.backend.for_default_network if branch.backend and is_default else {}

    def _train_backend(self, branch: Branch, data: str, folder: str) -> str:
        backend, vectors = branch.backend, self._vectors
        assert backend is not None
        lines = vectors.lines(backend.options | self._ready_options(branch), backend.more_options)
        inputs = [data, vectors.vectors(branch, "enroll" if backend.is_classifier else "train")]
        if backend.needs_lookup_table:
            inputs.append(f"exp/{folder}/lookup.ark")
            self.files.add("lookup_tables", *inputs)
        elif not backend.is_classifier:
            if self._corpus.has_sessions:
                lines.append(f"--utt2session={data}/utt2session")
            if vectors.is_augmented(branch):
                lines.append(f"--augmented=scp:{vectors.vectors(branch, 'augmented')}")
        config, model = self.files.config(f"{folder}/backend.conf", lines), f"exp/{folder}/backend.mdl"
        self.files.add("backends", f"{backend.step}.sh", config, model, *inputs)
        return model

    def _score(self, branch: Branch) -> None:
        folder, vectors = f"exp/{branch.name}", self._vectors
        if branch.backend is None:
            stats = vectors.statistics(branch.front_end, "enroll").folder
            feats, ubm = vectors.features(branch.front_end, "test").folder, vectors.ubm(branch.front_end)
            self.files.add(
                "gmm_ubms", folder, ubm, self._enrolled, f"exp/{stats}/stats.scp", f"exp/{feats}/feats.scp"
            )
            return
        data = self._enrolled if branch.backend.is_classifier else f"data/{BACKEND_SET}"
        model = self._train_backend(branch, data, branch.name)
        inputs = (model, self._enrolled, vectors.vectors(branch, "enroll"), vectors.vectors(branch, "test"))
        if self._identifies:
            self.files.add("speaker_scores", *inputs, f"{folder}/speakers.scp")
        self.files.add("trial_scores", *inputs, "data/trials", f"{folder}/scores.txt")
        if branch in self._plan.members:
            # The back end for these trials has not heard their speakers.
            if self._corpus.needs_calibration_backend:
                model = self._train_backend(
                    branch, f"data/{CALIBRATION_BACKEND_SET}", f"{branch.name}/calibration"
                )
            held_out = vectors.vectors(branch, "calibration")
            inputs = (model, f"{_CALIBRATION}/enroll", held_out, held_out)
            self.files.add(
                "trial_scores", *inputs, f"{_CALIBRATION}/trials", f"{folder}/calibration/scores.txt"
            )

    def _report(self, name: str, folder: str, *, identifies: bool = True) -> None:
        if self._identifies and identifies:
            self.files.add("identified", f"{name}=scp:{folder}/speakers.scp")
        self.files.add("verified", f"{name}={folder}/scores.txt")

    def _fuse(self, name: str, folder: str, members: list[str], *, identifies: bool = True) -> None:
        self.files.add("fusions", folder, *members)
        if self._identifies and identifies:
            self.files.add("speaker_fusions", folder, *members)
        self._report(name, folder, identifies=identifies)

    def _fusions(self) -> list[str]:
        """Gives the names of the systems whose scores are LLRs."""
        plan, preset = self._plan, self._plan.preset
        members = [f"exp/{branch.name}" for branch in plan.members]
        in_sample = preset.calibration_in_sample if self._corpus.calibration_is_in_sample else {}
        is_from_ready = len(members) == 1 and self._ready_options(plan.members[0])
        changes = preset.calibration_from_ready if is_from_ready else in_sample
        self.files.config("calibration.conf", self._vectors.lines(preset.calibration | changes))
        if not members:
            self.files.add("uncalibrated", f"exp/{plan.branches[0].name}")
            return []
        name = "all/fusion" if len(members) > 1 else f"{plan.members[0].front_end.name}/calibrated"
        self._fuse(name, "exp", members)
        if self._identifies:
            self.files.add("answered", f"{name}=scp:exp/speakers.scp")
            self.files.config("answers.conf", ["--system=exp/system"] if plan.makes_system else [])
        if plan.own_scores:
            self._fuse(
                "all/fusion_with_own",
                "exp/all/fusion_with_own",
                [*members, *(f"exp/own/{own}" for own in plan.own_scores)],
                identifies=False,
            )
        return [name.partition("/")[2], "fusion_with_own"]

    def _own_scores(self) -> None:
        for name, path in self._plan.own_scores.items():
            config = self.files.config(f"own/{name}.conf", self._vectors.lines({"source": path}))
            self.files.add("own_scores", config, "data/trials", f"exp/own/{name}/scores.txt")
            if self._plan.members:
                self.files.add(
                    "own_scores", config, f"{_CALIBRATION}/trials", f"exp/own/{name}/calibration/scores.txt"
                )
            self._report(f"own/{name}", f"exp/own/{name}", identifies=False)

    def add_all(self) -> PlanFiles:
        plan = self._plan
        calibrated = self._fusions()
        for branch in plan.branches:
            # Where the trials' models are single utterances, there are no speakers for a classifier to learn.
            if not (self._identifies or branch.enrolls_from_vectors or branch is plan.branches[0]):
                continue
            self._score(branch)
            self._report(branch.name, f"exp/{branch.name}")
        self._own_scores()
        for branch in plan.members if plan.makes_system else ():
            self.files.add("branches", f"exp/{branch.name}")
        self.files.config("verification.conf", (f"--calibrated={name}" for name in calibrated))
        notes = ["data/notes", *([f"{_CALIBRATION}/notes"] if plan.members else [])]
        notes += [f"exp/{name}/sizes.notes" for name in self.files.lines["ubms"][:1]]
        lost = (f"--lost={name}" for name in self._vectors.lost_lists)
        self.files.config("report.conf", lost, (f"--notes={name}" for name in notes))
        return self.files
