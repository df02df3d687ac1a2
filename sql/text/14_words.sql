-- The twin of vecstore/text/words.py; tests hold the two together. It finds no words inside a run of an
-- unspaced script, and gives the run whole.
-- No pattern here looks back further than one character, which would cost Postgres the square of a text's length.

-- In the next three, `places` says where each character was written. It is NULL while none has moved.

-- A text less its padding, U+FFFF.
CREATE OR REPLACE FUNCTION vecstore._unpadded(INOUT body text, INOUT places integer[])
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF strpos(body, U&'\FFFF') > 0 THEN
        places := ARRAY(
            SELECT coalesce(places[place], place)
            FROM string_to_table(body, NULL) WITH ORDINALITY AS symbols(symbol, place) WHERE symbol <> U&'\FFFF');
        body := replace(body, U&'\FFFF', '');
    END IF;
END $$;

-- NFKC, for each character with its accents. A ligature's letters all have its place.
CREATE OR REPLACE FUNCTION vecstore._normalised(INOUT body text, INOUT places integer[])
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF octet_length(body) > length(body) AND body IS NOT NFKC NORMALIZED THEN
        SELECT string_agg(letter, '' ORDER BY ends, number), array_agg(coalesce(places[place], place) ORDER BY ends, number)
        INTO body, places
        FROM (
            -- NFKC would take the vowel "am" of Thai and Lao apart.
            SELECT CASE WHEN hit[1] ~ '^[\u0e33\u0eb3]' THEN hit[1] ELSE normalize(hit[1], NFKC) END AS normal,
                length(hit[1]) AS size, sum(length(hit[1])) OVER (ORDER BY ordinality) AS ends
            FROM regexp_matches(body, '.[\u0300-\u036f\u3099\u309a\uff9e\uff9f]*', 'g') WITH ORDINALITY AS matched(hit)
        ) AS clusters, string_to_table(normal, NULL) WITH ORDINALITY AS letters(letter, number),
        LATERAL (SELECT ends - greatest(size - number, 0) AS place) AS written;
    END IF;
END $$;

-- Version 2's steps, on NFC text whose markup is padded.
CREATE OR REPLACE FUNCTION vecstore._folded(body text, OUT folded text, OUT places integer[])
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    padding constant text := U&'\FFFF';
    after_letter constant text := '(?<=[[:alpha:]' || vecstore._marks() || '])';
    line_end constant text := '[ \t]*[\n\f\r][ \t\n\v\f\r]*';
BEGIN
    SELECT * INTO folded, places FROM vecstore._unpadded(body, NULL);
    IF folded ~ '[-=\u2010\u2011⸗][ \t]*[\n\f\r]|[\u00ad¬]' THEN
        folded := vecstore._overwritten(folded,
            after_letter || '[-=\u2010\u2011⸗]' || line_end
            || '(?=[[:alpha:]])(?![[:upper:]ʼ])(?!(?:and|und|oder|och)(?![[:alpha:]]))'
            || '|(?<=[[:upper:]])[-\u2010\u2011⸗]' || line_end || '(?=[[:upper:]]{2})'
            || '|' || after_letter || '[\u00ad¬][ \t\n\v\f\r]*(?=[[:alpha:]])', padding);
        folded := vecstore._overwritten(folded, '(?<=[-\u2010\u2011⸗])' || line_end || '(?=[[:upper:]0-9])', padding);
    END IF;
    folded := replace(folded, '`', '''');
    IF octet_length(folded) > length(folded) THEN
        folded := translate(folded, U&'’‘ʼ´\0092׳”״\2010\2011⸗™℠№℃℉¼½¾ꝛ\0364\0640\00AD\2060\FE0E\FE0F\FEFF',
            U&'''''''''''''""---        r\0308' || repeat(padding, 6));
        SELECT * INTO folded, places FROM vecstore._unpadded(folded, places);
        SELECT * INTO folded, places FROM vecstore._normalised(folded, places);
        IF folded ~ '[İıĞğŞş]' THEN
            SELECT string_agg(CASE WHEN matched THEN replace(part, 'I', 'ı') ELSE part END, '' ORDER BY place)
            INTO folded
            FROM vecstore._cut(folded, '[[:alpha:]]*(?:[İıĞğ]|I[Şş])[[:alpha:]]*');
        END IF;
    END IF;
    folded := lower(replace(folded, 'İ', 'i') COLLATE "und-x-icu");
    -- A small letter may take an accent that its capital could not.
    SELECT * INTO folded, places FROM vecstore._normalised(folded, places);
END $$;

-- Matches a word of folded text, with its clitics. Postgres takes the longest alternative.
CREATE OR REPLACE FUNCTION vecstore._word_pattern()
RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT '[' || vecstore._unspaced() || ']+'
        || '|(?<![@_])(?:@|[ur]/(?=[a-z0-9_]{3}))(?:_|' || inside || ')+(?:''s' || at_end || ')?'
        || '|(?:' || part || '|' || undotted || ')(?:(?:' || joiner || ')(?:' || part || '|(?<!'')' || undotted || '))*'
    FROM (SELECT '(?![' || vecstore._unspaced() || '])[[:alnum:]') AS letters(open_class),
    LATERAL (SELECT open_class || ']', '(?:' || open_class || vecstore._marks() || '])') AS classes(start, inside),
    LATERAL (SELECT '(?!' || inside || ')') AS ends(at_end),
    LATERAL (SELECT
        '(?:[[:lower:]]{1,2}\.){2,}'
        || '|[[:lower:]]{1,3}&[[:lower:]]{1,3}' || at_end
        || '|[0-9]{1,3}/[0-9]{1,3}' || at_end
        || '|' || start || inside || '*',
        '(?<!\.)(?:ph|[[:lower:]])(?:\.[[:lower:]])+(?!\.)' || at_end,
        '[-''\u200c\u200d]|(?<=l)·(?=l)|(?<=[א-ת])"(?=[א-ת](?:ים|ות|ית|י|ה)?' || at_end || ')'
    ) AS parts(part, undotted, joiner)
$$;

-- The words of folded text, and the places of their first and last characters.
CREATE OR REPLACE FUNCTION vecstore._folded_words(folded text)
RETURNS TABLE (first integer, last integer, word text)
LANGUAGE plpgsql IMMUTABLE ROWS 20 AS $$
DECLARE
    articles constant text := 'l|d|un|all|dall|dell|nell|sull|coll';
    elided constant text := '^(?:(?:' || articles || ')''(?=[0-9]|[[:alpha:]]{3})(?!you$)|(?:' || articles
        || '|[cjmnstv]|qu|jusqu|lorsqu|puisqu|quoiqu|quest|quell|quant|anch|com|cos|dov|senz|tutt|nessun|ciascun)'
        || '''(?=[aeiouhà-æè-ïò-öù-üœ]|y$))+';
    matched boolean;
    passed integer := 0;
