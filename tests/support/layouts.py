"""Tables in the layouts of well-known programs, with the cells that each was printed from."""

import random
from typing import NamedTuple

from .outputs import WORDS


class Printed(NamedTuple):
    text: str
    header: list[str] | None
    rows: list[list[str]]


LAYOUTS = {}


def layout(make):
    LAYOUTS[make.__name__] = lambda seed=0, size=120: make(Dice(seed), range(size))
    return make


class Dice(random.Random):
    def of(self, choices):
        return self.choice(choices.split("|"))

    def mostly(self, usual, rare, share=0.06):
        return str(rare if self.random() < share else usual)

    def name(self, most=2, joint="-"):
        return joint.join(self.choices(WORDS, k=self.randint(1, most)))

    def count(self, digits=4):
        return str(self.randrange(10 ** self.randint(1, digits)))

    def hex(self, digits):
        return f"{self.getrandbits(4 * digits):0{digits}x}"

    def address(self):
        return f"10.{self.randrange(3)}.{self.randrange(255)}.{self.randrange(255)}:{self.count()}"

    def time(self):
        return f"{self.randrange(24):02}:{self.randrange(60):02}:{self.randrange(60):02}"


def fixed(form, header, rows, above=(), below=()):
    """As `printf` prints: a cell that is too long pushes the others aside."""
    header = header and header.split("|")
    lines = [form.format(*cells).rstrip() for cells in ([header] if header else []) + rows]
    return Printed("\n".join([*above, *lines, *below]) + "\n", header, rows)


def fitted(sides, header, rows, gap="  ", rule="", edges=("", ""), above=(), below=()):
    """Each column as wide as its widest cell. `sides` has `<` or `>` for each."""
    names = [header.split("|")] if header else []
    widths = [max(map(len, column)) for column in zip(*names, *rows, strict=True)]
    form = gap.join(f"{{:{side}{width}}}" for side, width in zip(sides, widths, strict=True))
    ruled = [[rule * width for width in widths]] if rule else []
    return fixed(form.join(edges), header, ruled + rows, above, below)._replace(rows=rows)


@layout
def docker_ps(d, size):
    rows = [
        [d.hex(12), f"{d.name()}:1.{d.count(1)}", d.of('"/entry.sh run"|"nginx -g \'daemon of…"'),
         d.of("2 hours ago|About an hour ago|13 days ago"), d.mostly("Up 2 hours", "Exited (137) 5 days ago"),
         d.of("||80/tcp|0.0.0.0:80->80/tcp, :::80->80/tcp"), d.name(joint="_")]
        for _ in size
    ]  # fmt: skip
    return fitted("<" * 7, "CONTAINER ID|IMAGE|COMMAND|CREATED|STATUS|PORTS|NAMES", rows, "   ")


@layout
def kubectl_wide(d, size):
    rows = [
        [d.of("default|kube-system"), d.name(3), d.of("1/1|2/2"), d.mostly("Running", "Pending"),
         d.mostly("0", "4 (2m ago)"), d.of("3d|5h12m"), d.of("<none>|10.1.0.4"), "<none>", "<none>"]
        for _ in size
    ]  # fmt: skip
    header = "NAMESPACE|NAME|READY|STATUS|RESTARTS|AGE|IP|NOMINATED NODE|READINESS GATES"
    return fitted("<" * 9, header, rows, "   ")


@layout
def kubectl_events(d, size):
    rows = [
        [d.of("5m|12s|<unknown>"), d.mostly("Normal", "Warning"), d.of("Pulled|Scheduled|BackOff"),
         f"pod/{d.name()}", d.of("Container image is present, and was not pulled.|Started container: app")]
        for _ in size
    ]  # fmt: skip
    return fitted("<" * 5, "LAST SEEN|TYPE|REASON|OBJECT|MESSAGE", rows, "   ")


@layout
def helm_list(d, size):
    rows = [
        [d.name(), d.count(2), f"2025-01-09 {d.time()}.1 +0000 UTC", d.mostly("deployed", "failed"),
         d.of("|1.2.3")]
        for _ in size
    ]  # fmt: skip
    return fitted("<" * 5, "NAME|REVISION|UPDATED|STATUS|APP VERSION", rows, "\t")


@layout
def lsmod(d, size):
    rows = [[d.name(3, "_"), d.count(7), d.of("0|0|1|2 amber,birch|1 dune")] for _ in size]
    lines = [f"{name:19} {size:>8}  {used}" for name, size, used in rows]
    header = "Module                  Size  Used by"
    return Printed("\n".join([header, *lines]), ["Module", "Size", "Used by"], rows)


@layout
def netstat(d, size):
    rows = [
        [kind, "0", d.mostly(0, 36), d.address(), d.address(),
         "" if kind == "udp" else d.of("LISTEN|ESTABLISHED"), d.of("-|812/sshd: amber [p|77/nginx")]
        for kind in sorted(d.of("tcp|tcp|tcp6|udp") for _ in size)
    ]  # fmt: skip
    header = "Proto|Recv-Q|Send-Q|Local Address|Foreign Address|State|PID/Program name"
    above = ["Active Internet connections (servers and established)"]
    return fixed("{:5} {:>6} {:>6} {:23} {:23} {:11} {}", header, rows, above)


