"""Threads, worker processes and Ctrl-C never change an answer."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest

import viewfold as vf
from catalogue import CATALOGUE, bits, bodies, fingerprint, sheets

# Large enough that the work is shared out.
JOBS = [(name, 1500 if "map" in name else 12_000) for name in CATALOGUE]
expected = cache(fingerprint)


@pytest.fixture(autouse=True)
def _three_threads():
    vf.set_num_threads(3)
    yield
    vf.set_num_threads(0)


@pytest.mark.parametrize("job", JOBS, ids=lambda job: job[0])
@pytest.mark.parametrize("threads", [1, 2, 7])
def test_any_number_of_threads_gives_the_same_bits(job, threads):
    with_three = expected(*job)
    vf.set_num_threads(threads)
    assert fingerprint(*job) == with_three


def test_python_threads_may_fit_at_once():
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda job: fingerprint(*job), JOBS * 2))
    assert found == [expected(*job) for job in JOBS * 2]


@pytest.mark.parametrize("name", CATALOGUE)
def test_python_threads_may_share_a_fresh_result(name):
    fit, use = CATALOGUE[name]
    shared, start = fit(400), threading.Barrier(6)

    def use_at_once(_):
        start.wait()
        return bits(use(shared, 400))

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(use_at_once, range(6))) == [expected(name, 400)[1:]] * 6


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_worker_processes_give_the_same_bits(method):
    in_parent = [expected(*job) for job in JOBS]
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.starmap_async(fingerprint, JOBS).get(timeout=300) == in_parent


def count_threads_after_a_fit():
    vf.gpa(bodies(12_000))
    return len(os.listdir("/proc/self/task"))


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads through /proc")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_child_forked_while_the_pool_is_busy_builds_its_own():
    with ThreadPoolExecutor(1) as background:
        busy = background.submit(vf.gpa, bodies(200_000, gaps=True))
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert pool.apply_async(count_threads_after_a_fit).get(timeout=300) == 3
    assert busy.result().converged


def noise(*shape):
    return np.random.default_rng(0).standard_normal(shape, np.float32)


# Each would run for a minute or more.
LONG_CALLS = {
    "learn_map": lambda: (vf.learn_map, noise(300_000, 48), *sheets(240)[1:]),
    "constrained_map": lambda: (
        lambda *data: vf.constrained_map(*data, dim=2, distance="geodesic"),
        noise(300_000, 48),
        *sheets(240)[1:],
    ),
    "foscttm": lambda: (vf.metrics.foscttm, noise(500_000, 16), noise(500_000, 16)[::-1].copy()),
}


@pytest.mark.parametrize("name", LONG_CALLS)
def test_ctrl_c_stops_a_long_call_and_later_calls_are_right(name):
    call, *arguments = LONG_CALLS[name]()
    before, finished = expected(*JOBS[-1]), []
    # Python would raise the error after an uninterrupted call too, but only once extend is done.
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        finished.extend(map(call, *zip(arguments)))
    assert finished == []
    assert fingerprint(*JOBS[-1]) == before


def run_python(code, **environment):
    command = [sys.executable, "-c", f"import os, viewfold as vf; {code}"]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


def test_the_default_follows_omp_num_threads():
    assert run_python("print(vf.get_num_threads())", OMP_NUM_THREADS="1,4").stdout == "1\n"


@pytest.mark.skipif(sys.platform != "linux", reason="affinity is Linux's")
def test_the_default_follows_the_affinity():
    pin = "os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])"
    assert run_python(f"{pin}; print(vf.get_num_threads())", OMP_NUM_THREADS="8").stdout == "1\n"


@pytest.mark.parametrize("count", [-1, 1025])
def test_an_impossible_number_of_threads_is_refused(count):
    with pytest.raises(ValueError, match=f"count must be 1 to 1024.*{count}"):
        vf.set_num_threads(count)


def test_the_instruction_set_can_be_capped_but_not_misspelt():
    code = "print(vf.instruction_set())"
    assert run_python(code, VIEWFOLD_ISA="baseline").stdout == "baseline\n"
    assert "VIEWFOLD_ISA must be one of" in run_python(code, VIEWFOLD_ISA="avx").stderr
