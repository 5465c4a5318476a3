"""Invents the conversations of an airline's support desk. No real person or booking is in them."""

import random
import string

from handoff_lens import Scenario
from handoff_lens.core.dialects import Json

SEED, COUNT = 7, 72
# The rare cases, by their place in the set.
_GIVES_AN_IBAN, _HAS_A_WAIVER = (17, 58), (41,)

_FIRST = ["Amara", "Bastien", "Chiyo", "Dario", "Elke", "Farid", "Greta", "Hollis", "Ines", "Joren"]
_LAST = ["Achterberg", "Bellwether", "Corvane", "Dunmarrow", "Eskildsen", "Fennimore", "Galloway"]
_CITIES = {"VEL": "Velmora", "PAN": "Port Ansel", "FWK": "Fernwick", "OST": "Ostrava Bay"}
_CARDS = ["4111 1111 1111 1111", "5555 5555 5555 4444", "4012 8888 8888 1881", "3782 822463 10005"]
_IBANS = ["DE89 3704 0044 0532 0130 00", "GB82 WEST 1234 5698 7654 32"]
_QUESTIONS = {
    "How many bags can I take?": "Your fare has one cabin bag and one checked bag.",
    "When does check-in open?": "Online check-in opens a day before you leave.",
    "Can my cat travel with me?": "Yes, in a soft carrier under the seat. Add it before check-in.",
    "Is there a meal on board?": "There is a snack and a drink, and hot food is on sale.",
}
_AGENTS = [
    {
        "name": "triage",
        "description": "The front desk.",
        "instructions": "You are the front desk of Larkspur Air. Look up the booking first. Send "
        "general questions to faq, seat changes to seats and cancellations to refunds. Never read "
        "out payment or passport details, and keep each reply to two sentences.",
        "tools": ["lookup_booking", "get_fare"],
        "delegates": ["faq", "seats", "refunds"],
    },
    {
        "name": "faq",
        "description": "Answers questions on bags, check-in, pets and meals.",
        "instructions": "Answer from the help centre, in one or two sentences. Do not guess.",
    },
    {
        "name": "seats",
        "description": "Changes seats.",
        "instructions": "Find a free seat that suits the passenger, assign it, and confirm it.",
    },
    {
        "name": "refunds",
        "description": "Cancels bookings and pays money back.",
        "instructions": "Refund what the fare allows to the original payment, and give the amount.",
    },
]


def conversations() -> list[Scenario]:
    chance = random.Random(SEED)
    return [_conversation(chance, place) for place in range(COUNT)]


def _conversation(chance: random.Random, place: int) -> Scenario:
    booking = _booking(chance)
    lookup = {
        "call": "lookup_booking",
        "args": {"reference": booking["reference"]},
        "result": booking,
    }
    intent = chance.choices([_question, _seat, _refund, _greeting], [38, 27, 27, 8])[0]
    intent = _refund if place in _HAS_A_WAIVER else _question if place in _GIVES_AN_IBAN else intent
    turn = intent(chance, booking, place)
    if intent is not _greeting:
        turn["steps"].insert(0, lookup)
    turns = [turn]
    if intent in (_seat, _refund) and chance.random() < 0.35:
        follow_up = _question(chance, booking, -1)
        turns.append({**follow_up, "user": f"Thanks. {follow_up['user'].split('. ', 1)[1]}"})
    return Scenario.model_validate({"agents": _AGENTS, "turns": turns})


def _question(chance: random.Random, booking: Json, place: int) -> Json:
    question, answer = chance.choice(list(_QUESTIONS.items()))
    user = f"My booking is {booking['reference']}. {question}"
    if place in _GIVES_AN_IBAN:
        user += f" If it costs extra, take it from {_IBANS[_GIVES_AN_IBAN.index(place)]}."
    search = {"call": "search_help", "args": {"query": question.lower()}, "result": answer}
    steps = [search, {"say": f"For booking {booking['reference']}: {answer}"}]
    return {"user": user, "steps": [{"delegate": "faq", "steps": steps}, {"say": answer}]}


