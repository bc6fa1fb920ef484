"""An annotation as the `<vision-context>` block and as an SVG. Text from images and models stays text in both."""

import base64
import re
from html import escape

from visionq_core.geometry import Box
from visionq_core.imaging.svg import FONTS
from visionq_core.jobs.annotate import Element

BEFORE_BOXES = (
    "image_overview",
    "visible_text",
    "objects_and_layout",
    "charts_or_data",
    "user_request",
    "user_request_answer",
    "evidence",
)
MAX_LINES = 200
MAX_SECTION = 8000
COLOURS = {"dom": "#0a7d3c", "ocr": "#1458d4", "model": "#d1143c"}
CROWDED = 40
"""With more boxes than this, a label is the ID alone."""
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _text(text: str) -> str:
    return escape(_NOT_IN_XML.sub("", text), quote=False)


def vision_context(sections: dict[str, str], elements: list[Element]) -> str:
    def tag(name: str) -> list[str]:
        body = sections.get(name, "")
        cut = "\n(cut off)" * (len(body) > MAX_SECTION)
        return [f"<{name}>", _text(body[:MAX_SECTION]) + cut, f"</{name}>"] if body or name == "image_overview" else []

    rows = [
        f"- {each.id} | type: box | box: {each.box_1000} | ref: "
        f"{_text(' '.join(each.text.split())[:100]).replace('|', '&#124;')} "
        f"| confidence: {each.confidence:.2f}"
        for each in elements[:MAX_LINES]
    ]
    return "\n".join(
        [
            "<vision-context>",
            *(line for name in BEFORE_BOXES for line in tag(name)),
            '<visual_primitives coord="norm-1000" box_order="xyxy">',
            *(rows or ["- unavailable | reason: no valid coordinates"]),
            "</visual_primitives>",
            *tag("uncertainty"),
            "</vision-context>",
        ]
    )


def drawing(picture: bytes, picture_format: str, width: int, height: int, elements: list[Element]) -> bytes:
    size = max(11, round(min(width, 2 * height) / 110))
    boxes, labels = [], []
    taken = [each.box for each in elements if each.box.height < 4 * size]
    for each in elements:
        box, colour = each.shape or each.box, COLOURS[each.source]
        text = each.id if len(elements) > CROWDED else f"{each.id} {' '.join(each.text.split())[:24]}".strip()
        place = _place(
            box,
            round(size * (0.5 + sum(0.58 if char.isascii() else 1 for char in text))),
            size + 4,
            Box(0, 0, width, height),
            taken,
        )
        taken.append(place)
        boxes.append(f'<rect {_position(box)} fill="none" stroke="{colour}" stroke-width="{max(1.5, size / 8):g}"/>')
        labels.append(
            f'<rect {_position(place)} fill="{colour}"/><text x="{place.x1 + 3}" '
            f'y="{place.y2 - 2 - size // 6}">{_text(text)}</text>'
        )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">'
        f'<image width="{width}" height="{height}" '
        f'href="data:image/{picture_format};base64,{base64.b64encode(picture).decode()}"/>'
        f'{"".join(boxes)}<g font-family="{FONTS}" font-size="{size}" fill="#fff">{"".join(labels)}</g></svg>'
    ).encode()


def _position(box: Box) -> str:
    return f'x="{box.x1}" y="{box.y1}" width="{box.width}" height="{box.height}"'


def _place(box: Box, width: int, height: int, canvas: Box, taken: list[Box]) -> Box:
    """Beside its box and inside the picture, where it hides least."""
    corners = ((box.x1, box.y1 - height), (box.x1, box.y2), (box.x2, box.y1), (box.x1 - width, box.y1))
    places = [
        Box.sized(max(0, min(x, canvas.x2 - width)), max(0, min(y, canvas.y2 - height)), width, height)
        for x, y in corners
    ]
    near = [other for other in taken if other.y2 > box.y1 - height and other.y1 < box.y2 + height]
    return min(places, key=lambda place: sum(hidden.area for other in near if (hidden := place.overlap(other))))
