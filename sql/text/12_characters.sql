-- Classes of characters that Postgres's patterns have no name for, each as the inside of a bracket expression.

-- Combining marks, up to U+FFFF. The ranges may take in letters and digits too.
CREATE OR REPLACE FUNCTION vecstore._marks()
RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT
        '\u0300-\u036f\u0483-\u0489\u0591-\u05bd\u05bf\u05c1-\u05c2\u05c4-\u05c5\u05c7\u0610-\u061a\u064b-\u065f'
        '\u0670\u06d6-\u06dc\u06df-\u06e8\u06ea-\u06ed\u0711-\u07f3\u07fd\u0816-\u082d\u0859-\u085b\u0898-\u08e1'
        '\u08e3-\u0963\u0981-\u09e3\u09fe-\u0a75\u0a81-\u0ae3\u0afa-\u0b63\u0b82-\u0bd7\u0c00-\u0c63\u0c81-\u0c83'
        '\u0cbc-\u0d4d\u0d57-\u0d63\u0d81-\u0df3\u0e31-\u0e3a\u0e47-\u0e4e\u0eb1-\u0ecd\u0f18-\u0f19\u0f35\u0f37'
        '\u0f39\u0f3e-\u0f84\u0f86-\u0fbc\u0fc6\u102b-\u103e\u1056-\u109d\u135d-\u135f\u1712-\u1734\u1752-\u17d3'
        '\u17dd\u180b-\u180d\u180f-\u193b\u1a17-\u1a1b\u1a55-\u1a7f\u1ab0-\u1b44\u1b6b-\u1b73\u1b80-\u1bf3'
        '\u1c24-\u1c37\u1cd0-\u1cd2\u1cd4-\u1dff\u20d0-\u20f0\u2cef-\u2cf1\u2d7f-\u2dff\u302a-\u302f\u3099-\u309a'
        '\ua66f-\ua672\ua674-\ua67d\ua69e-\ua6f1\ua802-\ua827\ua82c\ua880-\ua8c5\ua8e0-\ua8f1\ua8ff-\ua92d'
        '\ua947-\ua953\ua980-\ua9c0\ua9e5-\uaa4d\uaa7b-\uaac1\uaaeb-\uaaef\uaaf5-\uaaf6\uabe3-\uabea\uabec-\uabed'
        '\ufb1e\ufe00-\ufe0f\ufe20-\ufe2f'
$$;

-- The letters of Thai, Lao, Burmese, Khmer, Japanese and Chinese, which put no space between words.
CREATE OR REPLACE FUNCTION vecstore._unspaced()
RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT '\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u0edc-\u0edf\u1000-\u103f\u1780-\u17d3\u3005-\u3007'
        '\u3041-\u309f\u30a1-\u30fa\u30fc-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff'
$$;

-- Spaces, punctuation and the usual symbols.
CREATE OR REPLACE FUNCTION vecstore._separators()
RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT '[:space:][:punct:][:cntrl:]$+<=>^`|~\u00a0-\u00a9\u00ac-\u00b1\u00b4\u00b8\u00d7\u00f7'
        '\u02bc\u200b-\u200f\u20a0-\u20c0\u2122\u2190-\u245f\u2500-\u2775\u2794-\u2bff\ufeff\ufffd\U0001f300-\U0001faff'
$$;
