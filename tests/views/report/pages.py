"""What the tests of the report share."""

TWO_WAYS = "# # 11\\ 10\\ #\n# 3\\4 . . 7\\\n\\12 . . . .\n\\10 . . . .\n# \\5 . . #\n"
ONE_WAY = "# 3\\ 4\\\n\\3 . .\n\\4 . .\n"
WIDE = "# 4\\ 3\\ # 4\\ 3\\\n\\3 . . \\3 . .\n\\4 . . \\4 . .\n"


def listed(page, name):
    """A column of the list."""
    at = page.locator(".list:visible thead th").all_inner_texts().index(name) + 1
    return page.locator(f".list:visible tbody tr > :nth-child({at})").all_inner_texts()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()
    page.wait_for_selector("#opened h2")
