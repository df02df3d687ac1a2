"""Word meaning over time, inside Postgres."""
