"""Which calls of a log are one conversation, where that is hard to tell."""

import json
from itertools import chain

import pytest

from handoff_lens.importers.calls import repeats
from handoff_lens.importers.formats import call_log
from tests.importers.real_apps import conversations, customers_in
from tests.importers.samples import (
    call,
    exchange,
    handoff,
    notes,
    outline,
    result,
    says,
    tool,
    user,
)

CANNOT_TELL = "the log cannot tell"


def side_by_side(make, count=2):
    logs = [make(f"cust{number}x") for number in range(count)]
    return conversations(chain.from_iterable(zip(*logs, strict=True)))


def outlines(found):
    assert all(len(customers_in(each)) <= 1 for each in found)
    return [outline(each.scenario) for each in found]


def handing_off(who, query=None, received=None):
    args = {"query": query} if query else {}
    asked = user(f"I am {who}.")
    return [
        exchange("Triage.", [asked], says(None, call("transfer_to_shipping", who, **args))),
        exchange("Ship.", [user(received or query or asked["content"])], says(f"Friday, {who}.")),
    ]


@pytest.mark.parametrize("query", ["", "Help {}."])
def test_a_hidden_handoff_is_found_among_any_number_of_others(query):
    found = side_by_side(lambda who: handing_off(who, query.format(who)), 120)
    assert outlines(found) == [">shipping[say]"] * 120


def test_a_later_turn_that_all_word_alike_is_known_by_the_turn_before():
    def turns(who):
        past = [user(f"I am {who}."), says("Shall I?"), user("Yes")]
        return [
            exchange("Triage.", past[:1], past[1]),
            exchange("Triage.", past, handoff("shipping", who)[0]),
            exchange("Ship.", past, says("Done.")),
        ]

    assert outlines(side_by_side(turns, 120)) == ["say | >shipping[say]"] * 120


@pytest.mark.parametrize("words", [{"query": "Find the order."}, {"received": "A rewritten task."}])
def test_a_task_that_may_be_eithers_joins_neither_and_says_so(words):
    found = side_by_side(lambda who: handing_off(who, **words))
    assert outlines(found) == [">shipping[]", ">shipping[]", "say", "say"]
    assert all(CANNOT_TELL in notes(each) for each in found[2:])
    assert outlines(side_by_side(lambda who: handing_off(who, **words), 1)) == [">shipping[say]"]


def test_labels_settle_what_the_requests_cannot():
    def labelled(who):
        return [{**line, "run": who[4:]} for line in handing_off(who, received="A rewritten task.")]

    assert outlines(side_by_side(labelled)) == [">shipping[say]"] * 2


def test_a_stranger_who_comes_between_a_handoff_and_its_agent_stays_apart():
    first, second = handing_off("cust0x")
    stranger = exchange("Sell.", [user("I am cust1x.")], says("Hello."))
    assert outlines(conversations([first, stranger, second])) == [">shipping[say]", "say"]


def test_the_same_words_to_the_same_agent_are_no_handoff():
    def line(who):
        transfer = says(None, call("transfer_to_shipping", who))
        return [exchange(f"Greet {who}.", [user("Hi")], transfer, [tool("transfer_to_shipping")])]

    assert outlines(side_by_side(line)) == [">shipping[]"] * 2


def test_a_conversation_whose_start_is_missing_does_not_finish_a_like_one():
    def turns(who):
        past = [user("Hi"), says(None, call("lookup", who)), result(who, who), says("Hello.")]
        asked = [*past, user(f"Bye from {who}.")]
        return [
            exchange("Help.", asked[:at], said) for at, said in [(1, past[1]), (3, past[3])]
        ] + [exchange("Help.", asked, says("Bye."))]

    found = conversations([*turns("cust0x")[:2], turns("cust1x")[2]])
    assert outlines(found) == ["lookup say", "lookup say | say"]


def test_a_lost_line_does_not_give_a_handoff_to_a_stranger():
    def calls(who):
        past = [user("Hi"), says(None, call("lookup", who)), result(who, who)]
        past += handoff("shipping", f"to_{who}")
        triage = [exchange("Triage.", past[:at], past[at]) for at in (1, 3)]
        return [*triage, exchange("Ship.", past, says("Friday."))]

    own, other = calls("cust0x"), calls("cust1x")
    found = conversations([*own[:2], other[2], own[2]])
    assert outlines(found) == ["lookup >shipping[say]"] * 2


