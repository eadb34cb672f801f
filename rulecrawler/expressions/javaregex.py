"""Rewrites a java.util.regex pattern for the `regex` module (version 1 syntax, DOTALL).

Flags are resolved here, atom by atom, because their scope and meaning differ between the two engines.
"""

import re
import unicodedata
from dataclasses import dataclass

from rulecrawler.core import limits
from rulecrawler.core.i18n import Phrase
from rulecrawler.expressions.java_properties import members_of

_BREAKS = r"\n\r\x85\u2028\u2029"
_HORIZONTAL = r" \t\xa0\u1680\u180e\u2000-\u200a\u202f\u205f\u3000"
_VERTICAL = r"\n\x0b\f\r\x85\u2028\u2029"
_CLASS_ESCAPES = {c: f"\\{c}" for c in "dDwWsS"} | {
    "h": f"[{_HORIZONTAL}]",
    "H": f"[^{_HORIZONTAL}]",
    "v": f"[{_VERTICAL}]",
    "V": f"[^{_VERTICAL}]",
}
_CHARACTER_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "a": "\a", "e": "\x1b"}
_ANCHORS = {"b": r"\b", "B": r"\B", "A": r"\A", "G": r"\G", "z": r"\Z", "X": r"\X", "R": rf"(?:\r\n|[{_VERTICAL}])"}
_QUOTING = re.compile(r"\\Q(.*?)(?:\\E|\Z)|\\.", re.S)
_QUANTIFIER = re.compile(r"(?:[*+?]|\{(\d+)(?:,\d*)?\})[?+]?")
_GROUP = re.compile(r"\?(?:([=!>]|<[=!])|P?<([A-Za-z]\w*)>|([idmsuxU]*)(?:-([idmsuxU]*))?([:)]))")
_CODE = re.compile(
    r"0([0-3][0-7]{2}|[0-7]{1,2})|x([0-9a-fA-F]{2})|x\{([0-9a-fA-F]{1,6})\}"
    r"|u([dD][89abAB][0-9a-fA-F]{2})\\u([dD][c-fC-F][0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|c(.)|N\{([^}]+)\}"
)
_PROPERTY = re.compile(r"([pP])(?:\{([\w =.-]+)\}|([A-Z]))")
_NAMED_REFERENCE = re.compile(r"k<(\w+)>")
_COMMENT = re.compile(r"(?:[ \t-\r]|#[^\n\r]*)*")
_MISTYPED_COUNT = re.compile(r"\{(?:,\d+\}|\d+(?:,\d*)?(?:\Z|,| ))")


def translate(pattern: str) -> str:
    """Raises ValueError for a pattern that Java refuses, or whose meaning can't be kept."""
    unquoted = _QUOTING.sub(lambda m: m[0] if m[1] is None else "".join(f"\\x{{{ord(c):x}}}" for c in m[1]), pattern)
    translator = _Translator(unquoted)
    text, size = translator.alternatives()
    if translator.at < len(unquoted):
        raise ValueError(Phrase("a ) closes no group"))
    if size > limits.REGEX_UNROLLED_SIZE:
        raise ValueError(
            Phrase("its counted repetitions multiply to more than {0:,} steps", limits.REGEX_UNROLLED_SIZE)
        )
    return text


def _escaped(character: str) -> str:
    return character if character.isalnum() else f"\\U{ord(character):08x}"


