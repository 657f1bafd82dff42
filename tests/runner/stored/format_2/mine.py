def longest(runs):
    return runs.groupby("puzzle")["length"].max()
