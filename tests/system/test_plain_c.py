import ctypes
import random
import subprocess
import sysconfig

import pytest

from samples import ROOT

SOURCE = """
#include <Python.h>
#include "bits.h"
int count(uint64_t set) { return mill_count(set); }
int lowest(uint64_t set) { return mill_lowest(set); }
int nth(uint64_t set, int n) { return mill_nth(set, n, 0); }
"""


@pytest.mark.needs("gcc")
def test_the_c_for_compilers_without_builtins_counts_and_finds_bits(tmp_path):
    library = tmp_path / "plain.so"
    folders = [f"-I{sysconfig.get_path('include')}", f"-I{ROOT / 'engine' / 'mill_engine'}"]
    command = ["gcc", "-shared", "-fPIC", "-DMILL_PLAIN_C", *folders, "-xc", "-", "-o", library]
    subprocess.run(command, input=SOURCE.encode(), check=True)
    plain = ctypes.CDLL(library)
    rng = random.Random(1)
    singles = [1 << at for at in range(64)]
    for points in (*singles, 2**64 - 1, *(rng.getrandbits(64) for _ in range(200))):
        members = [at for at in range(64) if points >> at & 1]
        word = ctypes.c_uint64(points)
        assert (plain.count(word), plain.lowest(word)) == (len(members), members[0])
        assert [plain.nth(word, n) for n in range(len(members))] == members
