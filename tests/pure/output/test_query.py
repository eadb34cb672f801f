"""Terms, queries, highlights and snippets."""

from itertools import product

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from rulecrawler.search.query import Match, Query
from rulecrawler.search.words import indexed_terms, terms

_NO_SIGNS = st.characters(exclude_characters="<>＜＞≤≥:：(（")
texts = st.text(st.sampled_from('ab Éß1+#-，通知的ｶﾞ공지ि\u0301\u200b"ﬁ'), max_size=30) | st.text(_NO_SIGNS, max_size=30)


def shown(query, text):
    return "".join(
        f"[{piece.text}]" if piece.matches else piece.text for piece in Query(query).exact.marker.pieces(text)
    )


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ("通知", "关于考试的[通知]"),
        ("考", "关于[考]试"),
        ("知", "通[知]"),
        ("考试，通知", "[通知]：期末[考试]"),
        ("12期", "第[12期]简报"),
        ("공지", "학사[공지]사항"),
        ("ガス", "[ｶﾞｽ]工事のお知らせ"),
        ("ประกาศ", "ข่าว[ประกาศ]ใหม่"),
        ("सूचना", "नई [सूचना]"),
        ("cafe", "Le [CAFÉ]"),
        ("café", "Le [Cafe\u0301] noir"),
        ("strasse lodz", "[Straße] in [Łódź]"),
        ("istanbul", "[İSTANBUL]"),
        ("ＭＢＡ 2024", "[２０２４]年[mba]招生"),
        ("ОБЪЯВЛЕНИЕ", "Новое [объявление]"),
        ("covid-19", "[COVID 19] rules"),
        ("c++", "A [C++] course in C"),
        ("c#", "[C#] and C"),
        ("c", "A [C]++ course"),
        ('"opening hours"', "Hours: new [opening hours]"),
        ("“opening hours”", "[Opening hours]"),
        ('"hours opening', "[Opening] [hours]"),
        ("art", "Smart [art] party"),
        ("not OR", "To be [or] [not]"),
    ],
)
def test_what_is_found_and_marked(query, marked):
    text = marked.replace("[", "").replace("]", "")
    assert Query(query).exact.is_in(terms(text))
    assert shown(query, text) == marked


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("通知", "交通，知识"),
        ("通知", "知通"),
        ("招标公告", "招标 标公 公告"),
        ("하", "한국"),
        ("カス", "ガス"),
        ("art", "party"),
        ("c++", "Plan C"),
        ("exam dates", "exam"),
        ('"opening hours"', "hours of opening"),
        ("%", "100%"),
        ("", ""),
    ],
)
def test_what_is_not_found(query, text):
    assert not Query(query).exact.is_in(terms(text))


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ("scholarship", "New [Scholarships]"),
        ("libraries closing", "[Library] [closed]"),
        ("plan", "[Planning] notice"),
        ("email", "Your [E-mail]"),
        ("e-mail", "Your [email]"),
        ("e-mail", "Your [emails]"),
        ("covid19", "[COVID-19] rules"),
        ("covid-19", "[COVID19] rules"),
        ("奖学金通知", "[奖学金]评定工作的[通知]"),
        ("四六级", "英语[四、六级]考试"),
        ("2024奖学金", "[2024]年[奖学金]"),
    ],
)
def test_near_matches(query, marked):
    text, asked = marked.replace("[", "").replace("]", ""), Query(query)
    assert (asked.match(terms(text), ""), asked.match("", terms(text))) == (Match.NEAR_TITLE, Match.NEAR_TEXT)
    assert "".join(f"[{part}]" if matches else part for part, matches in asked.near.marker.pieces(text)) == marked


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ('"scholarship"', "Scholarships"),
        ("「四六级」", "四、六级"),
        ("12", "1.2"),
        ("us", "u"),
        ("art", "artist"),
        ("exam dates", "exams"),
        ("通知", "交通，知识"),
        ("奖学金通知", "奖学金名单"),
        ("c++", "C"),
    ],
)
def test_what_is_not_even_near(query, text):
    assert Query(query).match(terms(text), "") is None


def test_a_snippet_shows_what_the_title_does_not():
    text = "Budget talk. " + "Filler words here. " * 500 + "Pay the ＦＥＥ by May. " + "More. " * 100
    _, snippet = Query("budget fee").exact.passage(["Budget"], [text])
    assert ("Pay the ＦＥＥ by May" in snippet, snippet[0], snippet[-1], len(snippet) < 210) == (True, "…", "…", True)
    assert Query("title").exact.passage(["Title"], ["Short text"]) is None


@given(texts, texts)
def test_marking_loses_nothing(query, text):
    assert "".join(piece.text for piece in Query(query).exact.marker.pieces(text)) == text


@given(texts, texts)
def test_the_index_has_every_key_of_a_match_and_settles_the_rest(words, around):
    query = Query(words)
    for pattern, text in product([query.exact, query.near], [around, f"{around} {words} {around}"]):
        indexed = indexed_terms(text)
        has_keys = all(set(any_of) & set(indexed.split(" ")) for any_of in pattern.keys)
        is_settled = all(any(phrase in indexed for phrase in need) for need in pattern.unsettled)
        assert pattern.is_in(terms(text)) == (has_keys and is_settled and bool(pattern.needs))


@given(texts)
def test_a_text_finds_itself(text):
    assume("-" not in text)
    assert Query(text).exact.is_in(terms(text)) == bool(terms(text).strip())
