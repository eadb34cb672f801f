"""A page's buttons and links: their labels, what they would send, and a selector for each."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from rulecrawler.core.text.clean import clean
from rulecrawler.expressions.selectors import compile_selector
from rulecrawler.extract.navigation.clicks import click
from rulecrawler.extract.navigation.forms import fields_of, form_of, kind_of
from rulecrawler.extract.parse.trees import Element
from rulecrawler.infer.page.selector_parts import NAMED, classes, name_cost, xpath_step
from rulecrawler.infer.tables.analysis import PageAnalysis
from rulecrawler.rules.request.steps import Fill

ACCEPTS = re.compile(
    r"(?i)\b(?:accept|agree|acknowledge|understand|understood|akzeptieren?|zustimmen|stimme\b.{0,30}\bzu|einverstanden"
    r"|verstanden|accepte[rz]?|d.accord|acept(?:o|ar)|de acuerdo|aceit(?:o|ar)|concordo|accett[oa]|akkoord|accepteren"
    r"|accepteer|akceptuję|zgadzam|souhlasím|súhlasím|godkänn(?:er)?|accepterar|godtar|hyväksyn?|elfogadom|kabul"
    r"|setuju|đồng ý|принимаю|принять|соглас(?:ен|на|иться)|погоджуюсь|приймаю|αποδέχομαι|συμφωνώ|أوافق|موافق)\b"
    r"|同意|接受|已阅读|已閱讀|已知晓|承諾|동의|ยอมรับ"
)
DECLINES = re.compile(
    r"(?i)\b(?:not?|non|don.?t|disagree|decline|reject|refuse|cancel|back|leave|exit|nicht|nein|ablehnen|pas|não|niet"
    r"|nie|inte|ej|ikke|nem|etmiyorum|tidak|không|не|нет|δεν|لا)\b|不|拒绝|しない|しません|않|비동의|미동의|ไม่"
)
SPEAKS_FOR_ME = re.compile(r"(?i)\W*(?:i|yes|ich|ja|je?|oui|he|sí|ho|li|ik|jag|jeg|я|да)\b")
GOES_ON = re.compile(
    r"(?i)\W*(?:continue|proceed|enter|ok|okay|go|submit|weiter|fortfahren|absenden|continuer|valider|entrer|continuar"
    r"|entrar|enviar|continua|prosegui|invia|doorgaan|verder|dalej|продолжить|далее|继续|繼續|进入|确定|確定|提交|次へ|確認|확인)"
    r"(?: (?:to|query) .{0,30}| query)?\W*"
)
TERMS = re.compile(
    r"(?i)disclaim|terms|conditions|agreement|legal notice|haftung|bedingungen|avertissement|aviso legal|términos"
    r"|termos|condiciones|condizioni|voorwaarden|regulamin|услови|соглашени|免责|免責|声明|聲明|须知|条款|規約|약관"
)
SEARCHES = re.compile(
    r"(?i)\b(?:search|find|filter|show|display|view|list|browse|query|look ?up|results|suchen?|anzeigen|finden|filtern"
    r"|(?:re)?cherche[rz]?|afficher|filtrer|buscar?|consultar?|filtrar|pesquisar?|procurar|mostrar?|(?:ri)?cerca|filtra"
    r"|zoek(?:en)?|toon|szukaj|wyszukaj|pokaż|(?:vy)?hledat|sök|søg|søk|hae|keresés|ara|sorgula|listele|cari|tìm"
    r"|найти|поиск|искать|показать|пошук|знайти|αναζήτηση|بحث)\b|查询|查詢|搜索|搜尋|检索|檢索|查找|筛选|検索|表示|검색|조회|ค้นหา"
)
# What a form that changes something is called. No such form is submitted, whatever its button says.
ACTS = re.compile(
    r"(?i)subscri|newsletter|\b(?:sign|log) ?(?:up|in|on|out|off)\b|password|\balerts?\b|notify|\bsave\b|delete|remove"
    r"|checkout|\bcart\b|\bpay(?:ment)?\b|purchase|\bbuy\b|donat|\bvote\b|\bpoll\b|petition|feedback|\brsvp\b|upload"
    r"|invit|abonn|anmeld|löschen|connexion|supprimer|suscri|inscri|iscri|подпис|войти|удалить"
    r"|订阅|訂閱|登录|登入|注册|註冊|删除|投票|留言|报名|ログイン|購読|로그인|구독"
)
# These also name lists ("register of orders", "public comments"), so they count only where nothing says "search".
MAY_ACT = re.compile(
    r"(?i)regist|comment|\border\b|contact|\bbook(?:ing)?\b|\bapply\b|application|\bsend\b|survey|\brat(?:e|ing)\b"
    r"|account|\bjoin\b|reserv|enrol|\boffer\b|\bbid\b|kommentar|bestell|commande|comentari|评论|评价|申请|预约"
)
PERSONAL_FIELD = re.compile(
    r"(?i)mail|passw|\bpwd\b|login|\buser ?(?:name|id)?$|phone|mobile|\btel\b|comment|message|captcha|\bcard\b|\biban\b"
)
FILTER_FIELD = re.compile(
    r"(?i)year|month|date|\b(?:from|to|since|until|term|q|kw|query|sort)\b|period|categor|type|status|keyword|court"
)
COOKIES = re.compile(r"(?i)cookie|gdpr|onetrust")

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_\d]+")
_BUTTONS = ("submit", "image", "button", "reset")
_PERSONAL_KINDS = ("password", "email", "tel", "file", "textarea")
_STATE_OF_A_WHOLE_PAGE = ("__VIEWSTATE", "javax.faces.ViewState", "jakarta.faces.ViewState")
_LEVELS_OF_SCOPE = 6


def spelled_out(name: str) -> str:
    """`ctl00$btnAgree` as `ctl btn Agree`."""
    return _WORD_BREAK.sub(" ", name).strip()


def is_button(element: Element) -> bool:
    return element.tag == "button" or (element.tag == "input" and kind_of(element) in _BUTTONS)


def labels_of(control: Element, analysis: PageAnalysis) -> Iterator[tuple[str, str]]:
    """What it says, each with an XPath test for that."""
    said = {"normalize-space()": analysis.outline.text(control)}
    said |= {f"@{name}": control.get(name, "") for name in ("title", "aria-label", "alt")}
    said["@value"] = control.get("value", "") if control.tag == "input" else ""
    said[".//img/@alt"] = next((image.get("alt", "") for image in control.iterdescendants("img")), "")
    for place, text in said.items():
        if clean(text) and '"' not in text:
            yield clean(text), f'{place}="{text}"'


def label_of(control: Element, analysis: PageAnalysis) -> str:
    return next((text for text, _ in labels_of(control, analysis)), "")


def names_of(element: Element) -> str:
    """What the markup calls it, as words."""
    names = (element.get(name, "") for name in ("id", "name", "class", "action", "formaction"))
    return spelled_out(" ".join(names))


def surroundings(control: Element) -> Element | None:
    """The control's form. Where one form holds the whole page, it is the part with the nearest fields."""
    form = form_of(control)
    if form is not None and not any(field.get("name") in _STATE_OF_A_WHOLE_PAGE for field in form.iter("input")):
        return form
    around = islice(control.iterancestors(), _LEVELS_OF_SCOPE if form is None else None)
    return next((part for part in around if part is form or shown_fields(part)), None)