@layout
def unix_sockets(d, size):
    rows = [
        ["unix", d.of("2|3"), d.of("[ ]|[ ]|[ ACC ]"), d.of("STREAM|DGRAM"), d.of("CONNECTED|LISTENING|"),
         d.count(6), d.of(f"|/run/{d.name()}")]
        for _ in size
    ]  # fmt: skip
    return fixed("{:5} {:6} {:11} {:10} {:13} {:8} {}", "Proto|RefCnt|Flags|Type|State|I-Node|Path", rows)


@layout
def unit_files(d, size):
    rows = [[f"{d.name(4)}.service", d.of("enabled|static|masked"), d.of("enabled|-")] for _ in size]
    return fitted(
        "<<<", "UNIT FILE|STATE|VENDOR PRESET", rows, " ", below=["", f"{len(rows)} unit files listed."]
    )


@layout
def timers(d, size):
    def moment():
        return d.mostly(f"{d.of('Mon|Tue')} 2025-01-06 {d.time()} UTC", "n/a")

    rows = [
        [moment(), d.of("5h 3min left|2 days left"), moment(), d.of("3min ago|1 day 2h ago"), d.name()]
        for _ in size
    ]
    below = ["", f"{len(rows)} timers listed.", "Pass --all to see loaded but inactive timers, too."]
    return fitted("<" * 5, "NEXT|LEFT|LAST|PASSED|UNIT", rows, " ", below=below)


@layout
def lsblk(d, size):
    rows = [
        [f"├─sd{n}" if n % 4 else f"sd{n}", f"8:{n}", "0", d.of("1G|512M|931.5G"), "0",
         "part" if n % 4 else "disk", d.of(f"|/mnt/{d.name()}")]
        for n in size
    ]  # fmt: skip
    return fitted("<>>>><<", "NAME|MAJ:MIN|RM|SIZE|RO|TYPE|MOUNTPOINTS", rows, " ")


@layout
def df(d, size):
    rows = [[d.name(), d.count(8), d.count(7), d.count(8), f"{d.count(2)}%", f"/{d.name()}"] for _ in size]
    return fitted("<>>>><", "Filesystem|1K-blocks|Used|Available|Use%|Mounted on", rows, " ")


@layout
def ps(d, size):
    rows = [
        [d.of("root|www-data|systemd+"), d.count(7), f"{d.count(2)}.5", d.count(8), d.count(7),
         d.of("?|pts/0"), d.of("Ss|R+|I<"), d.of("Jan09|10:41"), d.mostly("0:00", "1234:56"), d.name(5, " ")]
        for _ in size
    ]  # fmt: skip
    form = "{:8} {:>7} {:>4} {:>6} {:>5} {:8} {:4} {:>5} {:>6} {}"
    return fixed(form, "USER|PID|%CPU|VSZ|RSS|TTY|STAT|START|TIME|COMMAND", rows)


@layout
def coverage(d, size):
    rows = [
        [f"src/{d.name()}.py", d.count(3), d.count(2), f"{d.count(2)}%", d.of("|4|12-19, 40, 77->80")]
        for _ in size
    ]
    total = ["TOTAL", *(str(sum(int(row[at]) for row in rows)) for at in (1, 2)), "81%", ""]
    header, *lines, last = fitted(
        "<>>><", "Name|Stmts|Miss|Cover|Missing", [*rows, total], "   "
    ).text.splitlines()
    text = "\n".join([header, "-" * 60, *lines, "-" * 60, last])
    return Printed(text, header.split(), rows)


@layout
def conda_list(d, size):
    rows = [[d.name(3), f"1.{d.count(2)}.0", f"py311h{d.hex(7)}_0", d.of("conda-forge|pypi|")] for _ in size]
    above = ["# packages in environment at /opt/conda:", "#"]
    printed = fixed("{:25} {:15} {:>15}    {}", "# Name|Version|Build|Channel", rows, above)
    return printed._replace(header=["Name", "Version", "Build", "Channel"])


@layout
def yum_list(d, size):
    rows = [[f"{d.name(3)}.x86_64", f"1.{d.count(2)}-3.el7", d.of("@base|@updates|installed")] for _ in size]
    above = ["Loaded plugins: fastestmirror", "Installed Packages"]
    return fixed("{:38} {:25} {}", None, rows, above)


@layout
def powershell(d, size):
    rows = [[d.count(4), d.count(6), d.of("|0.05|12.34"), d.count(5), d.name()] for _ in size]
    header, *lines = fitted(">>>><", "Handles|WS(K)|CPU(s)|Id|ProcessName", rows, " ").text.splitlines()
    rule = "".join(" " if mark == " " else "-" for mark in header)
    return Printed("\r\n".join(["", header, rule, *lines, "", ""]), header.split(), rows)


@layout
def tasklist(d, size):
    rows = [
        [d.name(2, " "), d.count(5), d.of("Services|Console"), d.of("0|1"), f"{int(d.count(6)):,} K"]
        for _ in size
    ]
    return fitted("<><>>", "Image Name|PID|Session Name|Session#|Mem Usage", rows, " ", "=", above=[""])


