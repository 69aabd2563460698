import subprocess
import sys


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
