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

-- What an entity stands for, as far as words go. One of the many others is taken for a symbol.
CREATE OR REPLACE FUNCTION vecstore._entity(name text)
RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    named constant jsonb := '{
        "amp": "&", "lt": "<", "gt": ">", "quot": "\"", "apos": "''", "lsquo": "‘", "rsquo": "’",
        "rdquo": "”", "shy": "\u00ad", "zwnj": "\u200c", "zwj": "\u200d", "hyphen": "-", "middot": "·", "not": "¬",
        "period": ".", "sol": "/", "commat": "@", "szlig": "ß", "aelig": "æ", "oelig": "œ", "oslash": "ø", "eth": "ð",
        "thorn": "þ", "imath": "ı", "inodot": "ı", "lstrok": "ł", "dstrok": "đ", "filig": "ﬁ", "fllig": "ﬂ",
        "micro": "µ", "ordf": "ª", "ordm": "º", "sup1": "¹", "sup2": "²", "sup3": "³", "nbsp": "\u00a0"}';
    accents constant jsonb := '{"grave": "\u0300", "acute": "\u0301", "circ": "\u0302", "tilde": "\u0303",
        "macr": "\u0304", "breve": "\u0306", "dot": "\u0307", "uml": "\u0308", "ring": "\u030a", "dblac": "\u030b",
        "caron": "\u030c", "cedil": "\u0327", "ogon": "\u0328"}';
    greek constant text[] := '{alpha,beta,gamma,delta,epsilon,zeta,eta,theta,iota,kappa,lambda,mu,nu,xi,omicron,pi,'
        'rho,sigmaf,sigma,tau,upsilon,phi,chi,psi,omega}';
    small constant text := lower(name COLLATE "C");
    accented constant text := normalize(left(name, 1) || (accents ->> substr(name, 2)), NFC);
    code constant integer := CASE
        WHEN small ~ '^#0*[0-9]{1,7}$' THEN substr(name, 2)::integer
        WHEN small ~ '^#x0*[0-9a-f]{1,6}$' THEN ('x' || lpad(ltrim(substr(small, 3), '0'), 8, '0'))::bit(32)::integer
    END;
BEGIN
    RETURN coalesce(
        named ->> small,
        CASE WHEN length(accented) = 1 THEN accented END,
        chr(ascii('α') - 1 + array_position(greek, small)),
        -- Web pages mean Windows-1252 by the numbers 128 to 159.
        CASE WHEN code BETWEEN 1 AND 55295 OR code BETWEEN 57344 AND 1114111
            THEN translate(chr(code), U&'\008A\008C\008E\0091\009A\009C\009E\009F', 'ŠŒŽ‘šœžŸ') END,
        CASE WHEN small ~ '^(#|[a-z]{3})' THEN ' ' ELSE '&' || name || ';' END);
END $$;

CREATE OR REPLACE FUNCTION vecstore._without_markup(body text)
RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF strpos(body, '&') > 0 THEN
        -- Padding stays out of a tag that was itself written with entities.
        SELECT string_agg(CASE
            WHEN NOT matched THEN part
            WHEN decoded IN ('>', '"') THEN rpad(decoded, length(part), U&'\FFFF')
            ELSE lpad(decoded, length(part), U&'\FFFF') END, '' ORDER BY place)
        INTO body
        FROM (
            SELECT *, CASE WHEN matched THEN vecstore._entity(substring(part FROM '([^&;]+);$')) END
            FROM vecstore._cut(body, '&(?:amp;)*#?[0-9A-Za-z]{1,32};') OFFSET 0 -- One call for each entity.
        ) AS parts(place, part, matched, decoded);
    END IF;
    IF strpos(body, '<') > 0 THEN
        body := vecstore._overwritten(body, '<!--.*?-->', ' ');
        body := vecstore._overwritten(body, '(?i)<script\M.*?</script>', ' ');
        body := vecstore._overwritten(body, '(?i)<style\M.*?</style>', ' ');
        body := vecstore._overwritten(body, '(?i)</?(?:b|i|u|em|strong|sub|wbr)/?>', U&'\FFFF');
        body := vecstore._overwritten(body, '(?i)<(?:!doctype[^<>]*>|!\[cdata\[|[/?]?[a-z][a-z0-9:_-]*'
            '(?:\s+(?:[a-z:-]+=|[^<>=]*=\s*["''])[^<>]*|\s*/?)>)', ' ');
    END IF;
    RETURN body;
END $$;
