from playwright.sync_api import expect

from handoff_lens.modes import MODES


def test_the_shared_report_opens_offline_with_charts_and_every_delegation(
    open_page, browser, tmp_path
):
    page = open_page("/?modes=all", wait_for=".hl-board")
    page.get_by_role("button", name="Share").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Report").click()
    download.value.save_as(tmp_path / "report.html")

    offline, asked = browser.new_page(offline=True), []
    offline.on("request", lambda request: asked.append(request.url))
    offline.goto((tmp_path / "report.html").as_uri())
    expect(offline.locator(".hl-verdict")).to_contain_text("Handoff without tools keeps")
    expect(offline.locator(".js-plotly-plot .cartesianlayer")).to_have_count(4)
    expect(offline.locator(".hl-header")).to_have_count(2 * len(MODES))
    assert [url for url in asked if not url.startswith("data:")] == [offline.url]
    offline.close()
