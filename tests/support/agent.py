"""Histories of a coding agent, and a reader that follows every pointer using the request alone."""

import random
import re

_WORDS = "amber basin cedar delta ember fjord grove haven islet jetty knoll larch marsh north oasis"
WORDS = _WORDS.split()


def code(seed, functions=12):
    rng, lines = random.Random(seed), []
    for _ in range(functions):
        lines.append(f"def {'_'.join(rng.sample(WORDS, 3))}(request, limit={rng.randrange(999)}):")
        for _ in range(rng.randrange(3, 9)):
            lines.append(
                f"    {rng.choice(WORDS)} = request.{'_'.join(rng.sample(WORDS, 2))}({rng.randrange(9999)})"
            )
        lines += ["    if not limit:", "        return None", "    return request", ""]
    return lines


def numbered(lines, first=1, form="{:6}→{}"):
    return "\n".join(form.format(number, line) for number, line in enumerate(lines, first))


def turn(number, tool, arguments, text, **flags):
    use = {"type": "tool_use", "id": f"call{number}", "name": tool, "input": arguments}
    result = {"type": "tool_result", "tool_use_id": f"call{number}", "content": text, **flags}
    return [{"role": "assistant", "content": [use]}, {"role": "user", "content": [result]}]


def history(*calls):
    messages = [{"role": "user", "content": "Mend the importer."}]
    for number, (tool, arguments, text, *flags) in enumerate(calls):
        messages += turn(number, tool, arguments, text, **dict(*flags))
    return messages


def results(messages):
    return [message["content"][0]["content"] for message in messages[2::2]]


_GUTTER = re.compile(r"( *)(\d+)(→|\t|[:-])")
_POINTER = re.compile(
    r"\[tuckaway: (?:lines (?P<first>\d+)-(?P<last>\d+)|"
    r"(?P<count>\d+) (?P<sign>added |removed |context )?lines)(?: of \S+)? "
    r"continue (?P<exactly>exactly )?as in the (?P<part>result|arguments) of "
    r"(?P<call>.*?call(?:(?: that was only)? `.*`)?)"
)
_HITS = re.compile(r"\[tuckaway: \d+ more hits, as in the result of (.*`), on its lines ([\d ]+)")
_CALL = re.compile(r"the (?:earlier|previous|(\d+)\w\w previous) call (?:that was only )?`(.*)`")


def expanded(messages):
    """Each result of a compressed history, with its pointers followed and its line numbers put back."""
    uses = [message["content"][0] for message in messages[1::2]]
    shown = [_renumbered(text) for text in results(messages)]
    return [_follow(at, uses, shown) for at in range(len(shown))]


def _label(use):
    return use["input"].get("command") or f"{use['name']} {use['input']['file_path']}"


def _named(words, at, uses):
    if words == "this call":
        return at
    back, label = _CALL.match(words).groups()
    return [index for index in range(at) if _label(uses[index]) == label][-int(back or 1)]


def _follow(at, uses, shown):
    if identical := re.match(r"\[tuckaway: identical to the result of (.*`)", shown[at]):
        base = shown[_named(identical[1], at, uses)]
        assert "[tuckaway" not in base
        return base
    lines, whole, base = shown[at].split("\n"), [], None
    for index, line in enumerate(lines):
        if hits := _HITS.match(line):
            there = filter(None, map(_GUTTER.match, shown[_named(hits[1], at, uses)].split("\n")))
            by_number = {gutter[2]: _bare(gutter.string) for gutter in there}
            whole += [f"{number}:{by_number[number]}" for number in hits[2].split()]
            continue
        if not (pointer := _POINTER.match(line)):
            whole.append(line)
            continue
        base = base if pointer["call"] == "that call" else _named(pointer["call"], at, uses)
        texts = [shown[base]] if pointer["part"] == "result" else map(str, uses[base]["input"].values())
        whole += _between(lines[index - 1], lines[index + 1], pointer, list(texts))
    return "\n".join(whole)


def _between(above, below, pointer, texts):
    count = int(pointer["count"] or int(pointer["last"]) - int(pointer["first"]) + 1)
    gutter = _GUTTER.match(above) if pointer["first"] else None
    if gutter:
        above, below = _bare(above), _bare(below)
    sign = above[0] if pointer["sign"] else ""
    found = set()
    for text in texts:
        lines = text.split("\n") if pointer["exactly"] else _contents(text)
        for at in range(len(lines) - count - 1):
            if (sign + lines[at], sign + lines[at + count + 1]) == (above, below):
                found.add(tuple(lines[at + 1 : at + count + 1]))
    (lines,) = found
    assert not any(line.startswith("[tuckaway") for line in lines)
    if gutter:
        return [_like(gutter, step) + line for step, line in enumerate(lines, 1)]
    return [sign + line for line in lines]


def _contents(text):
    return [line[1:] if "\n@@" in text else _bare(line) for line in text.split("\n")]


def _bare(line):
    return line[gutter.end() :] if (gutter := _GUTTER.match(line)) else line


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
