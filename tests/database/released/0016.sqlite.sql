-- Feed ids: ["urn:uuid:1a615b90-acfb-5c22-b223-bf5b778d3c7a", "urn:uuid:3f640fe8-0467-5ecf-a956-8a5b18810962", "urn:uuid:4a5832bb-b91e-5b27-9bff-3aca73749745", "urn:uuid:52168e0c-5fce-5a2b-bbc4-bb2b2310cbce", "urn:uuid:7117c3f5-4aae-5d5f-bd7e-195c714d4342", "urn:uuid:935fcf88-5df6-569b-b643-58f51706588c", "urn:uuid:b1aa189f-47e1-5ef3-9ceb-6717563ff33c", "urn:uuid:e36b5e46-0a12-53d6-8767-f869698885fd"]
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
    , failed_at DATETIME, asked_at DATETIME, fields TEXT, method TEXT, earlier_versions TEXT, html TEXT);
INSERT INTO "articles" VALUES(3,'fetch_failed','HTTP error 404 Not Found from http://college.test/show.asp?id=***',3,'2026-12-31 04:21:06.500866',NULL,NULL,NULL,'2026-12-31 04:21:06.500866','2026-12-31 04:21:06.500866',NULL,NULL,NULL,NULL);
INSERT INTO "articles" VALUES(4,'ok',NULL,1,'2026-12-31 04:21:05.543238','请带好准考证。
考场','7e8cbdae673be15421a873b766f8cee1ac16f6fe2af7854e2494b803e680b33c','[{"url": "http://college.test/rooms.pdf", "text": "考场", "attachment": true}]',NULL,'2026-12-31 04:21:05.543238',NULL,'7e8de604aab18b6137aba3317bbfb0f7',NULL,'<div><p>请带好准考证。</p><a href="http://college.test/rooms.pdf" rel="noopener noreferrer nofollow">考场</a></div>');
INSERT INTO "articles" VALUES(9,'ok',NULL,1,'2026-12-31 04:21:06.975060','The breakwater was measured in spring.','b8ea35a99dc7d6951acd83832afbbd7191478ebd49b90520d437713f42984c9f','[]',NULL,'2026-12-31 04:21:06.975060',NULL,NULL,NULL,'<p>The breakwater was measured in spring.</p>');
CREATE TABLE attachments (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            item_id BIGINT NOT NULL REFERENCES title_and_url (id) ON DELETE CASCADE,
            url TEXT NOT NULL,
            name TEXT,
            status TEXT NOT NULL,
            message TEXT,
            attempts INTEGER NOT NULL DEFAULT 0,
            fetched_at DATETIME,
            text TEXT
        );
CREATE TABLE console_logins (
            hash TEXT PRIMARY KEY, name TEXT NOT NULL, password_hash TEXT NOT NULL, ends_at DATETIME NOT NULL);
CREATE TABLE console_users (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            name TEXT NOT NULL UNIQUE,
            password_hash TEXT NOT NULL,
            created_at DATETIME NOT NULL DEFAULT (strftime('%Y-%m-%d %H:%M:%f000', 'now'))
        , token_hash TEXT, feed_token_hash TEXT);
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
INSERT INTO "crawl_runs" VALUES(1,1,'2026-12-31 04:21:05.147195','ok',NULL,2,0,2);
INSERT INTO "crawl_runs" VALUES(2,5,'2026-12-31 04:21:05.149981','ok',NULL,2,0,2);
INSERT INTO "crawl_runs" VALUES(3,2,'2026-12-31 04:21:05.164779','ok',NULL,2,0,2);
INSERT INTO "crawl_runs" VALUES(4,3,'2026-12-31 04:21:05.172951','ok',NULL,1,0,1);
INSERT INTO "crawl_runs" VALUES(5,4,'2026-12-31 04:21:05.177314','bad_rule','item_regex can''t be used: a ( is never closed',0,0,0);
INSERT INTO "crawl_runs" VALUES(6,5,'2026-12-31 04:21:05.778032','unchanged',NULL,2,0,0);
INSERT INTO "crawl_runs" VALUES(7,1,'2026-12-31 04:21:05.774018','ok',NULL,3,0,0);
INSERT INTO "crawl_runs" VALUES(8,2,'2026-12-31 04:21:05.795223','unchanged',NULL,2,0,0);
INSERT INTO "crawl_runs" VALUES(9,4,'2026-12-31 04:21:05.798341','bad_rule','item_regex can''t be used: a ( is never closed',0,0,0);
INSERT INTO "crawl_runs" VALUES(10,5,'2026-12-31 04:21:06.463193','unchanged',NULL,2,0,0);
INSERT INTO "crawl_runs" VALUES(11,1,'2026-12-31 04:21:06.460566','ok',NULL,4,0,1);
INSERT INTO "crawl_runs" VALUES(12,2,'2026-12-31 04:21:06.473915','unchanged',NULL,2,0,0);
INSERT INTO "crawl_runs" VALUES(13,4,'2026-12-31 04:21:06.475828','bad_rule','item_regex can''t be used: a ( is never closed',0,0,0);
CREATE TABLE expired_items (identity TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE host_waits (host TEXT PRIMARY KEY, not_before DATETIME NOT NULL);
CREATE TABLE item_aliases (
        identity TEXT PRIMARY KEY,
        item_id BIGINT NOT NULL REFERENCES title_and_url (id) ON DELETE CASCADE
    , rule_id BIGINT) WITHOUT ROWID;
CREATE TABLE item_changes (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            item_id BIGINT NOT NULL REFERENCES title_and_url (id) ON DELETE CASCADE,
            rule_id BIGINT NOT NULL,
            changed_at DATETIME NOT NULL DEFAULT (strftime('%Y-%m-%d %H:%M:%f000', 'now')),
            kind TEXT NOT NULL,
            field TEXT,
            old_value TEXT,
            new_value TEXT
        );
CREATE TABLE listings (
        rule_id BIGINT NOT NULL,
        item_id BIGINT NOT NULL REFERENCES title_and_url (id) ON DELETE CASCADE,
        first_seen DATETIME NOT NULL DEFAULT (strftime('%Y-%m-%d %H:%M:%f000', 'now')), place BIGINT, article_wishes TEXT, withdrawn_at DATETIME,
        PRIMARY KEY (item_id, rule_id)
    ) WITHOUT ROWID;
INSERT INTO "listings" VALUES(1,1,'2026-12-31 04:21:05.180385',1624962737132011521,NULL,NULL);
INSERT INTO "listings" VALUES(1,2,'2026-12-31 04:21:05.180385',1624964936155267074,NULL,NULL);
INSERT INTO "listings" VALUES(5,3,'2026-12-31 04:21:05.180385',1099511627779,NULL,NULL);
INSERT INTO "listings" VALUES(5,4,'2026-12-31 04:21:05.180385',1615328816249438212,NULL,NULL);
INSERT INTO "listings" VALUES(2,5,'2026-12-31 04:21:05.180385',1624980329318055941,NULL,NULL);
INSERT INTO "listings" VALUES(1,6,'2026-12-31 04:21:05.800902',1624967135178522630,NULL,NULL);
INSERT INTO "listings" VALUES(2,6,'2026-12-31 04:21:05.180385',1624967135178522630,NULL,NULL);
INSERT INTO "listings" VALUES(3,7,'2026-12-31 04:21:05.180385',1099511627783,NULL,NULL);
INSERT INTO "listings" VALUES(1,8,'2026-12-31 04:21:06.477977',1624969334201778184,NULL,NULL);
CREATE TABLE outbox (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            subscription_id BIGINT NOT NULL REFERENCES subscriptions (id) ON DELETE CASCADE,
            item_id BIGINT REFERENCES title_and_url (id) ON DELETE CASCADE,
            rule_id BIGINT NOT NULL,
            message TEXT,
            sent_at DATETIME, change_id BIGINT REFERENCES item_changes (id) ON DELETE CASCADE, queued_at DATETIME, is_due BOOLEAN NOT NULL DEFAULT FALSE, was_refused BOOLEAN NOT NULL DEFAULT FALSE, reached TEXT, earlier TEXT, remind_day DATE, remind_days INTEGER,
            UNIQUE (item_id, subscription_id)
        );
INSERT INTO "outbox" VALUES(1,1,6,1,NULL,'2026-12-31 04:21:06.307466',NULL,'2026-12-31 04:21:05.812721',0,0,NULL,NULL,NULL,NULL);
INSERT INTO "outbox" VALUES(2,1,8,1,NULL,NULL,NULL,'2026-12-31 04:21:06.484650',0,0,NULL,NULL,NULL,NULL);
CREATE TABLE repairs (
            version BIGINT PRIMARY KEY,
            rule_id BIGINT NOT NULL,
            made_at TIMESTAMP NOT NULL,
            remedy TEXT NOT NULL,
            changes TEXT NOT NULL,
            lost_fields TEXT NOT NULL);
CREATE TABLE robots_files (origin TEXT PRIMARY KEY, body TEXT NOT NULL, fetched_at DATETIME NOT NULL);
INSERT INTO "robots_files" VALUES('http://college.test','','2026-12-31 04:21:05.566822');
INSERT INTO "robots_files" VALUES('http://town.test','','2026-12-31 04:21:05.566822');
CREATE TABLE rule_history (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            rule_id BIGINT NOT NULL,
            changed_at DATETIME NOT NULL DEFAULT (strftime('%Y-%m-%d %H:%M:%f000', 'now')),
            operation TEXT NOT NULL,
            app_name TEXT, info_area TEXT, enabled BOOLEAN, notes TEXT, crawl_url TEXT, encoding TEXT, area_begin TEXT, area_end TEXT, item_regex TEXT, item_selector TEXT, remove_regex TEXT, title_regex TEXT, url_regex TEXT, date_regex TEXT, whole_match BOOLEAN, title_selector TEXT, url_selector TEXT, date_selector TEXT, prefix TEXT, date_format TEXT, timezone TEXT, include_regex TEXT, exclude_regex TEXT, dedupe_by TEXT, ignore_params TEXT, next_page_selector TEXT, max_pages INTEGER, headers TEXT, post_body TEXT, proxy TEXT, verify_tls BOOLEAN, interval_minutes INTEGER, allow_empty BOOLEAN, fetch_articles BOOLEAN, content_selector TEXT
        , read_all_pages BOOLEAN DEFAULT FALSE, auto_repair BOOLEAN DEFAULT FALSE, first_page INTEGER DEFAULT 1, page_step INTEGER DEFAULT 1, next_page_url TEXT DEFAULT NULL, steps_before TEXT DEFAULT NULL, steps_after TEXT DEFAULT NULL, render BOOLEAN DEFAULT FALSE, page_url TEXT DEFAULT NULL, fields TEXT DEFAULT NULL, track_changes BOOLEAN DEFAULT FALSE, recheck_days INTEGER DEFAULT 0, fetch_attachments BOOLEAN DEFAULT FALSE, slug TEXT DEFAULT NULL, private BOOLEAN, summary_selector TEXT, linkless BOOLEAN, tags TEXT, group_by TEXT, max_interval_minutes INTEGER, keep_days INTEGER);
INSERT INTO "rule_history" VALUES(1,1,'2026-12-31 04:21:05.601000','UPDATE','Town','Notices',1,NULL,'http://town.test/notices',NULL,NULL,NULL,NULL,'li',NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'url',NULL,NULL,10,NULL,NULL,NULL,1,NULL,0,0,NULL,0,0,1,1,NULL,NULL,NULL,0,NULL,NULL,0,0,0,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL);
INSERT INTO "rule_history" VALUES(2,3,'2026-12-31 04:21:05.609000','DELETE','Town','Closed',1,NULL,'http://town.test/closed',NULL,NULL,NULL,NULL,'li',NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'url',NULL,NULL,10,NULL,NULL,NULL,1,NULL,0,0,NULL,0,0,1,1,NULL,NULL,NULL,0,NULL,NULL,0,0,0,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL);
CREATE TABLE rule_logins (rule_id BIGINT PRIMARY KEY, request TEXT NOT NULL, login TEXT NOT NULL);
INSERT INTO "rule_logins" VALUES(4,'http://town.test/broken||{"X-Key": "k"}|||','headers');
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
    , cause TEXT, facts TEXT, told_cause TEXT, reading TEXT, next_run_at DATETIME);
INSERT INTO "rule_state" VALUES(1,'{"request": "fa7181c7185e4d8ccb036121a4a101d3", "etag": null, "last_modified": null, "asked_in_full_at": 1798690866, "source_digest": "cb44bd9947eea2eaf25aede8bd38267788af28201d3034a49c0b480140a56126", "rows_digest": "b643e319b40a9a966bb6fd783bfc4290"}','{"history": {"first_at": 1798690865, "last_at": 1798690866, "good_runs": 3, "failures": 0, "partials": 0, "health": "ok", "reason": null, "cause": null, "facts": {}, "shape": [4, 0, 0], "odd_since": 0, "odd_runs": 0, "fewest_rows": [[2974, 2]], "most_skipped": [[2974, 0.0]], "most_undated": [[2974, 0.0]], "longest_pauses": [[2974, 1]], "longest_silences": [], "silences": 0, "news_at": 1798690866, "doubted": null, "dismissed": []}, "fingerprint": "6e6ac75d8c9220fea3059c6a4019ebcf", "reading_fingerprint": "891ddd27bf94a95381165b7026af50c0", "last_ok_at": 1798690866.460566, "resume_at": 0, "must_rematch": false, "pace": [], "next_run_at": 0}','2026-12-31 04:21:06.000000','2026-12-31 04:21:06.460566','2026-12-31 04:21:06.000000','ok',NULL,'2027-01-03 04:21:06.000000','2028-02-04 04:21:06.000000','ok',NULL,'{}',NULL,'{"marks": "2c782947f9e5e86046923077b7dfc3817dc346912e8ac4c7ed864d55469085d90afc0b8f1cef468f", "last_rows": 4, "page_sizes": [2, 3, 4], "digests": ["336239355139", "b643e319b40a"], "replays": 0, "reach": 1, "order": "newest first", "overlaps": true, "has_turned_over": false, "unconnected": 0, "gap_since": 0, "gap_runs": 0, "has_relinked": false, "links_keep_ids": false, "frame": ["", false, false], "links": 4, "shapes": [], "strays": 0, "left_out": [], "boxes": {}, "row_ids": {}, "has_real_titles": false, "expects_dates": true, "fields": [], "watched": null}',NULL);
INSERT INTO "rule_state" VALUES(5,'{"request": "7fdc413cb81f2c6443b3fdd6971936d8", "etag": null, "last_modified": null, "asked_in_full_at": 1798690866, "source_digest": "8deffee16f82e7bfc2372058324afa1b998d821ce37465c9fbac327f7fc5e885", "rows_digest": "5deab19ec9832703c28d31e8529afd53"}','{"history": {"first_at": 1798690865, "last_at": 1798690866, "good_runs": 3, "failures": 0, "partials": 0, "health": "ok", "reason": null, "cause": null, "facts": {}, "shape": [2, 0, 1], "odd_since": 0, "odd_runs": 0, "fewest_rows": [[2974, 2]], "most_skipped": [[2974, 0.0]], "most_undated": [[2974, 0.5]], "longest_pauses": [[2974, 1]], "longest_silences": [], "silences": 0, "news_at": 1798690865, "doubted": null, "dismissed": []}, "fingerprint": "2398748427c08da5df0f78b229edd7a9", "reading_fingerprint": "7cc900b49b0e15c881ea1879d9397a66", "last_ok_at": 1798690866.463193, "resume_at": 0, "must_rematch": false, "pace": [], "next_run_at": 0}','2026-12-31 04:21:06.000000','2026-12-31 04:21:06.463193','2026-12-31 04:21:05.000000','ok',NULL,'2027-01-03 04:21:06.000000','2028-02-04 04:21:05.000000','ok',NULL,'{}',NULL,'{"marks": "568d28a7314d02643572d3941d37b48851b30000", "last_rows": 2, "page_sizes": [2], "digests": ["5deab19ec983"], "replays": 0, "reach": 1, "order": "unknown", "overlaps": false, "has_turned_over": false, "unconnected": 0, "gap_since": 0, "gap_runs": 0, "has_relinked": false, "links_keep_ids": false, "frame": ["", false, false], "links": 2, "shapes": [], "strays": 0, "left_out": [], "boxes": {}, "row_ids": {}, "has_real_titles": false, "expects_dates": true, "fields": [], "watched": null}',NULL);
INSERT INTO "rule_state" VALUES(2,'{"request": "e58ae36fba273abe618c208a26215f40", "etag": null, "last_modified": null, "asked_in_full_at": 1798690866, "source_digest": "ccb845376f507aab98a30976811a8b3281250eea27947e2a3048b8d2d2a3ca9e", "rows_digest": "267c7f81b2210dfa4bcc816c1771595c"}','{"history": {"first_at": 1798690865, "last_at": 1798690866, "good_runs": 3, "failures": 0, "partials": 0, "health": "ok", "reason": null, "cause": null, "facts": {}, "shape": [2, 0, 0], "odd_since": 0, "odd_runs": 0, "fewest_rows": [[2974, 2]], "most_skipped": [[2974, 0.0]], "most_undated": [[2974, 0.0]], "longest_pauses": [[2974, 1]], "longest_silences": [], "silences": 0, "news_at": 1798690865, "doubted": null, "dismissed": []}, "fingerprint": "73c1e6c298a476eb54f20096ec35f13c", "reading_fingerprint": "3fc13bd0f3bd5e7490afe827794a4f66", "last_ok_at": 1798690866.473915, "resume_at": 0, "must_rematch": false, "pace": [], "next_run_at": 0}','2026-12-31 04:21:06.000000','2026-12-31 04:21:06.473915','2026-12-31 04:21:05.000000','ok',NULL,'2027-01-03 04:21:06.000000','2028-02-04 04:21:05.000000','ok',NULL,'{}',NULL,'{"marks": "3077b7dfc3817dc34691e17837347d5494dd4697", "last_rows": 2, "page_sizes": [2], "digests": ["267c7f81b221"], "replays": 0, "reach": 1, "order": "unknown", "overlaps": false, "has_turned_over": false, "unconnected": 0, "gap_since": 0, "gap_runs": 0, "has_relinked": false, "links_keep_ids": false, "frame": ["", false, false], "links": 2, "shapes": [], "strays": 0, "left_out": [], "boxes": {}, "row_ids": {}, "has_real_titles": false, "expects_dates": true, "fields": [], "watched": null}',NULL);
INSERT INTO "rule_state" VALUES(3,'{"request": "c8e0653ae4a161c2b2a65d4b6df51884", "etag": null, "last_modified": null, "asked_in_full_at": 1798690865, "source_digest": "a376b2683bdab6b799acb59b8e4ec82fc22dbaedc173d461c97b7200ac4f8cc5", "rows_digest": "6c7327ec9bc40a895f1af5d7cf9ba0f0"}','{"history": {"first_at": 1798690865, "last_at": 1798690865, "good_runs": 1, "failures": 0, "partials": 0, "health": "ok", "reason": null, "cause": null, "facts": {}, "shape": [1, 0, 0], "odd_since": 0, "odd_runs": 0, "fewest_rows": [[2974, 1]], "most_skipped": [[2974, 0.0]], "most_undated": [[2974, 0.0]], "longest_pauses": [], "longest_silences": [], "silences": 0, "news_at": 1798690865, "doubted": null, "dismissed": []}, "fingerprint": "c831e7cb5a6044b5d50306ed9bf0e94f", "reading_fingerprint": "4576d4cc1fbb828cdcd47cc7c0f4b1b5", "last_ok_at": 1798690865.172951, "resume_at": 0, "must_rematch": false, "pace": [], "next_run_at": 0}','2026-12-31 04:21:05.000000','2026-12-31 04:21:05.172951','2026-12-31 04:21:05.000000','ok',NULL,'2027-01-08 04:21:05.000000','2028-02-04 04:21:05.000000','ok',NULL,'{}',NULL,'{"marks": "524d671178ecb9da0000", "last_rows": 1, "page_sizes": [1], "digests": ["6c7327ec9bc4"], "replays": 0, "reach": 1, "order": "unknown", "overlaps": false, "has_turned_over": false, "unconnected": 0, "gap_since": 0, "gap_runs": 0, "has_relinked": false, "links_keep_ids": false, "frame": ["", false, false], "links": 1, "shapes": [], "strays": 0, "left_out": [], "boxes": {}, "row_ids": {}, "has_real_titles": false, "expects_dates": true, "fields": [], "watched": null}',NULL);
INSERT INTO "rule_state" VALUES(4,'{"request": "", "etag": null, "last_modified": null, "asked_in_full_at": 0, "source_digest": "", "rows_digest": ""}','{"history": {"first_at": 1798690865, "last_at": 1798690866, "good_runs": 0, "failures": 0, "partials": 0, "health": "broken", "reason": "the rule can''t be run (bad_rule: item_regex can''t be used: a ( is never closed)", "cause": "bad_rule", "facts": {"status": "bad_rule", "message": "item_regex can''t be used: a ( is never closed", "runs": 1}, "shape": null, "odd_since": 0, "odd_runs": 0, "fewest_rows": [], "most_skipped": [], "most_undated": [], "longest_pauses": [[2974, 1]], "longest_silences": [], "silences": 0, "news_at": 0, "doubted": null, "dismissed": []}, "fingerprint": "4f668656f66ab58393ba74612934829e", "reading_fingerprint": "", "last_ok_at": 0, "resume_at": 0, "must_rematch": false, "pace": [], "next_run_at": 0}','2026-12-31 04:21:06.000000',NULL,NULL,'broken','the rule can''t be run (bad_rule: item_regex can''t be used: a ( is never closed)','2027-01-03 04:21:06.000000',NULL,'broken','bad_rule','{"status": "bad_rule", "message": "item_regex can''t be used: a ( is never closed", "runs": 1}','bad_rule',NULL,NULL);
CREATE TABLE rulecrawler_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT rulecrawler_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "rulecrawler_version" VALUES('0016');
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
    , read_all_pages BOOLEAN DEFAULT FALSE, auto_repair BOOLEAN DEFAULT FALSE, first_page INTEGER DEFAULT 1, page_step INTEGER DEFAULT 1, next_page_url TEXT DEFAULT NULL, steps_before TEXT DEFAULT NULL, steps_after TEXT DEFAULT NULL, render BOOLEAN DEFAULT FALSE, page_url TEXT DEFAULT NULL, fields TEXT DEFAULT NULL, track_changes BOOLEAN DEFAULT FALSE, recheck_days INTEGER DEFAULT 0, fetch_attachments BOOLEAN DEFAULT FALSE, slug TEXT DEFAULT NULL, private BOOLEAN, summary_selector TEXT, linkless BOOLEAN DEFAULT FALSE, tags TEXT, group_by TEXT, max_interval_minutes INTEGER, keep_days INTEGER);
