"""Find sources, plan, execute, publish. Nothing here knows a puzzle."""
