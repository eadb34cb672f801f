-- Feed ids: ["urn:uuid:04e11ce7-24a3-5cff-9612-3f85022e068c", "urn:uuid:0b2f5f07-5df8-5d5e-abd3-f9f8a14c005e", "urn:uuid:0ffe576a-c777-5c3a-813c-55684a6826f8", "urn:uuid:28645f31-4eea-5087-867b-b8ebe3c93299", "urn:uuid:65b12e45-7a04-51ac-b614-0eaacc253842", "urn:uuid:7df4dc59-0792-5301-8a6d-bbc437f3a9fd", "urn:uuid:831f5d1d-d1ab-5759-b8d0-a211f09561db", "urn:uuid:ec32931f-cf90-5be9-b528-8d25d701cb7a"]
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE FUNCTION public.rulecrawler_articles_added() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$ BEGIN UPDATE title_and_url SET indexed = FALSE WHERE id IN (NEW.item_id); RETURN NULL; END $$;
CREATE FUNCTION public.rulecrawler_articles_changed() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$ BEGIN UPDATE title_and_url SET indexed = FALSE WHERE id IN (OLD.item_id, NEW.item_id); RETURN NULL; END $$;
CREATE FUNCTION public.rulecrawler_articles_deleted() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$ BEGIN UPDATE title_and_url SET indexed = FALSE WHERE id IN (OLD.item_id); RETURN NULL; END $$;
CREATE FUNCTION public.rulecrawler_articles_truncated() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$ BEGIN UPDATE title_and_url SET indexed = FALSE WHERE id IN (SELECT item_id FROM search_words WHERE text IS NOT NULL); RETURN NULL; END $$;
CREATE FUNCTION public.rulecrawler_items_changed() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$ BEGIN UPDATE title_and_url SET indexed = FALSE WHERE id IN (NEW.id);UPDATE listings SET place = NEW.place WHERE item_id = NEW.id AND place <> NEW.place; RETURN NULL; END $$;
CREATE FUNCTION public.rulecrawler_items_unindex() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$ BEGIN DELETE FROM search_words WHERE item_id = OLD.id; RETURN NULL; END $$;
CREATE FUNCTION public.rulecrawler_listings_added() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$ BEGIN UPDATE listings SET place = (SELECT place FROM title_and_url WHERE id = NEW.item_id)
    WHERE item_id = NEW.item_id AND rule_id = NEW.rule_id;UPDATE title_and_url SET unlisted = NOT unlisted WHERE id = NEW.item_id AND unlisted <> (NOT EXISTS (SELECT 1 FROM listings l WHERE l.item_id = title_and_url.id)
    OR EXISTS (SELECT 1 FROM listings l WHERE l.item_id = title_and_url.id
               AND NOT EXISTS (SELECT 1 FROM rules r WHERE r.id = l.rule_id))); RETURN NULL; END $$;
CREATE FUNCTION public.rulecrawler_listings_deleted() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$ BEGIN UPDATE title_and_url SET unlisted = NOT unlisted WHERE id = OLD.item_id AND unlisted <> (NOT EXISTS (SELECT 1 FROM listings l WHERE l.item_id = title_and_url.id)
    OR EXISTS (SELECT 1 FROM listings l WHERE l.item_id = title_and_url.id
               AND NOT EXISTS (SELECT 1 FROM rules r WHERE r.id = l.rule_id))); RETURN NULL; END $$;
CREATE FUNCTION public.rulecrawler_listings_moved() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$ BEGIN UPDATE listings SET place = (SELECT place FROM title_and_url WHERE id = NEW.item_id)
    WHERE item_id = NEW.item_id AND rule_id = NEW.rule_id;UPDATE title_and_url SET unlisted = NOT unlisted WHERE id IN (OLD.item_id, NEW.item_id) AND unlisted <> (NOT EXISTS (SELECT 1 FROM listings l WHERE l.item_id = title_and_url.id)
    OR EXISTS (SELECT 1 FROM listings l WHERE l.item_id = title_and_url.id
               AND NOT EXISTS (SELECT 1 FROM rules r WHERE r.id = l.rule_id))); RETURN NULL; END $$;
CREATE FUNCTION public.rulecrawler_listings_truncated() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$ BEGIN UPDATE title_and_url SET unlisted = NOT unlisted WHERE TRUE AND unlisted <> (NOT EXISTS (SELECT 1 FROM listings l WHERE l.item_id = title_and_url.id)
    OR EXISTS (SELECT 1 FROM listings l WHERE l.item_id = title_and_url.id
               AND NOT EXISTS (SELECT 1 FROM rules r WHERE r.id = l.rule_id))); RETURN NULL; END $$;
CREATE FUNCTION public.rulecrawler_remember_rule() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$
                BEGIN INSERT INTO rule_history (rule_id, operation, app_name, info_area, enabled, notes, crawl_url, encoding, area_begin, area_end, item_regex, item_selector, remove_regex, title_regex, url_regex, date_regex, whole_match, title_selector, url_selector, date_selector, prefix, date_format, timezone, include_regex, exclude_regex, dedupe_by, ignore_params, next_page_selector, max_pages, headers, post_body, proxy, verify_tls, interval_minutes, allow_empty, fetch_articles, content_selector) VALUES (OLD.id, TG_OP, OLD.app_name, OLD.info_area, OLD.enabled, OLD.notes, OLD.crawl_url, OLD.encoding, OLD.area_begin, OLD.area_end, OLD.item_regex, OLD.item_selector, OLD.remove_regex, OLD.title_regex, OLD.url_regex, OLD.date_regex, OLD.whole_match, OLD.title_selector, OLD.url_selector, OLD.date_selector, OLD.prefix, OLD.date_format, OLD.timezone, OLD.include_regex, OLD.exclude_regex, OLD.dedupe_by, OLD.ignore_params, OLD.next_page_selector, OLD.max_pages, OLD.headers, OLD.post_body, OLD.proxy, OLD.verify_tls, OLD.interval_minutes, OLD.allow_empty, OLD.fetch_articles, OLD.content_selector); RETURN NULL; END $$;
