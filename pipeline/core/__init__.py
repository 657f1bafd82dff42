"""What a kind is made of: its record, schemas, options, the stage graph, drawing primitives and errors."""