INSERT INTO "rules" VALUES(1,'Town','Notices',1,NULL,'http://town.test/notices',NULL,NULL,NULL,NULL,'li',NULL,NULL,NULL,NULL,0,NULL,NULL,'i',NULL,NULL,NULL,NULL,NULL,'url',NULL,NULL,10,NULL,NULL,NULL,1,NULL,0,0,NULL,0,0,1,1,NULL,NULL,NULL,0,NULL,NULL,0,0,0,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL);
INSERT INTO "rules" VALUES(2,'Town','Tenders',1,NULL,'http://town.test/tenders',NULL,NULL,NULL,NULL,'li',NULL,NULL,NULL,NULL,0,NULL,NULL,'i',NULL,NULL,NULL,NULL,NULL,'url',NULL,NULL,10,NULL,NULL,NULL,1,NULL,0,0,NULL,0,0,1,1,NULL,NULL,NULL,0,NULL,NULL,0,0,0,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL);
INSERT INTO "rules" VALUES(4,'Town','Broken',1,NULL,'http://town.test/broken',NULL,NULL,NULL,'(','li',NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'url',NULL,NULL,10,'{"X-Key": "k"}',NULL,NULL,1,NULL,0,0,NULL,0,0,1,1,NULL,NULL,NULL,0,NULL,NULL,0,0,0,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL);
INSERT INTO "rules" VALUES(5,'大学',NULL,1,NULL,'http://college.test/list.asp',NULL,'<table id=list>',NULL,'<tr>.*?</tr>',NULL,NULL,'><u>(.)*?</a>','href="(.)*?"','\d{4}-\d+-\d+',1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'url',NULL,NULL,10,NULL,NULL,NULL,1,NULL,0,1,'#body',0,0,1,1,NULL,NULL,NULL,0,NULL,NULL,0,0,0,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL);
CREATE TABLE search_nothing (words TEXT);
CREATE TABLE search_stale (place BIGINT NOT NULL, title TEXT NOT NULL, text TEXT);
PRAGMA writable_schema=ON;
INSERT INTO sqlite_master(type,name,tbl_name,rootpage,sql)VALUES('table','search_texts','search_texts',0,'CREATE VIRTUAL TABLE search_texts USING fts5 (
        words, content = search_nothing, detail = none, columnsize = 0, tokenize = "ascii tokenchars ''+#''"
    )');
