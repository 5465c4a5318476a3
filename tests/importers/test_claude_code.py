import json

import pytest

from handoff_lens.importers import load
from handoff_lens.sets.files import conversations_in
from tests.importers.samples import imported, lines, notes, outline


def line(uuid, parent, role, content, reply=None, **fields):
    message = {"role": role, "content": content}
    message |= {"id": reply or uuid, "model": "claude-sonnet-4-5"} if role == "assistant" else {}
    ids = {"uuid": uuid, "parentUuid": parent, "sessionId": "s1"}
    return {"type": role, **ids, "message": message, **fields}


def use(id, name, **given):
    return [{"type": "tool_use", "id": id, "name": name, "input": given}]


def got(id, text):
    return [{"type": "tool_result", "tool_use_id": id, "content": text}]


def sub_agent(name, prompt, tool, **fields):
    fields["isSidechain"] = True
    return [
        line(f"{name}1", None, "user", prompt, **fields),
        line(f"{name}2", f"{name}1", "assistant", use(name, tool), **fields),
        line(f"{name}3", f"{name}2", "user", got(name, "Found."), **fields),
        line(f"{name}4", f"{name}3", "assistant", f"Done with {tool}.", **fields),
    ]


MAIN = [
    {"type": "summary", "summary": "Tide files"},
    line("0", None, "user", "Caveat: local commands follow.", isMeta=True),
    line("1", "0", "user", "Check the tide files."),
    line("2", "1", "assistant", use("t1", "Task", subagent_type="Explore", prompt="List."), "r"),
    line("3", "2", "user", got("t1", "Done with Glob.")),
    line("4", "3", "assistant", use("t2", "Agent", prompt="Read."), "r"),
    line("5", "4", "user", got("t2", "Done with Read.")),
    line("6", "5", "assistant", "They are sound."),
]
BOTH = "(>Explore[Glob say] >general-purpose[Read say]) say"


def test_sub_agents_whose_lines_are_mixed_in_one_file_are_told_apart():
    pairs = zip(sub_agent("a", "Read.", "Read"), sub_agent("b", "List.", "Glob"), strict=True)
    read = imported([*MAIN[:4], *(each for pair in pairs for each in pair), *MAIN[4:]])
    assert (outline(read.scenario), read.scenario.turns[0].user) == (BOTH, "Check the tide files.")
    assert {agent.model for agent in read.scenario.agents} == {"claude-sonnet-4-5"}
    assert "isMeta (1)" in notes(read)


@pytest.mark.parametrize("where", [".", "s1/subagents"])
def test_sub_agents_in_files_of_their_own_are_read_with_their_session(tmp_path, where):
    (tmp_path / where).mkdir(parents=True, exist_ok=True)
    (tmp_path / "s1.jsonl").write_text(lines(MAIN))
    for name, prompt, tool in [("a", "Read.", "Read"), ("b", "List.", "Glob")]:
        own = lines(sub_agent(name, prompt, tool, agentId=name))
        (tmp_path / where / f"agent-{name}.jsonl").write_text(own)
        (tmp_path / where / f"agent-{name}.meta.json").write_text(json.dumps({"agentType": "x"}))
    (listed,) = conversations_in([str(tmp_path)])
    assert outline(listed.load().scenario) == outline(load(tmp_path / "s1.jsonl").scenario) == BOTH


def test_another_sessions_sub_agent_stays_a_conversation_of_its_own(tmp_path):
    (tmp_path / "s1.jsonl").write_text(lines(MAIN))
    (tmp_path / "agent-a.jsonl").write_text(lines(sub_agent("a", "Read.", "Read", sessionId="s2")))
    stray, session = (each.load() for each in conversations_in([str(tmp_path)]))
    assert "a sub-agent's own file" in notes(stray)
    assert "nor checked: Explore, general-purpose" in notes(session)


def test_rewound_lines_and_unasked_sub_agents_are_counted():
    again = [line("7", "0", "user", "Check the charts."), line("8", "7", "assistant", "Fine.")]
    read = imported([*MAIN, *again, *sub_agent("w", "Warmup", "Glob")])
    assert [turn.user for turn in read.scenario.turns] == ["Check the charts."]
    assert "parentUuid (6)" in notes(read)
    assert "isSidechain (4)" in notes(read)
