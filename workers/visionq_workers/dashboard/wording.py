"""Numbers as the pages show them."""


def duration(seconds: float, decimals: int = 1) -> str:
    for unit, size in (("h", 3600), ("min", 60), ("s", 1)):
        if seconds >= size:
            return f"{seconds / size:.{decimals}f} {unit}"
    return f"{max(0, seconds) * 1000:.0f} ms"  # two machines' clocks can make it negative