CREATE TABLE 'search_texts_config'(k PRIMARY KEY, v) WITHOUT ROWID;
INSERT INTO "search_texts_config" VALUES('version',4);
CREATE TABLE 'search_texts_data'(id INTEGER PRIMARY KEY, block BLOB);
INSERT INTO "search_texts_data" VALUES(1,X'0229');
INSERT INTO "search_texts_data" VALUES(10,X'000000000102020002010101020101');
INSERT INTO "search_texts_data" VALUES(137438953473,X'00000113063023326139638B9AD9D080808080040103E587868B9AD9D080808080040403E880838B9AD9D0808080800402029CBA8B9AD9D080808080040202A5BD8B9AD9D080808080040403E587868B9AD9D080808080040202AE898B9AD9D080808080040403E68E928B9AD9D080808080040202B8A68B9AD9D080808080040403E5A5BD8B9AD9D080808080040103E68E928B9AD9D080808080040103E880838B9AD9D080808080040403E59CBA8B9AD9D080808080040403E8AF818B9AD9D080808080040601958B9AD9D080808080040202AF818B9AD9D080808080040301958B9AD9D080808080040403E5AE898B9AD9D080808080040301B78B9AD9D080808080040403E5B8A68B9AD9D0808080800404100E0E0D0D0E0D0E0D0E0E0E0E0E0C0D0C0E0C');
INSERT INTO "search_texts_data" VALUES(274877906945,X'000000990730232362726561090304686172620903046D6561730903047370726909040375727609020531373832310902053232303339090205333761373509030462616432090304653638620902043965366609010A627265616B7761746572090107686172626F7572090102696E0901086D65617375726564090106737072696E670902057572766579090103746865090103776173090409070707060808080707070D0A050B090806');
CREATE TABLE 'search_texts_idx'(segid, term, pgno, PRIMARY KEY(segid, term)) WITHOUT ROWID;
INSERT INTO "search_texts_idx" VALUES(1,X'',2);
INSERT INTO "search_texts_idx" VALUES(2,X'',2);
INSERT INTO sqlite_master(type,name,tbl_name,rootpage,sql)VALUES('table','search_titles','search_titles',0,'CREATE VIRTUAL TABLE search_titles USING fts5 (
        words, content = search_nothing, detail = none, columnsize = 0, tokenize = "ascii tokenchars ''+#''"
    )');
