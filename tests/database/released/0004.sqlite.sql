-- Feed ids: ["urn:uuid:0032db6a-3b97-5235-ae33-8fa21cb9c85b", "urn:uuid:0161e2b4-a885-5faf-8bf2-27571c17ce2e", "urn:uuid:0a6a2a0e-d578-5d3a-9648-a14ce0513912", "urn:uuid:2beb0625-8d87-5eab-af97-565b1a818c87", "urn:uuid:3cd2ae4e-735a-5910-9014-b4c4863303c4", "urn:uuid:90f2f971-7f4a-54ce-85ac-eb66769d79cd", "urn:uuid:a8697e00-434e-5963-a7e1-ea2b38d5ebc0", "urn:uuid:b3e64790-0c0c-5002-9de6-105978ead33a"]
BEGIN TRANSACTION;
CREATE TABLE articles (
        item_id INTEGER PRIMARY KEY REFERENCES title_and_url (id) ON DELETE CASCADE,
        status TEXT NOT NULL,
        message TEXT,
        attempts INTEGER NOT NULL DEFAULT 1,
        fetched_at DATETIME,
        text TEXT,
        content_hash TEXT,
        links TEXT
    );
INSERT INTO "articles" VALUES(1,'fetch_failed','HTTP error 404 Not Found from http://college.test/show.asp?id=1',3,'2026-12-26 01:37:14.076249',NULL,NULL,NULL);
INSERT INTO "articles" VALUES(2,'ok',NULL,1,'2026-12-26 01:37:09.513891','请带好准考证。
考场','7e8cbdae673be15421a873b766f8cee1ac16f6fe2af7854e2494b803e680b33c','[{"url": "http://college.test/rooms.pdf", "text": "考场", "attachment": true}]');
INSERT INTO "articles" VALUES(9,'ok',NULL,1,'2026-12-26 01:37:14.439558','The breakwater was measured in spring.','b8ea35a99dc7d6951acd83832afbbd7191478ebd49b90520d437713f42984c9f','[]');
CREATE TABLE crawl_runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        rule_id BIGINT NOT NULL,
        started_at DATETIME NOT NULL DEFAULT (strftime('%Y-%m-%d %H:%M:%f000', 'now')),
        status TEXT NOT NULL,
        message TEXT,
        rows_found INTEGER NOT NULL DEFAULT 0,
        rows_skipped INTEGER NOT NULL DEFAULT 0,
        items_new INTEGER NOT NULL DEFAULT 0
    );
INSERT INTO "crawl_runs" VALUES(1,5,'2026-12-26 01:37:08.929858','ok',NULL,2,0,2);
INSERT INTO "crawl_runs" VALUES(2,1,'2026-12-26 01:37:08.929318','ok',NULL,2,0,2);
INSERT INTO "crawl_runs" VALUES(3,2,'2026-12-26 01:37:08.956723','ok',NULL,2,0,2);
INSERT INTO "crawl_runs" VALUES(4,3,'2026-12-26 01:37:08.964873','ok',NULL,1,0,1);
INSERT INTO "crawl_runs" VALUES(5,4,'2026-12-26 01:37:08.973567','bad_rule','item_regex can''t be used: a ( is never closed',0,0,0);
INSERT INTO "crawl_runs" VALUES(6,1,'2026-12-26 01:37:11.245982','ok',NULL,3,0,0);
INSERT INTO "crawl_runs" VALUES(7,5,'2026-12-26 01:37:11.246579','unchanged',NULL,2,0,0);
INSERT INTO "crawl_runs" VALUES(8,2,'2026-12-26 01:37:11.286632','unchanged',NULL,2,0,0);
INSERT INTO "crawl_runs" VALUES(9,4,'2026-12-26 01:37:11.295738','bad_rule','item_regex can''t be used: a ( is never closed',0,0,0);
INSERT INTO "crawl_runs" VALUES(10,1,'2026-12-26 01:37:13.853489','ok',NULL,4,0,1);
INSERT INTO "crawl_runs" VALUES(11,5,'2026-12-26 01:37:13.854321','unchanged',NULL,2,0,0);
INSERT INTO "crawl_runs" VALUES(12,2,'2026-12-26 01:37:13.875880','unchanged',NULL,2,0,0);
INSERT INTO "crawl_runs" VALUES(13,4,'2026-12-26 01:37:13.879453','bad_rule','item_regex can''t be used: a ( is never closed',0,0,0);
CREATE TABLE host_waits (host TEXT PRIMARY KEY, not_before DATETIME NOT NULL);
CREATE TABLE item_aliases (
        identity TEXT PRIMARY KEY,
        item_id BIGINT NOT NULL REFERENCES title_and_url (id) ON DELETE CASCADE
    ) WITHOUT ROWID;
CREATE TABLE listings (
        rule_id BIGINT NOT NULL,
        item_id BIGINT NOT NULL REFERENCES title_and_url (id) ON DELETE CASCADE,
        first_seen DATETIME NOT NULL DEFAULT (strftime('%Y-%m-%d %H:%M:%f000', 'now')), place BIGINT,
        PRIMARY KEY (item_id, rule_id)
    ) WITHOUT ROWID;
