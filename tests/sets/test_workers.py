"""Workers survive one another, and end with their command."""

import os
import signal
import subprocess
import sys
from dataclasses import replace
from functools import partial

import pytest

from handoff_lens import InputError
from handoff_lens.sets import example, workers
from handoff_lens.sets.audit import run_audit, start, why_it_failed
from handoff_lens.sets.workers import Workers
from tests.conftest import ROOT, skip_outside_ci
from tests.release.offered import CALL_LOG

# An audit whose worker says that it has begun, and then waits for ten minutes.
ENDLESS_AUDIT = """
import os, sys, time
from handoff_lens.cli import main
from handoff_lens.sets import audit

def examine(task):
    print(os.getpid(), flush=True)
    time.sleep(600)

audit.examine = examine
sys.exit(main(["audit", *sys.argv[1:], "--modes", "as-recorded", "--jobs", "1"]))
"""


def test_the_work_goes_on_after_a_worker_dies():
    tasks = {"dies": "__import__('os')._exit(9)", "raises": "1 / 0", "works": "6 * 7"}
    results = dict(Workers(jobs=1).run(eval, tasks.items()))
    assert "worker process died" in why_it_failed(results["dies"])
    assert (type(results["raises"]), results["works"]) == (ZeroDivisionError, 42)


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize(("name", "code"), [("SIGTERM", 143), ("SIGKILL", -9)])
def test_workers_end_with_the_command(tmp_path, name, code):
    command = [sys.executable, "-c", ENDLESS_AUDIT, CALL_LOG, "--csv", tmp_path / "out.csv"]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True) as audit:
        worker = int(audit.stderr.readline())
        audit.send_signal(getattr(signal, name))
        try:
            # The worker holds this pipe too, so it closes only when both have ended.
            printed = audit.communicate(timeout=60)[1]
        except subprocess.TimeoutExpired:
            os.kill(worker, signal.SIGKILL)
            raise
    assert (audit.returncode, list(tmp_path.iterdir())) == (code, [])
    assert printed == "" or name == "SIGKILL"


@pytest.fixture
def local_cluster():
    try:
        from distributed import LocalCluster
    except ImportError:
        skip_outside_ci("dask is not installed")
    return partial(
        LocalCluster,
        n_workers=1,
        threads_per_worker=1,
        host="127.0.0.1",
        protocol="tcp://",
        dashboard_address=None,
        worker_dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )


def audited(workers, size, modes, progress=lambda audit: None):
    listed, plan = example.conversations(), example.plan()
    audit = start(listed, replace(plan, modes=plan.modes[modes]), range(size))
    return run_audit(audit, listed, range(size), workers, progress)


def test_a_cluster_replays_as_this_process_does(local_cluster):
    with local_cluster(processes=False) as cluster:
        remote = audited(Workers(scheduler=cluster.scheduler_address), 3, slice(2, 3))
    assert len(remote.examined) == 3
    assert remote.examined == audited(Workers(), 3, slice(2, 3)).examined


def test_work_that_a_restart_cancels_is_sent_again(local_cluster, tmp_path):
    # Every task but the first lasts until the cluster has restarted.
    restarted = tmp_path / "restarted"
    waiting = f"import os, time\nwhile not os.path.exists({str(restarted)!r}): time.sleep(0.01)"
    tasks = enumerate(["pass", waiting, waiting, waiting])
    with local_cluster(threads_per_worker=2) as cluster, cluster.get_client() as client:
        results = Workers(scheduler=cluster.scheduler_address).run(exec, tasks)
        first = next(results)
        client.restart()
        restarted.touch()
        assert dict([first, *results]) == dict.fromkeys(range(4))


@pytest.mark.parametrize("lost", ["scheduler", "workers"])
def test_a_cluster_that_does_not_come_back_is_reported(local_cluster, monkeypatch, lost):
    def stop_after_the_first(audit):
        if audit.done == 1:
            monkeypatch.setattr(workers, "_WORKER_WAIT_SECONDS", 0.2)
            cluster.close() if lost == "scheduler" else cluster.scale(0)

    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 2)
    with local_cluster(processes=False) as cluster:
        remote = Workers(scheduler=cluster.scheduler_address)
        with pytest.raises(InputError, match="the cluster stopped, and did not come back"):
            audited(remote, 72, slice(1), stop_after_the_first)
