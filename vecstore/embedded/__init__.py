"""The local Postgres server that vecstore runs when it is given no URL."""
