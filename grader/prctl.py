"""Linux's prctl system call."""

import ctypes
import signal
import sys

_PR_SET_PDEATHSIG = 1

if sys.platform == "linux":
    _libc = ctypes.CDLL(None, use_errno=True)


def call_prctl(*arguments: int) -> None:
    if _libc.prctl(*map(ctypes.c_ulong, (*arguments, 0, 0, 0)[:5])):
        raise OSError(ctypes.get_errno(), "prctl failed")


def set_parent_death_signal(signal_number: signal.Signals) -> None:
    """Have the kernel send `signal_number` to this process when its parent exits. Linux only."""
    if sys.platform == "linux":
        call_prctl(_PR_SET_PDEATHSIG, signal_number)
