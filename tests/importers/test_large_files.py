"""JSON Lines as a stream: gzip, damage, sharing, progress, folders and their limits."""

import gc
import gzip
import io
import json
import pickle
import tracemalloc
import weakref

import pytest

from handoff_lens import InputError
from handoff_lens.core import limits
from handoff_lens.importers import load, read, read_conversations, read_file
from handoff_lens.importers.contents import read_contents
from handoff_lens.importers.decode.lines import SAMPLE_BYTES
from handoff_lens.importers.requests import read_requests
from handoff_lens.sets import files
from tests.importers.samples import CALLS, CHAT, exchange, lines, notes, says, tool, user


def chats(*questions):
    return [json.dumps(exchange("Help.", [user(each)], says("Yes"))) for each in questions]


def labels(entries):
    return [entry.label for entry in entries]


def long_log():
    """Too large to be read whole, with a history that every request repeats."""
    chat = [each(f"{n} " + "word " * 2000) for n in range(40) for each in (user, says)]
    log = lines(exchange("Help.", chat[:at], chat[at], [tool("f")]) for at in range(1, 80, 2))
    assert len(log) > 5 * SAMPLE_BYTES
    return log


@pytest.mark.parametrize("text", [lines(CALLS), json.dumps(CALLS, indent=1)], ids=["lines", "list"])
def test_every_kind_of_source_gives_the_same(tmp_path, text):
    packed = gzip.compress(text[:99].encode()) + gzip.compress(text[99:].encode())
    (tmp_path / "log").write_bytes(packed)
    for source in (text.encode(), packed, io.BytesIO(packed), tmp_path / "log"):
        assert read(source).scenario == read(text).scenario


@pytest.mark.parametrize("place", [0, 1, 2])
@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (chats("lost")[0][:70].encode(), "is cut off"),
        (chats("lost")[0][70:].encode(), "is not valid JSON"),
        (b"WARNING retrying in 2 s", "is not valid JSON at column 1"),
        (b"\0" * 40, "is not valid JSON"),
        (
            '{"text": "é '.encode() + b'\xff"}',
            "cannot be read: some bytes are UTF-8 and some are not",
        ),
        (b"[" * 5000, "cannot be read: nesting is over the limit"),
        (b'{"a":' * 80 + b"1" + b"}" * 80, "cannot be read: nesting is over the limit"),
    ],
    ids=range(7),
)
def test_a_damaged_line_costs_only_itself(place, damage, cause):
    written = [line.encode() for line in chats("one", "two")]
    written.insert(place, damage)
    first, second = read_conversations(b"\n".join(written))
    (sentence,) = first.damaged
    assert sentence.startswith(f"Line {place + 1} {cause}")
    assert (labels([first, second]), second.damaged) == (["one", "two"], first.damaged)
    assert sentence in notes(first.load()) and sentence in notes(second.load())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_damaged_log_from_windows_keeps_its_words_and_line_numbers(encoding):
    one, two = (line.replace("X", "é") for line in chats("cafX", "thX"))
    entries = read_conversations("\r\n".join([one, "", '{"requ', two]).encode(encoding))
    assert (labels(entries), entries[0].damaged) == (["café", "thé"], ("Line 3 is cut off.",))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("write", ["\n".join, lambda calls: f"[{','.join(calls)}]"], ids="ab")
