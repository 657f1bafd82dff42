"""The full-screen editor and player. They turn keys into calls and results into pictures, and hold no rules."""