CREATE FUNCTION public.rulecrawler_reread() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$
        BEGIN
            UPDATE rule_state SET shortcuts = NULL WHERE rule_id = OLD.rule_id AND shortcuts IS NOT NULL;
            RETURN NULL;
        END $$;
CREATE FUNCTION public.rulecrawler_reread_article() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$ BEGIN UPDATE articles SET attempts = 0 WHERE item_id = NEW.id; RETURN NULL; END $$;
CREATE FUNCTION public.rulecrawler_rules_relist_added() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$ BEGIN UPDATE title_and_url SET unlisted = NOT unlisted WHERE id IN (SELECT item_id FROM listings WHERE rule_id IN (NEW.id)) AND unlisted <> (NOT EXISTS (SELECT 1 FROM listings l WHERE l.item_id = title_and_url.id)
    OR EXISTS (SELECT 1 FROM listings l WHERE l.item_id = title_and_url.id
               AND NOT EXISTS (SELECT 1 FROM rules r WHERE r.id = l.rule_id))); RETURN NULL; END $$;
CREATE FUNCTION public.rulecrawler_rules_relist_deleted() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$ BEGIN UPDATE title_and_url SET unlisted = NOT unlisted WHERE id IN (SELECT item_id FROM listings WHERE rule_id IN (OLD.id)) AND unlisted <> (NOT EXISTS (SELECT 1 FROM listings l WHERE l.item_id = title_and_url.id)
    OR EXISTS (SELECT 1 FROM listings l WHERE l.item_id = title_and_url.id
               AND NOT EXISTS (SELECT 1 FROM rules r WHERE r.id = l.rule_id))); RETURN NULL; END $$;
CREATE FUNCTION public.rulecrawler_rules_relist_moved() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$ BEGIN UPDATE title_and_url SET unlisted = NOT unlisted WHERE id IN (SELECT item_id FROM listings WHERE rule_id IN (OLD.id, NEW.id)) AND unlisted <> (NOT EXISTS (SELECT 1 FROM listings l WHERE l.item_id = title_and_url.id)
    OR EXISTS (SELECT 1 FROM listings l WHERE l.item_id = title_and_url.id
               AND NOT EXISTS (SELECT 1 FROM rules r WHERE r.id = l.rule_id))); RETURN NULL; END $$;
CREATE FUNCTION public.rulecrawler_rules_truncated() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$ BEGIN UPDATE title_and_url SET unlisted = NOT unlisted WHERE TRUE AND unlisted <> (NOT EXISTS (SELECT 1 FROM listings l WHERE l.item_id = title_and_url.id)
    OR EXISTS (SELECT 1 FROM listings l WHERE l.item_id = title_and_url.id
               AND NOT EXISTS (SELECT 1 FROM rules r WHERE r.id = l.rule_id))); RETURN NULL; END $$;
CREATE FUNCTION public.rulecrawler_title_and_url_truncated() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$ BEGIN DELETE FROM search_words; RETURN NULL; END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.articles (
    item_id bigint NOT NULL,
    status text NOT NULL,
    message text,
    attempts integer DEFAULT 1 NOT NULL,
    fetched_at timestamp with time zone,
    text text,
    content_hash text,
    links text
);
CREATE TABLE public.crawl_runs (
    id bigint NOT NULL,
    rule_id bigint NOT NULL,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    status text NOT NULL,
    message text,
    rows_found integer DEFAULT 0 NOT NULL,
    rows_skipped integer DEFAULT 0 NOT NULL,
    items_new integer DEFAULT 0 NOT NULL
);
ALTER TABLE public.crawl_runs ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.crawl_runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.host_waits (
    host text NOT NULL,
    not_before timestamp with time zone NOT NULL
);
CREATE TABLE public.item_aliases (
    identity text NOT NULL COLLATE pg_catalog."C",
    item_id bigint NOT NULL
);
CREATE TABLE public.listings (
    rule_id bigint NOT NULL,
    item_id bigint NOT NULL,
    first_seen timestamp with time zone DEFAULT now() NOT NULL,
    place bigint
);
CREATE TABLE public.outbox (
    id bigint NOT NULL,
    subscription_id bigint NOT NULL,
    item_id bigint,
    rule_id bigint NOT NULL,
    message text,
    sent_at timestamp with time zone
);
ALTER TABLE public.outbox ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.rule_state (
    rule_id bigint NOT NULL,
    shortcuts text,
    memory text NOT NULL,
    last_run_at timestamp with time zone,
    last_ok_at timestamp with time zone,
    last_news_at timestamp with time zone,
    health text NOT NULL,
    reason text,
    run_overdue_at timestamp with time zone,
    news_overdue_at timestamp with time zone,
    told_health text DEFAULT 'ok'::text NOT NULL
);
CREATE TABLE public.rules (
    id bigint NOT NULL,
    app_name text NOT NULL,
    info_area text,
    enabled boolean DEFAULT true NOT NULL,
    notes text,
    crawl_url text NOT NULL,
    encoding text,
    area_begin text,
    area_end text,
    item_regex text,
    item_selector text,
    remove_regex text,
    title_regex text,
    url_regex text,
    date_regex text,
    whole_match boolean DEFAULT false,
    title_selector text,
    url_selector text,
    date_selector text,
    prefix text,
    date_format text,
    timezone text,
    include_regex text,
    exclude_regex text,
    dedupe_by text DEFAULT 'url'::text,
    ignore_params text,
    next_page_selector text,
    max_pages integer DEFAULT 10,
    headers text,
    post_body text,
    proxy text,
    verify_tls boolean DEFAULT true,
    interval_minutes integer,
    allow_empty boolean DEFAULT false,
    fetch_articles boolean DEFAULT false,
    content_selector text,
    CONSTRAINT enabled_is_true_or_false CHECK ((enabled = ANY (ARRAY[true, false])))
);
CREATE VIEW public.rule_health AS
 SELECT r.id AS rule_id,
    r.app_name,
    r.info_area,
        CASE
            WHEN (NOT r.enabled) THEN 'disabled'::text
            WHEN (s.rule_id IS NULL) THEN 'new'::text
            WHEN (((s.health <> 'broken'::text) AND (s.run_overdue_at < now()) AND ((s.last_run_at + ((COALESCE(r.interval_minutes, 0))::double precision * '00:02:00'::interval)) < now())) OR ((s.health = 'ok'::text) AND (s.news_overdue_at < now()))) THEN 'stale'::text
            ELSE s.health
        END AS health,
        CASE
            WHEN (NOT r.enabled) THEN NULL::text
            WHEN ((s.health <> 'broken'::text) AND (s.run_overdue_at < now()) AND ((s.last_run_at + ((COALESCE(r.interval_minutes, 0))::double precision * '00:02:00'::interval)) < now())) THEN (('no run since '::text || to_char((s.last_run_at AT TIME ZONE 'UTC'::text), 'YYYY-MM-DD HH24:MI'::text)) || ' UTC; is cron working?'::text)
            WHEN ((s.health = 'ok'::text) AND (s.news_overdue_at < now())) THEN (('nothing new since '::text || to_char((s.last_news_at AT TIME ZONE 'UTC'::text), 'YYYY-MM-DD HH24:MI'::text)) || ' UTC, far longer than is usual here'::text)
            ELSE s.reason
        END AS reason,
    s.last_ok_at
   FROM (public.rules r
     LEFT JOIN public.rule_state s ON ((s.rule_id = r.id)));
