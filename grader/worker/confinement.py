"""Confine a worker on Linux. The zygote prepares the rules; each worker applies them to itself."""

import ctypes
import errno
import os
import shutil
import signal
import socket
import stat
import sys
import sysconfig
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from grader.prctl import call_prctl, set_parent_death_signal
from grader.worker import paths
from grader.worker.scratch import get_scratch_directory

# Every other call fails with EPERM, which also makes root's capabilities unusable.
_SYSTEM_CALLS = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 sendto recvfrom fsync
    stat fstat lstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 ftruncate
    mmap munmap mprotect mremap madvise brk futex set_robust_list rseq sched_yield
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer pause
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times getrusage
    poll ppoll select pselect6 getpid gettid getppid getuid geteuid getgid getegid getrandom
    uname sysinfo sched_getaffinity exit exit_group
    fdatasync msync flock sendfile copy_file_range umask statfs fstatfs getgroups getresuid
    getresgid getpgrp getcpu getitimer rt_sigpending pipe pipe2 eventfd2
    getsockname getpeername getsockopt epoll_create1 epoll_ctl epoll_wait epoll_pwait
"""
_FCNTL_COMMANDS = ("GETFD", "SETFD", "GETFL", "DUPFD", "DUPFD_CLOEXEC", "GETLK", "SETLK", "SETLKW")
_SOCKET_TYPE_MASK = 0xF
_CLONE_THREAD = 0x10000
_PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 22, 38


class _FilterProgram(ctypes.Structure):
    _fields_ = [("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p)]


def prepare_confinement(
    backend: str, runtime_directory: Path, denied_paths: list[Path]
) -> Callable[[], None]:
    """Return the function that confines the calling process."""
    if sys.platform != "linux":
        raise OSError("confinement requires Linux")
    instructions = _compile_seccomp_filter()
    program = _FilterProgram(len(instructions) // 8, instructions)
    scratch = Path(get_scratch_directory(runtime_directory))
    if backend == "landlock":
        restrict_filesystem = _prepare_landlock(scratch, denied_paths)
    else:
        restrict_filesystem = _prepare_chroot(scratch)

    def confine_process() -> None:
        call_prctl(_PR_SET_NO_NEW_PRIVS, 1)
        restrict_filesystem()
        set_parent_death_signal(signal.SIGKILL)
        call_prctl(_PR_SET_SECCOMP, 2, ctypes.addressof(program))

    return confine_process


def _compile_seccomp_filter() -> bytes:
    """Runs once in the zygote, since it takes longer than grading a chapter."""
    import fcntl
    import termios

    from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg, Attr, SyscallFilter

    rules = SyscallFilter(ERRNO(errno.EPERM))
    with suppress(OSError):  # from libseccomp 2.5: a search tree, which the kernel loads faster
        rules.set_attr(Attr.CTL_OPTIMIZE, 2)
    for name in _SYSTEM_CALLS.split():
        with suppress(OSError):  # not on this processor, or newer than this libseccomp
            rules.add_rule(ALLOW, name)
    # Threads but no processes. clone3 hides its flags, and libc falls back from ENOSYS.
    rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    rules.add_rule(ERRNO(errno.ENOSYS), "clone3")
    # Before Linux 6.2, Landlock lets a file that may only be read be opened with O_TRUNC.
    rules.add_rule(ALLOW, "openat", Arg(2, MASKED_EQ, os.O_TRUNC, 0))
    for mode in (os.O_WRONLY, os.O_RDWR):
        rules.add_rule(ALLOW, "openat", Arg(2, MASKED_EQ, os.O_ACCMODE, mode))
    for name in _FCNTL_COMMANDS:
        rules.add_rule(ALLOW, "fcntl", Arg(1, EQ, getattr(fcntl, f"F_{name}")))
    rules.add_rule(ALLOW, "fcntl", Arg(1, EQ, fcntl.F_SETFL), Arg(2, MASKED_EQ, os.O_ASYNC, 0))
    # asyncio needs a connected pair. Unlike a datagram socket, it can reach no other address.
    is_stream = Arg(1, MASKED_EQ, _SOCKET_TYPE_MASK, socket.SOCK_STREAM)
    rules.add_rule(ALLOW, "socketpair", Arg(0, EQ, socket.AF_UNIX), is_stream)
    for name in ("listxattr", "llistxattr", "flistxattr"):  # shutil.copy2 tolerates only this error
        rules.add_rule(ERRNO(errno.ENOTSUP), name)
    for command in (termios.TCGETS, termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO):
        rules.add_rule(ALLOW, "ioctl", Arg(1, EQ, command))
    rules.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def _prepare_landlock(scratch: Path, denied_paths: list[Path]) -> Callable[[], None]:
    from py_landlock import AccessFs as Access
    from py_landlock import landlock_sys as landlock

    try:
        version = landlock.get_abi_version()
    except Exception:
        raise OSError("this kernel has no Landlock") from None
    handled_rights = (1 << {1: 13, 2: 14, 3: 15, 4: 15}.get(version, 16)) - 1
    ruleset = landlock.create_ruleset(landlock.RulesetAttr(handled_rights))

    def allow_path(path: Path, rights: int) -> None:
        with suppress(FileNotFoundError, PermissionError):
            fd = os.open(path, os.O_PATH)
            try:
                landlock.add_rule(ruleset, landlock.PathBeneathAttr(rights & handled_rights, fd))
            finally:
                os.close(fd)

    libraries = paths.list_readable_paths()
    # Any installed copy of the course has the answers, whichever Python it belongs to.
    for pattern in ("grader_course", "python3*/*-packages/grader_course"):
        denied_paths = denied_paths + [path for root in libraries for path in root.glob(pattern)]
    for root in libraries:
        for path in _list_allowed_paths(root, denied_paths):
            allow_path(path, Access.READ_FILE | (Access.READ_DIR if path.is_dir() else 0))
    for directory in paths.list_python_directories():
        allow_path(directory, Access.READ_DIR)  # import lists a directory before it reads from it
    allow_path(Path(os.devnull), Access.READ_FILE | Access.WRITE_FILE | Access.TRUNCATE)
    file_rights = Access.READ_FILE | Access.WRITE_FILE | Access.TRUNCATE | Access.MAKE_REG
    directory_rights = Access.READ_DIR | Access.MAKE_DIR | Access.REMOVE_DIR | Access.REMOVE_FILE
    allow_path(scratch, file_rights | directory_rights | Access.REFER)

    def apply_ruleset() -> None:
        landlock.restrict_self(ruleset, None)
        os.close(ruleset)

    return apply_ruleset


def _list_allowed_paths(path: Path, denied_paths: list[Path]) -> Iterator[Path]:
    """Landlock cannot exclude a subdirectory, so allow its siblings, and those of its parents."""
    if path in denied_paths:
        return
    if not any(denied.is_relative_to(path) for denied in denied_paths):
        yield path
        return
    for entry in path.iterdir():
        if not entry.is_symlink():
            yield from _list_allowed_paths(entry, denied_paths)


def _prepare_chroot(scratch: Path) -> Callable[[], None]:
    """Use a separate user id, in a chroot that holds only Python and the loaded packages.

    With setuid alone, a world-readable course stays readable and a Python under /root does not.
    """
    if os.geteuid():
        raise OSError("a separate user needs root")
    root, user = scratch.parent, 61000 + os.getpid() % 4000
    stdlib = Path(sysconfig.get_path("stdlib"))
    for extension in stdlib.glob("lib-dynload/*.so"):
        with suppress(OSError):  # loads the system libraries, which the chroot lacks
            ctypes.CDLL(str(extension))
    modules = [sys.modules[name] for name in list(sys.modules) if "." not in name]
    packages = [Path(path) for module in modules for path in getattr(module, "__path__", ())]
    packages = [p for p in packages if p.parent.name.endswith("-packages") and p.name != "grader"]
    parents = {package.parent for package in packages}
    bundled = [path for parent in parents for path in parent.glob("*.libs")]
    bundled += [path for parent in parents for path in parent.glob("*.dist-info/METADATA")]
    ignored = shutil.ignore_patterns("*-packages", "test", "tests", "config-*", "*.opt-?.pyc")
    os.umask(0o022)
    data = paths.SYSTEM_DATA + (paths.FONT_DIRECTORIES if "matplotlib" in sys.modules else [])
    for source in {stdlib, *packages, *bundled, *map(Path, data)}:
        destination = root / source.relative_to("/")
        if source.is_dir():
            shutil.copytree(
                source, destination, ignore=ignored, copy_function=_link_or_copy, dirs_exist_ok=True
            )
        elif source.exists():
            destination.parent.mkdir(parents=True, exist_ok=True)
            _link_or_copy(str(source), str(destination))
    (root / "dev").mkdir(exist_ok=True)
    for device in paths.DEVICES:
        with suppress(OSError):  # a container may forbid it
            os.mknod(f"{root}{device}", stat.S_IFCHR, os.stat(device).st_rdev)
            os.chmod(f"{root}{device}", 0o666)
    for path, _, _ in os.walk(root):
        os.chmod(path, 0o755)
    for parent in {parent for directory in {stdlib, *packages} for parent in directory.parents}:
        if not parent.name.endswith("-packages") and not parent.is_relative_to(stdlib):
            os.chmod(root / parent.relative_to("/"), 0o711)  # can be traversed, but not listed
    os.chown(scratch, user, user)

    def enter_chroot() -> None:
        os.chroot(root)
        os.chdir("/scratch")
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)

    return enter_chroot


def _link_or_copy(source: str, target: str) -> None:
    with suppress(OSError):
        if os.stat(source).st_mode & 0o006 == 0o004:
            os.link(os.path.realpath(source), target)
            return
    with suppress(FileNotFoundError, shutil.SameFileError):
        shutil.copy2(source, target)
        os.chmod(target, 0o755)
