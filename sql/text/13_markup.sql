-- The twin of vecstore/text/markup.py. A text keeps its length here, so that a word's place in the result is
-- its place in the stored text. U+FFFF, which is no character, pads what was taken out of a word.

-- The matches of a pattern, and in turn what lies between them.
CREATE OR REPLACE FUNCTION vecstore._cut(body text, pattern text)
RETURNS TABLE (place bigint, part text, matched boolean)
LANGUAGE sql IMMUTABLE AS $$
    SELECT place, part, place % 2 = 0
    FROM string_to_table(
        regexp_replace(replace(body, U&'\FFFE', ' ') COLLATE "und-x-icu", pattern, U&'\FFFE\\&\FFFE', 'g'), U&'\FFFE')
        WITH ORDINALITY AS parts(part, place)
$$;

CREATE OR REPLACE FUNCTION vecstore._overwritten(body text, pattern text, filler text)
RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF body COLLATE "und-x-icu" !~ pattern THEN
        RETURN body;
    END IF;
    RETURN (
        SELECT string_agg(CASE WHEN matched THEN repeat(filler, length(part)) ELSE part END, '' ORDER BY place)
        FROM vecstore._cut(body, pattern));
END $$;

-- What an entity stands for, as far as words go. An unknown name stays as it is.
CREATE OR REPLACE FUNCTION vecstore._entity(name text)
RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    small constant text := lower(name COLLATE "C");
    code constant integer := CASE
        WHEN small ~ '^#0*[0-9]{1,7}$' THEN substr(name, 2)::integer
        WHEN small ~ '^#x0*[0-9a-f]{1,6}$' THEN ('x' || lpad(ltrim(substr(small, 3), '0'), 8, '0'))::bit(32)::integer
    END;
BEGIN
    RETURN coalesce(
        vecstore._named_entity(name),
        CASE WHEN code BETWEEN 1 AND 31 AND code NOT IN (9, 10, 12, 13) OR code = 127 THEN '' END,
        -- Web pages mean Windows-1252 by the numbers 128 to 159.
        CASE WHEN code BETWEEN 1 AND 55295 OR code BETWEEN 57344 AND 1114111
            THEN translate(chr(code), U&'\0083\0088\008A\008C\008E\0091\009A\009C\009E\009F', 'ƒˆŠŒŽ‘šœžŸ') END,
        CASE WHEN small ~ '^#([0-9]+|x[0-9a-f]+)$' THEN ' ' ELSE '&' || name || ';' END);
END $$;

CREATE OR REPLACE FUNCTION vecstore._without_markup(body text)
RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF strpos(body, '&') > 0 THEN
        SELECT string_agg(CASE WHEN matched THEN lpad(decoded, length(part), U&'\FFFF') ELSE part END, '' ORDER BY place)
        INTO body
        FROM (
            SELECT *, CASE WHEN matched THEN vecstore._entity(substring(part FROM '([^&;]+);$')) END
            FROM vecstore._cut(body, '&(?:amp;)*#?[0-9A-Za-z]{1,32};') OFFSET 0 -- One call for each entity.
        ) AS parts(place, part, matched, decoded);
    END IF;
    IF strpos(body, '<') > 0 THEN
        -- A tag's signs may be entities, as in &lt;&#x2F;p&gt;, and so follow padding.
        body := vecstore._overwritten(body, '<!--.*?--\uffff*>', ' ');
        body := vecstore._overwritten(body, '(?i)<script\M.*?<\uffff*/script\uffff*>', ' ');
        body := vecstore._overwritten(body, '(?i)<style\M.*?<\uffff*/style\uffff*>', ' ');
        body := vecstore._overwritten(body, '(?i)<(?:\uffff*/)?(?:b|i|u|em|strong|sub|wbr)\uffff*/?\uffff*>', U&'\FFFF');
        body := vecstore._overwritten(body, '(?i)<\uffff*(?:!doctype[^<>]*>|!\[cdata\[|[/?]?\uffff*[a-z][a-z0-9:_\uffff-]*'
            '(?:\s[\s\uffff]*(?:[a-z:-][a-z:\uffff-]*=|[^<>=]*=[\s\uffff]*["''])[^<>]*|[\s\uffff]*/?\uffff*)>)', ' ');
    END IF;
    RETURN body;
END $$;