@layout
def pandas(d, size):
    rows = [[str(n), d.name(2, " "), d.mostly(f"{d.count()}.5", "NaN"), d.of("True|False")] for n in size]
    printed = fitted("<>>>", "|customer|amount|paid", rows, below=["", f"[{len(rows)} rows x 3 columns]"])
    return printed._replace(header=["column", "customer", "amount", "paid"])


@layout
def sar(d, size):
    rows = [[f"10:00:{n // 4:02}", d.of("all|0|1"), f"{d.count(2)}.25", f"{d.count(1)}.75"] for n in size]
    lines = [f"{time}    {cpu:>4} {user:>9} {idle:>9}" for time, cpu, user, idle in rows]
    title = "Linux 6.1.0 (amber) \t01/09/25 \t_x86_64_\t(2 CPU)"
    header, average = "09:59:59     CPU     %user     %idle", "Average:     all     12.00      3.00"
    for at in range(len(lines) // 12 * 12 - 12, 0, -12):
        lines[at:at] = ["", lines[at][:8] + header[8:]]
    return Printed("\n".join([title, "", header, *lines, average]), ["time", "CPU", "%user", "%idle"], rows)


@layout
def squeue(d, size):
    rows = [
        [d.count(7), d.of("gpu|long"), d.name()[:8], d.of("R|PD"), d.of("0:00|1-02:11:09"), d.count(1),
         d.of("node[01-04]|(Priority)|(Nodes required for job are DOWN)")]
        for _ in size
    ]  # fmt: skip
    return fixed(
        "{:>18} {:>9} {:>8} {:>2} {:>10} {:>6} {}",
        "JOBID|PARTITION|NAME|ST|TIME|NODES|NODELIST(REASON)",
        rows,
    )


def _orders(d, size):
    return [
        [str(n), d.name(3, " "), d.mostly("paid", ""), d.mostly(d.name(), "a | b"), d.count()] for n in size
    ]


@layout
def psql(d, size):
    rows = _orders(d, size)
    printed = fitted(
        "><<<>", "id|customer|state|note|cents", rows, " | ", "-", (" ", ""), below=[f"({len(rows)} rows)"]
    )
    return printed._replace(text=printed.text.replace("- | -", "--+--"))


@layout
def markdown(d, size):
    return fitted("><<<>", "id|customer|state|note|cents", _orders(d, size), " | ", "-", ("| ", " |"))


@layout
def boxed(d, size):
    return fitted("><<<>", "id|customer|state|note|cents", _orders(d, size), " │ ", "─", ("│ ", " │"))


@layout
def sqlite_columns(d, size):
    return fitted("<<<<<", "id|customer|state|note|cents", _orders(d, size), "  ", "-")


@layout
def sqlplus(d, size):
    rows = _orders(d, size)
    header, rule, *lines = fitted("><<<>", "ID|CUSTOMER|STATE|NOTE|CENTS", rows, " ", "-").text.splitlines()
    pages = ["\n".join(["", header, rule, *lines[at : at + 11]]) for at in range(0, len(lines), 11)]
    return Printed("\n".join([*pages, "", f"{len(rows)} rows selected."]), header.split(), rows)


@layout
def checks(d, size):
    rows = [
        [d.name(3, " "), d.mostly("pass", "fail"), f"{d.count(1)}m2s", f"https://ci.test/{n}"] for n in size
    ]
    return fixed("{}\t{}\t{}\t{}", None, rows)


@layout
def mount(d, size):
    rows = [
        [d.name(), "on", f"/{d.name(4, '/')}", "type", d.of("tmpfs|ext4"), d.of("(rw)|(ro,nosuid)")]
        for _ in size
    ]
    return fixed("{} {} {} {} {} {}", None, rows)


@layout
def uniq_counts(d, size):
    return fixed("{:>7} {}", None, [[d.count(), d.name(4, " ")] for _ in size])


def _blocks(form, header, rows, between):
    header = header.split("|")
    blocks = [
        between.format(n) + "".join(form.format(*field) for field in zip(header, row, strict=True))
        for n, row in enumerate(rows, 1)
    ]
    return Printed("".join(blocks), header, rows)


@layout
def psql_expanded(d, size):
    return _blocks("{:8} | {}\n", "id|customer|state|note|cents", _orders(d, size), "-[ RECORD {} ]------\n")


@layout
def mysql_vertical(d, size):
    return _blocks("{:>8}: {}\n", "id|customer|state|note|cents", _orders(d, size), "****** {}. row ******\n")


@layout
def sqlite_lines(d, size):
    return _blocks("{:>8} = {}\n", "id|customer|state|note|cents", _orders(d, size), "\n")


@layout
def cpuinfo(d, size):
    rows = [[str(n), "Amber(R) CPU @ 2.20GHz", f"{d.count()}.125", "", d.name(9, " ")] for n in size]
    return _blocks("{}\t: {}\n", "processor|model name|cpu MHz|power management|flags", rows, "\n")
