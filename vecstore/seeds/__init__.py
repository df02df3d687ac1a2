"""The fixed vectors that terms contribute as contexts. Knows no database."""
