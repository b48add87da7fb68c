"""Running programs as a user who is not root, has a read-only home, and spaces in every path."""

import contextlib
import os
import pwd
import subprocess
import tempfile
from pathlib import Path

# These would lead back to the checkout, or to a writable home.
DROPPED = ("PYTHONPATH", "VIRTUAL_ENV", "WARPWATCH_BUILD", "WARPWATCH_CACHE_DIR", "XDG_CACHE_HOME")


@contextlib.contextmanager
def public_folder():
    """pytest's own folders are closed to other users."""
    with tempfile.TemporaryDirectory(prefix="open to all ") as name:
        os.chmod(name, 0o755)
        yield Path(name).resolve()


class Visitor:
    def __init__(self, parent):
        self.identity = {}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            self.identity = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        self.home = self.own_folder(parent / "my home", 0o555)
        self.work = self.own_folder(parent / "my work", 0o755)
        self.temporary = self.own_folder(parent / "my scratch", 0o755)

    def own_folder(self, path, mode):
        path.mkdir(mode)
        os.chown(path, self.identity.get("user", -1), self.identity.get("group", -1))
        return path

    def run(self, *command, **variables):
        env = {name: value for name, value in os.environ.items() if name not in DROPPED}
        env |= {"HOME": self.home, "TMPDIR": self.temporary, **variables}
        options = {"capture_output": True, "text": True, "timeout": 240, **self.identity}
        return subprocess.run(list(map(str, command)), cwd=self.work, env=env, **options)

    def output_of(self, *command, **variables):
        done = self.run(*command, **variables)
        assert (done.returncode, done.stderr) == (0, ""), done.stdout
        return done.stdout
