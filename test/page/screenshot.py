"""Makes docs/report.png, the README's picture of a page.

It needs python3-pil, and looks best with fonts-inter.
"""

import io
import tempfile
from pathlib import Path

from browser import Browser
from common import EXAMPLES, ROOT, linewise
from PIL import Image

QUESTION = ["-f", "receive", "--type", "struct connection", "--mix", "3=1,4=99"]

with tempfile.TemporaryDirectory() as work, Browser() as browser:
    page = Path(work) / "layout.html"
    page.write_bytes(linewise("layout", EXAMPLES / "connections.c", *QUESTION, "--format=html"))
    browser.prefer("light")
    browser.resize(1360, 884)
    browser.open(page)
    picture = Image.open(io.BytesIO(browser.driver.get_screenshot_as_png())).convert("RGB")
    picture.quantize(128, Image.Quantize.MAXCOVERAGE).save(ROOT / "docs/report.png", optimize=True)
