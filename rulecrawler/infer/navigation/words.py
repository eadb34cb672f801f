"""What buttons and forms say of themselves. The names in markup are mostly English, whatever the page's language."""

import re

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


def spelled_out(name: str) -> str:
    """`ctl00$btnAgree` as `ctl btn Agree`."""
    return _WORD_BREAK.sub(" ", name).strip()