def shown_fields(part: Element | None) -> list[Element]:
    """Those that a person would fill in."""
    if part is None:
        return []
    fields = fields_of(part) if part.tag == "form" else part.iter("input", "select", "textarea")
    return [field for field in fields if kind_of(field) not in (*_BUTTONS, "hidden")]


def is_personal(field: Element) -> bool:
    name = spelled_out(field.get("name") or field.get("id", ""))
    is_typed = kind_of(field) not in ("checkbox", "radio", "select")
    return kind_of(field) in _PERSONAL_KINDS or (is_typed and bool(PERSONAL_FIELD.search(name)))


def described(control: Element, analysis: PageAnalysis) -> str:
    """All that tells what a click is for: the names and labels of the control and of its form, and where it leads."""
    texts = [names_of(control), *(text for text, _ in labels_of(control, analysis))]
    texts += [spelled_out(control.get(name, "").partition("?")[0]) for name in ("href", "value")]
    if (form := surroundings(control)) is not None:
        orders = (field for field in form.iter("input") if field.get("name") in ("action", "do", "op", "cmd", "task"))
        texts += [names_of(form), *(spelled_out(field.get("value", "")) for field in orders)]
    return " | ".join(texts)


def may_do_something(control: Element, analysis: PageAnalysis) -> bool:
    """Whether a click might log in, subscribe, comment or the like. Such a control is never clicked."""
    fields = shown_fields(surroundings(control)) if is_button(control) or form_of(control) is not None else []
    return any(map(is_personal, fields)) or bool(ACTS.search(described(control, analysis)))


def needs_script(selector: str, fill: Fill, analysis: PageAnalysis) -> bool:
    """Whether only a browser can do the click."""
    return isinstance(click(compile_selector("click", selector), analysis.page, fill, analysis.budget), str)


def first_that_finds(control: Element, selectors: Iterable[str], analysis: PageAnalysis) -> str | None:
    for selector in selectors:
        found = compile_selector("click", selector).in_tree(analysis.outline.root, False, analysis.budget)
        if found and found[0] is control:
            return selector
    return None


def scopes(element: Element) -> Iterator[str]:
    """XPath steps for the named elements around it, nearest first."""
    for above in islice(element.iterancestors(), _LEVELS_OF_SCOPE):
        if lasting_id(above):
            yield f'{above.tag}[@id="{lasting_id(above)}"]'
        yield from (xpath_step(f"{above.tag}.{name}") for name in classes(above)[:2] if name_cost(name) <= NAMED + 1)


def within_scopes(control: Element, test: str) -> Iterator[str]:
    """Selectors for a control that passes an XPath test: anywhere, and then in ever wider parts around it."""
    step = f"{control.tag}[{test}]"
    yield f"xpath://{step}"
    yield from (f"xpath://{scope}//{step}" for scope in scopes(control))
    yield f"xpath:(//{step})[last()]"


def lasting_id(element: Element) -> str:
    """Its id, unless a program seems to have numbered it."""
    identifier = element.get("id", "")
    is_plain = identifier.isascii() and identifier.replace("-", "_").isidentifier()
    return identifier if is_plain and not any(map(str.isdigit, identifier.replace("ctl00", ""))) else ""
