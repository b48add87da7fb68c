"""What a kernel's time(), check(), tune() and explain() return."""

import json
from dataclasses import dataclass
from html import escape
from typing import Any


@dataclass(frozen=True)
class Finding:
    """A bug or a piece of advice. `severity` is "error", "warning" or "advice"."""

    rule: str
    severity: str
    line: int | None
    message: str


class Result:
    """Prints as the command's screen. A figure that was not measured is None."""

    passed: bool
    """False for a bug, a mismatch, or a search in which nothing worked."""
    data: dict[str, Any]
    """All of it, as the command's --json gives it."""
    csv: str
    html: str
    """A whole page. It has the source and the output arrays if the call had `html=`."""
    findings: list[Finding]

    def __init__(
        self, passed: bool, screen: bytes, document: bytes, csv: bytes, page: bytes
    ) -> None:
        self.passed = passed
        self.data = json.loads(document)
        self.csv = csv.decode(errors="replace")
        self.html = page.decode()
        self.findings = [
            Finding(found["rule"], found["severity"], found["line"], found["message"])
            for found in self.data["findings"]
        ]
        self._screen = screen.decode(errors="replace").rstrip("\n")

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self._screen

    def _repr_html_(self) -> str:
        return f"<pre>{escape(self._screen)}</pre>"

    def _at(self, section: str, key: str) -> Any:
        return (self.data.get(section) or {}).get(key)


class TimeResult(Result):
    """A launch's median time, with the bounds of its interval, and the check of its outputs."""

    median_ns: float | None
    low_ns: float | None
    high_ns: float | None
    samples_ns: list[float]
    verdict: str | None
    """One of "match", "rounding", "mismatch" or "unchecked"."""

    def __init__(self, passed: bool, *views: bytes) -> None:
        super().__init__(passed, *views)
        self.median_ns = self._at("time", "median_ns")
        self.low_ns = self._at("time", "low_ns")
        self.high_ns = self._at("time", "high_ns")
        self.samples_ns = self._at("time", "samples_ns") or []
        self.verdict = self._at("check", "verdict")


class TuneResult(Result):
    """The fastest configuration that is right, its time, and every trial, fastest first."""

    best: dict[str, Any] | None
    median_ns: float | None
    trials: list[dict[str, Any]]

    def __init__(self, passed: bool, *views: bytes) -> None:
        super().__init__(passed, *views)
        self.best = self._at("best", "config")
        self.median_ns = self._at("best", "median_ns")
        self.trials = self.data["trials"]


@dataclass(frozen=True)
class Improvement:
    """Some fixes, by name, and what they gain together."""

    speedup: float | None
    median_ns: float | None
    fixes: list[str]


class ExplainResult(Result):
    """The time as given, the best fixes that keep every output byte, and the best of all.

    With no GPU the fixes are rewrites that were chosen by their counts, and have no times.
    """

    median_ns: float | None
    identical: Improvement
    fastest: Improvement

    def __init__(self, passed: bool, *views: bytes) -> None:
        super().__init__(passed, *views)
        self.median_ns = self._at("time", "median_ns")
        self.identical = self._improvement("identical")
        self.fastest = self._improvement("fastest")

    def _improvement(self, section: str) -> Improvement:
        fixes = [fix["name"] for fix in self._at(section, "fixes")]
        return Improvement(self._at(section, "speedup"), self._at(section, "median_ns"), fixes)