@dataclass
class _Translator:
    source: str
    at: int = 0
    flags: frozenset[str] = frozenset("s")
    groups: int = 0

    def peek(self) -> str:
        if "x" in self.flags:
            self.take(_COMMENT)
        return self.source[self.at : self.at + 1]

    def next(self) -> str:
        self.at += 1
        return self.source[self.at - 1 : self.at]

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.source, self.at):
            self.at = match.end()
        return match

    def alternatives(self) -> tuple[str, int]:
        """Up to the closing bracket: the translation, and its size with repetitions written out."""
        parts, total = [], 0
        while (character := self.peek()) not in ("", ")"):
            if character == "|":
                parts.append(self.next())
                continue
            atom, size = self.atom()
            if atom and self.peek() and (quantifier := self.take(_QUANTIFIER)):
                atom, size = f"(?:{atom}){quantifier[0]}", size * max(1, int(quantifier[1] or 1))
            parts.append(atom)
            total += size
        return "".join(parts), total

    def atom(self) -> tuple[str, int]:
        if _QUANTIFIER.match(self.source, self.at):
            raise ValueError(Phrase("{0} has nothing to repeat", self.peek()))
        if _MISTYPED_COUNT.match(self.source, self.at):
            raise ValueError(Phrase("a repetition is written {n}, {n,} or {n,m}"))
        match self.next():
            case "(":
                return self.group()
            case "[":
                return self.folded(self.character_class()), 1
            case "\\":
                return self.escape(), 1
            case ".":
                return ("." if "s" in self.flags else r"[^\n]" if "d" in self.flags else f"[^{_BREAKS}]"), 1
            case "^":
                return self.line_start(), 1
            case "$":
                return self.line_end("m" in self.flags), 1
            case character:
                return self.literal(character), 1

    def group(self) -> tuple[str, int]:
        outer, opening = self.flags, "("
        if special := self.take(_GROUP):
            kind, name, on, off, ending = special.groups()
            if ending:
                self.flags = (outer | set(on.replace("U", "Uu"))) - set((off or "").replace("U", "Uu"))
                if ending == ")":
                    return "", 0
            opening = f"(?P<{name}>" if name else f"(?{kind or ':'}"
        elif self.peek() == "?":
            raise ValueError(Phrase("({0} starts no known kind of group", self.source[self.at : self.at + 2]))
        self.groups += not special or bool(special[2])
        inside, size = self.alternatives()
        if self.next() != ")":
            raise ValueError(Phrase("a ( is never closed"))
        self.flags = outer
        return f"{opening}{inside})", size + 1

    def line_start(self) -> str:
        if "m" not in self.flags:
            return r"\A"
        if "d" in self.flags:
            return r"(?<![^\n])(?!\Z)"
        return rf"(?<![^{_BREAKS}])(?!\Z|(?<=\r)\n)"

    def line_end(self, multiline: bool) -> str:
        if "d" in self.flags:
            return r"(?![^\n])" if multiline else r"(?=\n?\Z)"
        ahead = f"(?![^{_BREAKS}])" if multiline else rf"(?=(?:\r\n|[{_BREAKS}])?\Z)"
        return ahead + r"(?!(?<=\r)\n)"

    def folded(self, text: str) -> str:
        return f"(?i-f:{text})" if self.flags >= {"i", "u"} else text

    def literal(self, character: str) -> str:
        other = self.other_case(character, character)
        return self.folded(f"[{character}{other}]" if other else _escaped(character))

    def other_case(self, low: str, high: str) -> str:
        """Without (?u), Java's (?i) covers ASCII letters only."""
        if "i" not in self.flags:
            return ""
        spans = [(max(low, first), min(high, last)) for first, last in ("az", "AZ")]
        return "".join(f"{a.swapcase()}-{b.swapcase()}" for a, b in spans if a <= b)

    def escape(self) -> str:
        character = self.source[self.at : self.at + 1]
        if character == "b" and self.source.startswith("b{g}", self.at):
            raise ValueError(Phrase(r"\b{g} is not supported"))
        if character in _ANCHORS:
            return _ANCHORS[self.next()]
        if character == "Z":
            self.next()
            return self.line_end(multiline=False)
        if character and character in "123456789":
            number = self.next()
            while (digit := self.source[self.at : self.at + 1]).isdigit() and int(number + digit) <= self.groups:
                number += self.next()
            return self.reference(number)
        if named := self.take(_NAMED_REFERENCE):
            return self.reference(named[1])
        return self.class_escape() or self.literal(self.character_escape())

    def reference(self, group: str) -> str:
        return f"(?i-f:\\g<{group}>)" if "i" in self.flags else f"\\g<{group}>"

    def class_escape(self) -> str | None:
        if self.source[self.at : self.at + 1] in _CLASS_ESCAPES:
            return _CLASS_ESCAPES[self.next()]
        if not (match := self.take(_PROPERTY)):
            return None
        members = members_of(match[2] or match[3], self.flags)
        return f"[{'^' if match[1] == 'P' else ''}{members}]"

    def character_escape(self) -> str:
        if code := self.take(_CODE):
            octal, byte, wide, high, low, unit, control, name = code.groups()
            if name:
                try:
                    return unicodedata.lookup(name)
                except KeyError:
                    raise ValueError(Phrase("no character is named {0}", name)) from None
            if high:
                return bytes.fromhex(high + low).decode("utf-16-be")
            return chr(int(octal, 8) if octal else ord(control) ^ 64 if control else int(byte or wide or unit, 16))
        character = self.next()
        if not character:
            raise ValueError(Phrase("it ends in a backslash"))
        if character.isascii() and character.isalnum() and character not in _CHARACTER_ESCAPES:
            raise ValueError(Phrase("\\{0} is no valid escape here", character))
        return _CHARACTER_ESCAPES.get(character, character)

    def character_class(self) -> str:
        """After the `[`. A nested class is a union, `&&` an intersection, and `^` negates the whole."""
        negated = self.source.startswith("^", self.at)
        self.at += negated
        operands = [""]
        while (character := self.peek()) != "]" or operands == [""]:
            if not character:
                raise ValueError(Phrase("a [ is never closed"))
            if self.source.startswith("&&", self.at):
                self.at += 2
                operands.append("")
            else:
                operands[-1] += self.class_member()
        self.next()
        if not (operands := [operand for operand in operands if operand]):
            raise ValueError(Phrase("a class is empty"))
        members = operands[0] if len(operands) == 1 else "&&".join(f"[{operand}]" for operand in operands)
        return f"[{'^' if negated else ''}{members}]"

    def class_member(self) -> str:
        low = self.next()
        if low == "[":
            return self.character_class()
        if low == "\\":
            if members := self.class_escape():
                return members
            low = self.character_escape()
        if self.peek() != "-" or self.source[self.at + 1 : self.at + 2] in ("", "[", "]"):
            return _escaped(low) + self.other_case(low, low)
        self.next()
        self.peek()
        high = self.next()
        high = self.character_escape() if high == "\\" else high
        if high < low:
            raise ValueError(Phrase("the range {0}-{1} runs backwards", low, high))
        return f"{_escaped(low)}-{_escaped(high)}{self.other_case(low, high)}"
