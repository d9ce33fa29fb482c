"""Finding files, reading them within limits, and naming them."""

import gzip
import os
import time
from pathlib import Path

import pytest

from specfix import files
from specfix.document.limits import MAX_BYTES, Allowance, refuse_vast_pattern
from specfix.errors import SpecfixError, counted, first_few
from tests.support import overlay, run, write

PACKED = gzip.compress(b"a: 1\n")


def apply_to(content):
    fix = write("fix.json", overlay({"target": "$", "update": {"b": 2}}))
    return run("apply", write("in.gz", content), fix)


@pytest.mark.parametrize(
    "content",
    [PACKED, PACKED + bytes(9), gzip.compress(b"a: ") + gzip.compress(b"1\n")],
    ids=["plain", "padded", "two members"],
)
def test_a_gzip_file_is_read_whole(content):
    assert apply_to(content).expect(0).out == "a: 1\nb: 2\n"
    assert run("apply", "-", "fix.json", stdin=content).out == "a: 1\nb: 2\n"


@pytest.mark.parametrize(
    "content",
    [PACKED[:-3], PACKED + b"more", PACKED[:-8] + bytes(8), PACKED[:10] + b"\xff" * 20],
    ids=["cut", "with more after it", "wrong checksum", "garbled"],
)
def test_a_damaged_gzip_file_is_refused(content):
    apply_to(content).expect(2, "in.gz: This is not one whole gzip file")


@pytest.mark.parametrize("separator", [b",", b"\n", b"\r", b"{", b"[", b"- "])
def test_a_small_gzip_file_may_hold_only_so_many_values(separator):
    assert files.read_bytes(write("in.gz", gzip.compress(separator * 300_000)))
    apply_to(gzip.compress(separator * 301_000)).expect(2, "lines and values")


def test_a_larger_gzip_file_may_hold_more():
    content = os.urandom(50_000) + b"," * 320_000
    assert files.read_bytes(write("in.gz", gzip.compress(content))) == content
    apply_to(gzip.compress(b"a" * 19_000_000)).expect(2, "limit of 17 MiB")


@pytest.mark.parametrize("read", [files.read_bytes, files.stored_bytes])
def test_a_file_over_the_size_limit_is_not_read(read):
    os.truncate(write("vast", b""), MAX_BYTES + 1)
    with pytest.raises(SpecfixError, match="vast: The size is over the limit of 256 MiB"):
        read(Path("vast"))


@pytest.mark.parametrize(
    ("name", "error"),
    [
        ("specs/pet.jsno", "specs/pet.jsno: There is no such file. Did you mean 'pet.json'?"),
        ("absent/pet.json", "There is no such file. Check the path."),
        ("specs", "specs: The file cannot be read"),
    ],
)
def test_a_file_that_cannot_be_read_is_named(name, error):
    write("specs/pet.json", {})
    with pytest.raises(SpecfixError) as raised:
        files.read_bytes(Path(name))
    assert error in str(raised.value)


def test_a_folder_gives_its_visible_data_files_in_order():
    wanted = ["B.YML", "a.json", "c.yaml.gz", "d.jsonl", "e.ndjson"]
    for name in [*wanted, "f.har", ".hidden.json", ".git/a.json", "sub.json/a.yaml"]:
        write(f".data/{name}", "")

    def listed(**options):
        paths = files.data_files(Path(".data"), **options)
        return [path.relative_to(".data").as_posix() for path in paths]

    assert listed() == wanted
    assert listed(recursive=True, also=(".har",)) == [*wanted, "f.har", "sub.json/a.yaml"]
    assert files.is_data_file(Path("a.json.gz")) and not files.is_data_file(Path("a.gz"))


def test_a_path_is_shown_relative_if_it_is_near(monkeypatch, tmp_path):
    write("a/b/c/file", "")
    monkeypatch.chdir("a/b/c")
    assert files.display(tmp_path / "a/b/c/file") == "file"
    assert files.display(tmp_path / "a/x") == "../../x"
    assert files.display(tmp_path / "x") == (tmp_path / "x").as_posix()
    assert files.input_name(Path("-")) == "stdin"


@pytest.mark.skipif(os.name != "posix", reason="It needs links and pipes.")
def test_links_are_one_file_and_pipes_are_streams():
    file = write("file", "")
    os.link(file, "hard")
    Path("dangling").symlink_to("absent")
    os.mkfifo("pipe")
    assert files.identity(Path("hard")) == files.identity(file) != files.identity(Path("pipe"))
    assert files.identity(Path("dangling")) == files.identity(Path("absent"))
    assert files.is_stream(Path("pipe"))
    assert not any(files.is_stream(Path(name)) for name in ("file", "absent", "."))
    with file.open() as opened:
        assert files.is_stream(Path(f"/dev/fd/{opened.fileno()}"))


def test_content_is_compared_whatever_its_line_ends():
    assert files.has_content(write("file", b"a\r\n"), b"a\n")
    assert files.has_content(Path("file"), b"a\r\n")
    assert not files.has_content(Path("file"), b"a")
    assert not files.has_content(Path("absent"), b"")
    assert files.stored_bytes(Path("absent")) is None


def test_a_path_may_be_written_as_on_windows_or_from_home():
    assert files.portable("~\\specs\\a.json") == Path.home() / "specs/a.json"


@pytest.mark.parametrize(
    "pattern",
    ["a{19999}", "(a{100}){100}", "(a{99}){99}b{9999}", "[(]a{200}[)]{200}", r"\(a{200}\){200}"],
)
def test_a_pattern_may_repeat_so_far(pattern):
    refuse_vast_pattern(pattern)


@pytest.mark.parametrize("pattern", ["a{20000}", "(a{200}){200}", ")a{20000}", "[" + "a" * 20_000])
def test_a_pattern_that_would_be_vast_is_refused(pattern):
    with pytest.raises(TimeoutError):
        refuse_vast_pattern(pattern)


def test_slow_jobs_use_up_an_allowance_and_quick_ones_do_not(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(time, "thread_time", lambda: clock[0])
    allowance = Allowance(1)
    for seconds in [0.0004] * 3000 + [0.6]:
        with allowance.running():
            clock[0] += seconds
    with pytest.raises(TimeoutError), allowance.running():
        assert allowance.seconds_left() == pytest.approx(0.401)
        clock[0] += 0.6
    assert allowance.is_spent
    with pytest.raises(TimeoutError):
        allowance.seconds_left()


def test_a_message_counts_and_lists():
    assert [counted(number, "file") for number in (0, 1, 2000)] == [
        "0 files",
        "1 file",
        "2,000 files",
    ]
    assert counted(2, "class", "classes") == "2 classes"
    assert [first_few("abc"), first_few("abcd")] == ["a, b, c", "a, b, c and more"]
    assert str(SpecfixError.at("cluster:", "It is down.")) == "cluster: It is down."


def test_an_input_may_be_just_as_large_as_the_limit(monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 100)
    path = write("full", b"a" * 100)
    assert files.read_bytes(path) == files.stored_bytes(path) == b"a" * 100
    run("lint", "-", stdin="a" * 101).expect(2, "stdin: The size is over the limit")
