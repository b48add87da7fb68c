"""Reports from profiles that were recorded on a GPU from the programs beside this file."""

import contextlib
import csv
import io
import json
import shutil
import sqlite3
from collections import defaultdict
from pathlib import Path

import pytest

from profiling import CASES, RECORDED, calls, findings, mock_program, notes, profile
from support import warpwatch


def recorded(name):
    return profile("-i", RECORDED / f"{name}.db")


@pytest.mark.parametrize(("name", "rules"), [(name, rules) for name, _, rules in CASES])
def test_each_case_gives_its_findings_and_no_other(name, rules):
    result = recorded(name)
    assert set(findings(result)) == rules
    stakes = [found["stake_ns"] for found in result["findings"]]
    assert stakes == sorted(stakes, reverse=True)
    assert all(found["remedy"] and found["evidence"] for found in result["findings"])
    assert sum(result["phases_ns"].values()) == pytest.approx(result["wall_ns"])
    assert min(result["phases_ns"].values()) >= 0


def test_the_evidence_is_what_the_programs_do():
    def evidence(name, rule):
        return findings(recorded(name))[rule]["evidence"]

    steps = [name.split("_")[1] for name in evidence("array_loop", "launch-bound")["sequence"]]
    assert " ".join(steps) == (
        "multiply subtract multiply multiply multiply subtract absolute log add"
    )
    assert evidence("same_upload", "repeated-upload")["bytes_per_call"] == 4_000_000
    assert evidence("thrust_in_loop", "allocation-in-loop")["usual_bytes"] == 625 * 4
    assert evidence("vector_add", "copy-dominates")["bytes"] == 3 * 4 << 24
    assert evidence("tiny_block", "tiny-block")["blocks"] == 1 << 18
    assert evidence("first_call", "first-call-cost")["name"] == "wave"
    assert evidence("waiting_copy", "waiting-call")["call"] == "cudaMemcpy"
    failure = evidence("failed_launch", "failed-call")
    assert (failure["name"], failure["error"]) == ("iterate", "cudaErrorInvalidValue")


def test_a_profile_with_sites_names_its_lines():
    result = recorded("array_loop_sites")
    launches = {site["line"]: site["calls"] for site in result["sites"]}
    assert launches[10] == 150 * 6 and launches[9] >= 150 * 3
    assert sum(site["kernel_ns"] for site in result["sites"]) == result["phases_ns"]["kernels"]
    assert findings(result)["fusable-kernels"]["line"] == 10
    assert recorded("array_loop")["sites"] == []


def test_the_tables_agree_with_plain_sql():
    result = recorded("well_written")
    stored = sqlite3.connect(f"file:{RECORDED / 'well_written.db'}?immutable=1", uri=True)
    for table, key in (("kernels", "kernels"), ("copies", "copies"), ("calls", "api")):
        expected = stored.execute(
            f"SELECT count(*), sum(end_ns - start_ns) FROM {table}"
        ).fetchone()
        assert (
            tuple(sum(row[of] for row in result[key]) for of in ("calls", "total_ns")) == expected
        )
    assert (result["kernels"][0]["calls"], result["kernels"][0]["graph_calls"]) == (19, 15)
    assert {row["memory"] for row in result["copies"]} == {"pinned"}
    assert sorted(row["kernels"] for row in result["streams"]) == [2, 17]
    assert calls(result, "ranges") == {"batch": 4, "replay": 1}
    assert sum(row["gpu_ns"] for row in result["ranges"]) == sum(
        row["total_ns"] for row in result["kernels"] + result["copies"]
    )
    assert result["phases_ns"]["kernels"] < result["kernels"][0]["total_ns"]


def test_kernels_that_no_range_can_claim_are_noted():
    shutil.copy(RECORDED / "well_written.db", "edited.db")
    with sqlite3.connect("edited.db") as database:
        database.execute("UPDATE kernels SET correlation = 0 WHERE graph")
    assert "tied 15 of the kernels to no launch call" in notes(profile("-i", "edited.db"))
    assert not recorded("well_written")["notes"]


def test_making_the_context_is_start_up_and_not_allocation():
    result = recorded("vector_add")
    allocating = next(row for row in result["api"] if row["name"] == "cudaMalloc")
    assert allocating["startup_ns"] > 0.9 * allocating["total_ns"]
    assert result["phases_ns"]["allocation"] < 0.1 * allocating["total_ns"]


def test_long_names_are_short_unless_asked_for():
    file = RECORDED / "thrust_in_loop.db"
    name = recorded("thrust_in_loop")["kernels"][0]["name"]
    assert len(name) > 200
    assert max(map(len, warpwatch("profile", "-i", file).stdout.splitlines())) < 140
    assert name in warpwatch("profile", "--full", "-i", file).stdout


def test_several_gpus_get_a_table():
    shutil.copy(RECORDED / "well_written.db", "two.db")
    with sqlite3.connect("two.db") as stored:
        stored.execute("INSERT INTO devices VALUES (1, 1, 'Second GPU', 'another')")
        stored.execute("UPDATE kernels SET device = 1 WHERE graph != 0")
    result = profile("-i", "two.db")
    assert [row["kernels"] for row in result["devices"]] == [4, 15]
    assert "1: Second GPU" in result["stdout"]


