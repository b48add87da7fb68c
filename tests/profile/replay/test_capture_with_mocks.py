"""What `profile --explain` shows of a program, with the mocks of CUPTI and the driver."""

import pytest

from profiling import calls, mock_program, profile

pytestmark = pytest.mark.usefixtures("mocks")

BODY = """
    for _ in range(3):
        launch(1)
        cuda.mock_read_result()
    cuda.mock_call(b"cuCtxSynchronize")
"""


def test_the_calls_and_copies_of_capturing_are_not_the_program_s():
    plain = profile(*mock_program(BODY))
    capturing = profile("--explain", *mock_program(BODY))
    assert "machine code" in capturing["explained"][0]["refused"]
    for table in ("kernels", "copies", "api"):
        assert calls(capturing, table) == calls(plain, table)
    assert sum(site["calls"] for site in capturing["sites"]) == 7


def test_the_profile_comes_before_the_replays():
    screen = profile("--explain", *mock_program(BODY))["stderr"]
    before, after = screen.split("Replaying step to measure fixes")
    assert "API call" in before and "wall time  " not in after
    assert "machine code" in after
