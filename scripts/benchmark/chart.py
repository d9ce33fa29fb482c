"""A bar chart as SVG."""

_ROW, _LABELS, _BARS = 28, 300, 320


def bar_chart(title: str, seconds: dict[str, float]) -> str:
    width, height = _LABELS + _BARS + 70, _ROW * (len(seconds) + 2)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" role="img"',
        '     font-family="sans-serif" font-size="14" fill="#222">',
        f'<title>{title}</title><rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="12" y="24" font-weight="bold">{title}</text>',
    ]
    for row, (label, value) in enumerate(seconds.items()):
        top, length = 42 + row * _ROW, round(_BARS * value / max(seconds.values()))
        colour = "#1a7f64" if label.startswith("specfix") else "#9aa0a6"
        lines += [
            f'<text x="{_LABELS - 10}" y="{top + 15}" text-anchor="end">{label}</text>',
            f'<rect x="{_LABELS}" y="{top}" width="{length}" height="20" fill="{colour}"/>',
            f'<text x="{_LABELS + length + 8}" y="{top + 15}">{value:.2f} s</text>',
        ]
    return "\n".join([*lines, "</svg>\n"])