INSERT INTO "listings" VALUES(5,1,'2026-12-26 01:37:09.118903',1627224432550346753);
INSERT INTO "listings" VALUES(5,2,'2026-12-26 01:37:09.118903',1615328816249438210);
INSERT INTO "listings" VALUES(1,3,'2026-12-26 01:37:09.118903',1624962737132011523);
INSERT INTO "listings" VALUES(1,4,'2026-12-26 01:37:09.118903',1624964936155267076);
INSERT INTO "listings" VALUES(2,5,'2026-12-26 01:37:09.118903',1624980329318055941);
INSERT INTO "listings" VALUES(1,6,'2026-12-26 01:37:11.444249',1624967135178522630);
INSERT INTO "listings" VALUES(2,6,'2026-12-26 01:37:09.118903',1624967135178522630);
INSERT INTO "listings" VALUES(3,7,'2026-12-26 01:37:09.118903',1627224432550346759);
INSERT INTO "listings" VALUES(1,8,'2026-12-26 01:37:14.027928',1624969334201778184);
CREATE TABLE outbox (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            subscription_id BIGINT NOT NULL REFERENCES subscriptions (id) ON DELETE CASCADE,
            item_id BIGINT REFERENCES title_and_url (id) ON DELETE CASCADE,
            rule_id BIGINT NOT NULL,
            message TEXT,
            sent_at DATETIME,
            UNIQUE (item_id, subscription_id)
        );
INSERT INTO "outbox" VALUES(1,1,6,1,NULL,'2026-12-26 01:37:12.099682');
INSERT INTO "outbox" VALUES(2,1,8,1,NULL,NULL);
CREATE TABLE rule_history (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            rule_id BIGINT NOT NULL,
            changed_at DATETIME NOT NULL DEFAULT (strftime('%Y-%m-%d %H:%M:%f000', 'now')),
            operation TEXT NOT NULL,
            app_name TEXT, info_area TEXT, enabled BOOLEAN, notes TEXT, crawl_url TEXT, encoding TEXT, area_begin TEXT, area_end TEXT, item_regex TEXT, item_selector TEXT, remove_regex TEXT, title_regex TEXT, url_regex TEXT, date_regex TEXT, whole_match BOOLEAN, title_selector TEXT, url_selector TEXT, date_selector TEXT, prefix TEXT, date_format TEXT, timezone TEXT, include_regex TEXT, exclude_regex TEXT, dedupe_by TEXT, ignore_params TEXT, next_page_selector TEXT, max_pages INTEGER, headers TEXT, post_body TEXT, proxy TEXT, verify_tls BOOLEAN, interval_minutes INTEGER, allow_empty BOOLEAN, fetch_articles BOOLEAN, content_selector TEXT
        );
INSERT INTO "rule_history" VALUES(1,1,'2026-12-26 01:37:09.635000','UPDATE','Town','Notices',1,NULL,'http://town.test/notices',NULL,NULL,NULL,NULL,'li',NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'url',NULL,NULL,10,NULL,NULL,NULL,1,NULL,0,0,NULL);
INSERT INTO "rule_history" VALUES(2,3,'2026-12-26 01:37:09.641000','DELETE','Town','Closed',1,NULL,'http://town.test/closed',NULL,NULL,NULL,NULL,'li',NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'url',NULL,NULL,10,NULL,NULL,NULL,1,NULL,0,0,NULL);
CREATE TABLE rule_state (
        rule_id BIGINT PRIMARY KEY,
        shortcuts TEXT,
        memory TEXT NOT NULL,
        last_run_at DATETIME,
        last_ok_at DATETIME,
        last_news_at DATETIME,
        health TEXT NOT NULL,
        reason TEXT,
        run_overdue_at DATETIME,
        news_overdue_at DATETIME,
        told_health TEXT NOT NULL DEFAULT 'ok'
    );
