"""The models for Python callers, in scikit-learn's manner, over the tools' own trainers and files."""
