-- Finds a use of a term in a stored text, which is as it was given.
-- Uses are counted in units, which SQL can find without the corpus's phrases or a dictionary: a phrase is its
-- words, and a word of an unspaced script is its characters.

CREATE OR REPLACE FUNCTION vecstore._units(corpus vecstore._corpora, term text)
RETURNS text[]
LANGUAGE sql STABLE AS $$
    SELECT string_to_array(btrim(regexp_replace(CASE
        WHEN vecstore._reads_by_rules(corpus)
            THEN regexp_replace(words, '[' || vecstore._unspaced() || ']', ' \& ', 'g')
        ELSE words END, '  +', ' ', 'g')), ' ')
    FROM (SELECT CASE WHEN (corpus).phrases THEN replace(term, '_', ' ') ELSE term END) AS parted(words)
$$;

-- Whether a term's units may also be found among those of other terms.
CREATE OR REPLACE FUNCTION vecstore._hides_in_terms(corpus vecstore._corpora, term text)
RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT (corpus).phrases OR (vecstore._reads_by_rules(corpus) AND term ~ ('[' || vecstore._unspaced() || ']'))
$$;

-- The number by which `_passages` knows a use, given the tokens before it.
CREATE OR REPLACE FUNCTION vecstore._ordinal(corpus vecstore._corpora, earlier_terms text[], term text)
RETURNS integer
LANGUAGE plpgsql STABLE AS $$
DECLARE
    wanted constant text[] := vecstore._units(corpus, term);
    units constant text[] := vecstore._units(corpus, array_to_string(array_remove(earlier_terms, '') || term, ' '));
BEGIN
    RETURN (
        SELECT count(*) FROM unnest(array_positions(units, wanted[1])) AS place
        WHERE units[place:place + cardinality(wanted) - 1] = wanted);
END $$;

-- The units of a stretch of text, and where each is written. A word that changed its length is one place.
CREATE OR REPLACE FUNCTION vecstore._written_units(corpus vecstore._corpora, body text)
RETURNS TABLE (first integer, last integer, unit text)
LANGUAGE plpgsql STABLE ROWS 20 AS $$
DECLARE
    found record;
    units text[];
BEGIN
    FOR found IN SELECT * FROM vecstore._words(corpus, body) LOOP
        first := found.first;
        last := found.last;
        IF strpos(found.word, '_') = 0 AND octet_length(found.word) = length(found.word) THEN
            unit := found.word;
            RETURN NEXT;
            CONTINUE;
        END IF;
        units := vecstore._units(corpus, found.word);
        FOR place IN 1..cardinality(units) LOOP
            unit := units[place];
            IF cardinality(units) = found.last - found.first + 1 THEN
                first := found.first + place - 1;
                last := first;
            END IF;
            RETURN NEXT;
        END LOOP;
    END LOOP;
END $$;

-- A text less all that may differ between a term and how it is written. A quick search of it rules most text out.
CREATE OR REPLACE FUNCTION vecstore._skeleton(body text)
RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN octet_length(body) = length(body)
        THEN translate(lower(body COLLATE "C"), E' \n-=\r\t\f\x0b', '') COLLATE "C"
        ELSE regexp_replace(
            translate(lower(normalize(body, NFKD) COLLATE "und-x-icu"), 'ıςꝛ', 'iσr'),
            '[-=\s\u0300-\u036f\u2010⸗¬\u00ad\u0640\u2060\ufe0e\ufe0f\ufeff\uffff]+', '', 'g') COLLATE "C" END
$$;

-- What the skeleton of any text that uses a term must hold.
CREATE OR REPLACE FUNCTION vecstore._clue(term text)
RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT run FROM regexp_split_to_table(vecstore._skeleton(term), '[''"._]') AS run ORDER BY length(run) DESC LIMIT 1
$$;

-- A use, marked, with the whole words around it on one line.
CREATE OR REPLACE FUNCTION vecstore._passage(leading_text text, written text, trailing_text text, marks text[])
RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT btrim(regexp_replace(concat(
        CASE WHEN length(leading_text) > 100
            THEN '...' || regexp_replace(right(leading_text, 100), '^\S*\s', '') ELSE leading_text END,
        marks[1], written, marks[2],
        CASE WHEN length(trailing_text) > 100
            THEN regexp_replace(left(trailing_text, 100), '\s\S*$', '') || '...' ELSE trailing_text END
    ) COLLATE "und-x-icu", '\s+', ' ', 'g')) COLLATE "default"
$$;