INSERT INTO "rule_state" VALUES(5,'{"request": "f7bd5b74caf7d4ddf47dc98b9ede8f70", "etag": null, "last_modified": null, "asked_in_full_at": 1798249033, "source_digest": "c56b7286a5c3de41a30f9cbd5a37b8b38b65bd5be0adc174553d2a2aff903b26", "rows_digest": "5deab19ec9832703c28d31e8529afd53"}','{"history": {"first_at": 1798249028, "last_at": 1798249033, "good_runs": 3, "failures": 0, "partials": 0, "health": "ok", "reason": null, "shape": [2, 0, 1], "odd_since": 0, "odd_runs": 0, "fewest_rows": [[2973, 2]], "most_skipped": [[2973, 0.0]], "most_undated": [[2973, 0.5]], "longest_pauses": [[2973, 3]], "longest_silences": [], "silences": 0, "news_at": 1798249028}, "fingerprint": "2398748427c08da5df0f78b229edd7a9", "reading_fingerprint": "7cc900b49b0e15c881ea1879d9397a66", "last_ok_at": 1798249033.854321, "backs_off": false, "seen": ""}','2026-12-26 01:37:13.000000','2026-12-26 01:37:13.854321','2026-12-26 01:37:08.000000','ok',NULL,'2026-12-29 01:37:13.000000','2028-01-30 01:37:08.000000','ok');
INSERT INTO "rule_state" VALUES(1,'{"request": "0a341e403aef9c8a586b441d070ca211", "etag": null, "last_modified": null, "asked_in_full_at": 1798249033, "source_digest": "99e19089ff3dc71785fa475d3a585177ef19b77ef9990a52f2f5da631171e93a", "rows_digest": "b643e319b40a9a966bb6fd783bfc4290"}','{"history": {"first_at": 1798249028, "last_at": 1798249033, "good_runs": 3, "failures": 0, "partials": 0, "health": "ok", "reason": null, "shape": [4, 0, 0], "odd_since": 0, "odd_runs": 0, "fewest_rows": [[2973, 2]], "most_skipped": [[2973, 0.0]], "most_undated": [[2973, 0.0]], "longest_pauses": [[2973, 3]], "longest_silences": [], "silences": 0, "news_at": 1798249033}, "fingerprint": "6e6ac75d8c9220fea3059c6a4019ebcf", "reading_fingerprint": "891ddd27bf94a95381165b7026af50c0", "last_ok_at": 1798249033.853489, "backs_off": false, "seen": ""}','2026-12-26 01:37:13.000000','2026-12-26 01:37:13.853489','2026-12-26 01:37:13.000000','ok',NULL,'2026-12-29 01:37:13.000000','2028-01-30 01:37:13.000000','ok');
INSERT INTO "rule_state" VALUES(2,'{"request": "e2651396da3da4d176a118dfed04ccd6", "etag": null, "last_modified": null, "asked_in_full_at": 1798249033, "source_digest": "d77579643ced40fc6c640a449383a4fdc4fc2fee83dbe4d9fc0def3e53972fe6", "rows_digest": "267c7f81b2210dfa4bcc816c1771595c"}','{"history": {"first_at": 1798249028, "last_at": 1798249033, "good_runs": 3, "failures": 0, "partials": 0, "health": "ok", "reason": null, "shape": [2, 0, 0], "odd_since": 0, "odd_runs": 0, "fewest_rows": [[2973, 2]], "most_skipped": [[2973, 0.0]], "most_undated": [[2973, 0.0]], "longest_pauses": [[2973, 3]], "longest_silences": [], "silences": 0, "news_at": 1798249028}, "fingerprint": "73c1e6c298a476eb54f20096ec35f13c", "reading_fingerprint": "3fc13bd0f3bd5e7490afe827794a4f66", "last_ok_at": 1798249033.87588, "backs_off": false, "seen": ""}','2026-12-26 01:37:13.000000','2026-12-26 01:37:13.875880','2026-12-26 01:37:08.000000','ok',NULL,'2026-12-29 01:37:13.000000','2028-01-30 01:37:08.000000','ok');
INSERT INTO "rule_state" VALUES(3,'{"request": "7d22ea0fbb9c40d87b9d90b211fd3243", "etag": null, "last_modified": null, "asked_in_full_at": 1798249028, "source_digest": "4c60bf86d656533caa2cf1e6bd02fbf456e93455eac303da88ac1f1a3c672466", "rows_digest": "6c7327ec9bc40a895f1af5d7cf9ba0f0"}','{"history": {"first_at": 1798249028, "last_at": 1798249028, "good_runs": 1, "failures": 0, "partials": 0, "health": "ok", "reason": null, "shape": [1, 0, 0], "odd_since": 0, "odd_runs": 0, "fewest_rows": [[2973, 1]], "most_skipped": [[2973, 0.0]], "most_undated": [[2973, 0.0]], "longest_pauses": [], "longest_silences": [], "silences": 0, "news_at": 1798249028}, "fingerprint": "c831e7cb5a6044b5d50306ed9bf0e94f", "reading_fingerprint": "4576d4cc1fbb828cdcd47cc7c0f4b1b5", "last_ok_at": 1798249028.964873, "backs_off": false, "seen": ""}','2026-12-26 01:37:08.000000','2026-12-26 01:37:08.964873','2026-12-26 01:37:08.000000','ok',NULL,'2027-01-03 01:37:08.000000','2028-01-30 01:37:08.000000','ok');
INSERT INTO "rule_state" VALUES(4,'{"request": "", "etag": null, "last_modified": null, "asked_in_full_at": 0, "source_digest": "", "rows_digest": ""}','{"history": {"first_at": 1798249028, "last_at": 1798249033, "good_runs": 0, "failures": 0, "partials": 0, "health": "broken", "reason": "bad_rule: item_regex can''t be used: a ( is never closed", "shape": null, "odd_since": 0, "odd_runs": 0, "fewest_rows": [], "most_skipped": [], "most_undated": [], "longest_pauses": [[2973, 3]], "longest_silences": [], "silences": 0, "news_at": 0}, "fingerprint": "4f668656f66ab58393ba74612934829e", "reading_fingerprint": "", "last_ok_at": 0, "backs_off": false, "seen": ""}','2026-12-26 01:37:13.000000',NULL,NULL,'broken','bad_rule: item_regex can''t be used: a ( is never closed','2026-12-29 01:37:13.000000',NULL,'broken');
CREATE TABLE rulecrawler_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT rulecrawler_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "rulecrawler_version" VALUES('0004');
CREATE TABLE rules (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        app_name TEXT NOT NULL,
        info_area TEXT,
        enabled BOOLEAN NOT NULL DEFAULT TRUE CONSTRAINT enabled_is_true_or_false CHECK (enabled IN (TRUE, FALSE)),
        notes TEXT,
        crawl_url TEXT NOT NULL,
        encoding TEXT,
        area_begin TEXT,
        area_end TEXT,
        item_regex TEXT,
        item_selector TEXT,
        remove_regex TEXT,
        title_regex TEXT,
        url_regex TEXT,
        date_regex TEXT,
        whole_match BOOLEAN DEFAULT FALSE,
        title_selector TEXT,
        url_selector TEXT,
        date_selector TEXT,
        prefix TEXT,
        date_format TEXT,
        timezone TEXT,
        include_regex TEXT,
        exclude_regex TEXT,
        dedupe_by TEXT DEFAULT 'url',
        ignore_params TEXT,
        next_page_selector TEXT,
        max_pages INTEGER DEFAULT 10,
        headers TEXT,
        post_body TEXT,
        proxy TEXT,
        verify_tls BOOLEAN DEFAULT TRUE,
        interval_minutes INTEGER,
        allow_empty BOOLEAN DEFAULT FALSE,
        fetch_articles BOOLEAN DEFAULT FALSE,
        content_selector TEXT
    );