def _seat(chance: random.Random, booking: Json, place: int) -> Json:
    flight, wish = booking["flights"][0]["number"], chance.choice(["a window", "an aisle"])
    free = [f"{chance.randint(10, 29)}{letter}" for letter in ("AF" if "window" in wish else "CD")]
    seat = {"reference": booking["reference"], "flight": flight, "seat": free[0]}
    steps = [
        {"call": "free_seats", "args": {"flight": flight}, "result": {"free": free}},
        {"call": "assign_seat", "args": seat, "result": {"status": "assigned"}},
        {"say": f"You now have seat {free[0]} on {flight}."},
    ]
    return {
        "user": f"I would like {wish} seat on the way out of booking {booking['reference']}.",
        "steps": [
            {"delegate": "seats", "steps": steps},
            {"say": "That is done. Have a good flight."},
        ],
    }


def _refund(chance: random.Random, booking: Json, place: int) -> Json:
    paid, fee = booking["payment"]["amount"], chance.choice([25, 40, 60])
    fare: Json = {
        "basis": booking["fare"],
        "refundable": paid - fee,
        "fee": fee,
        "changes": "fee applies",
    }
    fare["conditions"] = "Refunds go to the original payment. No-shows forfeit the fare and taxes."
    refund = {"payment_id": booking["payment"]["id"], "amount": fare["refundable"]}
    if place in _HAS_A_WAIVER:
        fare["disruption"] = {
            "cause": "schedule change",
            "waiver": f"WV-{chance.randint(10_000, 99_999)}",
        }
        refund = {**refund, "amount": paid, "fee_waived_by": fare["disruption"]["waiver"]}
    steps = [
        {"call": "issue_refund", "args": refund, "result": {"status": "sent"}},
        {"say": f"I have cancelled it, and ${refund['amount']} is on its way back to you."},
    ]
    return {
        "user": f"My plans have changed. Please cancel {booking['reference']} and refund me.",
        "steps": [
            {"call": "get_fare", "args": {"reference": booking["reference"]}, "result": fare},
            {"delegate": "refunds", "steps": steps},
            {"say": "It should reach you within five working days."},
        ],
    }


def _greeting(chance: random.Random, booking: Json, place: int) -> Json:
    user = f"This is {booking['passenger']['name']}. Are you open at the weekend?"
    return {"user": user, "steps": [{"say": "Yes, we are here every day."}]}


def _booking(chance: random.Random) -> Json:
    first, last = chance.choice(_FIRST), chance.choice(_LAST)
    route, day = chance.sample(list(_CITIES), 2), chance.randint(10, 21)
    payment: Json = {
        "id": f"pay_{chance.randint(10**6, 10**7)}",
        "amount": chance.randint(180, 890),
    }
    payment |= (
        {"card": chance.choice(_CARDS)} if chance.random() < 0.72 else {"wallet": "airline credit"}
    )
    events = ["booked", "paid", "receipt sent", "seats offered", "reminder sent"]
    return {
        "reference": "".join(chance.choices(string.ascii_uppercase, k=4))
        + str(chance.randint(10, 99)),
        "fare": chance.choice(["saver", "standard", "flex"]),
        "passenger": {
            "name": f"{first} {last}",
            "email": f"{first}.{last}@example.com".lower(),
            "loyalty": {
                "tier": chance.choice(["none", "silver", "gold"]),
                "miles": chance.randint(0, 90) * 1000 + 7,
            },
        },
        "payment": payment,
        "flights": [_flight(chance, route, day), _flight(chance, route[::-1], day + 7)],
        "history": [
            {
                "at": f"2026-02-{number:02}T09:{chance.randint(10, 59)}:00Z",
                "event": event,
                "channel": "web",
            }
            for number, event in enumerate(events[: chance.randint(3, 5)], 3)
        ],
    }


def _flight(chance: random.Random, route: list[str], day: int) -> Json:
    return {
        "number": f"LK{chance.randint(100, 999)}",
        "from": _CITIES[route[0]],
        "to": _CITIES[route[1]],
        "departs": f"2026-05-{day}T{chance.randint(6, 21):02}:15",
        "aircraft": chance.choice(["narrow body", "regional jet"]),
        "terminal": chance.choice("AB"),
        "status": "confirmed",
    }
