"""The tutorial's own code blocks give the picture that it describes."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from conftest import BUILD, ROOT, Result, environment


def test_the_tutorial_runs_as_written(tmp_path):
    page = (ROOT / "docs/tutorial.md").read_text()
    for name, text in re.findall(r"Save this as `(.+?)`:\n\n```\w+\n(.*?)```", page, re.S):
        (tmp_path / name).write_text(text)
    (commands,) = re.findall(r"```sh\n(.*?)```", page, re.S)
    path = os.pathsep.join([str(BUILD), str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["sh", "-ec", commands],
        cwd=tmp_path,
        env=environment() | {"PATH": path},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    assert "warning" not in done.stderr
    assert "| `rise` |" in done.stdout
    assert (tmp_path / "ramp.png").read_bytes().startswith(b"\x89PNG")

    density = 2 * Result(0, "", "", tmp_path / "ramp").dump("fields")["meshes/N_1"][...]
    assert density[1000:1150].mean() == pytest.approx(3, rel=0.02)
    assert density[650:750].mean() > 2 * density[50:250].mean()