INSERT INTO "rules" VALUES(1,'Town','Notices',1,NULL,'http://town.test/notices',NULL,NULL,NULL,NULL,'li',NULL,NULL,NULL,NULL,0,NULL,NULL,'i',NULL,NULL,NULL,NULL,NULL,'url',NULL,NULL,10,NULL,NULL,NULL,1,NULL,0,0,NULL);
INSERT INTO "rules" VALUES(2,'Town','Tenders',1,NULL,'http://town.test/tenders',NULL,NULL,NULL,NULL,'li',NULL,NULL,NULL,NULL,0,NULL,NULL,'i',NULL,NULL,NULL,NULL,NULL,'url',NULL,NULL,10,NULL,NULL,NULL,1,NULL,0,0,NULL);
INSERT INTO "rules" VALUES(4,'Town','Broken',1,NULL,'http://town.test/broken',NULL,NULL,NULL,'(','li',NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'url',NULL,NULL,10,'{"X-Key": "k"}',NULL,NULL,1,NULL,0,0,NULL);
INSERT INTO "rules" VALUES(5,'大学',NULL,1,NULL,'http://college.test/list.asp',NULL,'<table id=list>',NULL,'<tr>.*?</tr>',NULL,NULL,'><u>(.)*?</a>','href="(.)*?"','\d{4}-\d+-\d+',1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'url',NULL,NULL,10,NULL,NULL,NULL,1,NULL,0,1,'#body');
CREATE TABLE search_nothing (words TEXT);
CREATE TABLE search_stale (place BIGINT NOT NULL, title TEXT NOT NULL, text TEXT);
PRAGMA writable_schema=ON;
INSERT INTO sqlite_master(type,name,tbl_name,rootpage,sql)VALUES('table','search_texts','search_texts',0,'CREATE VIRTUAL TABLE search_texts USING fts5 (
        words, content = search_nothing, detail = none, columnsize = 0, tokenize = "ascii tokenchars ''+#''"
    )');
CREATE TABLE 'search_texts_config'(k PRIMARY KEY, v) WITHOUT ROWID;
INSERT INTO "search_texts_config" VALUES('version',4);
CREATE TABLE 'search_texts_data'(id INTEGER PRIMARY KEY, block BLOB);
INSERT INTO "search_texts_data" VALUES(1,X'021D');
INSERT INTO "search_texts_data" VALUES(10,X'000000000102020002010101020101');
INSERT INTO "search_texts_data" VALUES(137438953473,X'000001030430E587868B9AD9D080808080020403E880838B9AD9D0808080800202029CBA8B9AD9D080808080020202A5BD8B9AD9D080808080020403E587868B9AD9D080808080020202AE898B9AD9D080808080020403E68E928B9AD9D080808080020202B8A68B9AD9D080808080020403E5A5BD8B9AD9D080808080020103E68E928B9AD9D080808080020103E880838B9AD9D080808080020403E59CBA8B9AD9D080808080020403E8AF818B9AD9D080808080020601958B9AD9D080808080020202AF818B9AD9D080808080020301958B9AD9D080808080020403E5AE898B9AD9D080808080020301B78B9AD9D080808080020403E5B8A68B9AD9D08080808002040E0E0D0D0E0D0E0D0E0E0E0E0E0C0D0C0E0C');
INSERT INTO "search_texts_data" VALUES(274877906945,X'000000480B30627265616B7761746572090107686172626F7572090102696E0901086D65617375726564090106737072696E67090205757276657909010374686509010377617309040D0A050B090806');
CREATE TABLE 'search_texts_idx'(segid, term, pgno, PRIMARY KEY(segid, term)) WITHOUT ROWID;
INSERT INTO "search_texts_idx" VALUES(1,X'',2);
INSERT INTO "search_texts_idx" VALUES(2,X'',2);
INSERT INTO sqlite_master(type,name,tbl_name,rootpage,sql)VALUES('table','search_titles','search_titles',0,'CREATE VIRTUAL TABLE search_titles USING fts5 (
        words, content = search_nothing, detail = none, columnsize = 0, tokenize = "ascii tokenchars ''+#''"
    )');
