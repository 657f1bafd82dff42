"""What a kind is made of: its record, schemas, options and stage graph. Also errors and small shared tools."""