-- So many characters of UTF-8, after `skipped` bytes. `substr` of text would count from its start each time.
CREATE OR REPLACE FUNCTION vecstore._characters(bytes bytea, skipped integer, count integer)
RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    ends integer := least(skipped + 4 * count, length(bytes));
BEGIN
    WHILE ends < length(bytes) AND get_byte(bytes, ends) & 192 = 128 LOOP
        ends := ends + 1;
    END LOOP;
    RETURN left(convert_from(substr(bytes, skipped + 1, ends - skipped), 'UTF8'), count);
END $$;

-- The next few hundred characters, up to a place that no word reaches across.
CREATE OR REPLACE FUNCTION vecstore._stretch_of_text(bytes bytea, skipped integer)
RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    size integer;
    stretch text;
    back integer;
BEGIN
    FOREACH size IN ARRAY ARRAY[300, 3000] LOOP
        stretch := vecstore._characters(bytes, skipped, size);
        EXIT WHEN skipped + octet_length(stretch) = length(bytes);
        back := regexp_instr(reverse(stretch) COLLATE "C", '\s[^-=\s\u00ad\u2010\u2011¬⸗]|[。，]');
        IF back > 0 THEN
            RETURN left(stretch, size + 1 - back);
        END IF;
    END LOOP;
    RETURN stretch;
END $$;

-- The passages of some uses of `terms[1]`, each marked up to the last of the `terms`.
CREATE OR REPLACE FUNCTION vecstore._passages(
    corpus vecstore._corpora, body text, terms text[], ordinals integer[], marks text[])
RETURNS TABLE (ordinal integer, passage text)
LANGUAGE plpgsql STABLE ROWS 1 AS $$
DECLARE
    wanted constant text[] := vecstore._units(corpus, terms[1]);
    whole constant text[] := vecstore._units(corpus, array_to_string(terms, ' '));
    clue constant text := vecstore._clue(wanted[1]);
    asked constant integer[] := ARRAY(SELECT DISTINCT each FROM unnest(ordinals) AS each ORDER BY 1);
    -- The text as it is shown and as it is read, which agree in every character's place.
    composed constant text := CASE WHEN body IS NFC NORMALIZED THEN body ELSE normalize(body, NFC) END;
    shown constant bytea := convert_to(composed, 'UTF8');
    read constant bytea := convert_to(
        CASE WHEN vecstore._reads_by_rules(corpus) THEN vecstore._without_markup(composed) ELSE composed END, 'UTF8');
    shown_done integer := 0;
    read_done integer := 0;
    answered integer := 0;
    previous text := '';
    stretch text;
    written text;
    ahead text;
    firsts integer[];
    lasts integer[];
    units text[];
    starts integer;
    ends integer;
    leading_text text;
BEGIN
    ordinal := 0;
    WHILE read_done < length(read) AND answered < cardinality(asked) LOOP
        stretch := vecstore._stretch_of_text(read, read_done);
        read_done := read_done + octet_length(stretch);
        IF strpos(vecstore._skeleton(stretch), clue) > 0 THEN
            ahead := CASE WHEN cardinality(whole) > 1 THEN vecstore._stretch_of_text(read, read_done) ELSE '' END;
            SELECT array_agg(first), array_agg(last), array_agg(unit) INTO firsts, lasts, units
            FROM vecstore._written_units(corpus, stretch || ahead);
            written := vecstore._characters(shown, shown_done, length(stretch || ahead) + 101);
            FOREACH starts IN ARRAY coalesce(array_positions(units, wanted[1]), '{}') LOOP
                EXIT WHEN firsts[starts] > length(stretch);
                CONTINUE WHEN units[starts:starts + cardinality(wanted) - 1] <> wanted;
                ordinal := ordinal + 1;
                CONTINUE WHEN ordinal IS DISTINCT FROM asked[answered + 1];
                answered := answered + 1;
                -- Stop words may lie between the terms.
                ends := starts;
                FOR place IN 2..cardinality(whole) LOOP
                    ends := coalesce(array_position(units, whole[place], ends + 1), ends);
                END LOOP;
                leading_text := left(written, firsts[starts] - 1);
                -- An entity is read at its last character.
                IF substr(written, firsts[starts], 1) = ';' AND vecstore._reads_by_rules(corpus) THEN
                    leading_text := regexp_replace(leading_text, '&[^&]*$', '');
                END IF;
                passage := vecstore._passage(
                    previous || leading_text, substr(left(written, lasts[ends]), length(leading_text) + 1),
                    substr(written, lasts[ends] + 1), marks);
                RETURN NEXT;
            END LOOP;
        END IF;
        written := vecstore._characters(shown, shown_done, length(stretch));
        shown_done := shown_done + octet_length(written);
        previous := right(previous || written, 101);
    END LOOP;
END $$;