CREATE TABLE 'search_titles_config'(k PRIMARY KEY, v) WITHOUT ROWID;
INSERT INTO "search_titles_config" VALUES('version',4);
CREATE TABLE 'search_titles_data'(id INTEGER PRIMARY KEY, block BLOB);
INSERT INTO "search_titles_data" VALUES(1,X'091D');
INSERT INTO "search_titles_data" VALUES(10,X'000000000109090009010101020101030101040101050101060101070101080101090101');
INSERT INTO "search_titles_data" VALUES(137438953473,X'000001210230318BA5A28080808080030101328BA5A28080808080040101338BA3A1B080808080060101378BA5A28080808080070101398BA3A2F0808080800501066E6F746963658BA3A1B0808080800682FFFFFFFFFF7F83FE9FFFFFFFFF7E01030101738BA5A28080808080010103E4B9A68BA5A28080808080010403E9A6868BA5A28080808080010103E59BBE8BA5A28080808080010403E4B9A68BA5A28080808080010202AE898B9AD9D080808080020403E68E928B9AD9D080808080020103E68E928B9AD9D08080808002020296B08BA5A28080808080010103E880838B9AD9D080808080020403E8AF958B9AD9D080808080020202AF958B9AD9D080808080020403E5AE898B9AD9D080808080020103E9A6868BA5A2808080808001040C0C0C0C0C220C0E0E0E0E0D0E0E0D0E0E0D0E');
INSERT INTO "search_titles_data" VALUES(274877906945,X'0000006C0430E5AE898B9AD9D08080808002000403E68E928B9AD9D08080808002000103E68E928B9AD9D08080808002000103E880838B9AD9D08080808002000403E8AF958B9AD9D08080808002000202AF958B9AD9D08080808002000403E5AE898B9AD9D0808080800200040F0F0F0F0F0E');
INSERT INTO "search_titles_data" VALUES(412316860417,X'000000650430E5AE898B9AD9D080808080020403E68E928B9AD9D080808080020103E68E928B9AD9D080808080020103E880838B9AD9D080808080020403E8AF958B9AD9D080808080020202AF958B9AD9D080808080020403E5AE898B9AD9D08080808002040E0E0E0E0E0D');
INSERT INTO "search_titles_data" VALUES(549755813889,X'000000320230318BA5A2808080808003000101328BA5A28080808080040001066E6F746963658BA5A2808080808003000100040D0D');
INSERT INTO "search_titles_data" VALUES(687194767361,X'000000330230318BA3A0F080808080030101328BA3A190808080800401066E6F746963658BA3A0F08080808003C08080808001040C0C');
INSERT INTO "search_titles_data" VALUES(824633720833,X'000000210230348BA3A1D0808080800801066E6F746963658BA3A1D08080808008040C');
INSERT INTO "search_titles_data" VALUES(962072674305,X'000000170830686172626F757209010673757276657909040A');
INSERT INTO "search_titles_data" VALUES(1099511627777,X'000000190830686172626F7572090001067375727665790900040B');
INSERT INTO "search_titles_data" VALUES(1236950581249,X'000000170830686172626F757209010673757276657909040A');
CREATE TABLE 'search_titles_idx'(segid, term, pgno, PRIMARY KEY(segid, term)) WITHOUT ROWID;
INSERT INTO "search_titles_idx" VALUES(1,X'',2);
INSERT INTO "search_titles_idx" VALUES(2,X'',2);
INSERT INTO "search_titles_idx" VALUES(3,X'',2);
INSERT INTO "search_titles_idx" VALUES(4,X'',2);
INSERT INTO "search_titles_idx" VALUES(5,X'',2);
INSERT INTO "search_titles_idx" VALUES(6,X'',2);
INSERT INTO "search_titles_idx" VALUES(7,X'',2);
INSERT INTO "search_titles_idx" VALUES(8,X'',2);
INSERT INTO "search_titles_idx" VALUES(9,X'',2);
CREATE TABLE search_words (
            item_id INTEGER PRIMARY KEY, place BIGINT NOT NULL, title TEXT NOT NULL, text TEXT
        );
INSERT INTO "search_words" VALUES(1,1627224432550346753,' 图 图书 书 书馆 馆 s 新 书 ',NULL);
INSERT INTO "search_words" VALUES(2,1615328816249438210,' 考 考试 试 试安 安 安排 排 ',' 请 请带 带 带好 好 好准 准 准考 考 考证 证 考 考场 场 ');
INSERT INTO "search_words" VALUES(3,1624962737132011523,' notice 1 ',NULL);
INSERT INTO "search_words" VALUES(4,1624964936155267076,' notice 2 ',NULL);
INSERT INTO "search_words" VALUES(5,1624980329318055941,' notice 9 ',NULL);
INSERT INTO "search_words" VALUES(6,1624967135178522630,' notice 3 ',NULL);
INSERT INTO "search_words" VALUES(7,1627224432550346759,' notice 7 ',NULL);
INSERT INTO "search_words" VALUES(8,1624969334201778184,' notice 4 ',NULL);
INSERT INTO "search_words" VALUES(9,9,' harbour survey ',' the breakwater was measured in spring ');
CREATE TABLE site (uuid TEXT NOT NULL);
INSERT INTO "site" VALUES('e35ee1e1-11d6-4b6f-86e0-f3ba5ba7c65f');
CREATE TABLE subscriptions (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            enabled BOOLEAN NOT NULL DEFAULT TRUE CONSTRAINT enabled_is_true_or_false CHECK (enabled IN (TRUE, FALSE)),
            target TEXT NOT NULL,
            kind TEXT DEFAULT 'items' CONSTRAINT kind_is_items_or_health CHECK (kind IN ('items', 'health', '')),
            app_name TEXT,
            info_area TEXT,
            title_regex TEXT,
            created_at DATETIME NOT NULL DEFAULT (strftime('%Y-%m-%d %H:%M:%f000', 'now')),
            last_sent_at DATETIME,
            last_error TEXT
        );
