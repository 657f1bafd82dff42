"""Files, archives, tables and text, turned into batches."""