CREATE TABLE public.rule_history (
    id bigint NOT NULL,
    rule_id bigint NOT NULL,
    changed_at timestamp with time zone DEFAULT now() NOT NULL,
    operation text NOT NULL,
    app_name text,
    info_area text,
    enabled boolean,
    notes text,
    crawl_url text,
    encoding text,
    area_begin text,
    area_end text,
    item_regex text,
    item_selector text,
    remove_regex text,
    title_regex text,
    url_regex text,
    date_regex text,
    whole_match boolean,
    title_selector text,
    url_selector text,
    date_selector text,
    prefix text,
    date_format text,
    timezone text,
    include_regex text,
    exclude_regex text,
    dedupe_by text,
    ignore_params text,
    next_page_selector text,
    max_pages integer,
    headers text,
    post_body text,
    proxy text,
    verify_tls boolean,
    interval_minutes integer,
    allow_empty boolean,
    fetch_articles boolean,
    content_selector text
);
ALTER TABLE public.rule_history ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.rule_history_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE VIEW public.rule_names AS
 SELECT rules.id,
    rules.app_name,
    COALESCE(rules.info_area, ''::text) AS info_area
   FROM public.rules;
CREATE TABLE public.rulecrawler_version (
    version_num character varying(32) NOT NULL
);
ALTER TABLE public.rules ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.rules_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.search_words (
    item_id bigint NOT NULL,
    place bigint NOT NULL,
    title text NOT NULL COLLATE pg_catalog."C",
    text text COLLATE pg_catalog."C"
);
CREATE TABLE public.title_and_url (
    id bigint NOT NULL,
    app_name text NOT NULL,
    info_area text,
    title text NOT NULL,
    url text NOT NULL,
    delivery_date date,
    first_seen timestamp with time zone DEFAULT now() NOT NULL,
    hidden boolean DEFAULT false NOT NULL,
    identity text COLLATE pg_catalog."C",
    found_by bigint,
    utc_offset integer DEFAULT 0 NOT NULL,
    backlog boolean DEFAULT false NOT NULL,
    unlisted boolean DEFAULT true NOT NULL,
    indexed boolean DEFAULT false NOT NULL,
    place bigint GENERATED ALWAYS AS ((((
CASE
    WHEN (
    CASE
        WHEN (delivery_date IS NOT NULL) THEN ((LEAST(GREATEST(delivery_date, '0001-01-01'::date), '9999-12-31'::date) - '0001-01-01'::date) + 1)
        ELSE NULL::integer
    END <= ((LEAST(GREATEST((((first_seen AT TIME ZONE 'UTC'::text) + ((utc_offset)::double precision * '00:01:00'::interval)))::date, '0001-01-01'::date), '9999-12-31'::date) - '0001-01-01'::date) + 1)) THEN ((2 *
    CASE
        WHEN (delivery_date IS NOT NULL) THEN ((LEAST(GREATEST(delivery_date, '0001-01-01'::date), '9999-12-31'::date) - '0001-01-01'::date) + 1)
        ELSE NULL::integer
    END) + 1)
    WHEN (NOT backlog) THEN ((2 * ((LEAST(GREATEST((((first_seen AT TIME ZONE 'UTC'::text) + ((utc_offset)::double precision * '00:01:00'::interval)))::date, '0001-01-01'::date), '9999-12-31'::date) - '0001-01-01'::date) + 1)) + 1)
    WHEN (found_by IS NOT NULL) THEN (2 * ((LEAST(GREATEST((((first_seen AT TIME ZONE 'UTC'::text) + ((utc_offset)::double precision * '00:01:00'::interval)))::date, '0001-01-01'::date), '9999-12-31'::date) - '0001-01-01'::date) + 1))
    ELSE 0
END)::bigint << 40) + (id & '1099511627775'::bigint))) STORED,
    CONSTRAINT hidden_is_true_or_false CHECK ((hidden = ANY (ARRAY[true, false])))
);
CREATE VIEW public.section_items AS
 SELECT l.item_id,
    l.rule_id,
        CASE
            WHEN (r.id IS NULL) THEN t.app_name
            ELSE r.app_name
        END AS app_name,
        CASE
            WHEN (r.id IS NULL) THEN t.info_area
            ELSE NULLIF(r.info_area, ''::text)
        END AS info_area,
    t.title,
    t.url,
    t.delivery_date,
    l.first_seen
   FROM ((public.listings l
     JOIN public.title_and_url t ON ((t.id = l.item_id)))
     LEFT JOIN public.rules r ON ((r.id = l.rule_id)))
  WHERE (NOT t.hidden);