INSERT INTO "subscriptions" VALUES(1,1,'json://hooks.test/in','items','Town','Notices',NULL,'2026-12-26 01:37:07.851000','2026-12-26 01:37:12.099682','JSON: Failed to send JSON POST notification: Internal server error., error=500.');
CREATE TABLE title_and_url (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        app_name TEXT NOT NULL,
        info_area TEXT,
        title TEXT NOT NULL,
        url TEXT NOT NULL,
        delivery_date DATE,
        first_seen DATETIME NOT NULL DEFAULT (strftime('%Y-%m-%d %H:%M:%f000', 'now')),
        hidden BOOLEAN NOT NULL DEFAULT FALSE CONSTRAINT hidden_is_true_or_false CHECK (hidden IN (TRUE, FALSE)),
        identity TEXT UNIQUE,
        found_by BIGINT
    , utc_offset INTEGER NOT NULL DEFAULT 0, backlog BOOLEAN NOT NULL DEFAULT FALSE, unlisted BOOLEAN NOT NULL DEFAULT TRUE, indexed BOOLEAN NOT NULL DEFAULT FALSE, place BIGINT GENERATED ALWAYS AS ((CAST(CASE WHEN CAST(julianday(CASE WHEN delivery_date GLOB '????-??-??*' THEN substr(delivery_date, 1, 10) END) - 1721424.5 AS INTEGER) <= COALESCE(CAST(julianday(date(first_seen, utc_offset || ' minutes')) - 1721424.5 AS INTEGER), 0) THEN 2 * CAST(julianday(CASE WHEN delivery_date GLOB '????-??-??*' THEN substr(delivery_date, 1, 10) END) - 1721424.5 AS INTEGER) + 1
                          WHEN NOT backlog THEN 2 * COALESCE(CAST(julianday(date(first_seen, utc_offset || ' minutes')) - 1721424.5 AS INTEGER), 0) + 1
                          WHEN found_by IS NOT NULL THEN 2 * COALESCE(CAST(julianday(date(first_seen, utc_offset || ' minutes')) - 1721424.5 AS INTEGER), 0)
                          ELSE 0 END AS BIGINT) << 40) + (id & 1099511627775)) VIRTUAL);
INSERT INTO "title_and_url" VALUES(1,'大学',NULL,'图书馆''s "新"书','http://college.test/show.asp?id=1',NULL,'2026-12-26 01:37:09.118903',0,'d3941d37b42c876d720d6357ea06b446',5,0,1,0,1);
INSERT INTO "title_and_url" VALUES(2,'大学',NULL,'考试安排','http://college.test/show.asp?id=2&utm_source=x','2012-03-04','2026-12-26 01:37:09.118903',0,'568d28a7316e2ec5354340d39c9a757c',5,0,1,0,1);
INSERT INTO "title_and_url" VALUES(3,'Town','Notices','Notice 1','http://town.test/item/1','2024-03-02','2026-12-26 01:37:09.118903',1,'85d90afc0b5be893667e11457ea5dcc2',1,0,1,0,1);
INSERT INTO "title_and_url" VALUES(4,'Town','Notices','Notice 2','http://town.test/item/2','2024-03-03','2026-12-26 01:37:09.118903',0,'2e8ac4c7ed089cbc779396a64231122e',1,0,1,0,1);
INSERT INTO "title_and_url" VALUES(5,'Town','Tenders','Notice 9','http://town.test/item/9','2024-03-10','2026-12-26 01:37:09.118903',0,'e17837347da772e8eaacb5f3b6e135ea',2,0,1,0,1);
INSERT INTO "title_and_url" VALUES(6,'Town','Tenders','Notice 3','http://town.test/item/3','2024-03-04','2026-12-26 01:37:09.118903',0,'3077b7dfc32a5073ff5abcf35ec26d2c',2,0,1,0,1);
INSERT INTO "title_and_url" VALUES(7,'Town','Closed','Notice 7','http://town.test/item/7',NULL,'2026-12-26 01:37:09.118903',0,'524d6711789c72467833e4a0e2055846',3,0,1,1,1);
INSERT INTO "title_and_url" VALUES(8,'Town','Notices','Notice 4','http://town.test/item/4','2024-03-05','2026-12-26 01:37:14.027928',0,'2c782947f92ad85248a39466a8358cca',1,0,0,0,1);
INSERT INTO "title_and_url" VALUES(9,'archive.test',NULL,'Harbour survey','http://archive.test/survey.html',NULL,'2026-12-26 01:37:15.257730',0,'d729706ea624d1a54758c66177feba8c',NULL,0,1,1,1);
CREATE INDEX item_aliases_item ON item_aliases (item_id);
CREATE VIEW section_items AS
        SELECT l.item_id, l.rule_id,
            CASE WHEN r.id IS NULL THEN t.app_name ELSE r.app_name END AS app_name,
            CASE WHEN r.id IS NULL THEN t.info_area ELSE NULLIF(r.info_area, '') END AS info_area,
            t.title, t.url, t.delivery_date, l.first_seen
        FROM listings l JOIN title_and_url t ON t.id = l.item_id LEFT JOIN rules r ON r.id = l.rule_id
        WHERE NOT t.hidden;
CREATE INDEX crawl_runs_rule ON crawl_runs (rule_id, id);
CREATE INDEX crawl_runs_started ON crawl_runs (started_at);
CREATE TRIGGER listings_reread AFTER DELETE ON listings BEGIN
        UPDATE rule_state SET shortcuts = NULL WHERE rule_id = OLD.rule_id AND shortcuts IS NOT NULL;
    END;
CREATE TRIGGER items_forget AFTER DELETE ON title_and_url BEGIN
        DELETE FROM listings WHERE item_id = OLD.id;
        DELETE FROM item_aliases WHERE item_id = OLD.id;
    END;
CREATE INDEX rule_history_rule ON rule_history (rule_id, id);
CREATE INDEX outbox_waiting ON outbox (subscription_id, id) WHERE sent_at IS NULL;
CREATE VIEW rule_health AS
        SELECT r.id AS rule_id, r.app_name, r.info_area,
            CASE WHEN NOT r.enabled THEN 'disabled' WHEN s.rule_id IS NULL THEN 'new'
                WHEN s.health <> 'broken' AND s.run_overdue_at < datetime('now') AND datetime(s.last_run_at, (2 * COALESCE(r.interval_minutes, 0)) || ' minutes') < datetime('now') OR s.health = 'ok' AND s.news_overdue_at < datetime('now') THEN 'stale' ELSE s.health END AS health,
            CASE WHEN NOT r.enabled THEN NULL
                WHEN s.health <> 'broken' AND s.run_overdue_at < datetime('now') AND datetime(s.last_run_at, (2 * COALESCE(r.interval_minutes, 0)) || ' minutes') < datetime('now') THEN 'no run since ' || substr(s.last_run_at, 1, 16) || ' UTC; is cron working?'
                WHEN s.health = 'ok' AND s.news_overdue_at < datetime('now') THEN 'nothing new since ' || substr(s.last_news_at, 1, 16)
                    || ' UTC, far longer than is usual here'
                ELSE s.reason END AS reason,
            s.last_ok_at
        FROM rules r LEFT JOIN rule_state s ON s.rule_id = r.id;
