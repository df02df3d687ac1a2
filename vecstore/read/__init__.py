"""Files, streams and tables in; Arrow tables of dated documents out. Knows no database."""
