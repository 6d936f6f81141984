"""Install the last commit as users do, and run each installation.

    python scripts/check_install.py [--python PYTHON] [--tools pip uv] [--sources wheel git]

All happens in a scratch folder, with no C compiler on the PATH and beside hydra-core. The installations are run by a
user who can write neither to them nor to a home folder. It needs git and uv, and takes two minutes for each build.
"""

import argparse
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
NOBODY = 65534
# Fails unless all kernels load without numba, and `hydra` is still hydra-core.
PROBE = """
import sys, hydra, satzilla.precompile
from satzilla.solvers.native import loads_without_compiling
assert loads_without_compiling(satzilla.precompile.compile_all) and "numba" not in sys.modules
assert hydra.compose and satzilla.__file__.startswith(sys.prefix)
"""


def run(*words, expect=0, **options):
    """The output, and the CPU seconds."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode != expect or "Traceback" in done.stderr:
        sys.exit(f"{' '.join(done.args)} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout + done.stderr, sum(after[:2]) - sum(before[:2])


def build_wheel(scratch, python):
    """By way of the source distribution, so that this is checked too."""
    _, seconds = run("uv", "build", "--python", python, "--out-dir", scratch / "dist", scratch / "clone")
    (wheel,) = (scratch / "dist").glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    kernels = [name for name in names if "/compiled/kernel_" in name]
    tracked = run("git", "-C", scratch / "clone", "ls-files", "satzilla", "solvers", "features", "hydra")[0].split()
    expected = {"satzilla/" + name.removeprefix("satzilla/") for name in tracked if "." in name}
    assert {name for name in names if ".dist-info/" not in name and name[-1] != "/"} - set(kernels) == expected
    assert kernels and "-cp3" in wheel.name and "-any" not in wheel.name
    print(f"{wheel.name}: {len(kernels)} kernels, {wheel.stat().st_size >> 10} KiB, built in {seconds:.0f} CPU s")
    return wheel


def install(tool, environment, python, requirement):
    if not environment.exists():
        run(python, "-m", "venv", environment)
    if tool == "pip":
        command, options = (environment / "bin/pip",), ()
    else:
        command, options = ("uv", "pip", "--quiet"), ("--python", environment)
    run(*command, "uninstall", *(options or ["--yes"]), "satzilla-hydra")
    run(*command, "install", *options, *(["--compile-bytecode"] if options else []), "hydra-core", requirement)


def use(environment, examples, folder):
    """Returns the CPU seconds of the first `solve`."""
    folder.mkdir()
    folder.chmod(0o777)
    user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
    options = {"cwd": folder, "env": {"PATH": os.environ["PATH"], "HOME": str(environment / "no-home")}, **user}
    satzilla, formula = environment / "bin/satzilla", examples / "pigeonhole/6.cnf.gz"
    output, seconds = run(satzilla, "solve", formula, "--explain", expect=20, **options)
    assert "warning" not in output and "predictions" in output, output
    run(environment / "bin/python", "-c", PROBE, **options)
    train = (satzilla, "train", *examples.glob("p*/[1-3].*"), "--cutoff", 0.5, "--solvers", "kissat,gauss,counting")
    assert "--work" in run(*train, "-o", "p", expect=1, **options)[0]  # the default run store is in the home folder
    run(*train, "-o", "p", "--work", "runs", **options)
    run(satzilla, "solve", formula, "--portfolio", "p", expect=20, **options)
    return seconds


def set_folder_modes(root, mode):
    for folder, _, _ in os.walk(root):
        Path(folder).chmod(mode)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--python", default=sys.executable, help="under root, one that other users can run")
    for name, choices in (("--tools", ["pip", "uv"]), ("--sources", ["wheel", "git"])):
        parser.add_argument(name, nargs="+", choices=choices, default=choices)
    asked = parser.parse_args()
    python = shutil.which(asked.python) or parser.error(f"{asked.python} was not found")
    with tempfile.TemporaryDirectory() as name:
        (scratch := Path(name)).chmod(0o755)
        (scratch / "bin").mkdir()
        for program in ("git", "uv", "basename", "sed", "uname"):  # the last three are for git's scripts
            (scratch / "bin" / program).symlink_to(shutil.which(program) or parser.error(f"{program} was not found"))
        os.environ["PATH"] = str(scratch / "bin")
        os.environ.pop("PYTHONPATH", None)
        os.chdir(scratch)
        run("git", "clone", CHECKOUT, "clone")
        for source in asked.sources:
            requirement = build_wheel(scratch, python) if source == "wheel" else f"git+{(scratch / 'clone').as_uri()}"
            for tool in asked.tools:
                install(tool, scratch / tool, python, requirement)
                set_folder_modes(scratch / tool, 0o555)
                seconds = use(scratch / tool, scratch / "clone/data/examples", scratch / f"{tool}-{source}")
                set_folder_modes(scratch / tool, 0o755)
                print(f"{tool}, from {source}: solves and trains; the first solve took {seconds:.2f} CPU s", flush=True)


if __name__ == "__main__":
    main()
