"""The plain API for asyncio. Each call runs the blocking code in a thread, so nothing is written twice."""
