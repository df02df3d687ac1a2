"""From tokens and seeds to integer sums. Pure functions, which know no database."""
