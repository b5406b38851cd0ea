"""Files: tables, audio, data directories, trials and models."""
