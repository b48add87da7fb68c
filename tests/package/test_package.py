"""The installed library, as other programs use it."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from main_job import find_the_agent, run_the_main_job
from support import BUILD, EXAMPLES, ROOT
from visitor import public_folder

LIBRARY = BUILD / "lib" / "libwarpwatch.so"
CMAKE = shutil.which("cmake") or ROOT / ".venv" / "bin" / "cmake"


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix():
    """An installed tree that has been moved."""
    with public_folder() as folder:
        output_of(CMAKE, "--install", BUILD, "--prefix", folder / "first")
        yield (folder / "first").rename(folder / "moved here")


@pytest.mark.parametrize("name", ["libwarpwatch.so", "libwarpwatch.a"])
def test_only_the_public_functions_are_exported(name):
    listed = output_of("nm", "--extern-only", "--defined-only", BUILD / "lib" / name).splitlines()
    symbols = sorted(line.split()[2] for line in listed if len(line.split()) == 3)
    if name.endswith(".a"):
        # These join the archive's two members, and stay hidden in whatever is linked from it.
        symbols = [symbol for symbol in symbols if not symbol.startswith("ww_private_")]
    assert symbols == (Path(__file__).parent / "exported_symbols.txt").read_text().split()


def test_the_headers_are_valid_cpp_and_c99(prefix):
    for compiler, language in (("c++", "-xc++"), ("cc", "-std=c99")):
        for header in (prefix / "include" / "warpwatch").iterdir():
            flags = ["-Wall", "-Werror", "-fsyntax-only", f"-I{prefix}/include"]
            output_of(compiler, language, *flags, header)


def test_pkg_config_builds_the_example(prefix):
    if not shutil.which("pkg-config"):
        pytest.skip("needs pkg-config")
    folder = next(prefix.glob("**/pkgconfig"))
    env = {**os.environ, "PKG_CONFIG_PATH": str(folder)}
    flags = shlex.split(output_of("pkg-config", "--cflags", "--libs", "warpwatch", env=env))
    output_of("cc", EXAMPLES / "saxpy.c", *flags, f"-Wl,-rpath,{folder.parent}")
    assert "10.5 21" in output_of("./a.out")


def test_cmake_builds_the_example_with_the_static_library(prefix):
    Path("CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.18)
        project(user C)
        find_package(warpwatch 0.1 REQUIRED)
        add_executable(user "{EXAMPLES}/saxpy.c")
        target_link_libraries(user warpwatch::static)""")
    output_of(CMAKE, "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of(CMAKE, "--build", "build")
    assert "10.5 21" in output_of("build/user")


def build_job_program(prefix, *libraries):
    source = Path(__file__).parent / "job.c"
    output_of("cc", source, f"-I{prefix}/include", *libraries, "-lm", "-ldl", "-lpthread")


def test_the_moved_library_finds_its_worker_and_keeps_the_programs_locale(prefix):
    folder = next(prefix.glob("**/libwarpwatch.so")).parent
    build_job_program(prefix, f"-L{folder}", "-lwarpwatch", f"-Wl,-rpath,{folder}")
    assert "0.75" in output_of("./a.out")

    Path("comma").write_text('LC_NUMERIC\ndecimal_point ","\ngrouping -1\nEND LC_NUMERIC\n')
    subprocess.run(["localedef", "--force", "-i", "./comma", "./locale"], capture_output=True)
    if not Path("locale/LC_NUMERIC").exists():
        pytest.skip("needs localedef's character maps")
    env = {**os.environ, "LOCPATH": os.getcwd(), "LANG": "C", "LC_ALL": "", "LC_NUMERIC": "locale"}
    shown = output_of("./a.out", env=env)
    assert "0.75" in shown
    assert "own half: 0,5" in shown


def test_a_static_program_takes_its_worker_from_the_path_or_says_why_not(prefix):
    build_job_program(prefix, next(prefix.glob("**/libwarpwatch.a")), "-l:libjansson.so.4")
    assert "nor on PATH" in output_of("./a.out", env={"PATH": "/nowhere"})
    Path("warpwatch").write_text("#!/bin/sh\necho warpwatch 0.0.1\n")
    Path("warpwatch").chmod(0o755)
    assert "says: warpwatch 0.0.1" in output_of("./a.out", env={"PATH": os.getcwd()})
    env = {**os.environ, "PATH": f"{prefix}/bin:{os.environ['PATH']}"}
    assert "0.75" in output_of("./a.out", env=env)


def test_a_static_program_without_jobs_needs_no_jansson(prefix):
    library = next(prefix.glob("**/libwarpwatch.a"))
    output_of("cc", EXAMPLES / "saxpy.c", f"-I{prefix}/include", library, "-lm", "-ldl", "-pthread")
    assert "10.5 21" in output_of("./a.out")


def test_the_moved_command_serves_a_visitor(bench, prefix, visitor):
    run_the_main_job(visitor, prefix / "bin" / "warpwatch", bench.device)


def test_the_moved_command_finds_its_own_agent(mocks, prefix, visitor):
    assert find_the_agent(visitor, prefix / "bin" / "warpwatch").is_relative_to(prefix)


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.cu")), ids=lambda path: path.stem)
def test_every_example_compiles_for_sm_90_with_no_gpu(export, example):
    export(example, "out.ptx")
    export(example, "out.cubin")
    assert ".target sm_90" in Path("out.ptx").read_text()
    assert Path("out.cubin").read_bytes().startswith(b"\x7fELF")


@pytest.mark.parametrize("framework", ["cupy", "torch"])
def test_the_library_shares_memory_with_a_framework(gpu, framework):
    pytest.importorskip(framework)
    script = Path(__file__).parent / "beside_framework.py"
    assert output_of(sys.executable, script, LIBRARY, framework).strip() == "[1, 3, 5, 7]"
