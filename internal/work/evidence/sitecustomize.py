"""Makes editable installs lead to ulika's temporary copy of a checkout, and not back to the checkout itself."""

import os
import sys


def _to_copy(path: str) -> str:
    checkout = os.environ["ULIKA_CHECKOUT"] + os.sep
    real = os.path.realpath(path) + os.sep
    if not path or not real.startswith(checkout) or real.startswith(os.path.realpath(sys.prefix) + os.sep):
        return path
    return os.path.normpath(os.path.join(os.environ["ULIKA_COPY"], real[len(checkout):]))


def _redirect() -> None:
    sys.path[:] = map(_to_copy, sys.path)  # what .pth files and egg links added
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):  # the finders of setuptools
            module.MAPPING.update({package: _to_copy(path) for package, path in module.MAPPING.items()})
            for paths in getattr(module, "NAMESPACES", {}).values():
                paths[:] = map(_to_copy, paths)
    for finder in sys.meta_path:  # those of Hatch and PDM
        known = getattr(finder, "_redirections", {})
        known.update({package: _to_copy(path) for package, path in known.items()})


_redirect()
