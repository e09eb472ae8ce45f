"""What --help says, to compare the man pages and the completion with."""

import re

from support import iotide


def listed(*words):
    return re.findall(r"^  ([a-z]+)  +\S", iotide(*words, "--help").stdout, re.MULTILINE)


def commands():
    found = [[name] for name in listed()] + [["fleet", verb] for verb in listed("fleet")]
    assert ["run"] in found
    assert ["fleet", "top"] in found
    return found


def flags_of(command):
    text = iotide(*command, "--help").stdout
    rows = re.findall(r"^  (-[\w-]+(?:, -[\w-]+)*)", text, re.MULTILINE)
    return {flag for row in rows for flag in row.split(", ")}
