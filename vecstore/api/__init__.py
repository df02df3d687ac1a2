"""The plain Python API. It calls the SQL functions, and imports neither SQLAlchemy nor numba."""
