"""Histories of a coding agent."""

import random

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
