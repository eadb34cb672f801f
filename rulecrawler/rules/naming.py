"""How messages name a rule."""

from rulecrawler.core.text.display import one_line


def label(rule_id: int, app_name: str, info_area: str | None) -> str:
    """Such as `rule 12 (Physics / Notices)`."""
    names = f"{app_name} / {info_area}" if info_area else app_name
    return f"rule {rule_id} ({one_line(names, 120)})"