CREATE TRIGGER rules_updated AFTER UPDATE ON rules BEGIN INSERT INTO rule_history (rule_id, operation, app_name, info_area, enabled, notes, crawl_url, encoding, area_begin, area_end, item_regex, item_selector, remove_regex, title_regex, url_regex, date_regex, whole_match, title_selector, url_selector, date_selector, prefix, date_format, timezone, include_regex, exclude_regex, dedupe_by, ignore_params, next_page_selector, max_pages, headers, post_body, proxy, verify_tls, interval_minutes, allow_empty, fetch_articles, content_selector) VALUES (OLD.id, 'UPDATE', OLD.app_name, OLD.info_area, OLD.enabled, OLD.notes, OLD.crawl_url, OLD.encoding, OLD.area_begin, OLD.area_end, OLD.item_regex, OLD.item_selector, OLD.remove_regex, OLD.title_regex, OLD.url_regex, OLD.date_regex, OLD.whole_match, OLD.title_selector, OLD.url_selector, OLD.date_selector, OLD.prefix, OLD.date_format, OLD.timezone, OLD.include_regex, OLD.exclude_regex, OLD.dedupe_by, OLD.ignore_params, OLD.next_page_selector, OLD.max_pages, OLD.headers, OLD.post_body, OLD.proxy, OLD.verify_tls, OLD.interval_minutes, OLD.allow_empty, OLD.fetch_articles, OLD.content_selector); END;
CREATE TRIGGER rules_deleted AFTER DELETE ON rules BEGIN INSERT INTO rule_history (rule_id, operation, app_name, info_area, enabled, notes, crawl_url, encoding, area_begin, area_end, item_regex, item_selector, remove_regex, title_regex, url_regex, date_regex, whole_match, title_selector, url_selector, date_selector, prefix, date_format, timezone, include_regex, exclude_regex, dedupe_by, ignore_params, next_page_selector, max_pages, headers, post_body, proxy, verify_tls, interval_minutes, allow_empty, fetch_articles, content_selector) VALUES (OLD.id, 'DELETE', OLD.app_name, OLD.info_area, OLD.enabled, OLD.notes, OLD.crawl_url, OLD.encoding, OLD.area_begin, OLD.area_end, OLD.item_regex, OLD.item_selector, OLD.remove_regex, OLD.title_regex, OLD.url_regex, OLD.date_regex, OLD.whole_match, OLD.title_selector, OLD.url_selector, OLD.date_selector, OLD.prefix, OLD.date_format, OLD.timezone, OLD.include_regex, OLD.exclude_regex, OLD.dedupe_by, OLD.ignore_params, OLD.next_page_selector, OLD.max_pages, OLD.headers, OLD.post_body, OLD.proxy, OLD.verify_tls, OLD.interval_minutes, OLD.allow_empty, OLD.fetch_articles, OLD.content_selector); END;
CREATE TRIGGER items_forget_outbox AFTER DELETE ON title_and_url BEGIN
            DELETE FROM outbox WHERE item_id = OLD.id;
        END;
CREATE TRIGGER subscriptions_forget AFTER DELETE ON subscriptions BEGIN
            DELETE FROM outbox WHERE subscription_id = OLD.id;
        END;
CREATE TRIGGER items_reread_article AFTER UPDATE OF url ON title_and_url WHEN NEW.url <> OLD.url BEGIN UPDATE articles SET attempts = 0 WHERE item_id = NEW.id; END;
CREATE TRIGGER items_forget_article AFTER DELETE ON title_and_url BEGIN
            DELETE FROM articles WHERE item_id = OLD.id;
        END;
CREATE INDEX listings_place ON listings (rule_id, place);
CREATE INDEX listings_arrival ON listings (rule_id, first_seen);
CREATE INDEX items_place ON title_and_url (place) WHERE NOT hidden;
CREATE INDEX items_arrival ON title_and_url (backlog, first_seen) WHERE NOT hidden;
CREATE INDEX items_unlisted ON title_and_url (app_name, COALESCE(info_area, ''), place)
           WHERE unlisted AND NOT hidden;
CREATE INDEX items_unindexed ON title_and_url (place) WHERE NOT indexed;
CREATE TRIGGER search_words_deleted AFTER DELETE ON search_words BEGIN
            INSERT INTO search_stale (place, title, text) VALUES (OLD.place, OLD.title, OLD.text);
        END;
CREATE VIEW rule_names AS SELECT id, app_name, COALESCE(info_area, '') AS info_area FROM rules;
CREATE VIEW shown_items AS
            SELECT id, app_name, COALESCE(info_area, '') AS info_area, title, url AS url, delivery_date, first_seen,
                backlog, unlisted, indexed, place
            FROM title_and_url WHERE NOT hidden;
