"""Headless Chromium, driven over its debugging pipe."""

import base64
import json
import os
import select
import subprocess
from pathlib import Path

FLAGS = [
    "--headless",
    "--no-sandbox",  # which root needs
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--hide-scrollbars",
    "--remote-debugging-pipe",
]
COMPLAINTS = {"Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"}
PATIENCE_S = 120


class Browser:
    """One tab. Chromium reads commands from descriptor 3 and answers on 4."""

    def __init__(self, program, folder):
        self.process = subprocess.Popen(
            [
                "sh",
                "-c",
                'exec "$@" 3<&0 4>&1 >/dev/null',
                "sh",
                program,
                *FLAGS,
                f"--user-data-dir={folder}",
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.unread = b""
        self.events = []
        self.last_id = 0
        self.session = {}
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def close(self):
        self.process.stdin.close()
        self.process.wait(PATIENCE_S)
        self.process.stdout.close()

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], PATIENCE_S)[0], "no answer"
            more = os.read(self.process.stdout.fileno(), 1 << 20)
            assert more, "Chromium ended"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def call(self, method, **parameters):
        self.last_id += 1
        request = {"id": self.last_id, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (message := self.receive()).get("id") != self.last_id:
            self.events.append(message)
        assert "result" in message, message
        return message["result"]

    def open(self, path, width=1200, scheme="light"):
        """Loads a page, which must neither complain nor ask for anything."""
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        theme = {"name": "prefers-color-scheme", "value": scheme}
        self.call("Emulation.setEmulatedMedia", features=[theme])
        self.events.clear()
        address = Path(path).resolve().as_uri()
        self.call("Page.navigate", url=address)
        while not any(event["method"] == "Page.loadEventFired" for event in self.events):
            self.events.append(self.receive())
        assert self.complaints() == []
        assert self.requests() == [address]

    def complaints(self):
        self.evaluate("0")
        return [event["params"] for event in self.events if event["method"] in COMPLAINTS]

    def requests(self):
        sent = [event for event in self.events if event["method"] == "Network.requestWillBeSent"]
        return [event["params"]["request"]["url"] for event in sent]

    def evaluate(self, code):
        answer = self.call(
            "Runtime.evaluate", expression=code, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def texts(self, selector):
        found = f"document.querySelectorAll({json.dumps(selector)})"
        return self.evaluate(f"[...{found}].map((each) => each.textContent)")

    def text(self):
        """What a reader sees."""
        return self.evaluate("document.body.innerText")

    def mouse(self, selector, *steps):
        """A step is an event, such as "Moved", and a place as shares of the element's size."""
        box = self.evaluate(
            f"""{{ const found = document.querySelector({json.dumps(selector)});
                found.scrollIntoView({{block: "center"}});
                found.getBoundingClientRect().toJSON() }}"""
        )
        for event, across, down in steps:
            place = {"x": box["x"] + across * box["width"], "y": box["y"] + down * box["height"]}
            self.call("Input.dispatchMouseEvent", type=f"mouse{event}", button="left", **place)

    def screenshot(self, path):
        size = self.call("Page.getLayoutMetrics")["cssContentSize"]
        shot = self.call(
            "Page.captureScreenshot", captureBeyondViewport=True, clip={**size, "scale": 1}
        )
        Path(path).write_bytes(base64.b64decode(shot["data"]))
