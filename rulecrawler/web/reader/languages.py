"""The site's own words, in English and Chinese."""

import datetime as dt
from typing import NamedTuple

WORDS = {
    "skip": ("Skip to the content", "跳到正文"),
    "main_menu": ("Main", "主菜单"),
    "latest": ("Latest", "最新"),
    "sites": ("Sites", "站点"),
    "sections": ("Sections", "栏目"),
    "sources": ("Sources", "来源状态"),
    "search": ("Search", "搜索"),
    "search_in": ("Search in {name}", "在 {name} 中搜索"),
    "search_everywhere": ("Search all sites", "在所有站点中搜索"),
    "search_help": (
        "Several words find items that have them all. Put a phrase in quotes.",
        "输入多个词，可找到同时包含它们的条目；短语请加引号。",
    ),
    "in_titles": ("In titles", "标题匹配"),
    "in_texts": ("In article texts", "正文匹配"),
    "nothing_found": ("Nothing found.", "没有找到结果。"),
    "no_items": ("No items yet. They appear here after a crawl:", "还没有条目。抓取之后即可在此看到："),
    "no_older": ("There are no older items.", "没有更早的条目了。"),
    "welcome": ("Nothing here yet", "这里还没有内容"),
    "first_rule": (
        "Add a first rule: give it the address of a page that lists news.",
        "添加第一条规则：给出列表页的网址。",
    ),
    "first_rule_sql": ("Or write it yourself, in SQL:", "也可以直接用 SQL 写："),
    "first_crawl": ("Then crawl, and reload this page.", "然后抓取，再刷新本页。"),
    "today": ("Today", "今天"),
    "yesterday": ("Yesterday", "昨天"),
    "undated": ("Undated", "无日期"),
    "pages": ("Pages", "翻页"),
    "older": ("Older", "更早"),
    "more": ("More", "更多"),
    "newest": ("Newest", "回到最新"),
    "first_page": ("First page", "第一页"),
    "all_sites": ("All sites", "全部站点"),
    "all_sections": ("All", "全部"),
    "on_this_page": ("On this page", "本页站点"),
    "directory": ("Find a site or section…", "查找站点或栏目…"),
    "site_or_section": ("Name of a site or section", "站点或栏目名称"),
    "filter": ("Filter", "筛选"),
    "subscribe": ("Subscribe", "订阅"),
    "all_feeds": ("All feeds as OPML", "全部订阅源（OPML）"),
    "rule": ("Rule {id}", "规则 {id}"),
    "source": ("Source", "来源"),
    "health": ("Health", "状态"),
    "last_good_run": ("Last good run", "上次成功"),
    "never": ("never", "从未"),
    "recent_runs": ("Recent runs", "最近运行"),
    "chart": ("Runs: {runs}; failed: {failed}", "运行 {runs} 次，失败 {failed} 次"),
    "run": ("rows: {rows}, new: {new}", "{rows} 行，新增 {new} 条"),
    "news": ("new items", "有新条目"),
    "quiet": ("nothing new", "无新条目"),
    "partial": ("partial", "部分成功"),
    "failed": ("failed", "失败"),
    "broken": ("broken", "故障"),
    "degraded": ("degraded", "异常"),
    "stale": ("stale", "停滞"),
    "new": ("new", "未运行"),
    "ok": ("ok", "正常"),
    "disabled": ("disabled", "已停用"),
    "no_rules": ("No rule reads these items.", "没有对应的规则。"),
    "home": ("To the front page", "返回首页"),
    "no_such_section": (
        "There is no such site or section. It may have been renamed.",
        "没有这个站点或栏目，可能已改名。",
    ),
    "error_400": ("The request's “{name}” can't be read.", "无法识别请求中的“{name}”。"),
    "error_404": ("There is no such page.", "没有这个页面。"),
    "error_405": ("This site can only be read.", "本站只能浏览。"),
    "error_500": ("Something went wrong. The server's log says what.", "出错了，详情见服务器日志。"),
    "error_503": ("The database can't be read just now. Try again in a moment.", "暂时无法读取数据库，请稍后再试。"),
}
_MONTHS = "January February March April May June July August September October November December".split()
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()


class Language(NamedTuple):
    tag: str
    column: int

    def __call__(self, key: str, /, **values: object) -> str:
        return WORDS[key][self.column].format(**values)

    def day(self, day: dt.date) -> str:
        if self == CHINESE:
            return f"{day.year}年{day.month}月{day.day}日 星期{'一二三四五六日'[day.weekday()]}"
        return f"{_WEEKDAYS[day.weekday()]}, {day.day} {_MONTHS[day.month - 1]} {day.year}"


ENGLISH, CHINESE = Language("en", 0), Language("zh-Hans", 1)
