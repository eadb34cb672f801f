"""Patterns written for java.util.regex mean the same here."""

import random
import shutil
import subprocess
from pathlib import Path

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from rulecrawler.core.errors import RunFailure
from rulecrawler.core.limits import Budget
from rulecrawler.expressions.patterns import Pattern


def found(pattern, text):
    return Pattern("item_regex", pattern).split(text, Budget())


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        (r"<li>.*?</li>", "<li>a\nb</li>", ["<li>a\nb</li>"]),
        (r"(?-s)a.b", "a\nb a\rb a\u2028b a-b", ["a-b"]),
        (r"\d+\s\w", "２０　通", ["２０　通"]),
        (r"\Q(*)\E+", "(*))", ["(*))"]),
        (r"[\Q]^\E]+", "a]^", ["]^"]),
        (r"(?<n>a|b)\k<n>", "ab bb", ["bb"]),
        (r"(a)\11", "aa1", ["aa1"]),
        (r"a++a|(?>b+)c", "aaa bbc", ["bbc"]),
        (r"\x{4e00}\u4e8c\0101\x42\cA\e", "一二AB\x01\x1b", ["一二AB\x01\x1b"]),
        (r"\uD842\uDFB7", "𠮷", ["𠮷"]),
        (r"\p{Alpha}+\p{Punct}", "é通ab，cd!", ["cd!"]),
        (r"(?U)\p{Alpha}+", "é1", ["é"]),
        (r"\p{IsHan}\p{InCJKUnifiedIdeographs}\p{javaLowerCase}", "通知é", ["通知é"]),
        (r"\p{IsL}\p{IsLu}\p{gc=Nd}\p{IsAlphabetic}\p{IsPunct}", "通É٣é，", ["通É٣é，"]),
        (r"\p{IsHex_Digit}+\p{LD}\p{javaJavaIdentifierStart}", "xF9z$", ["F9z$"]),
        (r"[a-z&&[^b]]+", "abc", ["a", "c"]),
        (r"[a-c[x-z]]+", "axm", ["ax"]),
        (r"[^a[b]]", "abc", ["c"]),
        (r"[^<>||]+", "a|b", ["a", "b"]),
        (r"[+--]+", "+,-.", ["+,-"]),
        (r"[\w-.]+", "a-b.c d", ["a-b.c", "d"]),
        (r"[[:alpha:]]+", "b:alp", [":alp"]),
        (r"a\Z", "a\r\n", ["a"]),
        (r"a\z", "a\n", []),
        (r"(?m)^b$", "a\r\nb\r\nc", ["b"]),
        (r"\h\v\R", "\u3000\x0b\r\n", ["\u3000\x0b\r\n"]),
        (r"(a(?i)b)c", "aBc aBC ABc", ["aBc"]),
        (r"(?i)é[a-c]", "ÉB éB", ["éB"]),
        (r"(?iu)конкурс", "КОНКУРС", ["КОНКУРС"]),
        (r"(?iu)ß", "ss ß", ["ß"]),
        ("(?x) a [b c] # comment\n d", "abd a d", ["abd"]),
        (r"x{e}", "y x{e}", ["x{e}"]),
        (r'{"id":\d}', '{"id":1}', ['{"id":1}']),
    ],
)
def test_constructs(pattern, text, expected):
    assert found(pattern, text) == expected


@pytest.mark.parametrize(
    "pattern",
    r"(a a) [a *a a** a{,3} a{3,1} [z-a] \y \K (?R) (?|a) (?#c) (*FAIL) \b{g} \p{Nonsense} \p{javaMirrored} \2 a\ "
    r"(?:a{1000}){1000} \N{NONSENSE} \x{110000}".split(),
)
def test_what_cannot_be_honoured_is_refused(pattern):
    with pytest.raises(RunFailure, match="item_regex can't be used") as caught:
        found(pattern, "a")
    assert caught.value.status == "bad_rule"


@given(st.text(min_size=1).filter(lambda text: "\\E" not in text and not text.endswith("\\")), st.booleans())
def test_quoted_text_matches_itself(text, comments):
    assert found("(?x)" * comments + f"\\Q{text}\\E", text) == [text]


@given(st.text(r"ab1()[]{}|?*+^$\.-&<>=!:,QEpkx", max_size=12))
def test_any_pattern_compiles_or_is_a_bad_rule(pattern):
    try:
        assert all(match in "ab1(-&" for match in found(pattern, "ab1(-&"))
    except RunFailure as failure:
        assert failure.status == "bad_rule"


ATOMS = r"a b B c é - & \. . \d \W \s \h \R \n \x61 \Qa.\E \p{Lower} \P{Alpha} \p{Lu} \p{Punct}".split()
MEMBERS = r"a b A-C a-c é \d \- . | ~ \n \p{Upper} [bc] [^a]".split()


def random_pattern(rng, depth=0):
    def members():
        return "".join(rng.choices(MEMBERS, k=rng.randint(1, 3)))

    def piece():
        kind = rng.random()
        if kind < 0.15:
            return rng.choice(r"^ $ \Z \z \A (?i) (?-i) (?iu) (?m) (?-s) (?d) (?=a) (?!b) (?<=a) (?<![bc])".split())
        if kind < 0.35:
            atom = f"[{rng.choice(['', '^'])}{members()}{rng.choice(['', '', f'&&[{members()}]'])}]"
        elif kind < 0.5 and depth < 2:
            inside = "|".join(rng.choice("abc") + random_pattern(rng, depth + 1) for _ in range(rng.randint(1, 2)))
            atom = f"({rng.choice(['', '?:', '?>', '?i:'])}{inside})"
        else:
            atom = rng.choice(ATOMS)
        return atom + rng.choice(["", "", "", "?", "*", "+", "+?", "++", "{2}", "{1,2}"])

    return "".join(piece() for _ in range(rng.randint(1, 3)))


@pytest.mark.skipif(not shutil.which("javac"), reason="no JDK to compare with")
def test_random_patterns_agree_with_java():
    rng = random.Random(2012)
    texts = ("".join(rng.choices("aabbcABCÉé1-.&| \n\r", k=14)) for _ in range(3000))
    # Java's \w is ASCII, a stated difference; and its \R gives back half of a CRLF only in some positions.
    cases = [(p, t) for p, t in ((random_pattern(rng), t) for t in texts) if "\\R" not in p or "\r\n" not in t]
    cases = [(p, regex.sub("[Éé]", "x", t) if "\\W" in p else t) for p, t in cases]
    lines = "".join(f"{pattern.encode().hex()} {text.encode().hex()}\n" for pattern, text in cases)
    command = ["java", Path(__file__).with_name("Matches.java")]
    answers = subprocess.run(command, input=lines, text=True, capture_output=True, check=True).stdout.splitlines()
    different = [
        (pattern, text)
        for (pattern, text), answer in zip(cases, answers, strict=True)
        if found(pattern, text) != [bytes.fromhex(match).decode() for match in answer.split()]
    ]
    assert different == []
