-- Feed ids: ["urn:uuid:09895819-b5dd-5b16-a2fe-424466e374d8", "urn:uuid:0b990de2-0ba6-527f-8341-1bc3fada722e", "urn:uuid:0f2699a6-d224-5724-a66b-1b1ce7dfec1b", "urn:uuid:34caf8a9-9625-5a82-b502-61453adce973", "urn:uuid:484574a3-868c-5e81-a27b-c2e4237267d3", "urn:uuid:4e14efe6-fc64-5062-be91-3b6cdeb8cba0", "urn:uuid:8641adb8-14c0-5df4-8cfa-b0057d049d6f", "urn:uuid:c69cc225-1e28-5a7a-bb91-1581a3354a30"]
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
CREATE FUNCTION public.rulecrawler_attachments_added() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$ BEGIN UPDATE title_and_url SET indexed = FALSE WHERE id IN (NEW.item_id); RETURN NULL; END $$;
CREATE FUNCTION public.rulecrawler_attachments_changed() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$ BEGIN UPDATE title_and_url SET indexed = FALSE WHERE id IN (OLD.item_id, NEW.item_id); RETURN NULL; END $$;
CREATE FUNCTION public.rulecrawler_attachments_deleted() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$ BEGIN UPDATE title_and_url SET indexed = FALSE WHERE id IN (OLD.item_id); RETURN NULL; END $$;
CREATE FUNCTION public.rulecrawler_attachments_truncated() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$ BEGIN UPDATE title_and_url SET indexed = FALSE WHERE id IN (SELECT item_id FROM search_words WHERE text IS NOT NULL); RETURN NULL; END $$;
CREATE FUNCTION public.rulecrawler_item_changes_arriving() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$
                BEGIN
                    IF current_setting('rulecrawler.item_changes', TRUE) IS DISTINCT FROM 'arriving' THEN
                        PERFORM pg_advisory_xact_lock_shared(8242431743018139648 + COALESCE(
                            pg_sequence_last_value(CAST(pg_get_serial_sequence('item_changes', 'id') AS regclass)), 0));
                        PERFORM set_config('rulecrawler.item_changes', 'arriving', TRUE);
                    END IF;
                    RETURN NULL;
                END $$;
CREATE FUNCTION public.rulecrawler_items_changed() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$ BEGIN UPDATE title_and_url SET indexed = FALSE WHERE id IN (NEW.id);UPDATE listings SET place = NEW.place WHERE item_id = NEW.id AND place <> NEW.place; RETURN NULL; END $$;
CREATE FUNCTION public.rulecrawler_items_fields_changed() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$ BEGIN UPDATE title_and_url SET indexed = FALSE WHERE id IN (NEW.id); RETURN NULL; END $$;
CREATE FUNCTION public.rulecrawler_items_regroup() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$ BEGIN UPDATE title_and_url SET group_key = NULL WHERE group_key IS NOT NULL AND id IN (NEW.id); RETURN NULL; END $$;
CREATE FUNCTION public.rulecrawler_items_summary_changed() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$ BEGIN UPDATE title_and_url SET indexed = FALSE WHERE id = NEW.id; RETURN NULL; END $$;
CREATE FUNCTION public.rulecrawler_items_unhidden() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$ BEGIN UPDATE title_and_url SET indexed = FALSE WHERE id IN (NEW.id); RETURN NULL; END $$;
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
CREATE FUNCTION public.rulecrawler_place_item() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN NEW.place := (CAST(CASE WHEN (CASE WHEN NEW.delivery_date IS NOT NULL THEN (LEAST(GREATEST(NEW.delivery_date, DATE '0001-01-01'), DATE '9999-12-31') - DATE '0001-01-01' + 1) END) <= (LEAST(GREATEST(CAST((NEW.first_seen AT TIME ZONE 'UTC') + NEW.utc_offset * interval '1 minute' AS date), DATE '0001-01-01'), DATE '9999-12-31') - DATE '0001-01-01' + 1) THEN 2 * (CASE WHEN NEW.delivery_date IS NOT NULL THEN (LEAST(GREATEST(NEW.delivery_date, DATE '0001-01-01'), DATE '9999-12-31') - DATE '0001-01-01' + 1) END) + 1
                          WHEN NOT NEW.backlog THEN 2 * (LEAST(GREATEST(CAST((NEW.first_seen AT TIME ZONE 'UTC') + NEW.utc_offset * interval '1 minute' AS date), DATE '0001-01-01'), DATE '9999-12-31') - DATE '0001-01-01' + 1) + 1
                          WHEN NEW.found_by IS NULL THEN 0
                          WHEN (CASE WHEN NEW.delivery_date IS NOT NULL THEN (LEAST(GREATEST(NEW.delivery_date, DATE '0001-01-01'), DATE '9999-12-31') - DATE '0001-01-01' + 1) END) IS NULL THEN 1
                          ELSE 2 * (LEAST(GREATEST(CAST((NEW.first_seen AT TIME ZONE 'UTC') + NEW.utc_offset * interval '1 minute' AS date), DATE '0001-01-01'), DATE '9999-12-31') - DATE '0001-01-01' + 1) END AS BIGINT) << 40) + (NEW.id & 1099511627775); RETURN NEW; END $$;
CREATE FUNCTION public.rulecrawler_remember_rule() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$ BEGIN INSERT INTO rule_history (rule_id, operation, app_name, info_area, enabled, notes, crawl_url, encoding, area_begin, area_end, item_regex, item_selector, remove_regex, title_regex, url_regex, date_regex, whole_match, title_selector, url_selector, date_selector, prefix, date_format, timezone, include_regex, exclude_regex, dedupe_by, ignore_params, next_page_selector, max_pages, headers, post_body, proxy, verify_tls, interval_minutes, allow_empty, fetch_articles, content_selector, read_all_pages, auto_repair, first_page, page_step, next_page_url, steps_before, steps_after, render, page_url, fields, track_changes, recheck_days, fetch_attachments, slug, private, summary_selector, linkless, tags, group_by, max_interval_minutes, keep_days) VALUES (OLD.id, TG_OP, OLD.app_name, OLD.info_area, OLD.enabled, OLD.notes, OLD.crawl_url, OLD.encoding, OLD.area_begin, OLD.area_end, OLD.item_regex, OLD.item_selector, OLD.remove_regex, OLD.title_regex, OLD.url_regex, OLD.date_regex, OLD.whole_match, OLD.title_selector, OLD.url_selector, OLD.date_selector, OLD.prefix, OLD.date_format, OLD.timezone, OLD.include_regex, OLD.exclude_regex, OLD.dedupe_by, OLD.ignore_params, OLD.next_page_selector, OLD.max_pages, OLD.headers, OLD.post_body, OLD.proxy, OLD.verify_tls, OLD.interval_minutes, OLD.allow_empty, OLD.fetch_articles, OLD.content_selector, OLD.read_all_pages, OLD.auto_repair, OLD.first_page, OLD.page_step, OLD.next_page_url, OLD.steps_before, OLD.steps_after, OLD.render, OLD.page_url, OLD.fields, OLD.track_changes, OLD.recheck_days, OLD.fetch_attachments, OLD.slug, OLD.private, OLD.summary_selector, OLD.linkless, OLD.tags, OLD.group_by, OLD.max_interval_minutes, OLD.keep_days); RETURN NULL; END $$;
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
CREATE FUNCTION public.rulecrawler_rules_regroup() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$ BEGIN UPDATE title_and_url SET group_key = NULL, group_id = NULL
           WHERE id IN (SELECT item_id FROM listings WHERE rule_id = NEW.id); RETURN NULL; END $$;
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
CREATE FUNCTION public.rulecrawler_rules_renamed() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$ BEGIN UPDATE subscriptions SET
            app_name = CASE WHEN app_name <> '' OR COALESCE(NEW.info_area, '') = '' THEN NEW.app_name END,
            info_area = CASE WHEN info_area <> '' THEN NEW.info_area END
        WHERE COALESCE(subscriptions.app_name, '') IN ('', OLD.app_name)
            AND COALESCE(subscriptions.info_area, '') IN ('', COALESCE(OLD.info_area, '')) AND NOT EXISTS (SELECT 1 FROM rules r WHERE COALESCE(subscriptions.app_name, '') IN ('', r.app_name)
            AND COALESCE(subscriptions.info_area, '') IN ('', COALESCE(r.info_area, ''))); RETURN NULL; END $$;
