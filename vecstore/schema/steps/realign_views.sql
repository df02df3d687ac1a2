-- A saved view names a function's columns by position: `vecstore.f(...) WITH ORDINALITY t(a, b, n)`.
-- Where the function's columns have changed, rewrite that list so that each name keeps its column.
DO $realign_views$
DECLARE
    identifier constant text := '(?:"(?:[^"]|"")*"|\w+)';
    next_token constant text := format('^(?:''[^'']*''|vecstore\.%1$s\(|%1$s|\s+|.)', identifier);
    alias_list constant text := format('^((?: WITH ORDINALITY)? %1$s\()(%1$s(?:, %1$s)*)\)', identifier);
    changed jsonb;
    views jsonb := '[]';
    saved jsonb;
    rest text;
    rewritten text;
    token text;
    open_calls text[];
    change jsonb;
    found_list text[];
    aliases text[];
    old_columns text[];
BEGIN
    EXECUTE format($query$
        SELECT jsonb_object_agg(format('vecstore.%%I(', name), jsonb_build_object('old', $1 -> name, 'new', outputs))
        FROM (%s) o WHERE $1 -> name <> to_jsonb(outputs)
    $query$, current_setting('vecstore_upgrade.objects'))
    INTO changed USING current_setting('vecstore_upgrade.outputs')::jsonb;

    FOR saved IN SELECT jsonb_array_elements(current_setting('vecstore_upgrade.views')::jsonb) LOOP
        SELECT saved ->> 'definition', '', '{}' INTO rest, rewritten, open_calls;
        WHILE rest <> '' LOOP
            token := substring(rest FROM next_token);
            rest := substr(rest, length(token) + 1);
            rewritten := rewritten || token;
            IF right(token, 1) = '(' THEN
                open_calls := token || open_calls;
            END IF;
            CONTINUE WHEN token <> ')';
            change := changed -> open_calls[1];
            open_calls := open_calls[2:];
            CONTINUE WHEN change IS NULL;

            found_list := regexp_match(rest, alias_list);
            IF found_list IS NULL AND strpos(rewritten, 'ROWS FROM(') > 0 THEN
                RAISE 'this upgrade cannot recreate % %: it has ROWS FROM over a function whose columns change',
                    lower(saved ->> 'kind'), saved ->> 'name'
                    USING ERRCODE = 'VS006', HINT = 'Nothing was changed. Drop it, upgrade, then create it again.';
            END IF;
            CONTINUE WHEN found_list IS NULL;
            aliases := ARRAY(SELECT (regexp_matches(found_list[2], identifier, 'g'))[1]);
            old_columns := ARRAY(SELECT jsonb_array_elements_text(change -> 'old'));
            aliases := ARRAY(
                SELECT coalesce(aliases[array_position(old_columns, name)], quote_ident('_new_' || name))
                FROM jsonb_array_elements_text(change -> 'new') AS name
            ) || aliases[cardinality(old_columns) + 1:];
            rewritten := rewritten || found_list[1] || array_to_string(aliases, ', ') || ')';
            rest := regexp_replace(rest, alias_list, '');
        END LOOP;
        views := views || (saved || jsonb_build_object('definition', rewritten));
    END LOOP;
    PERFORM set_config('vecstore_upgrade.views', views::text, true);
END
$realign_views$
