"""When a kernel runs as plain Python, and that its results are the same when it is stopped and compiled."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest

from pipeline.compiled import cache, interpreter
from pipeline.compiled.jit import helper, kernel

pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="the interpreter is off")


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_folders", lambda: [tmp_path])
    monkeypatch.setattr(cache, "writable_folder", lambda: tmp_path)
    monkeypatch.setattr(interpreter, "_disabled", threading.Event())


@helper
def add_twice(totals, index, step):
    totals[index] += step + step


def count(totals, index, steps, times):
    for _ in range(times):
        add_twice(totals, index, steps[0])


def count_with_no_calls(totals, index, steps, times):
    while times:
        totals[index] += steps[0] + steps[0]
        times -= 1


looping_helper = helper(count_with_no_calls)


def count_in_a_helper(totals, index, steps, times):
    looping_helper(totals, index, steps, times)


def total_of(counter, times, step=3):
    totals = np.zeros(1, np.int64)
    counter(totals, 0, np.array([step], np.int8), times)
    return totals[0]


@pytest.mark.parametrize("function", [count, count_with_no_calls, count_in_a_helper])
@pytest.mark.parametrize(
    ("step", "times", "compiled"),
    [(3, 10, False), (3, 10**8, True), (100, 10, True)],
    ids=["quick", "slow", "overflow"],
)
def test_a_call_is_interpreted_unless_that_is_slow_or_inexact(function, step, times, compiled):
    counter = kernel(function)
    assert total_of(counter, times, step) == 2 * step * times
    assert bool(counter.signatures) == compiled


def test_a_long_loop_is_stopped_before_it_uses_the_allowance(monkeypatch):
    meters, meter = [], interpreter._Meter
    monkeypatch.setattr(interpreter, "_Meter", lambda *args, **more: meters.append(meter(*args, **more)) or meters[-1])
    total_of(kernel(count), 10**6)
    assert 0 < meters[0].spent < meters[0].allowance / 20


def test_the_trace_function_of_a_debugger_is_left_alone():
    counter, earlier, called = kernel(count), sys.gettrace(), []
    sys.settrace(lambda frame, *_: called.append(frame.f_code.co_name))
    try:
        assert total_of(counter, 10) == 60
    finally:
        sys.settrace(earlier)
    assert (called.count("add_twice"), counter.signatures) == (10, [])


def test_ctrl_c_leaves_the_arrays_as_they_were(monkeypatch):
    def add_and_interrupt(totals, index, step):
        totals[index] += 1
        raise KeyboardInterrupt

    monkeypatch.setitem(globals(), "add_twice", add_and_interrupt)
    totals = np.zeros(1, np.int64)
    with pytest.raises(KeyboardInterrupt):
        kernel(count)(totals, 0, np.ones(1, np.int8), 5)
    assert totals[0] == 0


def test_a_job_that_is_run_again_and_again_gets_compiled_and_stays_so():
    compiled = []
    for _ in range(30):
        counter = kernel(count)  # as in a new process
        assert total_of(counter, 1000) == 6000
        compiled.append(bool(counter.signatures))
    assert compiled == sorted(compiled)
    assert (compiled[0], compiled[-1]) == (False, True)


def test_threads_that_share_an_array_lose_no_result():
    counter, totals, times = kernel(count_with_no_calls), np.zeros(8, np.int64), [100, 10**6] * 4
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda i: counter(totals, i, np.ones(1, np.int8), times[i]), range(8)))
    finally:
        sys.setswitchinterval(interval)
    assert totals.tolist() == [2 * each for each in times]
