"""Stages that a user writes: their definitions, their code, calling one, and storing their tables in a run."""
