"""Transcripts as Claude Code and Codex write them, with the usage that a provider would have reported."""

import json
from datetime import UTC, datetime, timedelta

from tuckaway._text.tokens import count_tokens

FIXED, FRAMING, REPLY = 10_000, 10, 40
"""The tokens of the system prompt and tools, around each result, and in each reply."""
START = datetime(2026, 5, 4, 12, tzinfo=UTC)


def noisy_log(name="api", lines=1_500):
    rows = (
        f"2026-05-04T10:{n // 60 % 60:02}:{n % 60:02}Z INFO {name} served job_number_{n}"
        for n in range(lines)
    )
    return "\n".join(rows)


def source_file(seed, lines=250):
    return "\n".join(
        f"def step_{seed}_{n}(value): return value * {n * seed + 7} + {seed}" for n in range(lines)
    )


def write(file, *groups):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(json.dumps(record) + "\n" for group in groups for record in group), "utf-8")
    return file


def _requests(steps, pauses):
    """For each step, and for the closing reply: its number, time, cached tokens and size."""
    size, cached, time = FIXED, 0, START
    for number in range(len(steps) + 1):
        time += timedelta(hours=2) if number in pauses else timedelta(seconds=5)
        yield number, time.isoformat(), 0 if number in pauses else cached, size
        if number < len(steps):
            cached, size = size, size + REPLY + FRAMING + count_tokens(steps[number][1])


def claude_code(steps, name="s", model="claude-sonnet-4-5", prompt="Mend the build", pauses=(), **fields):
    """The records of a session whose steps are pairs of a command and its output."""
    records = []

    def add(kind, time, message):
        parent = records[-1]["uuid"] if records else None
        record = {"parentUuid": parent, "uuid": f"{name}-{len(records)}", "sessionId": name, "cwd": "/app"}
        records.append(record | {"type": kind, "timestamp": time, "message": message} | fields)

    add("user", START.isoformat(), {"role": "user", "content": prompt})
    for number, time, cached, size in _requests(steps, pauses):
        usage = {
            "input_tokens": 0,
            "cache_read_input_tokens": cached,
            "cache_creation_input_tokens": size - cached,
        }
        reply, call_id = (
            {"role": "assistant", "id": f"msg_{name}_{number}", "model": model},
            f"{name}_{number}",
        )
        last = number == len(steps)
        early = usage | {"output_tokens": REPLY if last else 2}
        add("assistant", time, reply | {"content": [{"type": "text", "text": "Next."}], "usage": early})
        if not last:
            command, output = steps[number]
            call = {"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": command}}
            add("assistant", time, reply | {"content": [call], "usage": usage | {"output_tokens": REPLY}})
            result = {"type": "tool_result", "tool_use_id": call_id, "content": output}
            add("user", time, {"role": "user", "content": [result]})
    return records


def codex(steps, name="c", model="gpt-5", order=("reply", "usage", "result")):
    """The same as a rollout. Versions differ in the `order` of a turn's records."""

    def record(kind, payload, time=START):
        return {"timestamp": str(time), "type": kind, "payload": payload}

    def message(role, text):
        return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}

    records = [
        record(
            "session_meta", {"id": name, "cwd": "/app", "base_instructions": {"text": "You are an agent."}}
        ),
        record("turn_context", {"model": model}),
        record("response_item", message("user", "Mend the build")),
    ]
    total = 0
    for number, time, cached, size in _requests(steps, ()):
        total += size
        last = {"input_tokens": size, "cached_input_tokens": cached, "output_tokens": REPLY}
        info = {"total_token_usage": {"input_tokens": total}, "last_token_usage": last}
        turn = {
            "reply": [record("response_item", message("assistant", f"Next in {name}."), time)],
            "usage": [record("event_msg", {"type": "token_count", "info": info}, time)] * 2,
            "result": [],
        }
        if number < len(steps):
            (command, output), call_id = steps[number], f"{name}_{number}"
            call = {
                "type": "function_call",
                "name": "exec_command",
                "arguments": json.dumps({"cmd": command}),
            }
            turn["reply"].append(record("response_item", call | {"call_id": call_id}, time))
            result = {"type": "function_call_output", "call_id": call_id, "output": output}
            turn["result"].append(record("response_item", result, time))
        records += [item for part in order for item in turn[part]]
    return records
