"""Handraise beside its peer, and on large inputs. `uv run python -m benchmarks --help`"""
