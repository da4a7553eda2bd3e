"""A reader that follows every pointer using the request alone. It shares no code with the folds.

It reads as a model does. It does not count calls or lines, and it fails on a pointer that has two readings.
"""

import json
import re
from typing import NamedTuple

from tuckaway import expand


class Exchange(NamedTuple):
    """A call and the text that stands as its result."""

    tool: str
    arguments: dict
    text: str
    turn: int


_CALL = r"this call|that call|the \w+ call(?: that was only)? `[^`]*`(?: that holds `[^`]*`)?"
_STRETCH = re.compile(
    r"\[tuckaway: (?:lines (?P<first>\d+)-(?P<last>\d+)"
    r"|(?P<count>\d+) (?P<sign>added |removed |context )?lines)"
    r" continue (?P<exactly>exactly )?as in the (?P<part>result|arguments|\w+(?= argument))"
    rf"(?: argument)? of (?P<call>{_CALL})(?:, from line (?P<there>\d+) there)?(?:\. In full: .*)?\]"
)
_WHOLE = re.compile(
    rf"\[tuckaway: (?:identical to|the same as) the result of (?P<call>{_CALL})"
    r"(?: \(ref (?P<ref>\w+)\), which was shown only in part)?"
    r"(?:, except for these (?P<what>lines|changes).*?)?"
    r"\. (?:In full: \w+ with )?ref=\w+\]\n?"
)
_REST = re.compile(
    r"\[tuckaway: the line above continues as in the (?P<part>result|arguments|\w+(?= argument))"
    rf"(?: argument)? of (?P<call>{_CALL})(?:\. In full: .*)?\]"
)
_VALUES = "[tuckaway: <as in …>"
_GUTTER = re.compile(r"( *)(\d+)(→|\t|[:-])")


def followed(exchanges, original_of):
    """The last result with its pointers followed. `original_of` gives the text behind a ref."""
    text = exchanges[-1].text
    if notice := _WHOLE.match(text):
        base, body = _named(notice["call"], exchanges).text, text[notice.end() :]
        assert not (_WHOLE.match(base) or _STRETCH.search(base)), "a pointer leads to another"
        if notice["ref"]:
            assert notice["ref"] in base
            base = original_of(notice["ref"])
        if notice["what"] == "changes":
            return json.dumps(_with_changes(json.loads(expand(base)), body))
        return _with_lines(base, body) if notice["what"] else _renumbered(base)
    if text.startswith(_VALUES):
        bases = re.findall(rf"(\w) is the result of ({_CALL})", text.split("\n")[0])
        data = {letter: _data(_named(call, exchanges).text) for letter, call in bases}
        return json.dumps(_with_values(_data(text), data))
    lines, whole, base = _renumbered(text).split("\n"), [], None
    for index, line in enumerate(lines):
        if not (pointer := _STRETCH.fullmatch(line) or _REST.fullmatch(line)):
            whole.append(line)
            continue
        base = base if pointer["call"] == "that call" else _named(pointer["call"], exchanges)
        if pointer.re is _STRETCH:
            whole += _between(lines[index - 1], lines[index + 1], pointer, base)
        else:
            start, there = whole.pop().removesuffix("…"), "\n".join(_texts(base, pointer["part"]))
            (rest,) = set(re.findall(f"{re.escape(start[-40:])}(?=(.*))", there))
            assert not rest.endswith("…"), "a pointer leads to another"
            whole.append(start + rest)
    return "\n".join(whole)


def _named(words, exchanges):
    if words == "this call":
        return exchanges[-1]
    which, only = words.split()[1], " that was only " in words
    label, *quotes = re.findall("`([^`]*)`", words)
    fitting = [exchange for exchange in exchanges[:-1] if _is_called(exchange, label)]
    fitting = [exchange for exchange in fitting if all(quote in _own_words(exchange) for quote in quotes)]
    assert which in ("earlier", "previous"), f"{words} needs counting"
    rivals = fitting if which == "earlier" else [other for other in fitting if other.turn == fitting[-1].turn]
    assert len(rivals) == 1, f"{len(rivals)} calls are {words}"
    later = [other.arguments.get("command", "") for other in exchanges[:-1] if other.turn >= rivals[0].turn]
    assert only or not any(label in command and label != _first_line(command) for command in later)
    return rivals[0]


def _is_called(exchange, label):
    if command := exchange.arguments.get("command"):
        return label == _first_line(command)
    if path := exchange.arguments.get("file_path"):
        tool, _, ending = label.partition(" ")
        return tool == exchange.tool and f"/{path}".endswith(f"/{ending}")
    return label == f"{exchange.tool} {json.dumps(exchange.arguments)}"


def _first_line(command):
    return command.split("\n")[0]


def _own_words(exchange):
    lines = [line for line in exchange.text.split("\n") if not line.startswith("[tuckaway")]
    return "\n".join([*lines, *map(str, exchange.arguments.values())])


