"""Threads, processes and clusters give the same results, and never oversubscribe."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import pytest
from distributed import Client, LocalCluster, get_task_stream
from threadpoolctl import threadpool_info, threadpool_limits

import pystructsvm as ssvm
from pystructsvm._parallel import parallel_map, thread_budget, threads


@pytest.fixture(scope="module")
def client():
    local = {"host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as pool, Client(pool) as client:
        yield client


def blas_threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


JOBS = {
    "grid": lambda data: ssvm.svm("centre ~ u + v", data).tuning,
    "groups": lambda data: ssvm.svm_by_group("amount ~ u + v | arm", data).decision_function(),
    "folds": lambda data: (
        ssvm.cross_validate(ssvm.svm_mtl("label ~ u | arm", data)).decision_values
    ),
    "bootstrap": lambda data: (
        ssvm.selection_frequency("label ~ u + v + scan", data, replicates=4).replicates
    ),
}


@pytest.mark.parametrize("name", JOBS)
def test_a_cluster_changes_nothing(client, trial, name):
    with get_task_stream(client) as stream, joblib.parallel_config("dask"):
        remote = JOBS[name](trial)
    assert stream.data
    assert remote.equals(JOBS[name](trial))


def test_the_pairs_of_one_fit_stay_at_home(client, iris):
    many = iris.sample(600, replace=True, random_state=0)
    with get_task_stream(client) as stream, joblib.parallel_config("dask"):
        ssvm.svm("species ~ .", many, C=1, kernel=ssvm.Linear())
    assert not stream.data


def test_a_task_on_a_worker_spreads_no_further(client):
    def outer(_):
        def where(_):
            return os.getpid(), threading.get_ident(), threads()

        return {where(0), *parallel_map(where, range(3), portable=True)}

    with joblib.parallel_config("dask"):
        places = parallel_map(outer, range(4), portable=True)
    for ((process, _, budget),) in places:
        assert process != os.getpid()
        assert budget == 1


def test_the_backends_n_jobs_is_kept():
    with joblib.parallel_config("loky", n_jobs=1):
        assert parallel_map(lambda _: os.getpid(), range(2), portable=True) == [os.getpid()] * 2


@pytest.mark.parametrize(("budget", "outer"), [(1, 3), (4, 2), (5, 2), (4, 9)])
def test_nested_tasks_share_one_budget(budget, outer):
    def leaf(_):
        return threading.get_ident(), threads(), blas_threads()

    def middle(_):
        leaves = parallel_map(leaf, range(3))
        assert all(blas == {1} for *_, blas in leaves)
        return threading.get_ident(), sum({thread: share for thread, share, _ in leaves}.values())

    with thread_budget(budget):
        assert sum(dict(parallel_map(middle, range(outer))).values()) <= budget


def test_overlapping_jobs_give_blas_its_threads_back():
    first_in, second_in, first_out = (threading.Event() for _ in range(3))

    def first():
        parallel_map(lambda _: (first_in.set(), second_in.wait(30)), range(2))
        first_out.set()

    def second():
        first_in.wait(30)
        parallel_map(lambda _: (second_in.set(), first_out.wait(30)), range(2))

    with threadpool_limits(2, "blas"), ThreadPoolExecutor(2) as pool:
        before = blas_threads()  # cvxpy's solvers may have loaded a BLAS with no threads
        for future in [pool.submit(first), pool.submit(second)]:
            future.result()
        assert blas_threads() == before >= {2}