def test_an_accent_far_into_a_file_is_read(encoding, write):
    calls = chats("word " * (SAMPLE_BYTES // 4), "caf? 5 ?", "end")
    text = write(calls).replace("caf? 5 ?", "café 5 €")
    assert labels(read_conversations(text.encode(encoding)))[1:] == ["café 5 €", "end"]


@pytest.mark.parametrize("answer", ["Voilà", "é", "“Oui” – 5 € ½", "Grüße!"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_short_chat_keeps_its_accents(encoding, answer):
    (turn,) = read(f"User: Hi\r\nAssistant: {answer}".encode(encoding)).scenario.turns
    assert turn.steps[0].say == answer


def test_one_stray_byte_does_not_garble_a_file_in_utf_8():
    with pytest.raises(InputError, match="some bytes are UTF-8 and some are not"):
        read("User: Grüße\nAssistant: ".encode() + "Voilà!".encode("cp1252"))


def test_an_entry_keeps_its_damage_when_it_is_pickled():
    entry = pickle.loads(pickle.dumps(read_conversations(lines(CALLS)[:-20])[0]))
    assert entry.damaged == ("Line 3 is cut off.",)
    assert notes(entry.load()).count("Line 3") == 1


def test_a_refusal_names_the_damage_that_may_have_caused_it():
    with pytest.raises(InputError, match=r"no user message.*Line 1 is cut off"):
        read('{"role": "us\n' + lines([says("Yes"), says("And")]))


def test_a_gzip_that_is_cut_off_gives_the_lines_before_the_cut():
    packed = gzip.compress("\n".join(chats(*map(str, range(50)))).encode(), compresslevel=0)
    entries = read_conversations(packed[: packed.index(b'"47"')])
    assert labels(entries) == list(map(str, range(47)))
    assert "gzip file is cut off" in entries[0].damaged[-1]
    with pytest.raises(InputError, match="gzip file is cut off"):
        read(gzip.compress(json.dumps(CHAT).encode())[:-20])


@pytest.mark.parametrize("as_text", [False, True])
def test_equal_messages_tools_and_instructions_are_one_object(as_text):
    calls = [exchange("Help.", CHAT[:at], CHAT[at], [tool("f")]) for at in (1, 3)]
    if as_text:
        calls = [{**each, "request": json.dumps(each["request"])} for each in calls]
    first, second = (
        each["request"] for each in read_contents(lines(calls), lambda share: None).data
    )
    assert first["tools"] is second["tools"]
    assert all(a is b for a, b in zip(first["messages"], second["messages"], strict=False))
    assert second["messages"][1:] == CHAT[:3]


def test_half_an_emoji_is_replaced_in_a_log_that_is_read_line_by_line():
    log = "\n".join(chats("word " * (SAMPLE_BYTES // 4), "cut \ud83d", "end"))
    (sent,) = read(log, 1).recorded.exchanges
    assert sent.request.body["messages"][-1]["content"] == "cut \ufffd"


def test_values_that_python_takes_for_equal_are_not_shared():
    records = [{"messages": [{"value": value}]} for value in (1, True, 1.0)]
    assert lines(read_contents(lines(records), lambda share: None).data) == lines(records)


def test_a_long_log_is_read_in_far_less_memory_than_its_size(tmp_path):
    size = (tmp_path / "log").write_text(long_log())
    tracemalloc.start()
    try:
        contents = read_contents(tmp_path / "log", lambda share: None)
        kept, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert len(contents.data) == 40
    assert kept < size / 10 and peak < size * 0.75


def test_progress_rises_from_0_to_1():
    shares = []
    (entry,) = read_conversations(long_log(), progress=shares.append)
    assert shares == sorted(shares) and len(set(shares)) > 20
    assert shares[0] >= 0 and shares[-1] == 1
    assert len(entry.load().scenario.turns) == 40


def test_a_log_of_many_lines_keeps_every_call():
    questions, shares = [f"Question {number}" for number in range(1500)], []
    entries = read_conversations("\n".join(chats(*questions)), progress=shares.append)
    assert labels(entries) == questions
    assert len(entries[-1].load().recorded.exchanges) == 1
    assert shares == sorted(shares) and any(0.4 < share < 0.7 for share in shares)


def test_a_line_over_the_limit_costs_only_itself(monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", 1_000_000)
    entries = read_conversations("\n".join(chats("one", "x" * 3_000_000, "three")))
    assert labels(entries) == ["one", "three"]
    assert "Line 2 cannot be read: it is over the limit of 1 MB" in entries[0].damaged[0]


@pytest.mark.parametrize(
    ("limit", "size", "data", "advice"),
    [
        ("LOG_BYTES", 10**6, gzip.compress(b"{}\n" * 10**6), "1 MB, unpacked. Split it"),
        ("DOCUMENT_BYTES", 10**6, gzip.compress(b"[" + b" " * 10**6), "1 MB.*JSON Lines"),
        ("LINES", 5, b'{"a": 1}\n' * 6, "5 lines or records. Split it"),
    ],
    ids=range(3),
)
def test_a_refusal_for_size_says_what_to_do_next(monkeypatch, limit, size, data, advice):
    monkeypatch.setattr(limits, limit, size)
    with pytest.raises(InputError, match=f"over the limit of {advice}"):
        read(data)


def test_only_the_app_has_the_upload_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 100)
    (tmp_path / "log").write_text(lines(CALLS))
    assert load(tmp_path / "log").recorded
    with pytest.raises(InputError, match="on the command line"):
        read_file(tmp_path / "log")


def test_requests_are_counted_past_a_damaged_line():
    damaged = []
    requests = list(read_requests(gzip.compress(lines(CALLS)[:-20].encode()), damaged))
    assert ([len(each.messages) for each in requests], damaged) == ([2, 4], ["Line 3 is cut off."])


def test_a_folder_of_many_files_is_listed_up_to_the_limit(tmp_path, monkeypatch):
    for number in range(300):
        (tmp_path / f"{number:03}.json").write_text(json.dumps([user(str(number)), says("Yes")]))
    (tmp_path / "000.json-wal").write_bytes(b"\0")
    listed = files.conversations_in([str(tmp_path)])
    assert [each.entry.label for each in listed] == list(map(str, range(300)))
    monkeypatch.setattr(limits, "FOLDER_FILES", 299)
    with pytest.raises(InputError, match="Name its subfolders"):
        next(files.conversations_in([str(tmp_path)]))


def test_one_files_entries_are_let_go_before_the_next_is_read(tmp_path, monkeypatch):
    earlier = []

    def reading(path):
        gc.collect()
        assert [each() for each in earlier] == [None] * len(earlier)
        entries = read_conversations(path)
        earlier.extend(weakref.ref(entry._load) for entry in entries)
        return entries

    for name in "ab":
        (tmp_path / name).write_text("\n".join(chats(f"{name}1", f"{name}2")))
    monkeypatch.setattr(files, "read_conversations", reading)
    titles = [each.load().scenario.title for each in files.conversations_in([str(tmp_path)])]
    assert (titles, len(earlier)) == (["a1", "a2", "b1", "b2"], 4)
