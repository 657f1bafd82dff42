"""Reads files, archives, tables and text, and turns them into batches of puzzles."""
