"""Many small files, runs with little to do, and what a batch costs a cluster's client."""

import sys
from functools import partial

import pipeline
from benchmarks.projects import first_run, project
from benchmarks.timing import MILL, SEED, command_cost, cpu_seconds, report

FILES = 100_000
READ_LOOP = "import os\nfor entry in os.scandir('raw'):\n with open(entry.path, 'rb') as file: file.read()"
STAT_LOOP = "import os\nfor entry in os.scandir('raw'): os.stat(entry.path)"


def small_files() -> None:
    with project("names") as root:
        pipeline.generate("names", root / "all.txt", FILES + 1, SEED)
        *puzzles, spare, _ = (root / "all.txt").read_bytes().split(b"\n\n")
        (root / "raw/000000.txt").write_bytes(spare)
        start_up = first_run(root)
        for index, puzzle in enumerate(puzzles):
            (root / f"raw/{index:06d}.txt").write_bytes(puzzle + b"\n")
        python = command_cost(sys.executable, "-c", "")
        reading, listing = (command_cost(sys.executable, "-c", loop, cwd=root) for loop in (READ_LOOP, STAT_LOOP))
        report("run, one file", start_up)
        report("bare loop that reads 100,000 files", reading)
        ours = first_run(root)
        ratio = (ours.wall - start_up.wall) / (reading.wall - python.wall)
        report("run, 100,000 files", ours, f"{ratio:.2f} of the loop, start-up aside")
        report("bare loop that stats 100,000 files", listing)
        idle = command_cost(*MILL, "run", cwd=root)
        report("run, nothing to do", idle, f"{idle.wall / listing.wall:.2f} of the loop")
        (root / "raw/050000.txt").write_bytes(spare)
        report("run, one file changed", command_cost(*MILL, "run", cwd=root, repeat=1))
        report(
            "read_table, 100,000 answers",
            f"{cpu_seconds(partial(pipeline.read_table, 'names', 'answers', root / 'config.yaml')):.3f} s CPU",
        )
        report("read_runs", f"{cpu_seconds(partial(pipeline.read_runs, root / 'config.yaml')):.3f} s CPU")


def client_cost() -> None:
    """The scheduler and the workers are other processes, so the command's CPU time is the client's alone."""
    from distributed import LocalCluster

    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, project("names") as root:
        costs = []
        for count in (20_000, 3_000_000):
            pipeline.generate("names", root / "raw/a.txt", count, SEED, force=True)
            cost = first_run(root, "--scheduler", cluster.scheduler_address)
            costs.append((cost, pipeline.read_runs(root / "config.yaml").iloc[-1]["batches"]))
            report(f"run --scheduler, {count:,} puzzles", cost, f"{costs[-1][1]} batches")
        (small, few), (large, many) = costs
        client, worker = (large.cpu - small.cpu) / (many - few), first_run(root, repeat=1).cpu / many
        report("one batch", f"{client * 1e3:.1f} ms of the client", f"{worker * 1e3:.0f} ms of a worker")


def main() -> None:
    small_files()
    client_cost()


if __name__ == "__main__":
    main()
