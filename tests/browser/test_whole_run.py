from playwright.sync_api import expect

from scripts.browser import serve


def test_a_deep_link_opens_the_page_and_a_click_on_a_bubble_opens_its_request(open_page):
    with serve() as address:
        page = open_page("/whole_run?rank=picked&modes=sdk-tool", address=address)
        bubble = page.locator(".scatterlayer .point").nth(2)
        bubble.scroll_into_view_if_needed()
        bubble.hover(force=True)
        expect(page.locator(".hovertext")).to_contain_text("billing")
        bubble.click(force=True)
        expect(page.locator(".hl h2")).to_contain_text("triage hands over to billing")
        expect(page.locator(".hl h2")).to_be_in_viewport()
