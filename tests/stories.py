"""A small generated corpus with known senses, changes and arrivals."""

import random

TOPICS = {
    "weather": ["rain", "wind", "cloud", "flood", "thunder", "storm", "frost", "hail"],
    "money": ["loan", "price", "market", "profit", "trade", "stock", "debt", "tax"],
    "jungle": ["river", "forest", "jaguar", "canoe", "parrot", "vine", "swamp", "tribe"],
}
YEARS = range(1990, 2002)
CHANGE = 1996


def documents(per_year=30):
    """In 1996 `amazon` leaves the jungle for money, and the storm `andrew` gives way to `katrina`."""
    chance = random.Random(7)
    made = []
    for year in YEARS:
        for number in range(per_year):
            topic = list(TOPICS)[number % 3]
            words = chance.choices(TOPICS[topic] * 2 + ["the", "of", "and"] * 2, k=24)
            if topic == ("jungle" if year < CHANGE else "money"):
                words.insert(chance.randrange(24), "Amazon")
            if topic == "weather":
                words.insert(chance.randrange(24), "Andrew" if year < CHANGE else "Katrina")
            if year in (1990, 1992) and number == 0:
                words.insert(5, "comet")
            text = " ".join(words) + (". The Supreme Court's ruling stands." if number % 5 == 0 else ".")
            made.append(
                {"id": f"{year}-{number}", "date": year, "facet": ("UK", "US")[number % 2], "text": text}
            )
    return made
