"""Does --slurm give the bytes of a local sweep, on a real Slurm of one node on loopback?"""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest
from conftest import command, json_of

AXES = ["--vary", "tenants.batch.share=0%:100%:5%", "--vary=policy=mps,green"]
SEARCH_PATH = os.environ["PATH"] + ":/usr/sbin"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def output_of(*arguments):
    return subprocess.run(arguments, capture_output=True, text=True, timeout=60).stdout.strip()


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, output_of("squeue") + output_of("sinfo")
        time.sleep(0.1)


def wait_for_jobs():
    wait_for(lambda: not output_of("squeue", "--noheader"))


@pytest.fixture(scope="module", autouse=True)
def slurm():
    node, user = socket.gethostname().partition(".")[0], getpass.getuser()
    if not all(shutil.which(program, path=SEARCH_PATH) for program in ("munged", "slurmctld", "slurmd")):
        pytest.skip("slurm-wlm is not installed")
    if not socket.gethostbyname(socket.gethostname()).startswith("127."):
        pytest.skip("Slurm listens at the address of the host's name, which here is not on loopback")

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        address = socket.gethostbyname(socket.gethostname())
        (folder / "key").write_bytes(os.urandom(128))
        (folder / "key").chmod(0o600)
        (folder / "slurm.conf").write_text(f"""
ClusterName=test
SlurmctldHost={node}({address})
SlurmctldPort={free_port()}
SlurmdPort={free_port()}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket={folder}/munge
SlurmUser={user}
SlurmdUser={user}
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/pgid
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName={node} NodeAddr={address} CPUs=4
PartitionName=short Nodes=ALL Default=YES State=UP
""")
        stack.enter_context(pytest.MonkeyPatch.context()).setenv("SLURM_CONF", str(folder / "slurm.conf"))

        def start(program, *arguments):
            daemon = stack.enter_context(subprocess.Popen([shutil.which(program, path=SEARCH_PATH), *arguments]))
            stack.callback(daemon.terminate)
            return psutil.Process(daemon.pid)

        files = {"socket": "munge", "key-file": "key", "pid-file": "munge.pid", "seed-file": "seed"}
        start("munged", "--foreground", "--force", *(f"--{option}={folder / name}" for option, name in files.items()))
        wait_for((folder / "munge").exists)
        daemons = [start("slurmctld", "-D"), start("slurmd", "-D")]
        wait_for(lambda: output_of("sinfo", "--noheader", "--format=%T") == "idle")
        listening = {it.laddr.ip for daemon in daemons for it in daemon.net_connections() if it.status == "LISTEN"}
        assert listening == {address}
        yield


@pytest.mark.parametrize("program", ["roofshare", os.environ.get("ROOFSHARE_BUILD", "build") + "/roofshare"])
def test_the_array_and_the_merge_give_the_local_bytes(study, program):
    json_of("sweep", study, *AXES, "-o", "local.csv")
    name = "50%a $(touch hacked) 'x'.csv"
    submit = [program, "sweep", study, *AXES, "--slurm=3", "--sbatch=--partition=short", "-o", name]
    subprocess.run(submit, check=True, timeout=60)
    wait_for_jobs()
    assert Path(name).read_bytes() == Path("local.csv").read_bytes()
    assert {it.name for it in Path().iterdir()} == {"study", "local.csv", "local.csv.json", name, name + ".json"}
    assert "exists; give --force" in subprocess.run(submit, capture_output=True, text=True).stderr


def test_a_failed_task_cancels_the_merge_and_the_same_command_goes_on(study):
    json_of("sweep", study, *AXES, "-o", "local.csv")
    submit = ["sweep", study, *AXES, "--slurm=3", "-o", "far.csv"]
    jobs = json_of(*submit, "--sbatch=--hold")
    output_of("scancel", jobs["array_job"] + "_2")
    output_of("scontrol", "release", f"{jobs['array_job']},{jobs['merge_job']}")
    wait_for_jobs()
    assert not Path("far.csv").exists()
    assert sorted(it.name for it in Path(jobs["folder"]).glob("*.csv")) == ["1.csv", "3.csv"]
    json_of(*submit)
    wait_for_jobs()
    assert Path("far.csv").read_bytes() == Path("local.csv").read_bytes()


def test_a_job_that_slurm_refuses_leaves_no_file(study):
    done = command("sweep", study, *AXES, "--slurm=3", "--sbatch=--partition=none", "-o", "far.csv")
    assert done.returncode == 1
    assert "invalid partition" in done.stderr
    assert [it.name for it in Path().iterdir()] == ["study"]
