"""Writes the tables from which a capture spells out calls. capture/call_table.h explains them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

# By C type: how a number is spelt, and its bytes.
NUMBERS = [
    (r"GLenum", "kEnum", 4),
    (r"GLbitfield", "kBits", 4),
    (r"GLboolean", "kBoolean", 1),
    (r"GLbyte", "kSigned", 1),
    (r"GLubyte", "kUnsigned", 1),
    (r"GLshort", "kSigned", 2),
    (r"GL(ushort|halfNV)", "kUnsigned", 2),
    (r"GL(int|sizei|fixed|clampx)", "kSigned", 4),
    (r"GL(uint|handleARB)", "kUnsigned", 4),
    (r"GL(int64|intptr|sizeiptr)(EXT|ARB)?", "kSigned", 8),
    (r"GLuint64(EXT)?", "kUnsigned", 8),
    (r"GL(float|clampf)", "kFloat", 4),
    (r"GL(double|clampd)", "kFloat", 8),
]
# By command and parameter: pointers that are offsets while a buffer is bound to the target.
OFFSETS = [
    (r"gl.*Draw.* indices", "GL_ELEMENT_ARRAY_BUFFER"),
    (r"gl.*Draw.* indirect", "GL_DRAW_INDIRECT_BUFFER"),
    (r"gl(?!Get).* pointer", "GL_ARRAY_BUFFER"),
    (r"gl(Read.*Pixels|Get.*Image).* (pixels|img|data)", "GL_PIXEL_PACK_BUFFER"),
    (r"gl.*(Image[123]D|DrawPixels).* (pixels|data|bits)", "GL_PIXEL_UNPACK_BUFFER"),
]
# Lengths that gl.xml leaves to the reader. A pixel map's values may be in a buffer.
LENGTHS = [
    (r"glPixelMap.* values", "unknown"),
    (r"gl(Viewport|Scissor)Arrayv.* v", "count*4"),
    (r"glDepthRangeArray.* v", "count*2"),
    (r"glMultiDraw(Arrays|Elements)(BaseVertex)? (first|count|indices|basevertex)", "drawcount"),
    (r"glClear(Buffer|NamedFramebuffer).* value", "COMPSIZE(buffer)"),
    (r"gl(Texture|Sampler)Parameter.* params?", "COMPSIZE(pname)"),
]
# Results that are the same from frame to frame, unlike those of waits and mappings.
SHOWN_RESULTS = r"gl(Create|Gen|Check|Get.*(Location|Index)).*"


def first_match(table: list[tuple[str, str]], text: str) -> str:
    return next((value for pattern, value in table if re.fullmatch(pattern, text)), "")


class Enums:
    """Names by group and value. Group 0 serves wherever a group has no better name."""

    def __init__(self, registry: Element) -> None:
        core = {enum.get("name") for enum in registry.iterfind("feature/require/enum")}
        self.members: dict[str, dict[int, str]] = defaultdict(dict)
        self.masks = set()
        found = [
            (enum.attrib["name"], int(enum.attrib["value"], 0), enum.get("group", ""), block)
            for block in registry.iterfind("enums")
            for enum in block.iterfind("enum")
        ]
        found.sort(key=lambda each: (each[0] not in core, len(each[0])))
        self.members[""] = {0: "GL_NONE", 1: "GL_ONE"}
        for name, value, groups, block in found:
            if not 0 <= value < 2**32:
                continue
            for group in filter(None, groups.split(",")):
                self.members[group].setdefault(value, name)
                if block.get("type") == "bitmask":
                    self.masks.add(group)
            if block.get("type") != "bitmask" and value >= 0x100:
                self.members[""].setdefault(value, name)
        self.numbers = {group: number for number, group in enumerate(sorted(self.members))}

    def lines(self) -> list[str]:
        texts, rows, offset = [], [], 0
        for group, number in self.numbers.items():
            for value, name in sorted(self.members[group].items()):
                if not group or group in self.masks or (value < 0x100 and name != "GL_NONE"):
                    rows.append(f"  {{{number}, {value}u, {offset}}},")
                    texts.append(f'  "{name}\\0"')
                    offset += len(name) + 1
        return [
            "const char kEnumText[] =",
            *texts,
            ";",
            "static const EnumName kEnums[] = {",
            *rows,
            "};",
            "std::span<const EnumName> enum_names() { return kEnums; }",
        ]


def describe(command: str, element: Element, names: list[str], enums: Enums) -> str:
    """The Parameter for a <param> or, for the result, a <proto>."""
    name, text = element.findtext("name", ""), "".join(element.itertext())
    declared = text[: text.rindex(name)]
    base, stars = element.findtext("ptype", "void"), declared.count("*")
    group = element.get("group", "")
    whole = f"{command} {name}"

    def row(spelling: str, size: int = 8, shape: str = "kOne", by: str = "", times: int = 1,
            detail: object = 0) -> str:
        place = names.index(by) if by in names else -1
        return f"{{Spelling::{spelling}, {size}, Shape::{shape}, {place}, {times}, {detail}}}"

    spelling, size = next(
        ((spelt, size) for pattern, spelt, size in NUMBERS if re.fullmatch(pattern, base)),
        ("kOpaque", 8),
    )
    detail: object = enums.numbers.get(group, 0)
    by = ""
    if element.tag == "proto" and (stars or not re.fullmatch(SHOWN_RESULTS, command)):
        return row("kOpaque")
    if base.startswith("GLchar") and stars == 1 and "const" in declared:
        return row("kText", by=element.attrib["len"] if element.get("len") in names else "length")
    if base == "void" and (target := first_match(OFFSETS, whole)):
        spelling, detail, stars = "kOffset", target, stars - 1
    elif group == "TextureUnit":
        spelling = "kTextureUnit"
    elif name == "internalformat" and not stars:
        spelling = "kEnum"
    elif base == "GLuint" and name == "mask":
        spelling = "kBits"
    elif name == "location" and re.fullmatch(r"gl(Program)?Uniform.*", command):
        spelling, by = "kLocation", "program"
    if not stars:
        if name == "param" and "pname" in names and spelling in ("kSigned", "kFloat"):
            return row(spelling, size, "kSetting", "pname")
        return row(spelling, size, by=by, detail=detail)

    made = re.fullmatch(r"gl(Gen|Create)[A-Z].*", command)
    if stars > 1 or spelling == "kOpaque" or not (made or "const" in declared):
        return row("kOpaque")
    length = first_match(LENGTHS, whole) or element.get("len", "")
    if length.isdigit():
        return row(spelling, size, "kArray", times=int(length), detail=detail)
    if (match := re.fullmatch(r"(\w+)(?:\*(\d+))?", length)) and match[1] in names:
        return row(spelling, size, "kArray", match[1], int(match[2] or 1), detail)
    if length == "COMPSIZE(pname)" and "pname" in names:
        return row(spelling, size, "kSettings", "pname")
    if length == "COMPSIZE(buffer)":
        return row(spelling, size, "kSettings", "buffer")
    return row("kOpaque")


def signatures(registry: Element, enums: Enums) -> Iterator[tuple[str, list[str]]]:
    for command in registry.iterfind("commands/command"):
        name = command.findtext("proto/name", "")
        params = command.findall("param")
        names = [param.findtext("name", "") for param in params]
        parts = params + command.findall("proto")
        yield name, [describe(name, each, names, enums) for each in parts]


def call_table(registry: Element, touches: dict[str, str]) -> list[str]:
    """`touches` has each hook's name, in order, with the state that it may change."""
    enums = Enums(registry)
    described = dict(signatures(registry, enums))
    places: dict[tuple[str, ...], int] = {}
    parameters: list[str] = []
    calls = []
    for name, touched in touches.items():
        rows = tuple(described.get(name, []))
        if places.setdefault(rows, len(parameters)) == len(parameters):
            parameters += rows
        calls.append(f"  {{{places[rows]}, {touched}}},")
    return [
        '#include "gl/capture/call_table.h"',
        "namespace framescope::gl {",
        *enums.lines(),
        "const Parameter kParameters[] = {",
        *[f"  {row}," for row in parameters],
        "};",
        "const CallRow kCalls[] = {",
        *calls,
        "};",
        "}",
    ]