CREATE TABLE 'search_titles_config'(k PRIMARY KEY, v) WITHOUT ROWID;
INSERT INTO "search_titles_config" VALUES('version',4);
CREATE TABLE 'search_titles_data'(id INTEGER PRIMARY KEY, block BLOB);
INSERT INTO "search_titles_data" VALUES(1,X'082B');
INSERT INTO "search_titles_data" VALUES(10,X'000000000109090009010101020101030101040101050101060101070101080101090101');
INSERT INTO "search_titles_data" VALUES(137438953473,X'00000188073023236E6F7469A0808080800101058BA3A19FFFFFFFFFFF82FFFFFFFFFF7F020531633935638BA3A2F08080808005030465343562A080808080070204323034328BA3A1B08080808006030434313665A08080808001030461653436A0808080800302053331306434A08080808002030465323663A080808080030403663337A08080808003010131A08080808001010132A080808080020101338BA3A1B08080808006010137A080808080070101398BA3A2F0808080800501066E6F74696365A0808080800101058BA3A19FFFFFFFFFFF82FFFFFFFFFF7F010173A080808080030103E4B9A6A080808080030403E9A686A080808080030103E59BBEA080808080030403E4B9A6A080808080030202AE898B9AD9D080808080040403E68E928B9AD9D080808080040103E68E928B9AD9D08080808004020296B0A080808080030103E880838B9AD9D080808080040403E8AF958B9AD9D080808080040202AF958B9AD9D080808080040403E5AE898B9AD9D080808080040103E9A686A080808080030420100C0F0C0C0D0C0B09090C090C20090B0B0B0B0D0E0E0A0E0E0D0E');
INSERT INTO "search_titles_data" VALUES(274877906945,X'0000006C0430E5AE898B9AD9D08080808004000403E68E928B9AD9D08080808004000103E68E928B9AD9D08080808004000103E880838B9AD9D08080808004000403E8AF958B9AD9D08080808004000202AF958B9AD9D08080808004000403E5AE898B9AD9D0808080800400040F0F0F0F0F0E');
INSERT INTO "search_titles_data" VALUES(412316860417,X'000000650430E5AE898B9AD9D080808080040403E68E928B9AD9D080808080040103E68E928B9AD9D080808080040103E880838B9AD9D080808080040403E8AF958B9AD9D080808080040202AF958B9AD9D080808080040403E5AE898B9AD9D08080808004040E0E0E0E0E0D');
INSERT INTO "search_titles_data" VALUES(549755813889,X'00000056073023236E6F7469A0808080800100010002053234313665A080808080010002053331306434A0808080800200010131A0808080800100010132A080808080020001066E6F74696365A0808080800100010004110E0E0A0A');
INSERT INTO "search_titles_data" VALUES(687194767361,X'00000042073023236E6F74698BA3A1908080808002020533313064348BA3A19080808080020101328BA3A190808080800201066E6F746963658BA3A19080808080020411100C');
INSERT INTO "search_titles_data" VALUES(824633720833,X'00000041073023236E6F74698BA3A1D080808080080204623565318BA3A1D080808080080101348BA3A1D0808080800801066E6F746963658BA3A1D0808080800804110F0C');
INSERT INTO "search_titles_data" VALUES(962072674305,X'0000002F0730232368617262090304737572760902053337613735090107686172626F757209010673757276657909040907080A');
INSERT INTO "search_titles_data" VALUES(1099511627777,X'000000340730232368617262090003047375727609000205333761373509000107686172626F7572090001067375727665790900040A08090B');
INSERT INTO "search_titles_data" VALUES(1236950581249,X'0000002F0730232368617262090304737572760902053337613735090107686172626F757209010673757276657909040907080A');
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
CREATE TABLE search_values (
            item_id BIGINT NOT NULL REFERENCES title_and_url (id) ON DELETE CASCADE, name TEXT NOT NULL,
            kind TEXT NOT NULL, amount DOUBLE PRECISION, words TEXT NOT NULL, place BIGINT, PRIMARY KEY (item_id, name));