CREATE FUNCTION public.rulecrawler_rules_truncated() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$ BEGIN UPDATE title_and_url SET unlisted = NOT unlisted WHERE TRUE AND unlisted <> (NOT EXISTS (SELECT 1 FROM listings l WHERE l.item_id = title_and_url.id)
    OR EXISTS (SELECT 1 FROM listings l WHERE l.item_id = title_and_url.id
               AND NOT EXISTS (SELECT 1 FROM rules r WHERE r.id = l.rule_id))); RETURN NULL; END $$;
CREATE FUNCTION public.rulecrawler_schedule_changed() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$ BEGIN UPDATE subscriptions SET cut_off_at = now() WHERE id = NEW.id; RETURN NULL; END $$;
CREATE FUNCTION public.rulecrawler_title_and_url_arriving() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$
                BEGIN
                    IF current_setting('rulecrawler.title_and_url', TRUE) IS DISTINCT FROM 'arriving' THEN
                        PERFORM pg_advisory_xact_lock_shared(8244120592878403584 + COALESCE(
                            pg_sequence_last_value(CAST(pg_get_serial_sequence('title_and_url', 'id') AS regclass)), 0));
                        PERFORM set_config('rulecrawler.title_and_url', 'arriving', TRUE);
                    END IF;
                    RETURN NULL;
                END $$;
CREATE FUNCTION public.rulecrawler_title_and_url_truncated() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO '$user', 'public'
    AS $$ BEGIN DELETE FROM search_words; RETURN NULL; END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.attachments (
    id bigint NOT NULL,
    item_id bigint NOT NULL,
    url text NOT NULL,
    name text,
    status text NOT NULL,
    message text,
    attempts integer DEFAULT 0 NOT NULL,
    fetched_at timestamp with time zone,
    text text
);
CREATE TABLE public.item_changes (
    id bigint NOT NULL,
    item_id bigint NOT NULL,
    rule_id bigint NOT NULL,
    changed_at timestamp with time zone DEFAULT now() NOT NULL,
    kind text NOT NULL,
    field text,
    old_value text,
    new_value text
);
CREATE TABLE public.listings (
    rule_id bigint NOT NULL,
    item_id bigint NOT NULL,
    first_seen timestamp with time zone DEFAULT now() NOT NULL,
    place bigint,
    article_wishes text,
    withdrawn_at timestamp with time zone
);
CREATE TABLE public.outbox (
    id bigint NOT NULL,
    subscription_id bigint NOT NULL,
    item_id bigint,
    rule_id bigint NOT NULL,
    message text,
    sent_at timestamp with time zone,
    change_id bigint,
    queued_at timestamp with time zone,
    is_due boolean DEFAULT false NOT NULL,
    was_refused boolean DEFAULT false NOT NULL,
    reached text,
    earlier text,
    remind_day date,
    remind_days integer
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
    read_all_pages boolean DEFAULT false,
    auto_repair boolean DEFAULT false,
    first_page integer DEFAULT 1,
    page_step integer DEFAULT 1,
    next_page_url text,
    steps_before text,
    steps_after text,
    render boolean DEFAULT false,
    page_url text,
    fields text,
    track_changes boolean DEFAULT false,
    recheck_days integer DEFAULT 0,
    fetch_attachments boolean DEFAULT false,
    slug text,
    private boolean,
    summary_selector text,
    linkless boolean DEFAULT false,
    tags text,
    group_by text,
    max_interval_minutes integer,
    keep_days integer,
    CONSTRAINT enabled_is_true_or_false CHECK ((enabled = ANY (ARRAY[true, false])))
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
    place bigint,
    fields text,
    changed_at timestamp with time zone,
    summary text,
    group_id bigint,
    group_key text,
    CONSTRAINT hidden_is_true_or_false CHECK ((hidden = ANY (ARRAY[true, false])))
);
CREATE VIEW public.shown_items AS
 SELECT t.id,
    t.app_name,
    COALESCE(t.info_area, ''::text) AS info_area,
    t.title,
    regexp_replace(t.url, '^([^/?#]*//)[^/?#]*@'::text, '\1'::text) AS url,
    t.delivery_date,
    t.first_seen,
    t.backlog,
    t.unlisted,
    t.indexed,
    t.place,
    t.fields,
    t.changed_at,
    (EXISTS ( SELECT 1
           FROM public.item_changes
          WHERE ((item_changes.item_id = t.id) AND (item_changes.kind = 'changed'::text)))) AS amended,
    (EXISTS ( SELECT 1
           FROM public.item_changes
          WHERE (item_changes.item_id = t.id))) AS has_history,
    ( SELECT max(listings.withdrawn_at) AS max
           FROM public.listings
          WHERE ((listings.item_id = t.id) AND (listings.withdrawn_at IS NOT NULL) AND (NOT (EXISTS ( SELECT 1
                   FROM (public.listings l
                     JOIN public.rules r ON ((r.id = l.rule_id)))
                  WHERE ((l.item_id = t.id) AND (l.withdrawn_at IS NULL) AND r.track_changes)))))) AS withdrawn_at,
    ( SELECT (json_agg(json_build_array(attachments.id, regexp_replace(attachments.url, '^([^/?#]*//)[^/?#]*@'::text, '\1'::text), attachments.name, attachments.status, NULL::unknown)))::text AS json_agg
           FROM public.attachments
          WHERE (attachments.item_id = t.id)) AS attachments,
    ( SELECT (json_agg(json_build_array(attachments.id, regexp_replace(attachments.url, '^([^/?#]*//)[^/?#]*@'::text, '\1'::text), attachments.name, attachments.status, attachments.text)))::text AS json_agg
           FROM public.attachments
          WHERE (attachments.item_id = t.id)) AS attachment_texts,
    ( SELECT (json_agg(json_build_array(item_changes.id, item_changes.changed_at, item_changes.kind, item_changes.field, item_changes.old_value, item_changes.new_value)))::text AS json_agg
           FROM public.item_changes
          WHERE (item_changes.item_id = t.id)) AS changes,
    t.summary,
    t.group_id,
    (t.group_key ~~ 'title %'::text) AS is_repost
   FROM public.title_and_url t
  WHERE (NOT t.hidden);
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
    query text,
    schedule text,
    cut_off_at timestamp with time zone,
    told_trouble text,
    name text,
    remind_field text,
    remind_days text,
    CONSTRAINT enabled_is_true_or_false CHECK ((enabled = ANY (ARRAY[true, false]))),
    CONSTRAINT kind_is_items_health_changes_or_reminders CHECK ((kind = ANY (ARRAY['items'::text, 'health'::text, 'changes'::text, 'reminders'::text, ''::text])))
);
CREATE VIEW public.alert_figures WITH (security_barrier='true') AS
 SELECT ( SELECT count(*) AS count
           FROM (public.outbox o
             JOIN public.subscriptions s ON ((s.id = o.subscription_id)))
          WHERE (s.enabled AND (o.sent_at IS NULL))) AS waiting,
    ( SELECT count(*) AS count
           FROM public.subscriptions
          WHERE (subscriptions.enabled AND (subscriptions.last_error IS NOT NULL))) AS failing
  WHERE ( SELECT has_table_privilege(('public.shown_items'::regclass)::oid, 'SELECT'::text) AS has_table_privilege);
