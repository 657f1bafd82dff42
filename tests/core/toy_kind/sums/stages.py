def answers(puzzles, terms, least):
    found = puzzles.merge(terms.assign(missing=terms["total"] - terms["term"]), on="puzzle")
    solved = found["missing"] >= least
    return found.assign(
        status=solved.map({True: "solved", False: "unsolvable"}),
        reason=solved.map({False: f"the number is below {least}"}),
        missing=found["missing"].where(solved),
    )