CREATE TABLE search_words (
            item_id INTEGER PRIMARY KEY, place BIGINT NOT NULL, title TEXT NOT NULL, text TEXT
        );
INSERT INTO "search_words" VALUES(2,1624964936155267074,' notice 2 #310d4 ##noti ',NULL);
INSERT INTO "search_words" VALUES(3,1099511627779,' 图 图书 书 书馆 馆 s 新 书 #3ef37 #3e26c #2ae46 ',NULL);
INSERT INTO "search_words" VALUES(4,1615328816249438212,' 考 考试 试 试安 安 安排 排 ',' 请 请带 带 带好 好 好准 准 准考 考 考证 证 考 考场 场 #2a9c ');
INSERT INTO "search_words" VALUES(5,1624980329318055941,' notice 9 #1c95c ##noti ',NULL);
INSERT INTO "search_words" VALUES(6,1624967135178522630,' notice 3 #2042 ##noti ',NULL);
INSERT INTO "search_words" VALUES(7,1099511627783,' notice 7 #1e45b ##noti ',NULL);
INSERT INTO "search_words" VALUES(8,1624969334201778184,' notice 4 #b5e1 ##noti ',NULL);
INSERT INTO "search_words" VALUES(9,9,' harbour survey #37a75 ##harb ##surv ',' the breakwater was measured in spring #3bad2 #17821 #22039 #9e6f #3e68b ##brea ##meas ##spri ');
CREATE TABLE send_turns (recipient TEXT PRIMARY KEY, free_at DOUBLE PRECISION NOT NULL);
CREATE TABLE site (uuid TEXT NOT NULL);
INSERT INTO "site" VALUES('62157243-062e-4515-bef6-4af7315cd49e');
CREATE TABLE subscriptions (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            enabled BOOLEAN NOT NULL DEFAULT TRUE CONSTRAINT enabled_is_true_or_false CHECK (enabled IN (TRUE, FALSE)),
            target TEXT NOT NULL,
            kind TEXT DEFAULT 'items' CONSTRAINT kind_is_items_health_changes_or_reminders CHECK (kind IN ('items', 'health', 'changes', 'reminders', '')),
            app_name TEXT,
            info_area TEXT,
            title_regex TEXT,
            created_at DATETIME NOT NULL DEFAULT (strftime('%Y-%m-%d %H:%M:%f000', 'now')),
            last_sent_at DATETIME,
            last_error TEXT
        , query TEXT, schedule TEXT, cut_off_at DATETIME, told_trouble TEXT, name TEXT, remind_field TEXT, remind_days TEXT);
INSERT INTO "subscriptions" VALUES(1,1,'json://hooks.test/in','items','Town','Notices',NULL,'2026-12-31 04:21:03.339000','2026-12-31 04:21:06.307466','JSON: Failed to send JSON POST notification: Internal server error., error=500.',NULL,NULL,NULL,'delivery',NULL,NULL,NULL);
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
    , utc_offset INTEGER NOT NULL DEFAULT 0, backlog BOOLEAN NOT NULL DEFAULT FALSE, unlisted BOOLEAN NOT NULL DEFAULT TRUE, indexed BOOLEAN NOT NULL DEFAULT FALSE, fields TEXT, changed_at DATETIME, place BIGINT GENERATED ALWAYS AS ((CAST(CASE WHEN CAST(julianday(CASE WHEN delivery_date GLOB '????-??-??*' THEN substr(delivery_date, 1, 10) END) - 1721424.5 AS INTEGER) <= COALESCE(CAST(julianday(date(first_seen, utc_offset || ' minutes')) - 1721424.5 AS INTEGER), 0) THEN 2 * CAST(julianday(CASE WHEN delivery_date GLOB '????-??-??*' THEN substr(delivery_date, 1, 10) END) - 1721424.5 AS INTEGER) + 1
                          WHEN NOT backlog THEN 2 * COALESCE(CAST(julianday(date(first_seen, utc_offset || ' minutes')) - 1721424.5 AS INTEGER), 0) + 1
                          WHEN found_by IS NULL THEN 0
                          WHEN CAST(julianday(CASE WHEN delivery_date GLOB '????-??-??*' THEN substr(delivery_date, 1, 10) END) - 1721424.5 AS INTEGER) IS NULL THEN 1
                          ELSE 2 * COALESCE(CAST(julianday(date(first_seen, utc_offset || ' minutes')) - 1721424.5 AS INTEGER), 0) END AS BIGINT) << 40) + (id & 1099511627775)) VIRTUAL, summary TEXT, group_id BIGINT, group_key TEXT);
