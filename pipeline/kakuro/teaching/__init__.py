"""What `hints.py` rests on: the solver's deductions tried one at a time, traced back, and put into words."""
