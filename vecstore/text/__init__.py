"""From text to sequences of terms. Knows no database."""