def test_a_strangers_answer_that_equals_a_tools_result_is_no_delegation():
    past = [user("I am cust0x."), says(None, call("save", "1", name="Jo")), result("1", "Done.")]
    log = [
        exchange("Help.", past[:1], past[1]),
        exchange("Sell.", [user("I am cust1x.")], says("Done.")),
        exchange("Help.", past, says("Saved.")),
    ]
    assert outlines(conversations(log)) == ["save say", "say"]


def test_a_sub_agents_task_is_not_a_strangers_next_turn():
    hello = [user("Hi"), says("Hello.")]
    past = [*hello, user("I am cust1x."), says(None, call("ask", "1", input="Help cust1x."))]
    log = [
        *(exchange("Help.", hello[:1], hello[1]) for _ in range(2)),
        exchange("Help.", past[:3], past[3]),
        exchange("Advise.", [*hello, user("Help cust1x.")], says("Wait.")),
        exchange("Help.", [*past, result("1", "Wait.")], says("Please wait.")),
    ]
    assert sorted(outlines(conversations(log))) == ["say", "say | >ask[say] say"]


def test_two_people_with_the_same_summary_each_pay_for_their_own():
    def summarised(who):
        past = [user(f"I am {who}."), says(None, call("lookup", f"call_of_{who:_<20}"))]
        found = result(f"call_of_{who:_<20}", "A blender")
        summary = "The customer has said who they are."
        return [
            exchange("Help.", past[:1], past[1], [tool("lookup")]),
            exchange("Summarise.", [user(f"Human: I am {who}.")], says(summary)),
            exchange(
                f"Help.\n\nSo far: {summary}", [past[1], found], says("Hi."), [tool("lookup")]
            ),
        ]

    found = side_by_side(summarised)
    assert outlines(found) == ["lookup say"] * 2
    assert [(len(c.scenario.agents), len(c.recorded.asides)) for c in found] == [(1, 1)] * 2


def turn(run, *texts, conversation="jo", **labels):
    history = [(says if at % 2 else user)(text) for at, text in enumerate(texts)]
    line = exchange("Help.", history[:-1], history[-1])
    return {"run": run, "conversation": conversation, **labels, **line}


def test_a_label_joins_turns_that_repeat_no_history_and_parts_those_that_do():
    stateless = conversations([turn("1", "Hi", "Hello"), turn("2", "Bye", "Goodbye")])
    assert outlines(stateless) == ["say | say"]
    other = turn("2", "Hi", "Hello", "Bye", "Goodbye", conversation="al")
    assert outlines(conversations([turn("1", "Hi", "Hello"), other])) == ["say", "say | say"]


def test_a_label_that_was_used_again_joins_nothing():
    first = [turn("1", "Hi", "Hello"), turn("2", "Hi", "Hello", "Bye", "Goodbye")]
    found = conversations([*first, turn("3", "Good day", "Hello")])
    assert outlines(found) == ["say | say", "say"]
    assert "Several conversations have one label" in notes(found[1])


@pytest.mark.parametrize(("memory", "people"), [("session", 2), ("app", 3), ("", 3)])
def test_one_label_for_everybody_joins_nobody(memory, people):
    log = [turn(str(n), f"I am cust{n}x.", "Hello", memory=memory) for n in range(people)]
    found = conversations(log)
    assert outlines(found) == ["say"] * people
    assert "Several conversations have one label" in notes(found[0])


def test_one_label_for_everybody_joins_nobody_when_first_lines_are_lost():
    def second_call(number):
        past = [user(f"I am cust{number}x."), says(None, call("find", number)), result(number, "")]
        return {"run": number, "conversation": "1", **exchange("Help.", past, says("Found."))}

    assert outlines(conversations(map(second_call, "123"))) == ["find say"] * 3


def test_an_agent_that_remembers_others_does_not_forget_one_person():
    named = [turn("1", "Hi", "Hello"), turn("2", "Hi", "Hello", "Bye", "Goodbye")]
    guests = [turn(f"g{n}", f"I am cust{n}x.", "Hello", conversation="guest") for n in range(2)]
    found = conversations([{**line, "agent": "desk"} for line in named + guests])
    assert outlines(found) == ["say | say", "say", "say"]


