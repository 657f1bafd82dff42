"""Everything that shows or exports tables: terminal output, SQL, the report and books. Nothing here knows a kind."""
