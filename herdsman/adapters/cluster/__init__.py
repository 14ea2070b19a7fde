"""Workspaces on other machines, by way of Dask.

    On the hub                                   On a machine, inside a Dask worker
    fleet       finds and leases the machines    worker_lease    grants a lease, and runs the hub's jobs
    machine     one lease: jobs and slots        worker_slots    holds slots as Dask tasks
    wait_queue  who gets the next slot           worker_context  what a job is given, such as a `clone`
    workspace   `Workspace`, by remote calls     guard           ends a lease's processes
    scheduler   the only importer of Dask        identity        the machine's home and name

A job is a pickled async function, so both ends must run the same version of Herdsman, and `fleet` uses no worker that
does not. `RemoteWorkspace` sends jobs that call the local workspace's methods there. Whatever depends on the machine,
such as a harness's command, is sent as a `CommandFactory`. Commits travel through a Git remote.

Jobs, standard streams (`remote_process`), copied files (`file_transfer`) and MCP calls back to the hub (`tunnel`) are
all `channels` of numbered frames. Two repeated calls of Dask's `client.run` carry a machine's frames, one each way, and
a frame is sent again until it is acknowledged. A call for each read would need a connection each, and lose bytes when
one fails.

Invariants:

- No process is left behind. The hub's polls renew its lease, and the guard, a process beside the worker, ends every
  tree of that lease when it expires or the worker dies. The hub gives a machine up after the same `patience`. It keeps
  that time itself, and needs neither Dask's `worker-ttl` nor its `allowed-failures`.
- Nothing slow runs on a worker's event loop, not even an import, since leases are renewed there.
- A Dask task holds each slot, so that hubs can share a cluster. A slot is held while a process runs, and not while a
  worktree lasts, since worktrees wait for the person. The hub picks the machine, as a worktree ties its Lead to one.
"""
