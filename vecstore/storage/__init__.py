"""Reads and writes the private tables. No other Python names them."""
