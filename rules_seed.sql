-- Three example rules to copy from; docs/rules.md explains every column.
-- They read the boards that `rulecrawler demo` serves, so change crawl_url to make one your own.
--
--   rulecrawler sql rules_seed.sql
--   rulecrawler migrate && psql "$DATABASE_URL" -f rules_seed.sql
--
-- A plain INSERT ... VALUES will do for your own rules. WHERE NOT EXISTS makes this file safe to load twice.

-- 1. Selectors: the usual kind. With no title or url expression, the row's first link gives both.
INSERT INTO rules (app_name, info_area, crawl_url, item_selector, date_selector, next_page_selector)
SELECT
    'Example Town',                            -- the site's name
    'Notices',                                 -- the section's name
    'http://127.0.0.1:8765/town/notices',      -- the list page
    'ul.notices > li',                         -- each match is one row
    'span.date',                               -- looked up in the row
    'a.next'                                   -- followed for as long as pages bring something new
WHERE NOT EXISTS (SELECT 1 FROM rules WHERE app_name = 'Example Town' AND info_area = 'Notices');

-- 2. Regexes, as the original Java program had them, on a table in GBK.
INSERT INTO rules (app_name, info_area, crawl_url, encoding, area_begin, area_end, item_regex, remove_regex,
                   title_regex, url_regex, date_regex, whole_match, prefix, timezone)
SELECT
    '示例大学',
    '教务处',
    'http://127.0.0.1:8765/jwc/list.asp',
    'gb2312',                                  -- needed only where the page doesn't say, or lies
    '<!--列表开始-->',                          -- the list lies between these two pieces of literal text
    '<!--列表结束-->',
    '<tr>.*?</tr>',                            -- each match is one row
    '<img[^>]*>',                              -- deleted from the row first
    '>[^<>]+</a>',                             -- a whole match is tidied: tags and [...] go
    'href=".*?"',                              -- ... and this becomes the attribute's value
    '\d{4}-\d{1,2}-\d{1,2}',
    TRUE,                                      -- groups in the three regexes above would mean nothing
    'http://127.0.0.1:8765/jwc/',              -- completes relative links
    'Asia/Shanghai'
WHERE NOT EXISTS (SELECT 1 FROM rules WHERE app_name = '示例大学' AND info_area = '教务处');

-- 3. A JSON API, read with JMESPath. It gives ids, and the prefix makes links of them.
--    With the extra `documents`, set fetch_attachments to read each tender's PDF too.
INSERT INTO rules (app_name, info_area, crawl_url, item_selector, title_selector, url_selector, date_selector, prefix,
                   fields, track_changes)
SELECT
    'Example Port',
    'Tenders',
    'http://127.0.0.1:8765/port/api/tenders',
    'json:data.tenders',
    'json:name',
    'json:id',
    'json:published',
    'http://127.0.0.1:8765/port/tender/{}.html',
    '{"deadline": {"selector": "json:closes", "type": "date"},
      "budget": {"selector": "json:budget", "type": "number"}}',
    TRUE                                       -- a deadline that moves is recorded as an amendment
WHERE NOT EXISTS (SELECT 1 FROM rules WHERE app_name = 'Example Port' AND info_area = 'Tenders');
