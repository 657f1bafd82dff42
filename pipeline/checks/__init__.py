"""Comparing answers: with an earlier run, with each other, and with answers that a user gives."""