CREATE TABLE public.articles (
    item_id bigint NOT NULL,
    status text NOT NULL,
    message text,
    attempts integer DEFAULT 1 NOT NULL,
    fetched_at timestamp with time zone,
    text text,
    content_hash text,
    links text,
    failed_at timestamp with time zone,
    asked_at timestamp with time zone,
    fields text,
    method text,
    earlier_versions text,
    html text
);
ALTER TABLE public.attachments ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.attachments_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.console_logins (
    hash text NOT NULL,
    name text NOT NULL,
    password_hash text NOT NULL,
    ends_at timestamp with time zone NOT NULL
);
CREATE TABLE public.console_users (
    id bigint NOT NULL,
    name text NOT NULL,
    password_hash text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    token_hash text,
    feed_token_hash text
);
ALTER TABLE public.console_users ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.console_users_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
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
CREATE TABLE public.expired_items (
    identity text NOT NULL
);
CREATE TABLE public.host_waits (
    host text NOT NULL,
    not_before timestamp with time zone NOT NULL
);
CREATE TABLE public.item_aliases (
    identity text NOT NULL COLLATE pg_catalog."C",
    item_id bigint NOT NULL,
    rule_id bigint
);
ALTER TABLE public.item_changes ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.item_changes_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
ALTER TABLE public.outbox ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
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
    content_selector text,
    read_all_pages boolean DEFAULT false,
    auto_repair boolean DEFAULT false,
    first_page integer DEFAULT 1,
    page_step integer DEFAULT 1,
    next_page_url text,
    steps_before text,
    steps_after text,
    render boolean DEFAULT false,
    page_url text,
    fields text,
    track_changes boolean DEFAULT false,
    recheck_days integer DEFAULT 0,
    fetch_attachments boolean DEFAULT false,
    slug text,
    private boolean,
    summary_selector text,
    linkless boolean,
    tags text,
    group_by text,
    max_interval_minutes integer,
    keep_days integer
);
CREATE TABLE public.rule_logins (
    rule_id bigint NOT NULL,
    request text NOT NULL,
    login text NOT NULL
);
CREATE VIEW public.rule_requests AS
 SELECT r.id,
    r.private,
    r.crawl_url,
    r.next_page_url,
    r.headers,
    r.post_body,
    r.steps_before,
    r.steps_after,
    ((COALESCE(r.headers, ''::text) <> ''::text) OR (COALESCE(r.post_body, ''::text) <> ''::text) OR (COALESCE(r.steps_before, ''::text) <> ''::text) OR (COALESCE(r.steps_after, ''::text) <> ''::text) OR (lower((r.crawl_url || COALESCE(r.next_page_url, ''::text))) ~~ '%@%'::text) OR (lower((r.crawl_url || COALESCE(r.next_page_url, ''::text))) ~~ '%{secret:%'::text) OR (lower((r.crawl_url || COALESCE(r.next_page_url, ''::text))) ~~ '%pass%=%'::text) OR (lower((r.crawl_url || COALESCE(r.next_page_url, ''::text))) ~~ '%pwd%=%'::text)) AS may_log_in,
        CASE
            WHEN (l.request = ((((((((((COALESCE(r.crawl_url, ''::text) || '|'::text) || COALESCE(r.next_page_url, ''::text)) || '|'::text) || COALESCE(r.headers, ''::text)) || '|'::text) || COALESCE(r.post_body, ''::text)) || '|'::text) || COALESCE(r.steps_before, ''::text)) || '|'::text) || COALESCE(r.steps_after, ''::text))) THEN l.login
            ELSE NULL::text
        END AS login
   FROM (( SELECT rules.id,
            rules.private,
            rules.crawl_url,
            rules.next_page_url,
            rules.headers,
            rules.post_body,
            rules.steps_before,
            rules.steps_after
           FROM public.rules
        UNION ALL
         SELECT rule_history.rule_id,
            rule_history.private,
            rule_history.crawl_url,
            rule_history.next_page_url,
            rule_history.headers,
            rule_history.post_body,
            rule_history.steps_before,
            rule_history.steps_after
           FROM public.rule_history
          WHERE ((rule_history.id IN ( SELECT max(rule_history_1.id) AS max
                   FROM public.rule_history rule_history_1
                  WHERE (rule_history_1.operation = 'DELETE'::text)
                  GROUP BY rule_history_1.rule_id)) AND (NOT (EXISTS ( SELECT 1
                   FROM public.rules
                  WHERE (rules.id = rule_history.rule_id)))))) r
     LEFT JOIN public.rule_logins l ON ((l.rule_id = r.id)));
CREATE VIEW public.private_rules WITH (security_barrier='true') AS
 SELECT v.id,
    v.why
   FROM ( SELECT rule_requests.id,
                CASE
                    WHEN (rule_requests.private IS NOT NULL) THEN 'private'::text
                    ELSE rule_requests.login
                END AS why
           FROM public.rule_requests
          WHERE
                CASE
                    WHEN (rule_requests.private IS NOT NULL) THEN (rule_requests.private <> false)
                    ELSE COALESCE((rule_requests.login <> ''::text), rule_requests.may_log_in)
                END
        UNION ALL
         SELECT l.rule_id,
            l.login
           FROM public.rule_logins l
          WHERE ((l.login <> ''::text) AND (NOT (EXISTS ( SELECT 1
                   FROM public.rules
                  WHERE (rules.id = l.rule_id)))) AND (NOT (EXISTS ( SELECT 1
                   FROM public.rule_history
                  WHERE ((rule_history.rule_id = l.rule_id) AND (rule_history.operation = 'DELETE'::text))))))) v
  WHERE ( SELECT has_table_privilege(('public.shown_items'::regclass)::oid, 'SELECT'::text) AS has_table_privilege);
CREATE VIEW public.reader_tokens WITH (security_barrier='true') AS
 SELECT v.hash
   FROM ( SELECT console_users.token_hash AS hash
           FROM public.console_users
          WHERE (console_users.token_hash IS NOT NULL)
        UNION ALL
         SELECT console_users.feed_token_hash
           FROM public.console_users
          WHERE (console_users.feed_token_hash IS NOT NULL)) v
  WHERE ( SELECT has_table_privilege(('public.shown_items'::regclass)::oid, 'SELECT'::text) AS has_table_privilege);
