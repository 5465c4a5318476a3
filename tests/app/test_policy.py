from handoff_lens.policy import Policy
from tests.app.reading import click, text_of, titles_of, upload, widget
from tests.scenarios import BLENDER


def policy_of(app):
    kept = [item.value for item in app.session_state["work"].contents.values()]
    shown = [*app.session_state["linked-policies"].values(), *kept]
    return next((each for each in shown if isinstance(each, Policy)), None)


def test_the_verdict_offers_a_fit_and_its_link_carries_the_policy(visit):
    app = visit()
    click(app, "Fit a policy")
    assert titles_of(app) == ["Full handoff", *titles_of(visit())[2:], "Full handoff + policy"]
    assert text_of(app).count("sees the card") == 1
    link = dict(app.query_params)
    assert policy_of(visit(**link)) == policy_of(app)
    assert "Full handoff + policy" in titles_of(visit("whole_run", **link))
    link |= {"modes": "sdk-handoff+policy", "rank": "picked", "step": "recommendation"}
    assert "Hides card numbers from shipping." in text_of(visit("tour", **link))


def test_a_fit_is_for_the_visitors_framework(visit):
    app = visit(framework="graph")
    click(app, "Fit a policy")
    assert titles_of(app)[-1] == "Supervisor + policy"
    click(app, "Use it in my app")
    assert "policy.protect(ChatOpenAI(" in app.code[-1].value


def test_rules_are_made_without_yaml_and_undone(visit):
    app = visit(panel="policy")
    widget(app, "selectbox", "Results of lookup_order").select("fields").run()
    assert titles_of(app)[-1] == "Full handoff + policy"
    widget(app, "checkbox", "card").check().run()
    assert policy_of(app).rules_for("shipping").tools["lookup_order"].fields == ["order", "card"]
    assert text_of(app).count("sees the card") == 2
    click(app, "Hide it")
    assert text_of(app).count("sees the card") == 1
    for _ in range(3):
        app.button(key="policy-undo").click().run()
    assert (policy_of(app), "policy" in app.query_params) == (None, False)


def test_one_click_forbids_personal_data(visit):
    app = visit(conversation="meter-photo", modes="sdk-handoff")
    app.session_state["personal"] = True
    app.run().session_state["personal"] = True
    click(app, "Forbid it")
    assert "✕ sees" in text_of(app)


def test_a_mistake_in_a_rule_or_a_file_changes_nothing(visit):
    app = visit(panel="policy")
    app.file_uploader(key="policy-upload").set_value(
        ("p.yaml", b"agents:\n  a: {turn: 1}", "text/plain")
    ).run()
    assert "line 2" in app.error[0].value
    assert "Did you mean 'turns'" in app.error[0].value
    assert policy_of(app) is None


def test_the_policy_of_an_upload_stays_out_of_the_link(visit):
    app = visit()
    upload(app, BLENDER)
    click(app, "Fit a policy")
    assert isinstance(policy_of(app), Policy)
    assert "policy" not in app.query_params


def test_a_damaged_link_warns_and_still_compares(visit):
    app = visit(policy="eNp1zTEO", modes="sdk-handoff,sdk-handoff policy")
    assert "damaged" in app.warning[0].value
    assert titles_of(app) == ["Full handoff"]


def test_the_tour_and_whole_run_name_the_same_mode(visit):
    told = text_of(
        visit("tour", conversation="meter-photo", modes="sdk-handoff", step="recommendation")
    )
    assert f"Use {titles_of(visit('whole_run', conversation='meter-photo'))[0]}" in told


def test_forbidding_personal_data_keeps_the_columns(visit):
    app = visit(conversation="meter-photo")
    before = titles_of(app)
    app.session_state["personal"] = True
    click(app.run(), "Forbid it")
    assert titles_of(app) == [*before, "Full handoff + policy"]


def test_one_click_on_a_field_hides_it_from_that_agent_and_another_shows_it(visit):
    def click_on_the_card():
        next(b for b in app.button if b.key and b.key.endswith("lookup_order.card")).click().run()

    app = visit(panel="policy", modes="sdk-handoff")
    click_on_the_card()
    hidden = {"must_not_see": [{"field": "lookup_order.card"}]}
    assert policy_of(app).to_dict()["agents"] == {"shipping": hidden}
    assert titles_of(app) == ["Full handoff", "Full handoff + policy"]
    assert text_of(app).count("✕ sees") == 1
    click_on_the_card()
    assert text_of(app).count("✕ sees") == 2


def test_share_warns_when_the_link_carries_a_forbidden_text(visit):
    app = visit(panel="policy")
    widget(app, "multiselect", "Must not see").set_value(["kind: card"]).run()
    assert "policy" in app.query_params
    assert not app.warning
    widget(app, "multiselect", "Must not see").set_value(["Project Heron"]).run()
    assert "Project Heron" in app.warning[0].value
    assert "Whoever has the link can read" in app.warning[0].value


def test_compact_and_without_are_set_in_the_panel(visit):
    def rule():
        return policy_of(app).to_dict()["agents"]["shipping"]["tools"]["lookup_order"]

    app = visit(panel="policy", modes="sdk-handoff")
    widget(app, "selectbox", "Results of lookup_order").select("compact").run()
    assert rule() == "compact"
    widget(app, "selectbox", "Results of lookup_order").select("without").run()
    widget(app, "checkbox", "card").uncheck().run()
    widget(app, "checkbox", "customer.phone").uncheck().run()
    assert rule() == {"without": ["card", "customer.phone"]}
    assert text_of(app).count("sees the card") == 1
    widget(app, "checkbox", "card").check().run()
    assert rule() == {"without": ["customer.phone"]}


def test_pass_to_is_set_in_the_panel_and_outlasts_another_rule(visit):
    app = visit(panel="policy", modes="sdk-handoff")
    widget(app, "multiselect", "Must not see").set_value(["kind: email"]).run()
    widget(app, "multiselect", "Tools that get the real email").select("book_replacement").run()
    widget(app, "multiselect", "Must not see").set_value(["kind: email", "kind: card"]).run()
    first, second = policy_of(app).rules_for("shipping").must_not_see
    assert (first.pass_to, second.pass_to) == (("book_replacement",), ())


SAID_FIRST = """
agents: [{name: desk}]
turns:
  - user: I am customer 12, and my code is kestrel-77.
    steps: [{call: lookup, result: {code: kestrel-77}}, {say: Found you.}]
"""


def test_a_value_that_the_app_knows_is_hidden_before_a_tool_returns_it(visit):
    app = visit("conversations")
    upload(app, SAID_FIRST)
    choices = {"panel": "policy", "modes": "sdk-handoff+policy", "at": "t1.1", "view": "json"}
    app.query_params = {"conversation": app.query_params["conversation"], **choices}
    app.switch_page("app.py").run()
    widget(app, "multiselect", "Must not see").set_value(["field: lookup.code"]).run()
    assert "my code is kestrel-77" in text_of(app)
    widget(app, "text_input", "Value of code, if your app knows it").set_value("kestrel-77").run()
    assert "my code is [code]" in text_of(app)
    assert "kestrel" not in str(policy_of(app).to_dict())
    click(app, "Use it in my app")
    assert app.code[-1].value.startswith("with policy.hiding(code=...):")