CREATE TRIGGER items_changed AFTER UPDATE OF id, title, delivery_date, first_seen, utc_offset, backlog, found_by ON title_and_url WHEN NEW.title <> OLD.title OR NEW.place <> OLD.place BEGIN UPDATE title_and_url SET indexed = FALSE WHERE id IN (NEW.id);UPDATE listings SET place = NEW.place WHERE item_id = NEW.id AND place <> NEW.place; END;
CREATE TRIGGER items_unindex AFTER DELETE ON title_and_url WHEN TRUE BEGIN DELETE FROM search_words WHERE item_id = OLD.id; END;
CREATE TRIGGER articles_added AFTER INSERT ON articles WHEN NEW.text IS NOT NULL BEGIN UPDATE title_and_url SET indexed = FALSE WHERE id IN (NEW.item_id); END;
CREATE TRIGGER articles_changed AFTER UPDATE OF item_id, status, text ON articles WHEN COALESCE(NEW.text, '') <> COALESCE(OLD.text, '') OR NEW.item_id <> OLD.item_id OR (NEW.status = 'ok') <> (OLD.status = 'ok') BEGIN UPDATE title_and_url SET indexed = FALSE WHERE id IN (OLD.item_id, NEW.item_id); END;
CREATE TRIGGER articles_deleted AFTER DELETE ON articles WHEN OLD.text IS NOT NULL BEGIN UPDATE title_and_url SET indexed = FALSE WHERE id IN (OLD.item_id); END;
CREATE TRIGGER listings_added AFTER INSERT ON listings WHEN NEW.place IS NULL BEGIN UPDATE listings SET place = (SELECT place FROM title_and_url WHERE id = NEW.item_id)
    WHERE item_id = NEW.item_id AND rule_id = NEW.rule_id;UPDATE title_and_url SET unlisted = NOT unlisted WHERE id = NEW.item_id AND unlisted <> (NOT EXISTS (SELECT 1 FROM listings l WHERE l.item_id = title_and_url.id)
    OR EXISTS (SELECT 1 FROM listings l WHERE l.item_id = title_and_url.id
               AND NOT EXISTS (SELECT 1 FROM rules r WHERE r.id = l.rule_id))); END;
CREATE TRIGGER listings_moved AFTER UPDATE OF item_id, rule_id ON listings WHEN TRUE BEGIN UPDATE listings SET place = (SELECT place FROM title_and_url WHERE id = NEW.item_id)
    WHERE item_id = NEW.item_id AND rule_id = NEW.rule_id;UPDATE title_and_url SET unlisted = NOT unlisted WHERE id IN (OLD.item_id, NEW.item_id) AND unlisted <> (NOT EXISTS (SELECT 1 FROM listings l WHERE l.item_id = title_and_url.id)
    OR EXISTS (SELECT 1 FROM listings l WHERE l.item_id = title_and_url.id
               AND NOT EXISTS (SELECT 1 FROM rules r WHERE r.id = l.rule_id))); END;
CREATE TRIGGER listings_deleted AFTER DELETE ON listings WHEN TRUE BEGIN UPDATE title_and_url SET unlisted = NOT unlisted WHERE id = OLD.item_id AND unlisted <> (NOT EXISTS (SELECT 1 FROM listings l WHERE l.item_id = title_and_url.id)
    OR EXISTS (SELECT 1 FROM listings l WHERE l.item_id = title_and_url.id
               AND NOT EXISTS (SELECT 1 FROM rules r WHERE r.id = l.rule_id))); END;
CREATE TRIGGER rules_relist_added AFTER INSERT ON rules WHEN TRUE BEGIN UPDATE title_and_url SET unlisted = NOT unlisted WHERE id IN (SELECT item_id FROM listings WHERE rule_id IN (NEW.id)) AND unlisted <> (NOT EXISTS (SELECT 1 FROM listings l WHERE l.item_id = title_and_url.id)
    OR EXISTS (SELECT 1 FROM listings l WHERE l.item_id = title_and_url.id
               AND NOT EXISTS (SELECT 1 FROM rules r WHERE r.id = l.rule_id))); END;
CREATE TRIGGER rules_relist_moved AFTER UPDATE OF id ON rules WHEN NEW.id <> OLD.id BEGIN UPDATE title_and_url SET unlisted = NOT unlisted WHERE id IN (SELECT item_id FROM listings WHERE rule_id IN (OLD.id, NEW.id)) AND unlisted <> (NOT EXISTS (SELECT 1 FROM listings l WHERE l.item_id = title_and_url.id)
    OR EXISTS (SELECT 1 FROM listings l WHERE l.item_id = title_and_url.id
               AND NOT EXISTS (SELECT 1 FROM rules r WHERE r.id = l.rule_id))); END;
CREATE TRIGGER rules_relist_deleted AFTER DELETE ON rules WHEN TRUE BEGIN UPDATE title_and_url SET unlisted = NOT unlisted WHERE id IN (SELECT item_id FROM listings WHERE rule_id IN (OLD.id)) AND unlisted <> (NOT EXISTS (SELECT 1 FROM listings l WHERE l.item_id = title_and_url.id)
    OR EXISTS (SELECT 1 FROM listings l WHERE l.item_id = title_and_url.id
               AND NOT EXISTS (SELECT 1 FROM rules r WHERE r.id = l.rule_id))); END;
PRAGMA writable_schema=OFF;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('rules',5);
INSERT INTO "sqlite_sequence" VALUES('subscriptions',1);
INSERT INTO "sqlite_sequence" VALUES('title_and_url',9);
INSERT INTO "sqlite_sequence" VALUES('crawl_runs',13);
INSERT INTO "sqlite_sequence" VALUES('outbox',2);
INSERT INTO "sqlite_sequence" VALUES('rule_history',2);
COMMIT;
