"""Images, by the formulas and worked examples of OpenAI's vision guide."""

import base64
import io

import pytest
from PIL import Image

from handoff_lens.analysis.tokens import count_tokens
from handoff_lens.request import read_request

FRAME = 4


def data_url(width, height):
    file = io.BytesIO()
    Image.new("1", (width, height)).save(file, "PNG")
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()


def count_image(url, model="gpt-4o", detail="auto"):
    image = {"type": "image_url", "image_url": {"url": url, "detail": detail}}
    body = {"model": model, "messages": [{"role": "user", "content": [image]}]}
    return count_tokens(read_request(body))


@pytest.mark.parametrize(
    ("model", "size", "detail", "tokens"),
    [
        ("gpt-4o", (1024, 1024), "high", 765),
        ("gpt-4o", (2048, 4096), "high", 1105),
        ("gpt-4o", (2048, 4096), "low", 85),
        ("gpt-4o", (1, 9000), "auto", 85 + 4 * 170),
        ("gpt-4o-mini", (100, 100), "auto", 2833 + 5667),
        ("gpt-5", (1024, 1024), "auto", 70 + 4 * 140),
        ("o3", (1024, 1024), "auto", 75 + 4 * 150),
        ("gpt-4.1-mini", (1800, 2400), "auto", 2353),  # 1,452 patches at 1.62
        ("o4-mini", (1024, 1024), "auto", 1762),  # 1,024 patches at 1.72
        ("gpt-5.4", (512, 512), "auto", 308),
        ("gpt-5.4", (3200, 3200), "low", 308),
        ("gpt-5.4", (3200, 3200), "high", 3000),
        ("gpt-5.4", (3200, 3200), "original", 12_000),
        ("gpt-5.5", (3200, 3200), "auto", 12_000),
    ],
)
def test_an_image_costs_its_tiles_or_patches(model, size, detail, tokens):
    count = count_image(data_url(*size), model, detail)
    assert count.parts == ((FRAME + tokens,),)
    assert count.caveats == ("Images are estimated from OpenAI's published formulas.",)


@pytest.mark.parametrize(
    "url", ["https://example.invalid/a.png", "data:image/png;base64,QUJD", "data:;base64,é", ""]
)
def test_an_image_that_cannot_be_measured_gets_the_stated_size(url):
    count = count_image(url)
    assert count.parts == ((FRAME + 765,),)
    assert "1024 × 1024" in count.caveats[-1]


def test_an_image_in_a_tool_result_is_counted_as_an_image():
    output = [{"type": "input_image", "image_url": data_url(100, 100)}]
    item = {"type": "function_call_output", "call_id": "a", "output": output}
    count = count_tokens(read_request({"model": "gpt-4o", "input": [item]}))
    assert count.parts == ((FRAME, 85 + 170),)


def test_base64_sent_as_text_is_counted_as_text():
    count = count_tokens(read_request({"model": "gpt-4o", "input": data_url(4000, 4000)}))
    assert count.total > 255
    assert count.caveats == ()
