"""Keeps the stdio server from loading the parts of the MCP SDK that it never uses: a third of its start and memory.

Nothing is left out for good. Whatever is asked for later is loaded then.
"""

import importlib.util
import sys
from typing import Any


def prepare() -> None:
    """Put off the SDK's unused imports and models. Call it before the SDK is imported."""
    import pydantic

    # The SDK has hundreds of models, and a connection uses a dozen.
    pydantic.BaseModel.model_config["defer_build"] = True
    # These two packages import the whole client and the high-level server, only to export their names.
    for package in ("mcp", "mcp.server"):
        _put_off(package)


def _put_off(name: str) -> None:
    """Put off a package's import.

    Its submodules can be imported; its __init__ runs when one of its own names is first needed.
    """
    spec = importlib.util.find_spec(name)
    assert spec
    package = sys.modules[name] = importlib.util.module_from_spec(spec)

    def load(attribute: str) -> Any:
        assert spec.loader
        del package.__getattr__
        spec.loader.exec_module(package)
        return getattr(package, attribute)

    package.__getattr__ = load  # type: ignore[method-assign]
    parent, _dot, child = name.rpartition(".")
    if parent:
        setattr(sys.modules[parent], child, package)
