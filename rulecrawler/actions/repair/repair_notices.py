"""The words that tell of a repair which a crawl has made."""

from rulecrawler.core.i18n import translations
from rulecrawler.core.remedies import AutomaticRepair, Remedy
from rulecrawler.core.text.display import one_line
from rulecrawler.rules.row import RuleRow

_VALUE_LENGTH = 200
_WHY = {
    Remedy.EXPRESSIONS: "The page was redesigned.",
    Remedy.REDIRECT: "The page has moved for good.",
    Remedy.RELOCATION: "The list was found at another address.",
    Remedy.PAGING: "The list goes on beyond its first page.",
    Remedy.ROUTE: "The list is now reached in another way.",
}


def describe(repair: AutomaticRepair, language: str = "en") -> str:
    """Why the rule was changed, and what its columns are now."""
    _ = translations(language, "upkeep").gettext
    changes = "; ".join(
        f"{name} = {one_line(value, _VALUE_LENGTH) if value is not None else 'NULL'}"
        for name, value in repair.changes.items()
    )
    sentences = [_(_WHY[repair.remedy]), _("Changed: {changes}.").format(changes=changes)]
    if repair.lost_fields:
        sentences.append(describe_lost_fields(list(repair.lost_fields), language))
    return " ".join(sentences)


def describe_lost_fields(names: list[str], language: str = "en") -> str:
    _ = translations(language, "upkeep").gettext
    return _("These fields could not be carried over: {names}.").format(names=one_line(", ".join(names)))


def notice(row: RuleRow, repair: AutomaticRepair, language: str = "en") -> str:
    """What `health` subscriptions and `--quiet` are told."""
    _ = translations(language, "upkeep").gettext
    return _("{rule} was repaired automatically. {what} To undo it: {command}").format(
        rule=row.label,
        what=describe(repair, language),
        command=f"rulecrawler history {repair.rule_id} --restore {repair.version}",
    )
