"""`add` asks where a page leaves it in doubt."""

import json


def box(folder):
    rows = (
        f'<li><a href="/{folder}/{n}00.htm">Notice {n} about the {folder} office</a> 2024-03-0{9 - n}' for n in range(8)
    )
    return f"<div class={folder}-box><ul class={folder}>{''.join(rows)}</ul></div>"


def test_nothing_is_saved_from_six_equal_lists_until_one_is_picked(lite, site):
    site["/list"] = "<title>Town</title>" + "".join(map(box, ("roads", "parks", "water", "trees", "ports", "farms")))
    [added] = json.loads(lite.run("add", site.url(), "--json", status=3).stdout)
    assert (added["outcome"], added["confidence"] < 0.5, lite.column("SELECT id FROM rules")) == ("unsure", True, [])
    lite.run("add", site.url(), "--pick", 1)
    assert lite.column("SELECT count(*) FROM rules") == [1]
