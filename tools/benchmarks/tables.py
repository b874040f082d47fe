"""Tables that read well in a terminal and in Markdown."""


def duration(ms: float | None) -> str:
    if ms is None:
        return "failed"
    value, unit = (ms, "ms") if ms >= 1 else (ms * 1e3, "us")
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f} {unit}"


def markdown(header: list[str], rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    lines = [header, ["-" * width for width in widths], *rows]
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)
