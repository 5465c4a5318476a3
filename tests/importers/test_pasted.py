"""What people paste and drop: printed messages, chats, a session's database, and mistakes."""

import gzip
import io
import sqlite3
import textwrap
import zipfile
from contextlib import closing

import pytest
from agents import SQLiteSession
from agents.extensions.memory import AdvancedSQLiteSession
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from PIL import Image

from handoff_lens import InputError
from handoff_lens.importers import load, read, read_conversations
from tests.importers.samples import QUESTION, RESPONSES, notes, outline, says, user

ARGUMENTS = {"id": 7, "zip": "01234", "note": "two\nlines", "tags": ["a"], "rush": True}
ANSWER = "Done:\n\n```\nrefund(7)\n```\nName: Ann"
MESSAGES = [
    SystemMessage("Be kind."),
    HumanMessage("Refund order #7.\nUser: it broke"),
    AIMessage("", name="desk", tool_calls=[{"name": "transfer_to_pay", "args": {}, "id": "a"}]),
    ToolMessage("Successfully transferred to pay", name="transfer_to_pay", tool_call_id="a"),
    AIMessage(
        [{"type": "text", "text": "Looking."}],
        name="pay",
        tool_calls=[
            {"name": "lookup", "args": ARGUMENTS, "id": "b"},
            {"name": "rules", "args": {}, "id": "c"},
        ],
    ),
    ToolMessage("30 days", name="rules", tool_call_id="c"),
    ToolMessage('{"item": "blender"}', name="lookup", tool_call_id="b"),
    AIMessage(ANSWER, name="pay"),
]


def printed(html=False):
    return "\n".join(message.pretty_repr(html) for message in MESSAGES)


@pytest.mark.parametrize(
    "text",
    [
        printed(),
        printed(html=True),
        printed().replace("\n", "\r\n"),
        f"It printed this:\n````text\n{printed()}\n````\nWhy?",
        "Update from node desk:\n\n" + textwrap.indent(printed(), "\t"),
    ],
    ids=["plain", "notebook", "windows", "fenced", "indented"],
)
def test_printed_messages_load_as_the_messages_themselves_do(text):
    expected = read(repr([message.model_dump() for message in MESSAGES])).scenario
    assert outline(expected) == ">pay[(lookup rules) say]"
    assert read(text).scenario == expected


def test_printed_arguments_whose_type_is_a_guess_are_named():
    assert "taken not to be text: id, tags, rush." in notes(read(printed()))


@pytest.mark.parametrize(
    ("asks", "answers"),
    [
        ("User: ", "Assistant: "),
        ("user: ", "assistant: "),
        ("Human:\n", "AI:\n"),
        ("**User:** ", "**Assistant**: "),
        ("[10:02] Customer: ", "[10:03] Agent: "),
        ("You said:\n", "ChatGPT said:\n"),
        ("\x1b[1;32mUser:\x1b[0m ", "\x1b[34mAssistant:\x1b[0m "),
        ("## User\n\n", "## Assistant\n\n"),
    ],
)
@pytest.mark.parametrize("frame", ["{}", "Chat of 3 May\n\n{}", "````\n{}\n````"])
def test_a_plain_chat_loads_however_its_speakers_are_written(asks, answers, frame):
    code = "Type this:\n```\nUser: admin\n```"
    chat = f"{asks}Order #7: late?\n{answers}{code}\n\n{asks}no\n{answers}Bye"
    turns = read(frame.format(chat)).scenario.turns
    said = [(turn.user, turn.steps[0].say) for turn in turns]
    assert said == [("Order #7: late?", code), ("no", "Bye")]


def test_a_plain_chat_keeps_its_instructions_and_the_names_of_its_agents():
    got = read(
        "System: Be kind.\nUser: Hi\nAssistant (desk): Wait\nBilling Agent: Paid\nCustomer: Ann"
    )
    assert [(each.name, each.instructions) for each in got.scenario.agents] == [
        ("desk", "Be kind."),
        ("Billing Agent", ""),
    ]
    assert got.scenario.turns[0].steps[-1].steps[0].say == "Paid\nCustomer: Ann"
    assert "stay in the message above: Customer" in notes(got)


@pytest.mark.parametrize("quoted", ["User: Hi\nAssistant: Hello", printed()], ids="ab")
def test_a_scenario_that_quotes_a_chat_is_still_a_scenario(quoted):
    text = "agents: [{name: a}]\nturns:\n- user: |-\n" + textwrap.indent(quoted, "    ")
    assert read(text).scenario.turns[0].user == quoted