def test_a_merged_file_saved_again_gives_the_same_result():
    files = [RECORDED / "vector_add.db", RECORDED / "array_loop.db"]
    merged = profile("-o", "both?#%%.db", "-i", *files)
    assert calls(merged) == calls(recorded("vector_add")) | calls(recorded("array_loop"))
    assert profile("-i", "both?#%.db") == merged
    assert "given twice" in warpwatch("profile", "-i", files[0], files[0], status=2).stderr


def write_foreign(path):
    with sqlite3.connect(path) as other:
        other.execute("CREATE TABLE people (name)")


def write_changed(path, statement):
    shutil.copy(RECORDED / "vector_add.db", path)
    with sqlite3.connect(path) as stored:
        stored.execute(statement)


def write_part(path, end):
    path.write_bytes((RECORDED / "array_loop.db").read_bytes()[:end])


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda path: None, "No such file"),
        (Path.touch, "it is empty"),
        (Path.mkdir, "it is not a file"),
        (lambda path: path.write_text("kernel,time\n" * 100), "not a profile"),
        (write_foreign, "some other SQLite database"),
        (lambda path: write_part(path, 50_000), "cut short"),
        (lambda path: write_part(path, -1), "cut short"),
        (lambda path: write_changed(path, "PRAGMA user_version = 2"), "it has format 2"),
        (lambda path: write_changed(path, "DELETE FROM names"), "damaged"),
        (lambda path: write_changed(path, "DELETE FROM processes"), "damaged"),
        (lambda path: write_changed(path, "UPDATE calls SET start_ns = 1"), "impossible times"),
        (lambda path: write_changed(path, "UPDATE kernels SET end_ns = 9e18"), "impossible times"),
    ],
)
def test_a_bad_file_gets_a_clear_error(write, message):
    write(Path("bad.db"))
    assert message in warpwatch("profile", "-i", "bad.db", status=2).stderr


def write_nvprofs(path, keeps_rows=False, keeps_strings=False):
    shutil.copy(RECORDED / "vector_add.prof", path)
    with contextlib.closing(sqlite3.connect(path)) as file, file:
        tables = file.execute("SELECT tbl_name FROM sqlite_master WHERE tbl_name GLOB 'CUPTI*'")
        for (table,) in [] if keeps_rows else tables.fetchall():
            file.execute(f"DELETE FROM {table}")
        tables.close()
        if not keeps_strings:
            file.execute("DROP TABLE StringTable")


def test_an_empty_profile_of_nvprofs_is_called_empty():
    write_nvprofs("none.prof")
    assert "none.prof: it is empty" in warpwatch("profile", "-i", "none.prof", status=2).stderr
    assert "none.prof: it is empty" in warpwatch("nvprof", "-i", "none.prof", status=20).stderr
    write_nvprofs("idle.prof", keeps_strings=True)
    assert "idle.prof is empty" in warpwatch("profile", "-i", "idle.prof").stdout
    write_nvprofs("cut.prof", keeps_rows=True)
    assert "cut short" in warpwatch("profile", "-i", "cut.prof", status=2).stderr


def test_the_trace_has_every_record_and_its_slices_nest():
    file = RECORDED / "well_written.db"
    events = json.loads(warpwatch("profile", "--trace", "-", "-i", file).stdout)["traceEvents"]
    tracks = defaultdict(list)
    for event in events:
        if event["ph"] == "X":
            start, length = round(event["ts"] * 1000), round(event["dur"] * 1000)
            tracks[event["pid"], event["tid"]].append((start, -length))
    for slices in tracks.values():
        ends = []
        for start, minus_length in sorted(slices):
            ends = [end for end in ends if end > start]
            assert all(start - minus_length <= end for end in ends)
            ends.append(start - minus_length)
    kernels = [event["dur"] for event in events if event.get("cat") == "kernel"]
    assert sum(kernels) * 1000 == pytest.approx(recorded("well_written")["kernels"][0]["total_ns"])
    arrows = {kind: {event["id"] for event in events if event["ph"] == kind} for kind in "sf"}
    assert arrows["f"] and arrows["f"] <= arrows["s"]


@pytest.mark.usefixtures("mocks")
def test_names_stay_text_everywhere():
    name = "=cmd|'\";DROP TABLE ranges;--\x1b[31m,%s"
    words = mock_program(f"driver.mock_push({name.encode()!r} + b'\\xff'); driver.mock_pop()")
    result = profile("-o", "saved.db", "--csv", "out.csv", "--trace", "trace.json", *words)
    assert calls(result, "ranges") == {name + "\ufffd": 1}
    assert "\x1b" not in result["stderr"]
    rows = list(csv.DictReader(io.StringIO(Path("out.csv").read_text())))
    shown = name.replace("\x1b", "\\x1b")
    assert [(row["table"], row["name"]) for row in rows] == [("ranges", f"'{shown}\ufffd")]
    events = json.loads(Path("trace.json").read_text())["traceEvents"]
    assert name + "\ufffd" in [event["name"] for event in events]
