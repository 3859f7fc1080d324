"""The translator that users call, on top of any backend."""