@pytest.mark.parametrize(
    ("written", "warns"),
    [
        ("Order #7731 arrived", True),
        ("Café 😀 order #7731", True),
        ("Room # 4", True),
        ("Press the # key", True),
        ("Hello  # a remark", False),
        ('"Order #7731 arrived" # a remark', False),
        ("C# and F#", False),
    ],
)
def test_words_that_yaml_takes_for_a_comment_get_a_warning(written, warns):
    got = read(f"title: Déjà vu # a remark\nagents: [{{name: a}}]\nturns:\n- user: {written}\n")
    assert [note.endswith("left out: line 4.") for note in got.notes] == [True] * warns


async def sessions(path, **names):
    """Two users' sessions, still open."""
    ann, bob = (SQLiteSession(name, path, **names) for name in ("ann", "bob"))
    await ann.add_items(RESPONSES[:3])
    await bob.add_items([user("Hi"), says("Hello")])
    await ann.add_items(RESPONSES[3:])
    return ann, bob


def outlines(source):
    return [(each.label, outline(each.load().scenario)) for each in read_conversations(source)]


@pytest.mark.parametrize("names", [{}, {"messages_table": "said", "sessions_table": "chats"}])
async def test_each_session_of_a_database_is_a_conversation(tmp_path, names):
    path, expected = tmp_path / "a #1?.db", [(QUESTION, "lookup >billing[say]"), ("Hi", "say")]
    opened = await sessions(path, **names)
    assert outlines(path) == expected
    with pytest.raises(InputError, match="-wal file"):
        read(path.read_bytes())
    for session in opened:
        session.close()
    data = path.read_bytes()
    assert outlines(path) == outlines(data) == outlines(gzip.compress(data)) == expected
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], data)


async def test_a_damaged_row_costs_only_itself_and_a_damaged_database_is_named(tmp_path):
    path = tmp_path / "sessions.db"
    for session in await sessions(path):
        session.close()
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE agent_messages SET message_data = '{' WHERE id = 2")
    assert outline(load(path).scenario) == "lookup >billing[say]"
    assert read_conversations(path)[1].damaged[0].startswith("Row 2 ")
    with pytest.raises(InputError, match="SQLite file cannot be read"):
        read(path.read_bytes()[:5000])


async def test_the_branches_of_a_session_are_kept_apart(tmp_path):
    session = AdvancedSQLiteSession(session_id="a", db_path=tmp_path / "a.db", create_tables=True)
    await session.add_items([user("Hi"), says("Hello"), user("Tea"), says("Yes")])
    await session.create_branch_from_turn(2)
    await session.add_items([user("Coffee"), says("No")])
    session.close()
    entries = read_conversations(tmp_path / "a.db")
    asked = [[turn.user for turn in entry.load().scenario.turns] for entry in entries]
    assert asked == [["Hi", "Tea"], ["Hi", "Coffee"]]


def picture(format):
    Image.new("RGB", (4, 4)).save(saved := io.BytesIO(), format)
    return saved.getvalue()


def zipped(name):
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        archive.writestr(name, "<a/>")
    return saved.getvalue()


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (picture("PDF"), "a file of type application/pdf"),
        *(
            (picture(each), f"a file of type image/{each.lower()}")
            for each in ("PNG", "JPEG", "GIF", "WEBP", "TIFF", "BMP")
        ),
        (zipped("xl/workbook.xml"), "a file of type .*spreadsheet"),
        (zipped("word/document.xml"), "a file of type .*wordprocessing"),
        (zipped("calls.jsonl"), "a file of type application/zip"),
        (b"{\\rtf1\\ansi\nUser: Hi\\\nAssistant: Hello}", "a web page, XML or rich text"),
        (b"role,content\nuser,Hi\nassistant,Hello\n", "a CSV"),
        (b'"role";"content"\r\n"user";"Note: hi"\r\n"assistant";"One\nTwo"\r\n', "a CSV"),
        ("id\ttext\n1\tUser: Hi\n2\tAssistant: Hello".encode("utf-16"), "a CSV"),
        (b'Export\nid,input\n1,"[{""role"": ""user""}]"\n2,"{""a"": 1}"\n', "a CSV"),
        (b"<!DOCTYPE html><html></html>", "a web page"),
        (bytes(range(1, 256)) + b"\0", "not a text file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_of_another_kind_is_named_with_what_to_do(data, kind):
    with pytest.raises(InputError, match=f"this is {kind}.*(Export|export|Unpack)"):
        read(data)


@pytest.mark.parametrize(
    "text", ["agents: [a, b\nturns: [c, d\n", "[1, 2\n3, 4\n", "Hello, there.\nBye, now."]
)
def test_other_text_with_commas_is_not_called_a_table(text):
    with pytest.raises(InputError) as raised:
        read(text)
    assert "CSV" not in str(raised.value)
