"""Running a recipe: presets and the plan, resuming, launchers, and training as jobs."""