CREATE TABLE public.repairs (
    version bigint NOT NULL,
    rule_id bigint NOT NULL,
    made_at timestamp with time zone NOT NULL,
    remedy text NOT NULL,
    changes text NOT NULL,
    lost_fields text NOT NULL
);
CREATE TABLE public.robots_files (
    origin text NOT NULL,
    body text NOT NULL,
    fetched_at timestamp with time zone NOT NULL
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
    told_health text DEFAULT 'ok'::text NOT NULL,
    cause text,
    facts text,
    told_cause text,
    reading text,
    next_run_at timestamp with time zone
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
    s.last_ok_at,
        CASE
            WHEN (NOT r.enabled) THEN NULL::text
            WHEN ((s.health <> 'broken'::text) AND (s.run_overdue_at < now()) AND ((s.last_run_at + ((COALESCE(r.interval_minutes, 0))::double precision * '00:02:00'::interval)) < now())) THEN 'no_run'::text
            WHEN ((s.health = 'ok'::text) AND (s.news_overdue_at < now())) THEN 'no_news'::text
            ELSE s.cause
        END AS cause,
        CASE
            WHEN r.enabled THEN s.facts
            ELSE NULL::text
        END AS facts,
    s.last_run_at,
    s.last_news_at
   FROM (public.rules r
     LEFT JOIN public.rule_state s ON ((s.rule_id = r.id)));
ALTER TABLE public.rule_history ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.rule_history_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE VIEW public.rule_names AS
 SELECT r.id,
    r.app_name,
    COALESCE(r.info_area, ''::text) AS info_area,
        CASE
            WHEN (r.page_url ~ '^[^/?#]*//[^/?#]*:[^/?#]*[/?#].*@'::text) THEN ''::text
            ELSE regexp_replace(r.page_url, '^([^/?#]*//)[^/?#]*@'::text, '\1'::text)
        END AS page_url,
    COALESCE("substring"(
        CASE
            WHEN (r.crawl_url ~ '^[^/?#]*//[^/?#]*:[^/?#]*[/?#].*@'::text) THEN ''::text
            ELSE regexp_replace(r.crawl_url, '^([^/?#]*//)[^/?#]*@'::text, '\1'::text)
        END, '^[^/?#]*//[^/?#]*'::text), ''::text) AS list_url,
    ( SELECT (json_agg(json_build_array(rule_history.id, rule_history.app_name, rule_history.info_area)))::text AS json_agg
           FROM public.rule_history
          WHERE ((rule_history.rule_id = r.id) AND ((rule_history.app_name <> r.app_name) OR (COALESCE(rule_history.info_area, ''::text) <> COALESCE(r.info_area, ''::text))))) AS former_names,
    r.tags,
    r.fields,
    ( SELECT max(repairs.made_at) AS max
           FROM public.repairs
          WHERE (repairs.rule_id = r.id)) AS repaired_at
   FROM public.rules r;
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
CREATE TABLE public.search_values (
    item_id bigint NOT NULL,
    name text NOT NULL,
    kind text NOT NULL,
    amount double precision,
    words text NOT NULL,
    place bigint
);
CREATE TABLE public.search_words (
    item_id bigint NOT NULL,
    place bigint NOT NULL,
    title text NOT NULL COLLATE pg_catalog."C",
    text text COLLATE pg_catalog."C"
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
CREATE TABLE public.send_turns (
    recipient text NOT NULL,
    free_at double precision NOT NULL
);
CREATE VIEW public.shown_changes WITH (security_barrier='true') AS
 SELECT item_changes.id,
    item_changes.item_id,
    item_changes.rule_id,
    item_changes.changed_at,
    item_changes.kind,
    item_changes.field,
    item_changes.old_value,
    item_changes.new_value
   FROM public.item_changes
  WHERE ( SELECT has_table_privilege(('public.shown_items'::regclass)::oid, 'SELECT'::text) AS has_table_privilege);
CREATE VIEW public.shown_values AS
 SELECT search_values.item_id,
    search_values.name,
    search_values.kind,
    search_values.amount,
    search_values.words,
    search_values.place
   FROM public.search_values
  WHERE ( SELECT has_table_privilege(('public.shown_items'::regclass)::oid, 'SELECT'::text) AS has_table_privilege);
CREATE TABLE public.site (
    uuid text NOT NULL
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
CREATE TABLE public.upkeep (
    rule_id bigint NOT NULL,
    memory text NOT NULL
);
INSERT INTO public.articles VALUES (4, 'ok', NULL, 1, '2026-12-31 04:21:08.261198+00', '请带好准考证。
考场', '7e8cbdae673be15421a873b766f8cee1ac16f6fe2af7854e2494b803e680b33c', '[{"url": "http://college.test/rooms.pdf", "text": "考场", "attachment": true}]', NULL, '2026-12-31 04:21:08.261198+00', NULL, '7e8de604aab18b6137aba3317bbfb0f7', NULL, '<div><p>请带好准考证。</p><a href="http://college.test/rooms.pdf" rel="noopener noreferrer nofollow">考场</a></div>');
INSERT INTO public.articles VALUES (3, 'fetch_failed', 'HTTP error 404 Not Found from http://college.test/show.asp?id=***', 3, '2026-12-31 04:21:09.467819+00', NULL, NULL, NULL, '2026-12-31 04:21:09.467819+00', '2026-12-31 04:21:09.467819+00', NULL, NULL, NULL, NULL);
INSERT INTO public.articles VALUES (9, 'ok', NULL, 1, '2026-12-31 04:21:10.196872+00', 'The breakwater was measured in spring.', 'b8ea35a99dc7d6951acd83832afbbd7191478ebd49b90520d437713f42984c9f', '[]', NULL, '2026-12-31 04:21:10.196872+00', NULL, NULL, NULL, '<p>The breakwater was measured in spring.</p>');
INSERT INTO public.crawl_runs VALUES (1, 1, '2026-12-31 04:21:07.879364+00', 'ok', NULL, 2, 0, 2);
INSERT INTO public.crawl_runs VALUES (2, 5, '2026-12-31 04:21:07.882047+00', 'ok', NULL, 2, 0, 2);
INSERT INTO public.crawl_runs VALUES (3, 2, '2026-12-31 04:21:07.894669+00', 'ok', NULL, 2, 0, 2);
INSERT INTO public.crawl_runs VALUES (4, 3, '2026-12-31 04:21:07.89948+00', 'ok', NULL, 1, 0, 1);
INSERT INTO public.crawl_runs VALUES (5, 4, '2026-12-31 04:21:07.901996+00', 'bad_rule', 'item_regex can''t be used: a ( is never closed', 0, 0, 0);
INSERT INTO public.crawl_runs VALUES (6, 1, '2026-12-31 04:21:08.501623+00', 'ok', NULL, 3, 0, 0);
INSERT INTO public.crawl_runs VALUES (7, 5, '2026-12-31 04:21:08.50464+00', 'unchanged', NULL, 2, 0, 0);
INSERT INTO public.crawl_runs VALUES (8, 2, '2026-12-31 04:21:08.515593+00', 'unchanged', NULL, 2, 0, 0);
INSERT INTO public.crawl_runs VALUES (9, 4, '2026-12-31 04:21:08.51815+00', 'bad_rule', 'item_regex can''t be used: a ( is never closed', 0, 0, 0);
INSERT INTO public.crawl_runs VALUES (10, 5, '2026-12-31 04:21:09.401754+00', 'unchanged', NULL, 2, 0, 0);
INSERT INTO public.crawl_runs VALUES (11, 1, '2026-12-31 04:21:09.398414+00', 'ok', NULL, 4, 0, 1);
INSERT INTO public.crawl_runs VALUES (12, 2, '2026-12-31 04:21:09.416861+00', 'unchanged', NULL, 2, 0, 0);
INSERT INTO public.crawl_runs VALUES (13, 4, '2026-12-31 04:21:09.420916+00', 'bad_rule', 'item_regex can''t be used: a ( is never closed', 0, 0, 0);
INSERT INTO public.listings VALUES (5, 3, '2026-12-31 04:21:07.903651+00', 1099511627779, NULL, NULL);
INSERT INTO public.listings VALUES (5, 4, '2026-12-31 04:21:07.903651+00', 1615328816249438212, NULL, NULL);
INSERT INTO public.listings VALUES (2, 5, '2026-12-31 04:21:07.903651+00', 1624980329318055941, NULL, NULL);
INSERT INTO public.listings VALUES (2, 6, '2026-12-31 04:21:07.903651+00', 1624967135178522630, NULL, NULL);
INSERT INTO public.listings VALUES (3, 7, '2026-12-31 04:21:07.903651+00', 1099511627783, NULL, NULL);
INSERT INTO public.listings VALUES (1, 2, '2026-12-31 04:21:07.903651+00', 1624964936155267074, NULL, NULL);
INSERT INTO public.listings VALUES (1, 1, '2026-12-31 04:21:07.903651+00', 1624962737132011521, NULL, NULL);
INSERT INTO public.listings VALUES (1, 6, '2026-12-31 04:21:08.51985+00', 1624967135178522630, NULL, NULL);
INSERT INTO public.listings VALUES (1, 8, '2026-12-31 04:21:09.423247+00', 1624969334201778184, NULL, NULL);
INSERT INTO public.outbox VALUES (1, 1, 6, 1, NULL, '2026-12-31 04:21:09.202056+00', NULL, '2026-12-31 04:21:08.541183+00', false, false, NULL, NULL, NULL, NULL);
INSERT INTO public.outbox VALUES (2, 1, 8, 1, NULL, NULL, NULL, '2026-12-31 04:21:09.435081+00', false, false, NULL, NULL, NULL, NULL);
INSERT INTO public.robots_files VALUES ('http://college.test', '', '2026-12-31 04:21:08.302664+00');
INSERT INTO public.robots_files VALUES ('http://town.test', '', '2026-12-31 04:21:08.302664+00');
INSERT INTO public.rule_history VALUES (1, 1, '2026-12-31 04:21:08.349627+00', 'UPDATE', 'Town', 'Notices', true, NULL, 'http://town.test/notices', NULL, NULL, NULL, NULL, 'li', NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'url', NULL, NULL, 10, NULL, NULL, NULL, true, NULL, false, false, NULL, false, false, 1, 1, NULL, NULL, NULL, false, NULL, NULL, false, 0, false, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL);
INSERT INTO public.rule_history VALUES (2, 3, '2026-12-31 04:21:08.361246+00', 'DELETE', 'Town', 'Closed', true, NULL, 'http://town.test/closed', NULL, NULL, NULL, NULL, 'li', NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'url', NULL, NULL, 10, NULL, NULL, NULL, true, NULL, false, false, NULL, false, false, 1, 1, NULL, NULL, NULL, false, NULL, NULL, false, 0, false, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL);
INSERT INTO public.rule_logins VALUES (4, 'http://town.test/broken||{"X-Key": "k"}|||', 'headers');
INSERT INTO public.rule_state VALUES (3, '{"request": "c8e0653ae4a161c2b2a65d4b6df51884", "etag": null, "last_modified": null, "asked_in_full_at": 1798690867, "source_digest": "a376b2683bdab6b799acb59b8e4ec82fc22dbaedc173d461c97b7200ac4f8cc5", "rows_digest": "6c7327ec9bc40a895f1af5d7cf9ba0f0"}', '{"history": {"first_at": 1798690867, "last_at": 1798690867, "good_runs": 1, "failures": 0, "partials": 0, "health": "ok", "reason": null, "cause": null, "facts": {}, "shape": [1, 0, 0], "odd_since": 0, "odd_runs": 0, "fewest_rows": [[2974, 1]], "most_skipped": [[2974, 0.0]], "most_undated": [[2974, 0.0]], "longest_pauses": [], "longest_silences": [], "silences": 0, "news_at": 1798690867, "doubted": null, "dismissed": []}, "fingerprint": "c831e7cb5a6044b5d50306ed9bf0e94f", "reading_fingerprint": "4576d4cc1fbb828cdcd47cc7c0f4b1b5", "last_ok_at": 1798690867.89948, "resume_at": 0, "must_rematch": false, "pace": [], "next_run_at": 0}', '2026-12-31 04:21:07+00', '2026-12-31 04:21:07.89948+00', '2026-12-31 04:21:07+00', 'ok', NULL, '2027-01-08 04:21:07+00', '2028-02-04 04:21:07+00', 'ok', NULL, '{}', NULL, '{"marks": "524d671178ecb9da0000", "last_rows": 1, "page_sizes": [1], "digests": ["6c7327ec9bc4"], "replays": 0, "reach": 1, "order": "unknown", "overlaps": false, "has_turned_over": false, "unconnected": 0, "gap_since": 0, "gap_runs": 0, "has_relinked": false, "links_keep_ids": false, "frame": ["", false, false], "links": 1, "shapes": [], "strays": 0, "left_out": [], "boxes": {}, "row_ids": {}, "has_real_titles": false, "expects_dates": true, "fields": [], "watched": null}', NULL);
INSERT INTO public.rule_state VALUES (1, '{"request": "fa7181c7185e4d8ccb036121a4a101d3", "etag": null, "last_modified": null, "asked_in_full_at": 1798690869, "source_digest": "cb44bd9947eea2eaf25aede8bd38267788af28201d3034a49c0b480140a56126", "rows_digest": "b643e319b40a9a966bb6fd783bfc4290"}', '{"history": {"first_at": 1798690867, "last_at": 1798690869, "good_runs": 3, "failures": 0, "partials": 0, "health": "ok", "reason": null, "cause": null, "facts": {}, "shape": [4, 0, 0], "odd_since": 0, "odd_runs": 0, "fewest_rows": [[2974, 2]], "most_skipped": [[2974, 0.0]], "most_undated": [[2974, 0.0]], "longest_pauses": [[2974, 1]], "longest_silences": [], "silences": 0, "news_at": 1798690869, "doubted": null, "dismissed": []}, "fingerprint": "6e6ac75d8c9220fea3059c6a4019ebcf", "reading_fingerprint": "891ddd27bf94a95381165b7026af50c0", "last_ok_at": 1798690869.398414, "resume_at": 0, "must_rematch": false, "pace": [], "next_run_at": 0}', '2026-12-31 04:21:09+00', '2026-12-31 04:21:09.398414+00', '2026-12-31 04:21:09+00', 'ok', NULL, '2027-01-03 04:21:09+00', '2028-02-04 04:21:09+00', 'ok', NULL, '{}', NULL, '{"marks": "2c782947f9e5e86046923077b7dfc3817dc346912e8ac4c7ed864d55469085d90afc0b8f1cef468f", "last_rows": 4, "page_sizes": [2, 3, 4], "digests": ["336239355139", "b643e319b40a"], "replays": 0, "reach": 1, "order": "newest first", "overlaps": true, "has_turned_over": false, "unconnected": 0, "gap_since": 0, "gap_runs": 0, "has_relinked": false, "links_keep_ids": false, "frame": ["", false, false], "links": 4, "shapes": [], "strays": 0, "left_out": [], "boxes": {}, "row_ids": {}, "has_real_titles": false, "expects_dates": true, "fields": [], "watched": null}', NULL);
INSERT INTO public.rule_state VALUES (5, '{"request": "7fdc413cb81f2c6443b3fdd6971936d8", "etag": null, "last_modified": null, "asked_in_full_at": 1798690869, "source_digest": "8deffee16f82e7bfc2372058324afa1b998d821ce37465c9fbac327f7fc5e885", "rows_digest": "5deab19ec9832703c28d31e8529afd53"}', '{"history": {"first_at": 1798690867, "last_at": 1798690869, "good_runs": 3, "failures": 0, "partials": 0, "health": "ok", "reason": null, "cause": null, "facts": {}, "shape": [2, 0, 1], "odd_since": 0, "odd_runs": 0, "fewest_rows": [[2974, 2]], "most_skipped": [[2974, 0.0]], "most_undated": [[2974, 0.5]], "longest_pauses": [[2974, 1]], "longest_silences": [], "silences": 0, "news_at": 1798690867, "doubted": null, "dismissed": []}, "fingerprint": "2398748427c08da5df0f78b229edd7a9", "reading_fingerprint": "7cc900b49b0e15c881ea1879d9397a66", "last_ok_at": 1798690869.401754, "resume_at": 0, "must_rematch": false, "pace": [], "next_run_at": 0}', '2026-12-31 04:21:09+00', '2026-12-31 04:21:09.401754+00', '2026-12-31 04:21:07+00', 'ok', NULL, '2027-01-03 04:21:09+00', '2028-02-04 04:21:07+00', 'ok', NULL, '{}', NULL, '{"marks": "568d28a7314d02643572d3941d37b48851b30000", "last_rows": 2, "page_sizes": [2], "digests": ["5deab19ec983"], "replays": 0, "reach": 1, "order": "unknown", "overlaps": false, "has_turned_over": false, "unconnected": 0, "gap_since": 0, "gap_runs": 0, "has_relinked": false, "links_keep_ids": false, "frame": ["", false, false], "links": 2, "shapes": [], "strays": 0, "left_out": [], "boxes": {}, "row_ids": {}, "has_real_titles": false, "expects_dates": true, "fields": [], "watched": null}', NULL);
INSERT INTO public.rule_state VALUES (4, '{"request": "", "etag": null, "last_modified": null, "asked_in_full_at": 0, "source_digest": "", "rows_digest": ""}', '{"history": {"first_at": 1798690867, "last_at": 1798690869, "good_runs": 0, "failures": 0, "partials": 0, "health": "broken", "reason": "the rule can''t be run (bad_rule: item_regex can''t be used: a ( is never closed)", "cause": "bad_rule", "facts": {"status": "bad_rule", "message": "item_regex can''t be used: a ( is never closed", "runs": 1}, "shape": null, "odd_since": 0, "odd_runs": 0, "fewest_rows": [], "most_skipped": [], "most_undated": [], "longest_pauses": [[2974, 1]], "longest_silences": [], "silences": 0, "news_at": 0, "doubted": null, "dismissed": []}, "fingerprint": "4f668656f66ab58393ba74612934829e", "reading_fingerprint": "", "last_ok_at": 0, "resume_at": 0, "must_rematch": false, "pace": [], "next_run_at": 0}', '2026-12-31 04:21:09+00', NULL, NULL, 'broken', 'the rule can''t be run (bad_rule: item_regex can''t be used: a ( is never closed)', '2027-01-03 04:21:09+00', NULL, 'broken', 'bad_rule', '{"status": "bad_rule", "message": "item_regex can''t be used: a ( is never closed", "runs": 1}', 'bad_rule', NULL, NULL);
INSERT INTO public.rule_state VALUES (2, '{"request": "e58ae36fba273abe618c208a26215f40", "etag": null, "last_modified": null, "asked_in_full_at": 1798690869, "source_digest": "ccb845376f507aab98a30976811a8b3281250eea27947e2a3048b8d2d2a3ca9e", "rows_digest": "267c7f81b2210dfa4bcc816c1771595c"}', '{"history": {"first_at": 1798690867, "last_at": 1798690869, "good_runs": 3, "failures": 0, "partials": 0, "health": "ok", "reason": null, "cause": null, "facts": {}, "shape": [2, 0, 0], "odd_since": 0, "odd_runs": 0, "fewest_rows": [[2974, 2]], "most_skipped": [[2974, 0.0]], "most_undated": [[2974, 0.0]], "longest_pauses": [[2974, 1]], "longest_silences": [], "silences": 0, "news_at": 1798690867, "doubted": null, "dismissed": []}, "fingerprint": "73c1e6c298a476eb54f20096ec35f13c", "reading_fingerprint": "3fc13bd0f3bd5e7490afe827794a4f66", "last_ok_at": 1798690869.416861, "resume_at": 0, "must_rematch": false, "pace": [], "next_run_at": 0}', '2026-12-31 04:21:09+00', '2026-12-31 04:21:09.416861+00', '2026-12-31 04:21:07+00', 'ok', NULL, '2027-01-03 04:21:09+00', '2028-02-04 04:21:07+00', 'ok', NULL, '{}', NULL, '{"marks": "3077b7dfc3817dc34691e17837347d5494dd4697", "last_rows": 2, "page_sizes": [2], "digests": ["267c7f81b221"], "replays": 0, "reach": 1, "order": "unknown", "overlaps": false, "has_turned_over": false, "unconnected": 0, "gap_since": 0, "gap_runs": 0, "has_relinked": false, "links_keep_ids": false, "frame": ["", false, false], "links": 2, "shapes": [], "strays": 0, "left_out": [], "boxes": {}, "row_ids": {}, "has_real_titles": false, "expects_dates": true, "fields": [], "watched": null}', NULL);
INSERT INTO public.rulecrawler_version VALUES ('0016');
INSERT INTO public.rules VALUES (2, 'Town', 'Tenders', true, NULL, 'http://town.test/tenders', NULL, NULL, NULL, NULL, 'li', NULL, NULL, NULL, NULL, false, NULL, NULL, 'i', NULL, NULL, NULL, NULL, NULL, 'url', NULL, NULL, 10, NULL, NULL, NULL, true, NULL, false, false, NULL, false, false, 1, 1, NULL, NULL, NULL, false, NULL, NULL, false, 0, false, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL);
INSERT INTO public.rules VALUES (4, 'Town', 'Broken', true, NULL, 'http://town.test/broken', NULL, NULL, NULL, '(', 'li', NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'url', NULL, NULL, 10, '{"X-Key": "k"}', NULL, NULL, true, NULL, false, false, NULL, false, false, 1, 1, NULL, NULL, NULL, false, NULL, NULL, false, 0, false, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL);
INSERT INTO public.rules VALUES (5, '大学', NULL, true, NULL, 'http://college.test/list.asp', NULL, '<table id=list>', NULL, '<tr>.*?</tr>', NULL, NULL, '><u>(.)*?</a>', 'href="(.)*?"', '\d{4}-\d+-\d+', true, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'url', NULL, NULL, 10, NULL, NULL, NULL, true, NULL, false, true, '#body', false, false, 1, 1, NULL, NULL, NULL, false, NULL, NULL, false, 0, false, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL);
INSERT INTO public.rules VALUES (1, 'Town', 'Notices', true, NULL, 'http://town.test/notices', NULL, NULL, NULL, NULL, 'li', NULL, NULL, NULL, NULL, false, NULL, NULL, 'i', NULL, NULL, NULL, NULL, NULL, 'url', NULL, NULL, 10, NULL, NULL, NULL, true, NULL, false, false, NULL, false, false, 1, 1, NULL, NULL, NULL, false, NULL, NULL, false, 0, false, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL);
INSERT INTO public.search_words VALUES (3, 1099511627779, ' 图 图书 书 书馆 馆 s 新 书 #3ef37 #3e26c #2ae46 ', NULL);
INSERT INTO public.search_words VALUES (5, 1624980329318055941, ' notice 9 #1c95c ##noti ', NULL);
INSERT INTO public.search_words VALUES (6, 1624967135178522630, ' notice 3 #2042 ##noti ', NULL);
INSERT INTO public.search_words VALUES (7, 1099511627783, ' notice 7 #1e45b ##noti ', NULL);
INSERT INTO public.search_words VALUES (4, 1615328816249438212, ' 考 考试 试 试安 安 安排 排 ', ' 请 请带 带 带好 好 好准 准 准考 考 考证 证 考 考场 场 #2a9c ');
INSERT INTO public.search_words VALUES (2, 1624964936155267074, ' notice 2 #310d4 ##noti ', NULL);
INSERT INTO public.search_words VALUES (8, 1624969334201778184, ' notice 4 #b5e1 ##noti ', NULL);
INSERT INTO public.search_words VALUES (9, 9, ' harbour survey #37a75 ##harb ##surv ', ' the breakwater was measured in spring #3bad2 #17821 #22039 #9e6f #3e68b ##brea ##meas ##spri ');
INSERT INTO public.site VALUES ('0e95b8d7-d3dd-413d-8c42-277b9ead78a9');
INSERT INTO public.subscriptions VALUES (1, true, 'json://hooks.test/in', 'items', 'Town', 'Notices', NULL, '2026-12-31 04:21:07.762787+00', '2026-12-31 04:21:09.202056+00', 'JSON: Failed to send JSON POST notification: Internal server error., error=500.', NULL, NULL, NULL, 'delivery', NULL, NULL, NULL);
INSERT INTO public.title_and_url VALUES (3, '大学', NULL, '图书馆''s "新"书', 'http://college.test/show.asp?id=1', NULL, '2026-12-31 04:21:07.903651+00', false, 'd3941d37b42c876d720d6357ea06b446', 5, 0, true, false, true, 1099511627779, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.title_and_url VALUES (5, 'Town', 'Tenders', 'Notice 9', 'http://town.test/item/9', '2024-03-10', '2026-12-31 04:21:07.903651+00', false, 'e17837347da772e8eaacb5f3b6e135ea', 2, 0, true, false, true, 1624980329318055941, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.title_and_url VALUES (6, 'Town', 'Tenders', 'Notice 3', 'http://town.test/item/3', '2024-03-04', '2026-12-31 04:21:07.903651+00', false, '3077b7dfc32a5073ff5abcf35ec26d2c', 2, 0, true, false, true, 1624967135178522630, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.title_and_url VALUES (4, '大学', NULL, '考试安排', 'http://college.test/show.asp?id=2&utm_source=x', '2012-03-04', '2026-12-31 04:21:07.903651+00', false, '568d28a7316e2ec5354340d39c9a757c', 5, 0, true, false, true, 1615328816249438212, NULL, '2026-12-31 04:21:08.261198+00', NULL, NULL, NULL);
INSERT INTO public.title_and_url VALUES (7, 'Town', 'Closed', 'Notice 7', 'http://town.test/item/7', NULL, '2026-12-31 04:21:07.903651+00', false, '524d6711789c72467833e4a0e2055846', 3, 0, true, true, true, 1099511627783, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.title_and_url VALUES (2, 'Town', 'Notices', 'Notice 2', 'http://town.test/item/2', '2024-03-03', '2026-12-31 04:21:07.903651+00', false, '2e8ac4c7ed089cbc779396a64231122e', 1, 0, true, false, true, 1624964936155267074, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.title_and_url VALUES (1, 'Town', 'Notices', 'Notice 1', 'http://town.test/item/1', '2024-03-02', '2026-12-31 04:21:07.903651+00', true, '85d90afc0b5be893667e11457ea5dcc2', 1, 0, true, false, true, 1624962737132011521, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.title_and_url VALUES (8, 'Town', 'Notices', 'Notice 4', 'http://town.test/item/4', '2024-03-05', '2026-12-31 04:21:09.423247+00', false, '2c782947f92ad85248a39466a8358cca', 1, 0, false, false, true, 1624969334201778184, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.title_and_url VALUES (9, 'archive.test', NULL, 'Harbour survey', 'http://archive.test/survey.html', NULL, '2026-12-31 04:21:10.732589+00', false, 'd729706ea624d1a54758c66177feba8c', NULL, 0, true, true, true, 9, NULL, NULL, NULL, NULL, NULL);
SELECT pg_catalog.setval('public.attachments_id_seq', 1, false);
SELECT pg_catalog.setval('public.console_users_id_seq', 1, false);
SELECT pg_catalog.setval('public.crawl_runs_id_seq', 13, true);
SELECT pg_catalog.setval('public.item_changes_id_seq', 1, false);
SELECT pg_catalog.setval('public.outbox_id_seq', 2, true);
SELECT pg_catalog.setval('public.rule_history_id_seq', 2, true);
SELECT pg_catalog.setval('public.rules_id_seq', 5, true);
SELECT pg_catalog.setval('public.subscriptions_id_seq', 1, true);
SELECT pg_catalog.setval('public.title_and_url_id_seq', 9, true);
ALTER TABLE ONLY public.articles
    ADD CONSTRAINT articles_pkey PRIMARY KEY (item_id);
ALTER TABLE ONLY public.attachments
    ADD CONSTRAINT attachments_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.console_logins
    ADD CONSTRAINT console_logins_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.console_users
    ADD CONSTRAINT console_users_name_key UNIQUE (name);
ALTER TABLE ONLY public.console_users
    ADD CONSTRAINT console_users_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.crawl_runs
    ADD CONSTRAINT crawl_runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.expired_items
    ADD CONSTRAINT expired_items_pkey PRIMARY KEY (identity);
ALTER TABLE ONLY public.host_waits
    ADD CONSTRAINT host_waits_pkey PRIMARY KEY (host);
ALTER TABLE ONLY public.item_aliases
    ADD CONSTRAINT item_aliases_pkey PRIMARY KEY (identity);
ALTER TABLE ONLY public.item_changes
    ADD CONSTRAINT item_changes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.listings
    ADD CONSTRAINT listings_pkey PRIMARY KEY (item_id, rule_id);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_item_id_subscription_id_key UNIQUE (item_id, subscription_id);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.repairs
    ADD CONSTRAINT repairs_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.robots_files
    ADD CONSTRAINT robots_files_pkey PRIMARY KEY (origin);
ALTER TABLE ONLY public.rule_history
    ADD CONSTRAINT rule_history_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.rule_logins
    ADD CONSTRAINT rule_logins_pkey PRIMARY KEY (rule_id);
ALTER TABLE ONLY public.rule_state
    ADD CONSTRAINT rule_state_pkey PRIMARY KEY (rule_id);
ALTER TABLE ONLY public.rulecrawler_version
    ADD CONSTRAINT rulecrawler_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.rules
    ADD CONSTRAINT rules_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.search_values
    ADD CONSTRAINT search_values_pkey PRIMARY KEY (item_id, name);
ALTER TABLE ONLY public.search_words
    ADD CONSTRAINT search_words_pkey PRIMARY KEY (item_id);
ALTER TABLE ONLY public.send_turns
    ADD CONSTRAINT send_turns_pkey PRIMARY KEY (recipient);
ALTER TABLE ONLY public.subscriptions
    ADD CONSTRAINT subscriptions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.title_and_url
    ADD CONSTRAINT title_and_url_identity_key UNIQUE (identity);
ALTER TABLE ONLY public.title_and_url
    ADD CONSTRAINT title_and_url_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.upkeep
    ADD CONSTRAINT upkeep_pkey PRIMARY KEY (rule_id);
CREATE INDEX attachments_item ON public.attachments USING btree (item_id, id);
CREATE INDEX crawl_runs_rule ON public.crawl_runs USING btree (rule_id, id);
CREATE INDEX crawl_runs_started ON public.crawl_runs USING btree (started_at);
CREATE INDEX item_aliases_item ON public.item_aliases USING btree (item_id);
CREATE INDEX item_changes_item ON public.item_changes USING btree (item_id, id);
CREATE INDEX items_arrival ON public.title_and_url USING btree (backlog, first_seen) WHERE (NOT hidden);
CREATE INDEX items_changed_at ON public.title_and_url USING btree (changed_at) WHERE ((changed_at IS NOT NULL) AND (NOT hidden));
CREATE INDEX items_date ON public.title_and_url USING btree (delivery_date, place) WHERE (NOT hidden);
CREATE INDEX items_group ON public.title_and_url USING btree (group_id) WHERE (group_id IS NOT NULL);
CREATE INDEX items_group_key ON public.title_and_url USING btree (group_key) WHERE (group_key IS NOT NULL);
CREATE INDEX items_place ON public.title_and_url USING btree (place) WHERE (NOT hidden);
CREATE INDEX items_unindexed ON public.title_and_url USING btree (place) WHERE (NOT indexed);
CREATE INDEX items_unlisted ON public.title_and_url USING btree (app_name, COALESCE(info_area, ''::text), place) WHERE (unlisted AND (NOT hidden));
CREATE INDEX items_with_fields ON public.title_and_url USING btree (place) WHERE ((fields IS NOT NULL) AND (NOT hidden));
CREATE INDEX listings_arrival ON public.listings USING btree (rule_id, first_seen);
CREATE INDEX listings_place ON public.listings USING btree (rule_id, place);
CREATE INDEX outbox_change ON public.outbox USING btree (change_id) WHERE (change_id IS NOT NULL);
CREATE INDEX outbox_waiting ON public.outbox USING btree (subscription_id, id) WHERE (sent_at IS NULL);
CREATE INDEX repairs_rule ON public.repairs USING btree (rule_id);
CREATE INDEX rule_history_rule ON public.rule_history USING btree (rule_id, id);
CREATE UNIQUE INDEX rules_slug ON public.rules USING btree (slug) WHERE (slug <> ''::text);
CREATE INDEX search_texts ON public.search_words USING gin (string_to_array((title || text), ' '::text)) WHERE (text IS NOT NULL);
CREATE INDEX search_titles ON public.search_words USING gin (string_to_array(title, ' '::text));
CREATE INDEX search_values_amount ON public.search_values USING btree (name, amount, item_id, kind, place);
CREATE INDEX search_words_place ON public.search_words USING btree (place);
CREATE INDEX search_words_text_place ON public.search_words USING btree (place) WHERE (text IS NOT NULL);
CREATE TRIGGER articles_added AFTER INSERT ON public.articles FOR EACH ROW WHEN ((new.text IS NOT NULL)) EXECUTE FUNCTION public.rulecrawler_articles_added();
CREATE TRIGGER articles_changed AFTER UPDATE OF item_id, status, text ON public.articles FOR EACH ROW WHEN (((COALESCE(new.text, ''::text) <> COALESCE(old.text, ''::text)) OR (new.item_id <> old.item_id) OR ((new.status = 'ok'::text) <> (old.status = 'ok'::text)))) EXECUTE FUNCTION public.rulecrawler_articles_changed();
CREATE TRIGGER articles_deleted AFTER DELETE ON public.articles FOR EACH ROW WHEN ((old.text IS NOT NULL)) EXECUTE FUNCTION public.rulecrawler_articles_deleted();
CREATE TRIGGER articles_truncated AFTER TRUNCATE ON public.articles FOR EACH STATEMENT EXECUTE FUNCTION public.rulecrawler_articles_truncated();
CREATE TRIGGER attachments_added AFTER INSERT ON public.attachments FOR EACH ROW WHEN (true) EXECUTE FUNCTION public.rulecrawler_attachments_added();
CREATE TRIGGER attachments_changed AFTER UPDATE OF item_id, name, text ON public.attachments FOR EACH ROW WHEN (((COALESCE(new.text, ''::text) <> COALESCE(old.text, ''::text)) OR (COALESCE(new.name, ''::text) <> COALESCE(old.name, ''::text)) OR (new.item_id <> old.item_id))) EXECUTE FUNCTION public.rulecrawler_attachments_changed();
CREATE TRIGGER attachments_deleted AFTER DELETE ON public.attachments FOR EACH ROW WHEN (true) EXECUTE FUNCTION public.rulecrawler_attachments_deleted();
CREATE TRIGGER attachments_truncated AFTER TRUNCATE ON public.attachments FOR EACH STATEMENT EXECUTE FUNCTION public.rulecrawler_attachments_truncated();
CREATE TRIGGER item_changes_arriving BEFORE INSERT ON public.item_changes FOR EACH STATEMENT EXECUTE FUNCTION public.rulecrawler_item_changes_arriving();
CREATE TRIGGER items_changed AFTER UPDATE OF id, title, delivery_date, first_seen, utc_offset, backlog, found_by ON public.title_and_url FOR EACH ROW WHEN (((new.title <> old.title) OR (new.place <> old.place))) EXECUTE FUNCTION public.rulecrawler_items_changed();
CREATE TRIGGER items_fields_changed AFTER UPDATE OF fields ON public.title_and_url FOR EACH ROW WHEN ((COALESCE(new.fields, ''::text) <> COALESCE(old.fields, ''::text))) EXECUTE FUNCTION public.rulecrawler_items_fields_changed();
CREATE TRIGGER items_place BEFORE INSERT OR UPDATE OF id, delivery_date, first_seen, utc_offset, backlog, found_by, place ON public.title_and_url FOR EACH ROW EXECUTE FUNCTION public.rulecrawler_place_item();
CREATE TRIGGER items_regroup AFTER UPDATE OF title, fields, changed_at ON public.title_and_url FOR EACH ROW WHEN ((old.group_key IS NOT NULL)) EXECUTE FUNCTION public.rulecrawler_items_regroup();
CREATE TRIGGER items_reread_article AFTER UPDATE OF url ON public.title_and_url FOR EACH ROW WHEN ((new.url <> old.url)) EXECUTE FUNCTION public.rulecrawler_reread_article();
CREATE TRIGGER items_summary_changed AFTER UPDATE OF summary ON public.title_and_url FOR EACH ROW WHEN ((COALESCE(new.summary, ''::text) <> COALESCE(old.summary, ''::text))) EXECUTE FUNCTION public.rulecrawler_items_summary_changed();
CREATE TRIGGER items_unhidden AFTER UPDATE OF hidden ON public.title_and_url FOR EACH ROW WHEN ((old.hidden AND (NOT new.hidden))) EXECUTE FUNCTION public.rulecrawler_items_unhidden();
CREATE TRIGGER items_unindex AFTER DELETE ON public.title_and_url FOR EACH ROW WHEN (true) EXECUTE FUNCTION public.rulecrawler_items_unindex();
CREATE TRIGGER listings_added AFTER INSERT ON public.listings FOR EACH ROW WHEN ((new.place IS NULL)) EXECUTE FUNCTION public.rulecrawler_listings_added();
CREATE TRIGGER listings_deleted AFTER DELETE ON public.listings FOR EACH ROW WHEN (true) EXECUTE FUNCTION public.rulecrawler_listings_deleted();
CREATE TRIGGER listings_moved AFTER UPDATE OF item_id, rule_id ON public.listings FOR EACH ROW WHEN (true) EXECUTE FUNCTION public.rulecrawler_listings_moved();
CREATE TRIGGER listings_reread AFTER DELETE ON public.listings FOR EACH ROW EXECUTE FUNCTION public.rulecrawler_reread();
CREATE TRIGGER listings_truncated AFTER TRUNCATE ON public.listings FOR EACH STATEMENT EXECUTE FUNCTION public.rulecrawler_listings_truncated();
CREATE TRIGGER rules_history AFTER DELETE OR UPDATE ON public.rules FOR EACH ROW EXECUTE FUNCTION public.rulecrawler_remember_rule();
CREATE TRIGGER rules_regroup AFTER UPDATE OF group_by ON public.rules FOR EACH ROW WHEN ((COALESCE(new.group_by, ''::text) <> COALESCE(old.group_by, ''::text))) EXECUTE FUNCTION public.rulecrawler_rules_regroup();
CREATE TRIGGER rules_relist_added AFTER INSERT ON public.rules FOR EACH ROW WHEN (true) EXECUTE FUNCTION public.rulecrawler_rules_relist_added();
CREATE TRIGGER rules_relist_deleted AFTER DELETE ON public.rules FOR EACH ROW WHEN (true) EXECUTE FUNCTION public.rulecrawler_rules_relist_deleted();
CREATE TRIGGER rules_relist_moved AFTER UPDATE OF id ON public.rules FOR EACH ROW WHEN ((new.id <> old.id)) EXECUTE FUNCTION public.rulecrawler_rules_relist_moved();
CREATE TRIGGER rules_renamed AFTER UPDATE OF app_name, info_area ON public.rules FOR EACH ROW WHEN (((new.app_name <> old.app_name) OR (COALESCE(new.info_area, ''::text) <> COALESCE(old.info_area, ''::text)))) EXECUTE FUNCTION public.rulecrawler_rules_renamed();
CREATE TRIGGER rules_truncated AFTER TRUNCATE ON public.rules FOR EACH STATEMENT EXECUTE FUNCTION public.rulecrawler_rules_truncated();
CREATE TRIGGER schedule_changed AFTER UPDATE OF schedule ON public.subscriptions FOR EACH ROW WHEN ((COALESCE(new.schedule, ''::text) <> COALESCE(old.schedule, ''::text))) EXECUTE FUNCTION public.rulecrawler_schedule_changed();
CREATE TRIGGER title_and_url_arriving BEFORE INSERT ON public.title_and_url FOR EACH STATEMENT EXECUTE FUNCTION public.rulecrawler_title_and_url_arriving();
CREATE TRIGGER title_and_url_truncated AFTER TRUNCATE ON public.title_and_url FOR EACH STATEMENT EXECUTE FUNCTION public.rulecrawler_title_and_url_truncated();
ALTER TABLE ONLY public.articles
    ADD CONSTRAINT articles_item_id_fkey FOREIGN KEY (item_id) REFERENCES public.title_and_url(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.attachments
    ADD CONSTRAINT attachments_item_id_fkey FOREIGN KEY (item_id) REFERENCES public.title_and_url(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.item_aliases
    ADD CONSTRAINT item_aliases_item_id_fkey FOREIGN KEY (item_id) REFERENCES public.title_and_url(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.item_changes
    ADD CONSTRAINT item_changes_item_id_fkey FOREIGN KEY (item_id) REFERENCES public.title_and_url(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.listings
    ADD CONSTRAINT listings_item_id_fkey FOREIGN KEY (item_id) REFERENCES public.title_and_url(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_change_id_fkey FOREIGN KEY (change_id) REFERENCES public.item_changes(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_item_id_fkey FOREIGN KEY (item_id) REFERENCES public.title_and_url(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_subscription_id_fkey FOREIGN KEY (subscription_id) REFERENCES public.subscriptions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.search_values
    ADD CONSTRAINT search_values_item_id_fkey FOREIGN KEY (item_id) REFERENCES public.title_and_url(id) ON DELETE CASCADE;
