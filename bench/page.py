"""Puts fresh tables into the manual's page of measurements."""
import re
from pathlib import Path

TABLE = re.compile(r"(?:^\|.*\n)+", re.MULTILINE)


def for_the_manual(table: str) -> str:
    """Without padding, and without the column and the row of another build of weft."""
    rows = [[text.strip() for text in line.split("|")[1:-1]] for line in table.splitlines()]
    kept = [index for index, column in enumerate(rows[0]) if column != "other"]
    return "".join("|" + "".join(f" {row[index]} |" if row[index] else " |" for index in kept) + "\n"
                   for row in rows if row[0] != "**over other**")


def replace_tables(page: Path, name: str, output: str) -> None:
    """Replaces the tables under the heading that ends with (`name`), and adds any more at the section's end."""
    text = page.read_text()
    section = re.search(rf"^#+ .*\(`{name}`\)\n(?s:.*?)(?=\n#|\Z)", text, re.MULTILINE)
    if not section:
        raise SystemExit(f"{page} has no heading for the table {name}")
    fresh = [for_the_manual(table) for table in TABLE.findall(output)]
    body = TABLE.sub(lambda _: fresh.pop(0) if fresh else "", section[0])
    page.write_text(text[:section.start()] + "\n".join([body, *fresh]) + text[section.end():])