def test_among_other_labels_one_joins_any_number_of_turns_without_history():
    log = [turn(str(n), f"Question {n}", "Yes") for n in range(3)]
    found = conversations([*log, turn("9", "Hi", "Hello", conversation="al")])
    assert outlines(found) == ["say | say | say", "say"]


def step(agent, given, said, number):
    line = exchange(f"You are {agent}.", [user(given)], says(said))
    line["response"]["id"] = f"chatcmpl-{number}"
    return {"run": "1", "agent": agent, "time": f"2026-01-01T10:00:0{number}", **line}


def test_each_task_of_a_fan_out_is_a_delegation_with_its_own_request():
    tasks = [step("work", f"Part {n}", f"Did part {n}.", n) for n in (1, 2, 3)]
    (found,) = conversations([step("plan", "Do it all.", "Three parts.", 0), *tasks])
    assert outline(found.scenario) == "say >work[say] >work[say] >work[say]"
    sent = [each.request.body["messages"][-1]["content"] for each in found.recorded.exchanges]
    assert sent == ["Do it all.", "Part 1", "Part 2", "Part 3"]


@pytest.mark.parametrize("asked", [["A slogan"] * 3, ["A slogan", "A motto", "A name"]])
def test_every_call_that_was_answered_is_paid_for(asked):
    (found,) = conversations([step("write", text, f"Try {n}", n) for n, text in enumerate(asked)])
    paid = found.recorded.exchanges + found.recorded.asides
    assert sorted(each.reply.raw["content"] for each in paid) == ["Try 0", "Try 1", "Try 2"]


def test_lines_that_the_file_holds_twice_are_read_once():
    log = [step("plan", "Do it all.", "One part.", 0), step("work", "Part 1", "Did it.", 1)]
    (once,), (twice,) = conversations(log), conversations(log * 2)
    assert (twice.scenario, twice.recorded.asides) == (once.scenario, ())
    assert "holds twice" in notes(twice)


def test_lines_are_read_in_the_order_of_their_times():
    first = turn("1", "Hi", "Hello", time="2026-01-01T10:00:00+01:00")
    second = turn("2", "Hi", "Hello", "Bye", "Goodbye", time="2026-01-01T09:00:01+00:00")
    [found] = conversations([second, first])
    assert [each.moment for each in found.recorded.exchanges] == ["t1.1", "t2.1"]


def test_labelled_names_are_exact_even_when_they_are_alike():
    past = [user("Hi"), *handoff("billing", "1")]
    first = {"agent": "Billing Agent", **exchange("Route.", past[:1], past[1])}
    [found] = conversations([first, {"agent": "billing", **exchange("Bill.", past, says("Paid."))}])
    assert [agent.name for agent in found.scenario.agents] == ["Billing Agent", "billing"]
    assert outline(found.scenario) == ">billing[say]"


@pytest.mark.parametrize("shared", [True, False], ids=["the same objects", "equal ones"])
def test_a_message_is_read_once_however_many_requests_repeat_it(monkeypatch, shared):
    history, log, read = [user("Fix it.")], [], []
    for number in map(str, range(30)):
        log.append(exchange("Code.", history, says(None, call("open", number))))
        history += [log[-1]["response"]["choices"][0]["message"], result(number, "A file")]
    real = repeats.read_messages
    monkeypatch.setattr(repeats, "read_messages", lambda m, *a: read.extend(m) or real(m, *a))
    before = json.dumps(log)
    [found] = call_log.find(log if shared else json.loads(before))
    assert len(read) == 2 + 2 * 29
    assert len(found.read().items) == 3 * 30
    assert json.dumps(log) == before


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("two-users-filtered", [">shipping[say]"] * 2),
        ("two-users-query", [">shipping[say]"] * 2),
        ("structured-tool", [">write[say] say"]),
        ("router-graph", [">billing[credit say] | >tech[search_kb say]"]),
        ("summarising", ["get_account >billing[credit say] say | >tech[search_kb say] say"]),
    ],
)
def test_a_shared_case_has_its_conversations_and_all_its_calls(shared_data, name, expected):
    records = list(map(json.loads, (shared_data / f"cases/{name}.jsonl").read_text().splitlines()))
    found = conversations(records)
    assert outlines(found) == expected
    assert sum(len(c.recorded.exchanges + c.recorded.asides) for c in found) == len(records)