BEGIN
    IF folded ~ '[/@]|www\.' THEN
        folded := vecstore._overwritten(folded, '(?<![a-z0-9])(?:[a-z]{2,10}://|www\.(?=[[:alnum:]])'
            '|[a-z0-9][a-z0-9.-]*\.[a-z]{2,3}/)(?:(?![' || vecstore._unspaced() || '])[!#-;=?-~[:alnum:]'
            || vecstore._marks() || '])+', ' ');
        folded := vecstore._overwritten(folded, '(?<![@a-z0-9._+-])[a-z0-9._+-]+@[a-z0-9-]+(?:\.[a-z0-9-]+)+', ' ');
        -- An @ after a word starts no handle, and a slash among more numbers joins nothing.
        folded := vecstore._overwritten(folded,
            '(?<![' || vecstore._unspaced() || '])(?<=[[:alnum:]' || vecstore._marks() || '])@+', ' ');
        SELECT string_agg(CASE WHEN cut.matched THEN replace(part, '/', ' ') ELSE part END, '' ORDER BY place)
        INTO folded
        FROM vecstore._cut(folded, '(?:/|[0-9][.,])[0-9]+(?:/[0-9]+)+|[0-9](?:/[0-9]+)+[/.,][0-9][0-9/]*') AS cut;
    END IF;
    FOR word, matched IN SELECT cut.part, cut.matched FROM vecstore._cut(folded, vecstore._word_pattern()) AS cut LOOP
        first := passed + 1;
        passed := passed + length(word);
        CONTINUE WHEN NOT matched;
        last := passed;
        IF word !~ '^[a-z]+$' THEN
            word := regexp_replace(word COLLATE "und-x-icu", elided, '');
            first := last + 1 - length(word);
            word := regexp_replace(word, '(?:''s)+$', '');
            last := first - 1 + length(word);
            word := normalize(replace(word, U&'i\0307', 'i'), NFC);
            word := replace(replace(word, U&'\0E4D\0E32', U&'\0E33'), U&'\0ECD\0EB2', U&'\0EB3');
            word := regexp_replace(word COLLATE "und-x-icu", '\.[[:lower:]](?=$|[-''\u200c\u200d])', '\&.', 'g');
            CONTINUE WHEN word COLLATE "und-x-icu" !~ '[[:alpha:]/]';
        END IF;
        RETURN NEXT;
    END LOOP;
END $$;

-- A text's words as its corpus reads them, before phrases are joined, and where each is written.
-- The text is NFC and, for version 2, without markup.
CREATE OR REPLACE FUNCTION vecstore._words(corpus vecstore._corpora, body text)
RETURNS TABLE (first integer, last integer, word text)
LANGUAGE plpgsql STABLE ROWS 20 AS $$
DECLARE
    run constant text :=
        '[[:alnum:]²³¹¼-¾\u2070-\u2079\u2080-\u2089\u2150-\u2189][^' || vecstore._separators() || ']*';
    folded text;
    places integer[];
BEGIN
    IF vecstore._reads_by_rules(corpus) THEN
        SELECT * INTO folded, places FROM vecstore._folded(body);
        RETURN QUERY
        SELECT coalesce(places[found.first], found.first), coalesce(places[found.last], found.last), found.word
        FROM vecstore._folded_words(folded) AS found;
        RETURN;
    END IF;
    RETURN QUERY
    SELECT starts, starts - 1 + length(written), CASE
        WHEN corpus.tokenizer = 'words' THEN vecstore._first_version_term(part) ELSE part END
    FROM (
        SELECT *, (sum(length(part)) OVER (ORDER BY place))::integer + 1 - length(part) AS starts,
            CASE WHEN corpus.tokenizer = 'words' THEN regexp_replace(part, '[''’][sS]$', '') ELSE part END AS written
        FROM vecstore._cut(replace(body, 'ʼ', CASE WHEN corpus.tokenizer = 'words' THEN '''' ELSE 'ʼ' END), CASE
            WHEN corpus.tokenizer = 'words' THEN run || '(?:[-''’\u2010\u2011\u00ad\u200c\u200d]' || run || ')*'
            ELSE '\S+' END)
    ) AS parts
    WHERE matched AND (corpus.tokenizer <> 'words' OR written COLLATE "und-x-icu" ~ '[[:alpha:]]');
END $$;