CREATE VIEW public.shown_items AS
 SELECT title_and_url.id,
    title_and_url.app_name,
    COALESCE(title_and_url.info_area, ''::text) AS info_area,
    title_and_url.title,
    regexp_replace(title_and_url.url, '^([^/?#]*//)[^/?#]*@'::text, '\1'::text) AS url,
    title_and_url.delivery_date,
    title_and_url.first_seen,
    title_and_url.backlog,
    title_and_url.unlisted,
    title_and_url.indexed,
    title_and_url.place
   FROM public.title_and_url
  WHERE (NOT title_and_url.hidden);
CREATE TABLE public.site (
    uuid text NOT NULL
);
CREATE TABLE public.subscriptions (
    id bigint NOT NULL,
    enabled boolean DEFAULT true NOT NULL,
    target text NOT NULL,
    kind text DEFAULT 'items'::text,
    app_name text,
    info_area text,
    title_regex text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    last_sent_at timestamp with time zone,
    last_error text,
    CONSTRAINT enabled_is_true_or_false CHECK ((enabled = ANY (ARRAY[true, false]))),
    CONSTRAINT kind_is_items_or_health CHECK ((kind = ANY (ARRAY['items'::text, 'health'::text, ''::text])))
);
ALTER TABLE public.subscriptions ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.subscriptions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
ALTER TABLE public.title_and_url ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.title_and_url_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
INSERT INTO public.articles VALUES (6, 'ok', NULL, 1, '2026-12-26 01:37:17.347303+00', '请带好准考证。
考场', '7e8cbdae673be15421a873b766f8cee1ac16f6fe2af7854e2494b803e680b33c', '[{"url": "http://college.test/rooms.pdf", "text": "考场", "attachment": true}]');
INSERT INTO public.articles VALUES (5, 'fetch_failed', 'HTTP error 404 Not Found from http://college.test/show.asp?id=1', 3, '2026-12-26 01:37:20.196086+00', NULL, NULL, NULL);
INSERT INTO public.articles VALUES (9, 'ok', NULL, 1, '2026-12-26 01:37:20.507+00', 'The breakwater was measured in spring.', 'b8ea35a99dc7d6951acd83832afbbd7191478ebd49b90520d437713f42984c9f', '[]');
INSERT INTO public.crawl_runs VALUES (1, 1, '2026-12-26 01:37:16.908321+00', 'ok', NULL, 2, 0, 2);
INSERT INTO public.crawl_runs VALUES (2, 2, '2026-12-26 01:37:16.92367+00', 'ok', NULL, 2, 0, 2);
INSERT INTO public.crawl_runs VALUES (3, 5, '2026-12-26 01:37:16.909117+00', 'ok', NULL, 2, 0, 2);
INSERT INTO public.crawl_runs VALUES (4, 3, '2026-12-26 01:37:16.92798+00', 'ok', NULL, 1, 0, 1);
INSERT INTO public.crawl_runs VALUES (5, 4, '2026-12-26 01:37:16.931629+00', 'bad_rule', 'item_regex can''t be used: a ( is never closed', 0, 0, 0);
INSERT INTO public.crawl_runs VALUES (6, 1, '2026-12-26 01:37:18.317454+00', 'ok', NULL, 3, 0, 0);
INSERT INTO public.crawl_runs VALUES (7, 2, '2026-12-26 01:37:18.33666+00', 'unchanged', NULL, 2, 0, 0);
INSERT INTO public.crawl_runs VALUES (8, 4, '2026-12-26 01:37:18.341639+00', 'bad_rule', 'item_regex can''t be used: a ( is never closed', 0, 0, 0);
INSERT INTO public.crawl_runs VALUES (9, 5, '2026-12-26 01:37:18.318315+00', 'unchanged', NULL, 2, 0, 0);
INSERT INTO public.crawl_runs VALUES (10, 1, '2026-12-26 01:37:19.999441+00', 'ok', NULL, 4, 0, 1);
INSERT INTO public.crawl_runs VALUES (11, 5, '2026-12-26 01:37:20.000198+00', 'unchanged', NULL, 2, 0, 0);
INSERT INTO public.crawl_runs VALUES (12, 2, '2026-12-26 01:37:20.01494+00', 'unchanged', NULL, 2, 0, 0);
INSERT INTO public.crawl_runs VALUES (13, 4, '2026-12-26 01:37:20.019382+00', 'bad_rule', 'item_regex can''t be used: a ( is never closed', 0, 0, 0);
INSERT INTO public.listings VALUES (2, 3, '2026-12-26 01:37:17.075191+00', 1624980329318055939);
INSERT INTO public.listings VALUES (2, 4, '2026-12-26 01:37:17.075191+00', 1624967135178522628);
INSERT INTO public.listings VALUES (5, 5, '2026-12-26 01:37:17.075191+00', 1627224432550346757);
INSERT INTO public.listings VALUES (5, 6, '2026-12-26 01:37:17.075191+00', 1615328816249438214);
INSERT INTO public.listings VALUES (3, 7, '2026-12-26 01:37:17.075191+00', 1627224432550346759);
INSERT INTO public.listings VALUES (1, 2, '2026-12-26 01:37:17.075191+00', 1624964936155267074);
INSERT INTO public.listings VALUES (1, 1, '2026-12-26 01:37:17.075191+00', 1624962737132011521);
INSERT INTO public.listings VALUES (1, 4, '2026-12-26 01:37:18.489334+00', 1624967135178522628);
INSERT INTO public.listings VALUES (1, 8, '2026-12-26 01:37:20.167582+00', 1624969334201778184);
INSERT INTO public.outbox VALUES (1, 1, 4, 1, NULL, '2026-12-26 01:37:18.827906+00');
INSERT INTO public.outbox VALUES (2, 1, 8, 1, NULL, NULL);
INSERT INTO public.rule_history VALUES (1, 1, '2026-12-26 01:37:17.449942+00', 'UPDATE', 'Town', 'Notices', true, NULL, 'http://town.test/notices', NULL, NULL, NULL, NULL, 'li', NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'url', NULL, NULL, 10, NULL, NULL, NULL, true, NULL, false, false, NULL);
INSERT INTO public.rule_history VALUES (2, 3, '2026-12-26 01:37:17.461652+00', 'DELETE', 'Town', 'Closed', true, NULL, 'http://town.test/closed', NULL, NULL, NULL, NULL, 'li', NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'url', NULL, NULL, 10, NULL, NULL, NULL, true, NULL, false, false, NULL);
INSERT INTO public.rule_state VALUES (3, '{"request": "7d22ea0fbb9c40d87b9d90b211fd3243", "etag": null, "last_modified": null, "asked_in_full_at": 1798249036, "source_digest": "4c60bf86d656533caa2cf1e6bd02fbf456e93455eac303da88ac1f1a3c672466", "rows_digest": "6c7327ec9bc40a895f1af5d7cf9ba0f0"}', '{"history": {"first_at": 1798249036, "last_at": 1798249036, "good_runs": 1, "failures": 0, "partials": 0, "health": "ok", "reason": null, "shape": [1, 0, 0], "odd_since": 0, "odd_runs": 0, "fewest_rows": [[2973, 1]], "most_skipped": [[2973, 0.0]], "most_undated": [[2973, 0.0]], "longest_pauses": [], "longest_silences": [], "silences": 0, "news_at": 1798249036}, "fingerprint": "c831e7cb5a6044b5d50306ed9bf0e94f", "reading_fingerprint": "4576d4cc1fbb828cdcd47cc7c0f4b1b5", "last_ok_at": 1798249036.92798, "backs_off": false, "seen": ""}', '2026-12-26 01:37:16+00', '2026-12-26 01:37:16.92798+00', '2026-12-26 01:37:16+00', 'ok', NULL, '2027-01-03 01:37:16+00', '2028-01-30 01:37:16+00', 'ok');
INSERT INTO public.rule_state VALUES (1, '{"request": "0a341e403aef9c8a586b441d070ca211", "etag": null, "last_modified": null, "asked_in_full_at": 1798249039, "source_digest": "99e19089ff3dc71785fa475d3a585177ef19b77ef9990a52f2f5da631171e93a", "rows_digest": "b643e319b40a9a966bb6fd783bfc4290"}', '{"history": {"first_at": 1798249036, "last_at": 1798249039, "good_runs": 3, "failures": 0, "partials": 0, "health": "ok", "reason": null, "shape": [4, 0, 0], "odd_since": 0, "odd_runs": 0, "fewest_rows": [[2973, 2]], "most_skipped": [[2973, 0.0]], "most_undated": [[2973, 0.0]], "longest_pauses": [[2973, 2]], "longest_silences": [], "silences": 0, "news_at": 1798249039}, "fingerprint": "6e6ac75d8c9220fea3059c6a4019ebcf", "reading_fingerprint": "891ddd27bf94a95381165b7026af50c0", "last_ok_at": 1798249039.999441, "backs_off": false, "seen": ""}', '2026-12-26 01:37:19+00', '2026-12-26 01:37:19.999441+00', '2026-12-26 01:37:19+00', 'ok', NULL, '2026-12-29 01:37:19+00', '2028-01-30 01:37:19+00', 'ok');
INSERT INTO public.rule_state VALUES (5, '{"request": "f7bd5b74caf7d4ddf47dc98b9ede8f70", "etag": null, "last_modified": null, "asked_in_full_at": 1798249040, "source_digest": "c56b7286a5c3de41a30f9cbd5a37b8b38b65bd5be0adc174553d2a2aff903b26", "rows_digest": "5deab19ec9832703c28d31e8529afd53"}', '{"history": {"first_at": 1798249036, "last_at": 1798249040, "good_runs": 3, "failures": 0, "partials": 0, "health": "ok", "reason": null, "shape": [2, 0, 1], "odd_since": 0, "odd_runs": 0, "fewest_rows": [[2973, 2]], "most_skipped": [[2973, 0.0]], "most_undated": [[2973, 0.5]], "longest_pauses": [[2973, 2]], "longest_silences": [], "silences": 0, "news_at": 1798249036}, "fingerprint": "2398748427c08da5df0f78b229edd7a9", "reading_fingerprint": "7cc900b49b0e15c881ea1879d9397a66", "last_ok_at": 1798249040.000198, "backs_off": false, "seen": ""}', '2026-12-26 01:37:20+00', '2026-12-26 01:37:20.000198+00', '2026-12-26 01:37:16+00', 'ok', NULL, '2026-12-29 01:37:20+00', '2028-01-30 01:37:16+00', 'ok');
INSERT INTO public.rule_state VALUES (2, '{"request": "e2651396da3da4d176a118dfed04ccd6", "etag": null, "last_modified": null, "asked_in_full_at": 1798249040, "source_digest": "d77579643ced40fc6c640a449383a4fdc4fc2fee83dbe4d9fc0def3e53972fe6", "rows_digest": "267c7f81b2210dfa4bcc816c1771595c"}', '{"history": {"first_at": 1798249036, "last_at": 1798249040, "good_runs": 3, "failures": 0, "partials": 0, "health": "ok", "reason": null, "shape": [2, 0, 0], "odd_since": 0, "odd_runs": 0, "fewest_rows": [[2973, 2]], "most_skipped": [[2973, 0.0]], "most_undated": [[2973, 0.0]], "longest_pauses": [[2973, 2]], "longest_silences": [], "silences": 0, "news_at": 1798249036}, "fingerprint": "73c1e6c298a476eb54f20096ec35f13c", "reading_fingerprint": "3fc13bd0f3bd5e7490afe827794a4f66", "last_ok_at": 1798249040.01494, "backs_off": false, "seen": ""}', '2026-12-26 01:37:20+00', '2026-12-26 01:37:20.01494+00', '2026-12-26 01:37:16+00', 'ok', NULL, '2026-12-29 01:37:20+00', '2028-01-30 01:37:16+00', 'ok');
INSERT INTO public.rule_state VALUES (4, '{"request": "", "etag": null, "last_modified": null, "asked_in_full_at": 0, "source_digest": "", "rows_digest": ""}', '{"history": {"first_at": 1798249036, "last_at": 1798249040, "good_runs": 0, "failures": 0, "partials": 0, "health": "broken", "reason": "bad_rule: item_regex can''t be used: a ( is never closed", "shape": null, "odd_since": 0, "odd_runs": 0, "fewest_rows": [], "most_skipped": [], "most_undated": [], "longest_pauses": [[2973, 2]], "longest_silences": [], "silences": 0, "news_at": 0}, "fingerprint": "4f668656f66ab58393ba74612934829e", "reading_fingerprint": "", "last_ok_at": 0, "backs_off": false, "seen": ""}', '2026-12-26 01:37:20+00', NULL, NULL, 'broken', 'bad_rule: item_regex can''t be used: a ( is never closed', '2026-12-29 01:37:20+00', NULL, 'broken');
INSERT INTO public.rulecrawler_version VALUES ('0004');
INSERT INTO public.rules VALUES (2, 'Town', 'Tenders', true, NULL, 'http://town.test/tenders', NULL, NULL, NULL, NULL, 'li', NULL, NULL, NULL, NULL, false, NULL, NULL, 'i', NULL, NULL, NULL, NULL, NULL, 'url', NULL, NULL, 10, NULL, NULL, NULL, true, NULL, false, false, NULL);
INSERT INTO public.rules VALUES (4, 'Town', 'Broken', true, NULL, 'http://town.test/broken', NULL, NULL, NULL, '(', 'li', NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'url', NULL, NULL, 10, '{"X-Key": "k"}', NULL, NULL, true, NULL, false, false, NULL);
INSERT INTO public.rules VALUES (5, '大学', NULL, true, NULL, 'http://college.test/list.asp', NULL, '<table id=list>', NULL, '<tr>.*?</tr>', NULL, NULL, '><u>(.)*?</a>', 'href="(.)*?"', '\d{4}-\d+-\d+', true, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'url', NULL, NULL, 10, NULL, NULL, NULL, true, NULL, false, true, '#body');
INSERT INTO public.rules VALUES (1, 'Town', 'Notices', true, NULL, 'http://town.test/notices', NULL, NULL, NULL, NULL, 'li', NULL, NULL, NULL, NULL, false, NULL, NULL, 'i', NULL, NULL, NULL, NULL, NULL, 'url', NULL, NULL, 10, NULL, NULL, NULL, true, NULL, false, false, NULL);
INSERT INTO public.search_words VALUES (3, 1624980329318055939, ' notice 9 ', NULL);
INSERT INTO public.search_words VALUES (4, 1624967135178522628, ' notice 3 ', NULL);
INSERT INTO public.search_words VALUES (5, 1627224432550346757, ' 图 图书 书 书馆 馆 s 新 书 ', NULL);
INSERT INTO public.search_words VALUES (7, 1627224432550346759, ' notice 7 ', NULL);
INSERT INTO public.search_words VALUES (6, 1615328816249438214, ' 考 考试 试 试安 安 安排 排 ', ' 请 请带 带 带好 好 好准 准 准考 考 考证 证 考 考场 场 ');
INSERT INTO public.search_words VALUES (2, 1624964936155267074, ' notice 2 ', NULL);
INSERT INTO public.search_words VALUES (1, 1624962737132011521, ' notice 1 ', NULL);
INSERT INTO public.search_words VALUES (8, 1624969334201778184, ' notice 4 ', NULL);
INSERT INTO public.search_words VALUES (9, 9, ' harbour survey ', ' the breakwater was measured in spring ');
INSERT INTO public.site VALUES ('c338a2db-dc71-46c2-9ecb-efa05c989726');
INSERT INTO public.subscriptions VALUES (1, true, 'json://hooks.test/in', 'items', 'Town', 'Notices', NULL, '2026-12-26 01:37:16.151141+00', '2026-12-26 01:37:18.827906+00', 'JSON: Failed to send JSON POST notification: Internal server error., error=500.');
INSERT INTO public.title_and_url VALUES (3, 'Town', 'Tenders', 'Notice 9', 'http://town.test/item/9', '2024-03-10', '2026-12-26 01:37:17.075191+00', false, 'e17837347da772e8eaacb5f3b6e135ea', 2, 0, true, false, true, DEFAULT);
INSERT INTO public.title_and_url VALUES (4, 'Town', 'Tenders', 'Notice 3', 'http://town.test/item/3', '2024-03-04', '2026-12-26 01:37:17.075191+00', false, '3077b7dfc32a5073ff5abcf35ec26d2c', 2, 0, true, false, true, DEFAULT);
INSERT INTO public.title_and_url VALUES (5, '大学', NULL, '图书馆''s "新"书', 'http://college.test/show.asp?id=1', NULL, '2026-12-26 01:37:17.075191+00', false, 'd3941d37b42c876d720d6357ea06b446', 5, 0, true, false, true, DEFAULT);
INSERT INTO public.title_and_url VALUES (6, '大学', NULL, '考试安排', 'http://college.test/show.asp?id=2&utm_source=x', '2012-03-04', '2026-12-26 01:37:17.075191+00', false, '568d28a7316e2ec5354340d39c9a757c', 5, 0, true, false, true, DEFAULT);
INSERT INTO public.title_and_url VALUES (7, 'Town', 'Closed', 'Notice 7', 'http://town.test/item/7', NULL, '2026-12-26 01:37:17.075191+00', false, '524d6711789c72467833e4a0e2055846', 3, 0, true, true, true, DEFAULT);
INSERT INTO public.title_and_url VALUES (2, 'Town', 'Notices', 'Notice 2', 'http://town.test/item/2', '2024-03-03', '2026-12-26 01:37:17.075191+00', false, '2e8ac4c7ed089cbc779396a64231122e', 1, 0, true, false, true, DEFAULT);
INSERT INTO public.title_and_url VALUES (1, 'Town', 'Notices', 'Notice 1', 'http://town.test/item/1', '2024-03-02', '2026-12-26 01:37:17.075191+00', true, '85d90afc0b5be893667e11457ea5dcc2', 1, 0, true, false, true, DEFAULT);
INSERT INTO public.title_and_url VALUES (8, 'Town', 'Notices', 'Notice 4', 'http://town.test/item/4', '2024-03-05', '2026-12-26 01:37:20.167582+00', false, '2c782947f92ad85248a39466a8358cca', 1, 0, false, false, true, DEFAULT);
INSERT INTO public.title_and_url VALUES (9, 'archive.test', NULL, 'Harbour survey', 'http://archive.test/survey.html', NULL, '2026-12-26 01:37:21.331687+00', false, 'd729706ea624d1a54758c66177feba8c', NULL, 0, true, true, true, DEFAULT);
SELECT pg_catalog.setval('public.crawl_runs_id_seq', 13, true);
SELECT pg_catalog.setval('public.outbox_id_seq', 2, true);
SELECT pg_catalog.setval('public.rule_history_id_seq', 2, true);
SELECT pg_catalog.setval('public.rules_id_seq', 5, true);
SELECT pg_catalog.setval('public.subscriptions_id_seq', 1, true);
SELECT pg_catalog.setval('public.title_and_url_id_seq', 9, true);
ALTER TABLE ONLY public.articles
    ADD CONSTRAINT articles_pkey PRIMARY KEY (item_id);
ALTER TABLE ONLY public.crawl_runs
    ADD CONSTRAINT crawl_runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.host_waits
    ADD CONSTRAINT host_waits_pkey PRIMARY KEY (host);
ALTER TABLE ONLY public.item_aliases
    ADD CONSTRAINT item_aliases_pkey PRIMARY KEY (identity);
ALTER TABLE ONLY public.listings
    ADD CONSTRAINT listings_pkey PRIMARY KEY (item_id, rule_id);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_item_id_subscription_id_key UNIQUE (item_id, subscription_id);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.rule_history
    ADD CONSTRAINT rule_history_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.rule_state
    ADD CONSTRAINT rule_state_pkey PRIMARY KEY (rule_id);
ALTER TABLE ONLY public.rulecrawler_version
    ADD CONSTRAINT rulecrawler_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.rules
    ADD CONSTRAINT rules_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.search_words
    ADD CONSTRAINT search_words_pkey PRIMARY KEY (item_id);
ALTER TABLE ONLY public.subscriptions
    ADD CONSTRAINT subscriptions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.title_and_url
    ADD CONSTRAINT title_and_url_identity_key UNIQUE (identity);
ALTER TABLE ONLY public.title_and_url
    ADD CONSTRAINT title_and_url_pkey PRIMARY KEY (id);
CREATE INDEX crawl_runs_rule ON public.crawl_runs USING btree (rule_id, id);
CREATE INDEX crawl_runs_started ON public.crawl_runs USING btree (started_at);
CREATE INDEX item_aliases_item ON public.item_aliases USING btree (item_id);
CREATE INDEX items_arrival ON public.title_and_url USING btree (backlog, first_seen) WHERE (NOT hidden);
CREATE INDEX items_place ON public.title_and_url USING btree (place) WHERE (NOT hidden);
CREATE INDEX items_unindexed ON public.title_and_url USING btree (place) WHERE (NOT indexed);
CREATE INDEX items_unlisted ON public.title_and_url USING btree (app_name, COALESCE(info_area, ''::text), place) WHERE (unlisted AND (NOT hidden));
CREATE INDEX listings_arrival ON public.listings USING btree (rule_id, first_seen);
CREATE INDEX listings_place ON public.listings USING btree (rule_id, place);
CREATE INDEX outbox_waiting ON public.outbox USING btree (subscription_id, id) WHERE (sent_at IS NULL);
CREATE INDEX rule_history_rule ON public.rule_history USING btree (rule_id, id);
CREATE INDEX search_texts ON public.search_words USING gin (string_to_array((title || text), ' '::text)) WHERE (text IS NOT NULL);
CREATE INDEX search_titles ON public.search_words USING gin (string_to_array(title, ' '::text));
CREATE INDEX search_words_place ON public.search_words USING btree (place);
CREATE INDEX search_words_text_place ON public.search_words USING btree (place) WHERE (text IS NOT NULL);
CREATE TRIGGER articles_added AFTER INSERT ON public.articles FOR EACH ROW WHEN ((new.text IS NOT NULL)) EXECUTE FUNCTION public.rulecrawler_articles_added();
CREATE TRIGGER articles_changed AFTER UPDATE OF item_id, status, text ON public.articles FOR EACH ROW WHEN (((COALESCE(new.text, ''::text) <> COALESCE(old.text, ''::text)) OR (new.item_id <> old.item_id) OR ((new.status = 'ok'::text) <> (old.status = 'ok'::text)))) EXECUTE FUNCTION public.rulecrawler_articles_changed();
CREATE TRIGGER articles_deleted AFTER DELETE ON public.articles FOR EACH ROW WHEN ((old.text IS NOT NULL)) EXECUTE FUNCTION public.rulecrawler_articles_deleted();
CREATE TRIGGER articles_truncated AFTER TRUNCATE ON public.articles FOR EACH STATEMENT EXECUTE FUNCTION public.rulecrawler_articles_truncated();
CREATE TRIGGER items_changed AFTER UPDATE OF id, title, delivery_date, first_seen, utc_offset, backlog, found_by ON public.title_and_url FOR EACH ROW WHEN (((new.title <> old.title) OR (new.place <> old.place))) EXECUTE FUNCTION public.rulecrawler_items_changed();
CREATE TRIGGER items_reread_article AFTER UPDATE OF url ON public.title_and_url FOR EACH ROW WHEN ((new.url <> old.url)) EXECUTE FUNCTION public.rulecrawler_reread_article();
CREATE TRIGGER items_unindex AFTER DELETE ON public.title_and_url FOR EACH ROW WHEN (true) EXECUTE FUNCTION public.rulecrawler_items_unindex();
CREATE TRIGGER listings_added AFTER INSERT ON public.listings FOR EACH ROW WHEN ((new.place IS NULL)) EXECUTE FUNCTION public.rulecrawler_listings_added();
CREATE TRIGGER listings_deleted AFTER DELETE ON public.listings FOR EACH ROW WHEN (true) EXECUTE FUNCTION public.rulecrawler_listings_deleted();
CREATE TRIGGER listings_moved AFTER UPDATE OF item_id, rule_id ON public.listings FOR EACH ROW WHEN (true) EXECUTE FUNCTION public.rulecrawler_listings_moved();
CREATE TRIGGER listings_reread AFTER DELETE ON public.listings FOR EACH ROW EXECUTE FUNCTION public.rulecrawler_reread();
CREATE TRIGGER listings_truncated AFTER TRUNCATE ON public.listings FOR EACH STATEMENT EXECUTE FUNCTION public.rulecrawler_listings_truncated();
CREATE TRIGGER rules_history AFTER DELETE OR UPDATE ON public.rules FOR EACH ROW EXECUTE FUNCTION public.rulecrawler_remember_rule();
CREATE TRIGGER rules_relist_added AFTER INSERT ON public.rules FOR EACH ROW WHEN (true) EXECUTE FUNCTION public.rulecrawler_rules_relist_added();
CREATE TRIGGER rules_relist_deleted AFTER DELETE ON public.rules FOR EACH ROW WHEN (true) EXECUTE FUNCTION public.rulecrawler_rules_relist_deleted();
CREATE TRIGGER rules_relist_moved AFTER UPDATE OF id ON public.rules FOR EACH ROW WHEN ((new.id <> old.id)) EXECUTE FUNCTION public.rulecrawler_rules_relist_moved();
CREATE TRIGGER rules_truncated AFTER TRUNCATE ON public.rules FOR EACH STATEMENT EXECUTE FUNCTION public.rulecrawler_rules_truncated();
CREATE TRIGGER title_and_url_truncated AFTER TRUNCATE ON public.title_and_url FOR EACH STATEMENT EXECUTE FUNCTION public.rulecrawler_title_and_url_truncated();
ALTER TABLE ONLY public.articles
    ADD CONSTRAINT articles_item_id_fkey FOREIGN KEY (item_id) REFERENCES public.title_and_url(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.item_aliases
    ADD CONSTRAINT item_aliases_item_id_fkey FOREIGN KEY (item_id) REFERENCES public.title_and_url(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.listings
    ADD CONSTRAINT listings_item_id_fkey FOREIGN KEY (item_id) REFERENCES public.title_and_url(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_item_id_fkey FOREIGN KEY (item_id) REFERENCES public.title_and_url(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_subscription_id_fkey FOREIGN KEY (subscription_id) REFERENCES public.subscriptions(id) ON DELETE CASCADE;
