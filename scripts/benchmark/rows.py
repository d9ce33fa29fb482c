"""The rows of the table, each printed with its goal as soon as it is measured."""

verdicts = []


def row(work, ours, theirs, result, goal, is_met):
    verdicts.append(is_met)
    print(
        f"| {work} | {ours} | {theirs} | {result} | {goal}{'' if is_met else ', missed'} |",
        flush=True,
    )


def faster(work, times, ours, theirs, goal=0):
    ratio = times[theirs] / times[ours]
    figures = f"{times[ours]:.2f} s", f"{theirs}: {times[theirs]:.2f} s"
    result = f"{ratio:.2f} times as fast" if ratio < 2 else f"{ratio:.1f} times as fast"
    row(work, *figures, result, f"at least {goal}" if goal else "", ratio >= goal)


def at_most(work, values, ours, theirs, goal, unit="s"):
    ratio, digits = values[ours] / values[theirs], 2 if unit == "s" else 0
    figures = f"{values[ours]:.{digits}f} {unit}", f"{theirs}: {values[theirs]:.{digits}f} {unit}"
    row(
        work,
        *figures,
        f"{ratio:.{2 if ratio < 2 else 1}f} times as much",
        f"at most {goal}",
        ratio <= goal,
    )


def memory(work, used, limit):
    row(work, f"{used:.0f} MiB", "", "", f"under {limit} MiB", used < limit)
