#!/usr/bin/env python3
"""Writes the interposer's entry points from Khronos's gl.xml and rules.txt.

usage: generate.py GL_XML RULES OUTPUT_FOLDER
"""

import re
import sys
import xml.etree.ElementTree as ElementTree
from dataclasses import dataclass, field
from pathlib import Path

# Each name has an exported entry point, and one more for each other library that may be asked for it.
PROVIDERS = 3
BANNER = "// Written by agent/gl/hooks/generate.py. Do not edit.\n"
VENDOR = re.compile(r"(ARB|EXT|OES|KHR|NV|AMD|ANGLE|APPLE|IMG|ATI|INTEL|MESA)$")


@dataclass
class Command:
    name: str
    result: str
    params: list  # (type, name)
    alias: str = ""
    steps: list = field(default_factory=list)  # (when, C++)
    by_hand: bool = False

    def declared(self, *more):
        return ", ".join([f"{kind} {name}" for kind, name in self.params] + list(more))

    def passed(self, *more):
        return ", ".join([name for _, name in self.params] + list(more))

    def shape(self):
        """How the arguments travel: commands of one shape can share a body."""

        def travels(kind):
            return "pointer" if "*" in kind else re.sub(r"^GL(u?int|enum|sizei)$", "int", kind)

        return [travels(kind) for kind in [self.result] + [kind for kind, _ in self.params]]


def type_and_name(element):
    name = element.find("name").text
    text = "".join(element.itertext())
    return text[: text.rindex(name)].strip(), name


def read_commands(registry):
    commands = {}
    for element in registry.find("commands"):
        result, name = type_and_name(element.find("proto"))
        params = [type_and_name(param) for param in element.findall("param")]
        alias = element.find("alias")
        commands[name] = Command(
            name,
            result,
            [(kind, param.lower()) for kind, param in params],
            "" if alias is None else alias.get("name"),
        )
    # gl.xml gives no alias where a vendor's function differs in some fine point, as
    # glBindFramebufferEXT does. For us they mean the same.
    for command in commands.values():
        plain = commands.get(VENDOR.sub("", command.name))
        if not command.alias and plain and plain is not command and plain.shape() == command.shape():
            command.alias = plain.name
    return commands


def canonical(commands, command):
    while command.alias and commands[command.alias].shape() == command.shape():
        command = commands[command.alias]
    return command


def expand(code, command, values):
    """Replaces each word that is no parameter of the command by its value, if it has one."""
    params = {name for _, name in command.params}

    def replace(word):
        if word[0] not in params:
            for name, needs, value in values:
                if name == word[0] and params.issuperset(needs):
                    return expand(value, command, values)
        return word[0]

    return re.sub(r"(?<![\w.:])\w+", replace, code)


def apply_rules(text, commands):
    values = []
    originals = [command for command in commands.values() if canonical(commands, command) is command]
    for line in re.sub(r"\n +", " ", re.sub(r"(?m)^#.*$", "", text)).splitlines():
        if not line.strip():
            continue
        if match := re.fullmatch(r"value (\w+)(?: if ([\w ]+?))? += (.*)", line):
            values.append((match[1], (match[2] or "").split(), match[3]))
        elif match := re.fullmatch(r"declare ([\w *]+?) ([\w|]+)\((.*)\)", line):
            params = [tuple(param.strip().rsplit(" ", 1)) for param in match[3].split(",") if param]
            first, *others = match[2].split("|")
            commands[first] = Command(first, match[1], params, by_hand=True)
            commands.update({name: Command(name, match[1], params, first) for name in others})
        elif match := re.fullmatch(r"(.+?) +(count|before|after|state) +(.*)", line):
            for pattern in match[1].split():
                matched = [command for command in originals if re.fullmatch(pattern, command.name)]
                if not matched:
                    sys.exit(f"rules.txt: no command in gl.xml matches {pattern}")
                for command in matched:
                    command.steps.append((match[2], expand(match[3], command, values)))
        else:
            sys.exit(f"rules.txt: cannot read: {line}")