def _between(above, below, pointer, base):
    gutter, sign = _GUTTER.match(above) if pointer["first"] else None, above[0] if pointer["sign"] else ""
    above, below = (line[_GUTTER.match(line).end() if gutter else len(sign) :] for line in (above, below))
    count = int(pointer["count"] or int(pointer["last"]) - int(pointer["first"]) + 1)
    first = int(pointer["there"] or pointer["first"] or 0)
    readings = set()
    for text in _texts(base, pointer["part"]):
        rows = [(None, line) for line in text.split("\n")] if pointer["exactly"] else _rows(text, base)
        for start, (mark, line) in enumerate(rows):
            if line != above or (first and isinstance(mark, int) and mark != first - 1):
                continue
            by_number = first and isinstance(mark, int)
            ends = (
                end
                for end in range(start + 1, len(rows))
                if rows[end][1] == below and (not by_number or rows[end][0] == first + count)
            )
            readings.update(tuple(rows[start + 1 : end]) for end in list(ends)[:1])
    assert len({tuple(line for _, line in rows) for rows in readings}) == 1, f"{len(readings)} readings"
    marks, lines = zip(*readings.pop(), strict=True)
    assert "-" not in marks or set(marks) == {"-"}, "removed lines stand among others"
    assert not any(line.startswith("[tuckaway") for line in lines), "a pointer leads to another"
    assert len(lines) == count
    return [(_like(gutter, step) if gutter else sign) + line for step, line in enumerate(lines, 1)]


def _texts(base, part):
    if part == "result":
        return [_renumbered(base.text)]
    return [str(value) for name, value in base.arguments.items() if part in ("arguments", name)]


def _rows(text, base):
    """Each line's number or sign, and the file's own text."""
    lines = text.split("\n")
    if "\n@@" in text:
        return [(line[:1], line[1:]) for line in lines]
    is_numbered = base.tool == "Read" or re.match(r"(cat|grep) -n", base.arguments.get("command", ""))
    gutters = (_GUTTER.match(line) if is_numbered else None for line in lines)
    return [
        (int(gutter[2]), line[gutter.end() :]) if gutter else (None, line)
        for gutter, line in zip(gutters, lines, strict=True)
    ]


def _like(gutter, step):
    return str(int(gutter[2]) + step).rjust(len(gutter[1] + gutter[2])) + gutter[3]


def _renumbered(text):
    head, notice, rest = text.partition("[tuckaway: only every")
    lines, gutter = [], None
    for line in rest.split("\n")[1:]:
        own = _GUTTER.match(line)
        if line.startswith("[tuckaway"):
            gutter = None
        elif gutter and not own:
            line = _like(gutter, 1) + line
        elif gutter and own[3] in "→\t":  # a search skips lines, and a read does not
            line = _like(gutter, 1) + line[own.end() :]
            assert int(own[2]) == int(gutter[2]) + 1
        lines.append(line)
        gutter = _GUTTER.match(line)
    return head + "\n".join(lines) if notice else text


def _with_lines(base, body):
    old, added = dict(enumerate(base.split("\n"), 1)), {}
    for change in body.split("\n"):
        sign, number, last, text = re.fullmatch(r"([-+ ])(\d+)(?: to (\d+))?: (.*)", change).groups()
        if sign == "+":
            added[int(number)] = text
            continue
        assert last or old[int(number)].startswith(text.removesuffix("…"))
        for gone in range(int(number), int(last or number) + 1) if sign == "-" else ():
            del old[gone]
    kept = iter(old.values())
    return "\n".join(added[at] if at in added else next(kept) for at in range(1, len(old) + len(added) + 1))


def _with_changes(data, body):
    """Enough for an object that holds plain fields and lists of flat records."""
    for change in body.split("\n"):
        if order := re.fullmatch(r"(\w+) is now in this order: (.*)", change):
            data[order[1]] = [_record(data[order[1]], step) for step in re.findall(r"\[(.*?)\]", order[2])]
            continue
        if re.fullmatch(r"\w+: \d+ items?, now \d+|Only the spacing differs\.", change):
            continue
        verb, name, step, field, index, values = re.fullmatch(
            r"(\w+) (\w+)(?:\[(.*?)\])?(?:\.(\w+))?(?: at index (\d+))?(?:: (.*))?", change
        ).groups()
        if verb == "added":
            data[name].insert(int(index or len(data[name])), json.loads(values))
        elif verb == "removed":
            data[name].remove(_record(data[name], step))
        else:
            holder, key = (_record(data[name], step), field) if step else (data, name)
            old, new = map(json.loads, values.split(" → "))
            assert holder[key] == old
            holder[key] = new
    return data


def _data(view):
    return json.loads(expand(view.partition("\n")[2] if view.startswith(_VALUES) else view))


def _with_values(value, data):
    if isinstance(value, dict):
        return {key: _with_values(member, data) for key, member in value.items()}
    if isinstance(value, list):
        return [_with_values(item, data) for item in value]
    if not (pointer := re.fullmatch(r"<as in (\w): (.*)>", str(value))):
        return value
    if top := re.fullmatch(r"the top-level (\w+)", pointer[2]):
        readings = [data[pointer[1]][top[1]]]
    else:
        key, name, wanted = re.fullmatch(r"(?:(\w+) of )?the record with (\w+)=(.*)", pointer[2]).groups()
        records = (record for record in _objects(data[pointer[1]]) if str(record.get(name)) == wanted)
        readings = [record[key] if key else record for record in records]
    (reading,) = set(map(json.dumps, readings))
    assert "<as in " not in reading, "a pointer leads to another"
    return json.loads(reading)


def _objects(value):
    if isinstance(value, dict):
        yield value
    for member in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _objects(member)


def _record(records, step):
    name, _, value = step.partition("=")
    if not value:
        assert int(name) < 10, "an item must be counted to"
        return records[int(name)]
    (record,) = (record for record in records if record[name] == json.loads(value))
    return record
