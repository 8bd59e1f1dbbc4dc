"""A real one-node Slurm in a network namespace of its own, which nothing outside can reach."""

import os
import shlex
import shutil
import socket
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from lab.system import LabError

Found = TypeVar("Found")

SETTINGS = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
SlurmUser=root
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1
ReturnToService=2
NodeName=n1 NodeHostname={host} NodeAddr=127.0.0.1 CPUs=4 State=UNKNOWN
PartitionName=main Nodes=n1 Default=YES State=UP
"""
START = """
set -e
ip link set lo up
ip address add 127.0.0.2/8 dev lo
munged -F --force --key-file=munge.key --socket="$PWD/munge.socket" --pid-file=munge.pid --seed-file=munge.seed &
until [ -S munge.socket ]; do sleep 0.1; done
slurmctld -D &
slurmd -D -N n1 &
trap 'kill $(jobs -p); wait' EXIT
touch started
read -r _
"""


def wait_for(condition: Callable[[], Found], seconds: float = 60) -> Found:
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise LabError(f"waited {seconds} s in vain")
        time.sleep(0.1)
    return found


def can_start() -> bool:
    tools = all(map(shutil.which, ("munged", "slurmctld", "slurmd", "srun", "ip")))
    return tools and os.geteuid() == 0 and subprocess.run(["unshare", "-n", "true"]).returncode == 0


class SlurmCluster:
    def __init__(self, folder: Path) -> None:
        (folder / "slurm.conf").write_text(SETTINGS.format(host=socket.gethostname().split(".")[0], folder=folder))
        (folder / "munge.key").write_bytes(os.urandom(128))
        (folder / "munge.key").chmod(0o600)
        self.env = {"SLURM_CONF": str(folder / "slurm.conf"), "PATH": f"{folder}/bin:{os.environ['PATH']}"}
        with (folder / "log").open("w") as log:
            self.daemons = subprocess.Popen(
                ["unshare", "-n", "bash", "-c", START],
                cwd=folder,
                env={**os.environ, **self.env},
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
            )
        (folder / "bin").mkdir()
        for name in ("srun", "sinfo", "squeue", "scancel"):
            enter = ["nsenter", f"--net=/proc/{self.daemons.pid}/ns/net", str(shutil.which(name))]
            (folder / "bin" / name).write_text(f'#!/bin/sh\nexec {shlex.join(enter)} "$@"\n')
            (folder / "bin" / name).chmod(0o755)
        wait_for((folder / "started").exists)
        wait_for(lambda: self("sinfo", "--noheader", "--format=%t") == ["idle"])

    def __call__(self, *command: str) -> list[str]:
        return subprocess.run(command, env={**os.environ, **self.env}, capture_output=True, text=True).stdout.split()

    def jobs(self) -> list[str]:
        return self("squeue", "--noheader", "--format=%i")

    def stop(self) -> None:
        self.daemons.communicate(timeout=60)
