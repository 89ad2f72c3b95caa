"""All that differs between operating systems. Nothing outside this package asks which one runs.

`posix/` serves Linux and macOS, whose own parts are `linux.py` and `macos.py`; `windows/` has files
of the same names. Every bot's start imports this package, so it imports little.
"""

import sys

from arena.system.process_tree import PIPE_BYTES, Launch, ProcessEnd, Times

if sys.platform == "win32":
    from arena.system.windows import files, guardian, machine, processes, terminal
else:
    from arena.system.posix import files, guardian, machine, processes, terminal

__all__ = ["PIPE_BYTES", "Launch", "ProcessEnd", "Times"]

# Files
open_file = files.open_file
read_at = files.read_at
lock = files.lock
folder_turn = files.folder_turn
sync_folder = files.sync_folder
name_fault = files.name_fault
open_files_limit = files.open_files_limit

# Commands, as people type them
split_command = files.split_command
join_command = files.join_command
is_executable = files.is_executable
find_program = files.find_program

# The machine
MAX_WORKERS = machine.MAX_WORKERS
WEAKER_GUARDS = machine.WEAKER_GUARDS
NO_SANDBOX = machine.NO_SANDBOX
usable_cores = machine.usable_cores
usable_memory = machine.usable_memory
own_core = machine.own_core
thread_clock = machine.thread_clock

# What some processes use
times = machine.times
exceeds = machine.exceeds
held_bytes = machine.held_bytes
nameless_bytes = machine.nameless_bytes
has_busy_thread = machine.has_busy_thread
is_asleep = machine.is_asleep

# A bot's processes, from outside and from inside
CHILD_ENVIRONMENT = guardian.CHILD_ENVIRONMENT
ProcessTree = processes.ProcessTree
read_pipe = processes.read
write_pipe = processes.write
widen = processes.widen
become_bot = guardian.become_bot
prepare_host = guardian.prepare_host
after_fork = guardian.after_fork

# A worker's process, from outside and from inside
starting_worker = guardian.starting_worker
WorkerGuard = guardian.WorkerGuard
become_worker = guardian.become_worker

# The terminal
ENDING_SIGNALS = terminal.ENDING_SIGNALS
prepare_terminal = terminal.prepare_terminal
is_terminal = terminal.is_terminal
is_broken_pipe = terminal.is_broken_pipe
raw_keys = terminal.raw_keys
