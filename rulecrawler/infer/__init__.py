"""Writes and repairs rules. Pure: no network, database, environment or clock.

    page -> groups of like elements -> a table of columns for each -> title, link and date -> a score
         -> selectors for the best -> the real extractor's reading of them

`draft.drafts` is the way in for `add`, and `repair` for `repair`, which picks columns by the items that it knows.
"""