INSERT INTO "title_and_url" VALUES(1,'Town','Notices','Notice 1','http://town.test/item/1','2024-03-02','2026-12-31 04:21:05.180385',1,'85d90afc0b5be893667e11457ea5dcc2',1,0,1,0,1,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "title_and_url" VALUES(2,'Town','Notices','Notice 2','http://town.test/item/2','2024-03-03','2026-12-31 04:21:05.180385',0,'2e8ac4c7ed089cbc779396a64231122e',1,0,1,0,1,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "title_and_url" VALUES(3,'大学',NULL,'图书馆''s "新"书','http://college.test/show.asp?id=1',NULL,'2026-12-31 04:21:05.180385',0,'d3941d37b42c876d720d6357ea06b446',5,0,1,0,1,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "title_and_url" VALUES(4,'大学',NULL,'考试安排','http://college.test/show.asp?id=2&utm_source=x','2012-03-04','2026-12-31 04:21:05.180385',0,'568d28a7316e2ec5354340d39c9a757c',5,0,1,0,1,NULL,'2026-12-31 04:21:05.543238',NULL,NULL,NULL);
INSERT INTO "title_and_url" VALUES(5,'Town','Tenders','Notice 9','http://town.test/item/9','2024-03-10','2026-12-31 04:21:05.180385',0,'e17837347da772e8eaacb5f3b6e135ea',2,0,1,0,1,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "title_and_url" VALUES(6,'Town','Tenders','Notice 3','http://town.test/item/3','2024-03-04','2026-12-31 04:21:05.180385',0,'3077b7dfc32a5073ff5abcf35ec26d2c',2,0,1,0,1,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "title_and_url" VALUES(7,'Town','Closed','Notice 7','http://town.test/item/7',NULL,'2026-12-31 04:21:05.180385',0,'524d6711789c72467833e4a0e2055846',3,0,1,1,1,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "title_and_url" VALUES(8,'Town','Notices','Notice 4','http://town.test/item/4','2024-03-05','2026-12-31 04:21:06.477977',0,'2c782947f92ad85248a39466a8358cca',1,0,0,0,1,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "title_and_url" VALUES(9,'archive.test',NULL,'Harbour survey','http://archive.test/survey.html',NULL,'2026-12-31 04:21:07.323080',0,'d729706ea624d1a54758c66177feba8c',NULL,0,1,1,1,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE upkeep (rule_id BIGINT PRIMARY KEY, memory TEXT NOT NULL);
CREATE INDEX item_aliases_item ON item_aliases (item_id);
CREATE INDEX crawl_runs_rule ON crawl_runs (rule_id, id);
CREATE INDEX crawl_runs_started ON crawl_runs (started_at);
CREATE INDEX rule_history_rule ON rule_history (rule_id, id);
CREATE INDEX outbox_waiting ON outbox (subscription_id, id) WHERE sent_at IS NULL;
CREATE INDEX listings_place ON listings (rule_id, place);
CREATE INDEX listings_arrival ON listings (rule_id, first_seen);
CREATE INDEX items_arrival ON title_and_url (backlog, first_seen) WHERE NOT hidden;
CREATE UNIQUE INDEX rules_slug ON rules (slug) WHERE slug <> '';
CREATE INDEX item_changes_item ON item_changes (item_id, id);
CREATE INDEX attachments_item ON attachments (item_id, id);
CREATE INDEX repairs_rule ON repairs (rule_id);
CREATE INDEX outbox_change ON outbox (change_id) WHERE change_id IS NOT NULL;
CREATE VIEW section_items AS
        SELECT l.item_id, l.rule_id,
            CASE WHEN r.id IS NULL THEN t.app_name ELSE r.app_name END AS app_name,
            CASE WHEN r.id IS NULL THEN t.info_area ELSE NULLIF(r.info_area, '') END AS info_area,
            t.title, t.url, t.delivery_date, l.first_seen
        FROM listings l JOIN title_and_url t ON t.id = l.item_id LEFT JOIN rules r ON r.id = l.rule_id
        WHERE NOT t.hidden;
CREATE TRIGGER listings_reread AFTER DELETE ON listings BEGIN
        UPDATE rule_state SET shortcuts = NULL WHERE rule_id = OLD.rule_id AND shortcuts IS NOT NULL;
    END;
CREATE TRIGGER items_forget AFTER DELETE ON title_and_url BEGIN
        DELETE FROM listings WHERE item_id = OLD.id;
        DELETE FROM item_aliases WHERE item_id = OLD.id;
    END;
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
CREATE INDEX items_place ON title_and_url (place) WHERE NOT hidden;
CREATE INDEX items_unlisted ON title_and_url (app_name, COALESCE(info_area, ''), place)
           WHERE unlisted AND NOT hidden;
CREATE INDEX items_unindexed ON title_and_url (place) WHERE NOT indexed;
CREATE TRIGGER search_words_deleted AFTER DELETE ON search_words BEGIN
            INSERT INTO search_stale (place, title, text) VALUES (OLD.place, OLD.title, OLD.text);
        END;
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
CREATE VIEW rule_health AS
        SELECT r.id AS rule_id, r.app_name, r.info_area,
            CASE WHEN NOT r.enabled THEN 'disabled' WHEN s.rule_id IS NULL THEN 'new'
                WHEN s.health <> 'broken' AND s.run_overdue_at < datetime('now') AND datetime(s.last_run_at, (2 * COALESCE(r.interval_minutes, 0)) || ' minutes') < datetime('now') OR s.health = 'ok' AND s.news_overdue_at < datetime('now') THEN 'stale' ELSE s.health END AS health,
            CASE WHEN NOT r.enabled THEN NULL
                WHEN s.health <> 'broken' AND s.run_overdue_at < datetime('now') AND datetime(s.last_run_at, (2 * COALESCE(r.interval_minutes, 0)) || ' minutes') < datetime('now') THEN 'no run since ' || substr(s.last_run_at, 1, 16) || ' UTC; is cron working?'
                WHEN s.health = 'ok' AND s.news_overdue_at < datetime('now') THEN 'nothing new since ' || substr(s.last_news_at, 1, 16)
                    || ' UTC, far longer than is usual here'
                ELSE s.reason END AS reason,
            s.last_ok_at,
            CASE WHEN NOT r.enabled THEN NULL WHEN s.health <> 'broken' AND s.run_overdue_at < datetime('now') AND datetime(s.last_run_at, (2 * COALESCE(r.interval_minutes, 0)) || ' minutes') < datetime('now') THEN 'no_run' WHEN s.health = 'ok' AND s.news_overdue_at < datetime('now') THEN 'no_news'
                ELSE s.cause END AS cause,
            CASE WHEN r.enabled THEN s.facts END AS facts,
            s.last_run_at,
            s.last_news_at
        FROM rules r LEFT JOIN rule_state s ON s.rule_id = r.id;
CREATE TRIGGER items_forget_records AFTER DELETE ON title_and_url BEGIN
            DELETE FROM item_changes WHERE item_id = OLD.id;
            DELETE FROM attachments WHERE item_id = OLD.id;
        END;
CREATE TRIGGER changes_forget_outbox AFTER DELETE ON item_changes BEGIN
            DELETE FROM outbox WHERE change_id = OLD.id;
        END;
CREATE INDEX items_changed_at ON title_and_url (changed_at) WHERE changed_at IS NOT NULL AND NOT hidden;
CREATE INDEX items_with_fields ON title_and_url (place) WHERE fields IS NOT NULL AND NOT hidden;
CREATE TRIGGER items_fields_changed AFTER UPDATE OF fields ON title_and_url WHEN COALESCE(NEW.fields, '') <> COALESCE(OLD.fields, '') BEGIN UPDATE title_and_url SET indexed = FALSE WHERE id IN (NEW.id); END;
CREATE TRIGGER items_unhidden AFTER UPDATE OF hidden ON title_and_url WHEN OLD.hidden AND NOT NEW.hidden BEGIN UPDATE title_and_url SET indexed = FALSE WHERE id IN (NEW.id); END;
CREATE TRIGGER attachments_added AFTER INSERT ON attachments WHEN TRUE BEGIN UPDATE title_and_url SET indexed = FALSE WHERE id IN (NEW.item_id); END;
CREATE TRIGGER attachments_changed AFTER UPDATE OF item_id, name, text ON attachments WHEN COALESCE(NEW.text, '') <> COALESCE(OLD.text, '') OR COALESCE(NEW.name, '') <> COALESCE(OLD.name, '') OR NEW.item_id <> OLD.item_id BEGIN UPDATE title_and_url SET indexed = FALSE WHERE id IN (OLD.item_id, NEW.item_id); END;
CREATE TRIGGER attachments_deleted AFTER DELETE ON attachments WHEN TRUE BEGIN UPDATE title_and_url SET indexed = FALSE WHERE id IN (OLD.item_id); END;
CREATE VIEW shown_changes AS SELECT id, item_id, rule_id, changed_at, kind, field, old_value, new_value FROM item_changes;
CREATE VIEW alert_figures AS SELECT
        (SELECT count(*) FROM outbox o JOIN subscriptions s ON s.id = o.subscription_id
         WHERE s.enabled AND o.sent_at IS NULL) AS waiting,
        (SELECT count(*) FROM subscriptions WHERE enabled AND last_error IS NOT NULL) AS failing;
CREATE VIEW rule_requests AS SELECT r.*, (COALESCE(r.headers, '') <> '' OR COALESCE(r.post_body, '') <> '' OR COALESCE(r.steps_before, '') <> '' OR COALESCE(r.steps_after, '') <> '' OR lower(r.crawl_url || COALESCE(r.next_page_url, '')) LIKE '%@%' OR lower(r.crawl_url || COALESCE(r.next_page_url, '')) LIKE '%{secret:%' OR lower(r.crawl_url || COALESCE(r.next_page_url, '')) LIKE '%pass%=%' OR lower(r.crawl_url || COALESCE(r.next_page_url, '')) LIKE '%pwd%=%') AS may_log_in,
            CASE WHEN l.request = COALESCE(r.crawl_url, '') || '|' || COALESCE(r.next_page_url, '') || '|' || COALESCE(r.headers, '') || '|' || COALESCE(r.post_body, '') || '|' || COALESCE(r.steps_before, '') || '|' || COALESCE(r.steps_after, '') THEN l.login END AS login
        FROM (SELECT id, private, crawl_url, next_page_url, headers, post_body, steps_before, steps_after FROM rules
              UNION ALL SELECT rule_id, private, crawl_url, next_page_url, headers, post_body, steps_before, steps_after FROM rule_history
              WHERE id IN (SELECT max(id) FROM rule_history WHERE operation = 'DELETE' GROUP BY rule_id)
                  AND NOT EXISTS (SELECT 1 FROM rules WHERE id = rule_history.rule_id)) r
        LEFT JOIN rule_logins l ON l.rule_id = r.id;
CREATE VIEW private_rules AS SELECT id, CASE WHEN private IS NOT NULL THEN 'private' ELSE login END AS why FROM rule_requests
            WHERE CASE WHEN private IS NOT NULL THEN private <> FALSE ELSE COALESCE(login <> '', may_log_in) END
        UNION ALL SELECT rule_id, login FROM rule_logins l
            WHERE login <> '' AND NOT EXISTS (SELECT 1 FROM rules WHERE id = l.rule_id)
                AND NOT EXISTS (SELECT 1 FROM rule_history WHERE rule_id = l.rule_id AND operation = 'DELETE');
CREATE VIEW reader_tokens AS SELECT token_hash AS hash FROM console_users WHERE token_hash IS NOT NULL
            UNION ALL SELECT feed_token_hash FROM console_users WHERE feed_token_hash IS NOT NULL;
CREATE TRIGGER rules_renamed AFTER UPDATE OF app_name, info_area ON rules WHEN NEW.app_name <> OLD.app_name OR COALESCE(NEW.info_area, '') <> COALESCE(OLD.info_area, '') BEGIN UPDATE subscriptions SET
            app_name = CASE WHEN app_name <> '' OR COALESCE(NEW.info_area, '') = '' THEN NEW.app_name END,
            info_area = CASE WHEN info_area <> '' THEN NEW.info_area END
        WHERE COALESCE(subscriptions.app_name, '') IN ('', OLD.app_name)
            AND COALESCE(subscriptions.info_area, '') IN ('', COALESCE(OLD.info_area, '')) AND NOT EXISTS (SELECT 1 FROM rules r WHERE COALESCE(subscriptions.app_name, '') IN ('', r.app_name)
            AND COALESCE(subscriptions.info_area, '') IN ('', COALESCE(r.info_area, ''))); END;
CREATE INDEX items_group ON title_and_url (group_id) WHERE group_id IS NOT NULL;
CREATE INDEX items_group_key ON title_and_url (group_key) WHERE group_key IS NOT NULL;
CREATE VIEW shown_items AS SELECT id, app_name, COALESCE(info_area, '') AS info_area, title,
            url AS url, delivery_date, first_seen, backlog, unlisted, indexed, place,
            fields, changed_at,
            EXISTS (SELECT 1 FROM item_changes WHERE item_id = t.id AND kind = 'changed') AS amended,
            EXISTS (SELECT 1 FROM item_changes WHERE item_id = t.id) AS has_history,
            (SELECT max(withdrawn_at) FROM listings WHERE item_id = t.id AND withdrawn_at IS NOT NULL
                AND NOT EXISTS (SELECT 1 FROM listings l JOIN rules r ON r.id = l.rule_id
                    WHERE l.item_id = t.id AND l.withdrawn_at IS NULL AND r.track_changes)) AS withdrawn_at,
            (SELECT json_group_array(json_array(id, CAST(url AS text), CAST(name AS text), CAST(status AS text), CAST(NULL AS text))) FROM attachments WHERE item_id = t.id) AS attachments,
            (SELECT json_group_array(json_array(id, CAST(url AS text), CAST(name AS text), CAST(status AS text), CAST(text AS text))) FROM attachments WHERE item_id = t.id) AS attachment_texts,
            (SELECT json_group_array(json_array(id, CAST(changed_at AS text), CAST(kind AS text), CAST(field AS text), CAST(old_value AS text), CAST(new_value AS text))) FROM item_changes WHERE item_id = t.id) AS changes
        , t.summary, t.group_id, t.group_key LIKE 'title %' AS is_repost FROM title_and_url t WHERE NOT hidden;
CREATE VIEW rule_names AS SELECT id, app_name, COALESCE(info_area, '') AS info_area,
            page_url AS page_url, replace(crawl_url, '{page}', CAST(COALESCE(first_page, 1) AS text)) AS list_url,
            (SELECT json_group_array(json_array(id, CAST(app_name AS text), CAST(info_area AS text))) FROM rule_history WHERE rule_id = r.id
        AND (app_name <> r.app_name OR COALESCE(info_area, '') <> COALESCE(r.info_area, ''))) AS former_names
        , r.tags, r.fields, (SELECT max(made_at) FROM repairs WHERE rule_id = r.id) AS repaired_at FROM rules r;
CREATE TRIGGER rules_updated AFTER UPDATE ON rules BEGIN INSERT INTO rule_history (rule_id, operation, app_name, info_area, enabled, notes, crawl_url, encoding, area_begin, area_end, item_regex, item_selector, remove_regex, title_regex, url_regex, date_regex, whole_match, title_selector, url_selector, date_selector, prefix, date_format, timezone, include_regex, exclude_regex, dedupe_by, ignore_params, next_page_selector, max_pages, headers, post_body, proxy, verify_tls, interval_minutes, allow_empty, fetch_articles, content_selector, read_all_pages, auto_repair, first_page, page_step, next_page_url, steps_before, steps_after, render, page_url, fields, track_changes, recheck_days, fetch_attachments, slug, private, summary_selector, linkless, tags, group_by, max_interval_minutes, keep_days) VALUES (OLD.id, 'UPDATE', OLD.app_name, OLD.info_area, OLD.enabled, OLD.notes, OLD.crawl_url, OLD.encoding, OLD.area_begin, OLD.area_end, OLD.item_regex, OLD.item_selector, OLD.remove_regex, OLD.title_regex, OLD.url_regex, OLD.date_regex, OLD.whole_match, OLD.title_selector, OLD.url_selector, OLD.date_selector, OLD.prefix, OLD.date_format, OLD.timezone, OLD.include_regex, OLD.exclude_regex, OLD.dedupe_by, OLD.ignore_params, OLD.next_page_selector, OLD.max_pages, OLD.headers, OLD.post_body, OLD.proxy, OLD.verify_tls, OLD.interval_minutes, OLD.allow_empty, OLD.fetch_articles, OLD.content_selector, OLD.read_all_pages, OLD.auto_repair, OLD.first_page, OLD.page_step, OLD.next_page_url, OLD.steps_before, OLD.steps_after, OLD.render, OLD.page_url, OLD.fields, OLD.track_changes, OLD.recheck_days, OLD.fetch_attachments, OLD.slug, OLD.private, OLD.summary_selector, OLD.linkless, OLD.tags, OLD.group_by, OLD.max_interval_minutes, OLD.keep_days); END;
CREATE TRIGGER rules_deleted AFTER DELETE ON rules BEGIN INSERT INTO rule_history (rule_id, operation, app_name, info_area, enabled, notes, crawl_url, encoding, area_begin, area_end, item_regex, item_selector, remove_regex, title_regex, url_regex, date_regex, whole_match, title_selector, url_selector, date_selector, prefix, date_format, timezone, include_regex, exclude_regex, dedupe_by, ignore_params, next_page_selector, max_pages, headers, post_body, proxy, verify_tls, interval_minutes, allow_empty, fetch_articles, content_selector, read_all_pages, auto_repair, first_page, page_step, next_page_url, steps_before, steps_after, render, page_url, fields, track_changes, recheck_days, fetch_attachments, slug, private, summary_selector, linkless, tags, group_by, max_interval_minutes, keep_days) VALUES (OLD.id, 'DELETE', OLD.app_name, OLD.info_area, OLD.enabled, OLD.notes, OLD.crawl_url, OLD.encoding, OLD.area_begin, OLD.area_end, OLD.item_regex, OLD.item_selector, OLD.remove_regex, OLD.title_regex, OLD.url_regex, OLD.date_regex, OLD.whole_match, OLD.title_selector, OLD.url_selector, OLD.date_selector, OLD.prefix, OLD.date_format, OLD.timezone, OLD.include_regex, OLD.exclude_regex, OLD.dedupe_by, OLD.ignore_params, OLD.next_page_selector, OLD.max_pages, OLD.headers, OLD.post_body, OLD.proxy, OLD.verify_tls, OLD.interval_minutes, OLD.allow_empty, OLD.fetch_articles, OLD.content_selector, OLD.read_all_pages, OLD.auto_repair, OLD.first_page, OLD.page_step, OLD.next_page_url, OLD.steps_before, OLD.steps_after, OLD.render, OLD.page_url, OLD.fields, OLD.track_changes, OLD.recheck_days, OLD.fetch_attachments, OLD.slug, OLD.private, OLD.summary_selector, OLD.linkless, OLD.tags, OLD.group_by, OLD.max_interval_minutes, OLD.keep_days); END;
CREATE TRIGGER items_forget_values AFTER DELETE ON title_and_url
                BEGIN DELETE FROM search_values WHERE item_id = OLD.id; END;
CREATE TRIGGER items_summary_changed AFTER UPDATE OF summary ON title_and_url WHEN COALESCE(NEW.summary, '') <> COALESCE(OLD.summary, '') BEGIN UPDATE title_and_url SET indexed = FALSE WHERE id = NEW.id; END;
CREATE TRIGGER items_regroup AFTER UPDATE OF title, fields, changed_at ON title_and_url WHEN OLD.group_key IS NOT NULL BEGIN UPDATE title_and_url SET group_key = NULL WHERE group_key IS NOT NULL AND id IN (NEW.id); END;
CREATE TRIGGER rules_regroup AFTER UPDATE OF group_by ON rules WHEN COALESCE(NEW.group_by, '') <> COALESCE(OLD.group_by, '') BEGIN UPDATE title_and_url SET group_key = NULL, group_id = NULL
           WHERE id IN (SELECT item_id FROM listings WHERE rule_id = NEW.id); END;
CREATE INDEX search_values_amount ON search_values (name, amount, item_id, kind, place);
CREATE INDEX items_date ON title_and_url (delivery_date, place) WHERE NOT hidden;
CREATE VIEW shown_values AS SELECT item_id, name, kind, amount, words, place FROM search_values;
CREATE TRIGGER schedule_changed AFTER UPDATE OF schedule ON subscriptions WHEN COALESCE(NEW.schedule, '') <> COALESCE(OLD.schedule, '') BEGIN UPDATE subscriptions SET cut_off_at = CURRENT_TIMESTAMP WHERE id = NEW.id; END;
PRAGMA writable_schema=OFF;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('rules',5);
INSERT INTO "sqlite_sequence" VALUES('subscriptions',1);
INSERT INTO "sqlite_sequence" VALUES('title_and_url',9);
INSERT INTO "sqlite_sequence" VALUES('crawl_runs',13);
INSERT INTO "sqlite_sequence" VALUES('outbox',2);
INSERT INTO "sqlite_sequence" VALUES('rule_history',2);
COMMIT;
