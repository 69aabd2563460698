import importlib
import subprocess
import sys
from functools import cache

import pytest

from chameleon.runtime import kernels


def test_a_cached_kernel_follows_a_change_to_what_it_imports(tmp_path):
    (package := tmp_path / "user").mkdir()
    head = "from chameleon.runtime.kernels import kernel\n"
    (package / "outer.py").write_text(
        f"{head}from user.inner import inner\n@kernel\ndef outer(): return inner()"
    )
    script = (
        f"import sys; sys.path.append({str(tmp_path)!r}); from user.outer import outer;"
        "print(outer(), sum(outer.stats.cache_hits.values()))"
    )

    def run():
        return subprocess.check_output([sys.executable, "-B", "-c", script], text=True).split()

    (package / "inner.py").write_text(f"{head}@kernel\ndef inner(): return 1")
    assert [run(), run()] == [["1", "0"], ["1", "1"]]
    (package / "inner.py").write_text(f"{head}@kernel\ndef inner(): return 2")
    assert run() == ["2", "0"]


def test_a_kernel_may_import_from_a_package_whose_modules_import_it_back(tmp_path):
    (package := tmp_path / "user").mkdir()
    (package / "__init__.py").write_text("class Shared: pass\nfrom user import sibling")
    (package / "outer.py").write_text(
        "from chameleon.runtime.kernels import kernel\nfrom user import Shared\n"
        "@kernel\ndef outer(): pass"
    )
    script = (
        f"import sys; sys.path.append({str(tmp_path)!r}); from user.outer import outer;"
        "print(outer.__qualname__)"
    )

    def cache_name(sibling):
        (package / "sibling.py").write_text(f"from user import Shared\n{sibling}")
        return subprocess.check_output([sys.executable, "-B", "-c", script], text=True)

    assert cache_name("SIZE = 1") == cache_name("SIZE = 1") != cache_name("SIZE = 2")


@pytest.mark.parametrize(
    "constant", ["(1, (2.5, {}))", "np.arange({})", "np.float32({})", "'mode {}'", "np.int{}"]
)
@pytest.mark.parametrize("reading", ["from settings import VALUE", "import settings"])
def test_a_cached_kernel_follows_a_constant_from_another_file(
    constant, reading, tmp_path, monkeypatch
):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    value = "VALUE" if "VALUE" in reading else "settings.VALUE"
    (tmp_path / "reader.py").write_text(
        f"from chameleon.runtime.kernels import kernel\n{reading}\n"
        f"@kernel\ndef read(): return {value}"
    )

    def cache_name(number):
        source = f"import numpy as np\nVALUE = {constant.format(number)}"
        (tmp_path / "settings.py").write_text(source)
        for memo in "_digest", "_contents":  # as in a new process
            monkeypatch.setattr(kernels, memo, cache(getattr(kernels, memo).__wrapped__))
        name = importlib.import_module("reader").read.__qualname__
        del sys.modules["reader"], sys.modules["settings"]
        return name

    assert cache_name(16) == cache_name(16) != cache_name(32)
