"""Containers, encodings, damage and limits."""

import gzip
import io
import lzma
import subprocess
import tarfile
import zipfile
from email.message import EmailMessage

import pytest
from support import BINARY

X, Y = (f"test/test_a.py::TestA::test_{name}" for name in "xy")
TEXT = f"Commit: a1b2c3d\n\nFAILED {X} - ValueError: é\n"


@pytest.fixture
def parse(nightfix, tmp_path):
    def parse_bytes(*contents, status=0):
        paths = [tmp_path / f"report{index}" for index in range(len(contents))]
        for path, content in zip(paths, contents):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return nightfix("parse", *paths, "--json", cwd=tmp_path, status=status, timeout=60).json

    return parse_bytes


def names(report):
    return [test["name"] for test in report["tests"]]


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(name, content, link=None):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        entry = tarfile.TarInfo(name)
        entry.size = len(content)
        archive.addfile(entry, io.BytesIO(content))
        if link:
            entry = tarfile.TarInfo("link")
            entry.type, entry.linkname = tarfile.SYMTYPE, str(link)
            archive.addfile(entry)
    return buffer.getvalue()


def mail(body="See the attachment.", attachment=None, html=None, **options):
    message = EmailMessage()
    message["Subject"], message["Date"] = "Nächtlich", "Wed, 04 Mar 2026 00:30:00 +0800"
    message.set_content(body, **options)
    if html:
        message.add_alternative(html, subtype="html")
    if isinstance(attachment, bytes):
        message.add_attachment(attachment, maintype="application", subtype="octet-stream", filename="log")
    elif attachment:
        message.add_attachment(attachment)
    return message


FORMS = {
    "crlf": TEXT.replace("\n", "\r\n"),
    "bom": TEXT.encode("utf-8-sig"),
    "powershell": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "colour": TEXT.replace("FAILED", "\x1b[31mFAILED\x1b[0m").replace("::T", "::\x1b[1mT"),
    "no-break spaces": TEXT.replace(" ", "\u00a0"),
    "quoted": "".join(f"> > {line}\n" for line in TEXT.splitlines()),
    "gh run view": "".join(f"job\tstep\t2026-03-04T01:02:03.4567890Z {line}\n" for line in TEXT.splitlines()),
    "gzip": gzip.compress(TEXT.encode()),
    "xz": lzma.compress(TEXT.encode()),
    "zip in tar": tarred("a.zip", zipped({"logs/": "", "logs/1.txt": TEXT, "logo.png": b"\x89PNG\0\0"})),
    "quoted-printable latin-1": bytes(mail(TEXT, cte="quoted-printable", charset="latin-1")),
    "base64": bytes(mail(TEXT, cte="base64")),
    "html with a stub": bytes(mail("Open this in a browser.", html=f"<pre>{TEXT}</pre>")),
    "attached gzip": bytes(mail(attachment=gzip.compress(TEXT.encode("utf-16")))),
    "forwarded": bytes(mail(attachment=mail(TEXT))),
    "mbox": b"".join(b"From ci Wed Mar  4 00:30:00 2026\n" + bytes(part) + b"\n" for part in (mail(), mail(TEXT))),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_form_changes_nothing(parse, form):
    report, clean = parse(FORMS[form]), parse(TEXT)
    assert (report["commit"], report["tests"]) == ("a1b2c3d", clean["tests"])


def test_a_mails_date_is_in_its_own_zone(parse):
    assert parse(bytes(mail(TEXT)))["date"] == "2026-03-04"


def test_a_stroke_in_the_html_part_counts(parse):
    assert names(parse(bytes(mail(f"{X}\n{Y}\n", html=f"<p>{X}<p><del>{Y}</del>")))) == ["test_x"]


def test_reports_merge_and_a_pass_in_one_undoes_nothing(parse):
    report = parse(TEXT, f"Commit: 9f8e7d6\n{X} PASSED [ 50%]\nFAILED {Y}\n", "- test_x\n")
    assert (names(report), report["commit"]) == (["test_x", "test_y"], "a1b2c3d")
    assert report["warnings"] == ["the reports name different commits, a1b2c3d and 9f8e7d6"]


def test_links_and_paths_lead_nowhere(nightfix, parse, tmp_path):
    outside, folder = tmp_path / "outside", tmp_path / "folder"
    outside.write_text(f"FAILED {Y}\n")
    (folder / "inner").mkdir(parents=True)
    (folder / "inner/logs.tgz").write_bytes(tarred("../escaped", TEXT.encode(), link=outside))
    (folder / "link").symlink_to(outside)
    assert names(nightfix("parse", ".", "--json", cwd=folder).json) == ["test_x"]
    assert not list(tmp_path.rglob("escaped"))
    xml = f'<!DOCTYPE testsuite [<!ENTITY e SYSTEM "{outside.as_uri()}">]><testsuite><testcase name="a"><failure>&e;'
    assert "declares entities" in parse(xml, status=2)["error"]


@pytest.mark.parametrize(
    "content",
    [
        '<testsuite><testcase classname="test_a.TestA" name="test_x"><failure message="no">Trace',
        f'{{"failed": ["{X}", "test/te',
        gzip.compress((TEXT + "".join(f"line {number}\n" for number in range(90000))).encode())[:-20000],
    ],
    ids=["xml", "json", "gzip"],
)
def test_a_file_cut_short_gives_what_it_has_and_says_so(parse, content):
    report = parse(content)
    assert names(report) == ["test_x"]
    assert "failures may be missing" in report["warnings"][0]


def nested(depth):
    return zipped({"inner": nested(depth - 1)}) if depth else TEXT


PAST_A_LIMIT = {
    "nested more than 5": lambda: nested(6),
    "times its size": lambda: gzip.compress(gzip.compress(b"x" * (1 << 20), 1) * 400),
    "XML is nested": lambda: "<testsuite>" + "<a>" * 100000,
    "JSON is nested": lambda: '{"a":' + "[" * 100000,
    "HTML is nested": lambda: "<html>" + "<div>" * 100000,
    "2000 words": lambda: "<html><p " + "a " * 3000 + ">",
    "20000 parts": lambda: "Content-Type: multipart/mixed; boundary=b\n\n" + "--b\n\nx\n" * 30000,
    "XML tag is larger": lambda: '<testsuite name="' + "x" * (18 << 20),
}


@pytest.mark.parametrize("excess", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_under_a_memory_cap(tmp_path, excess):
    content = PAST_A_LIMIT[excess]()
    (tmp_path / "report").write_bytes(content if isinstance(content, bytes) else content.encode())
    capped = ["prlimit", f"--data={512 << 20}", BINARY, "parse", tmp_path / "report"]
    done = subprocess.run(capped, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2
    assert excess in done.stderr


def test_an_endless_line_is_refused(nightfix):
    assert "a line is longer than 256 MiB" in nightfix("parse", "/dev/zero", status=2, timeout=60).err


def test_a_missing_file_is_named(nightfix):
    assert "nowhere.log: No such file" in nightfix("parse", "nowhere.log", status=2).err
