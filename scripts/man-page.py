#!/usr/bin/env python3
"""usage: man-page.py WEFT OUT. Writes the manual page from the command's own help."""
import re
import subprocess
import sys
from pathlib import Path


def ask(*words: str) -> str:
    return subprocess.check_output([*sys.argv[1:-1], *words], text=True)


def escape(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq")


def section(text: str, heading: str) -> str:
    """The indented lines under a heading."""
    return text.split(f"{heading}:\n")[1].split("\n\n")[0]


def definitions(table: str) -> list[str]:
    """A term is parted from its meaning by two spaces, or by the end of its line."""
    entries = re.findall(r"^  (\S.*?)\s{2,}(\S.*)", table, re.MULTILINE)
    return [line for term, meaning in entries for line in (".TP", f"\\fB{escape(term)}\\fR", escape(meaning))]


def describe(command: str) -> list[str]:
    text = ask(command, "--help")
    summary, usage = text.split("\n\n")[:2]
    return [".SS " + escape(usage.removeprefix("usage: ")), escape(summary),
            *definitions(section(text, "options")),
            ".PP", "Example:", ".IP", ".EX", escape(section(text, "example").strip()), ".EE"]


def main() -> None:
    overview = ask("--help")
    commands = re.findall(r"^  (\w+)", section(overview, "commands"), re.MULTILINE)
    lines = [
        f'.TH WEFT 1 "" "{ask("--version").strip()}"',
        ".SH NAME", "weft \\- compile programs to machine code and run them",
        ".SH SYNOPSIS", ".B weft", ".I COMMAND", "[\\fIOPTIONS\\fR]", ".IR FILE ...",
        ".SH DESCRIPTION", "\\- is standard input or output.",
        "The kind of a file is told by its magic number, else by its extension:",
        *definitions(section(overview, "extension")),
        ".SH COMMANDS", *(line for command in commands for line in describe(command)),
        ".SH EXIT STATUS", "A program that exits by itself gives its own. Otherwise:",
        *definitions(section(overview, "exit status")),
        ".SH SEE ALSO", "The manual, which is installed in share/doc/weft.",
    ]
    Path(sys.argv[-1]).write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
