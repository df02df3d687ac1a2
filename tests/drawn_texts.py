"""Seeded text that crowds together all that the tokenizer has a rule for."""

import random

WORDS = [
    *"absIUSldLDtur",
    *["qu", "dell", "ph", "at", "the", "and", "Known", "GOVERN", "ment", "internationalisation", "www", "co"],
    *"éÉİığŞßΣσЖжſﬁＡｂ19²½ל",
    *["état", "e\u0301", "हिन्दी", "צה", "ים", "11", "1990"],
]
SIGNS = [
    *" " * 12,
    *"...''--/&@_,;:!?\"()[]\n\t",
    *"’ʼ‑\xad¬⸗=·״”\u200c\xa0™😀\u0301",
    *["-\n", "- \r\n ", "'s", "@ @ @", "://", ".com/"],
]
MARKUP = [
    "<",
    ">",
    "<p>",
    "</b>",
    '<a href="x y">',
    "<!-- a -->",
    "&amp;",
    "&eacute;",
    "&#39;",
    "&nbsp;",
    "&lt;",
    "&gt;",
    "&#x2F;",
    "&quot;",
]
UNSPACED = ["经济", "发展", "の", "น้ำ", "。"]


def texts(count, seed, parts=WORDS + SIGNS, longest=14):
    draw = random.Random(seed)
    return ["".join(draw.choices(parts, k=draw.randrange(longest))) for _ in range(count)]
