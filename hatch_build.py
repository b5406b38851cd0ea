"""Puts the recipes into the wheel, for `spkrec init`."""

import runpy
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Recipes(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, dict[str, str]]) -> None:
        if version != "editable":
            layout = runpy.run_path(f"{self.root}/pylib/spkrec/pipeline/layout.py")
            for name in layout["recipe_files"](Path(self.root)):
                build_data["force_include"][name] = f"spkrec/{layout['PACKED']}/{name}"
