"""The Windows build under Wine. Not part of the default test run: see __main__.py."""