def api_header(registry, commands):
    lines = ["#pragma once", "// NOLINTBEGIN", "#include <KHR/khrplatform.h>"]
    types = [kind for kind in registry.find("types") if kind.get("name") != "khrplatform"]
    lines += ["".join(kind.itertext()) for kind in types]
    enums = {enum.get("name"): enum.get("value") for enum in registry.iterfind("enums/enum")}
    lines += [f"#define {name} {value}" for name, value in enums.items()]
    lines.append("namespace framescope::gl::signature {")
    lines += [
        f"using {command.name} = {command.result}({command.declared()});"
        for command in commands.values()
        if not command.alias and not VENDOR.search(command.name)
    ]
    return lines + ["}", "// NOLINTEND"]


def body_text(command):
    """What follows the body's name, so that commands that do the same can share it."""
    types = ", ".join(kind for kind, _ in command.params)
    forward = f"real<{command.result}({types})>(slot)({command.passed()});"
    returns = command.result != "void"
    before, after = [], []
    for when, code in command.steps:
        if when == "count":
            before.append(f"call.count(FRAMESCOPE_TALLY_{code});")
        elif when == "state":
            after.append(f"call.follow([&](Context& now) {{ set_state(now, [=](Context& c) {{ {code}; }}); }});")
        else:
            (before if when == "before" else after).append(f"call.follow([&](Context& c) {{ {code}; }});")
    lines = ["Call call;", *before, ("auto result = " if returns else "") + forward, *after]
    lines += ["return result;"] if returns else []
    return f"({command.declared('Slot slot')}) -> {command.result} {{\n  " + "\n  ".join(lines) + "\n}"


def main(gl_xml, rules, folder):
    registry = ElementTree.parse(gl_xml).getroot()
    commands = read_commands(registry)
    files = {"gl_api.h": api_header(registry, commands)}
    apply_rules(Path(rules).read_text(encoding="utf-8"), commands)
    hooked = [(name, canonical(commands, commands[name])) for name in sorted(commands)]
    hooked = [(name, command) for name, command in hooked if command.steps or command.by_hand]

    body_of, bodies, declarations = {}, {}, {}
    for _, command in hooked:
        body = f"on_{command.name}"
        if not command.by_hand:
            body = bodies.setdefault(body_text(command), body)
        body_of[command.name] = body
        declarations.setdefault(body, f"{command.result} {body}({command.declared('Slot slot')});")

    width = max(len(name) for name, _ in hooked) + 1
    files["hook_table.h"] = [
        "#pragma once",
        "// NOLINTBEGIN",
        '#include "gl_api.h"',
        "namespace framescope::gl {",
        "enum class Slot : unsigned;",
        f"inline constexpr unsigned kHooks = {len(hooked)};",
        f"inline constexpr unsigned kProviders = {PROVIDERS};",
        f"extern const char kHookNames[kHooks][{width}];  // sorted",
        "void* entry_point(Slot slot);",
        *declarations.values(),
        "}",
        "// NOLINTEND",
    ]
    files["hook_bodies.cpp"] = [
        '#include "gl/hooks/call.h"',
        '#include "gl/hooks/followers.h"',
        "namespace framescope::gl {",
        *[f"auto {body}{text}" for text, body in bodies.items()],
        "}",
    ]

    entries, cases = [], []
    for index, (name, command) in enumerate(hooked):
        for provider in range(PROVIDERS):
            slot = index * PROVIDERS + provider
            linkage = "static" if provider else 'extern "C" __attribute__((visibility("default")))'
            entry = f"{name}_{provider}" if provider else name
            call = f"{body_of[command.name]}({command.passed(f'Slot{{{slot}}}')})"
            entries.append(f"{linkage} {command.result} {entry}({command.declared()}) {{ return {call}; }}")
            cases.append(f"    case {slot}: return (void*){entry};")
    # A switch and an array of characters need no relocations, which every process would pay for.
    files["hook_entries.cpp"] = [
        '#include "hook_table.h"',
        "namespace framescope::gl {",
        f"const char kHookNames[kHooks][{width}] = {{",
        *[f'  "{name}",' for name, _ in hooked],
        "};",
        *entries,
        "void* entry_point(Slot slot) {\n  switch (static_cast<unsigned>(slot)) {",
        *cases,
        "  }\n  return nullptr;\n}\n}",
    ]

    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, lines in files.items():
        path, text = Path(folder, name), BANNER + "\n".join(lines) + "\n"
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
