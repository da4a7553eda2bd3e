"""Small tables and common queries, for tests that ask SQL about them."""

COUNT = "select count(*) from items"
SUM = "select sum(n) from items"


def csv(cells, header="id,n", above=(), below=()):
    return "\n".join([header, *above, *(f"u{at},{cell}" for at, cell in enumerate(cells)), *below])


def numbers(form="{}"):
    return [form.format(n) for n in range(200)]
