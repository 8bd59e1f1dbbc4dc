"""draw_demo.py LAB: runs nightfix in a lab from `./dev lab make`, and prints its closing output as SVG."""

import contextlib
import fcntl
import html
import os
import pty
import re
import struct
import subprocess
import sys
import termios
from pathlib import Path

COLUMNS, CELL_WIDTH, LINE_HEIGHT, MARGIN = 118, 7.8, 18, 16
STYLES = {
    "1": 'font-weight="bold" fill="#fff"',
    "2": 'fill="#8b95a7"',
    "31": 'fill="#ff8585"',
    "32": 'fill="#56cf83"',
    "33": 'fill="#e8b64c"',
}
BINARY = Path(__file__).resolve().parents[1] / "build/nightfix"
ARGUMENTS = ["run", "../report.eml"]


def shown_in_terminal(checkout: Path) -> str:
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 50, COLUMNS, 0, 0))
    environment = {**os.environ, "TERM": "xterm", "CI": "", "NO_COLOR": ""}
    output = b""
    with subprocess.Popen([BINARY, *ARGUMENTS], cwd=checkout, stdout=theirs, env=environment):
        os.close(theirs)
        with contextlib.suppress(OSError):  # How a terminal says that its program has ended.
            while block := os.read(ours, 4096):
                output += block
    return output.decode().replace(f"{checkout}/", "")


def spans(line: str) -> str:
    return re.sub(r"\033\[(\d+)m(.*?)\033\[0m", lambda m: f"<tspan {STYLES[m[1]]}>{m[2]}</tspan>", html.escape(line))


def main() -> None:
    shown = shown_in_terminal(Path(sys.argv[1]).resolve() / "pytorch")
    lines = [f"\033[2m$\033[0m nightfix {' '.join(ARGUMENTS)}", *shown.splitlines()]
    width, height = round(COLUMNS * CELL_WIDTH) + 2 * MARGIN, len(lines) * LINE_HEIGHT + 2 * MARGIN
    print(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" fill="#d5dae3"')
    print(' font-family="ui-monospace, Menlo, DejaVu Sans Mono, monospace" font-size="13">')
    print('<rect width="100%" height="100%" rx="8" fill="#141821"/>')
    for number, line in enumerate(lines, 1):
        print(f'<text x="{MARGIN}" y="{MARGIN + number * LINE_HEIGHT - 5}" xml:space="preserve">{spans(line)}</text>')
    print("</svg>")


if __name__ == "__main__":
    main()
