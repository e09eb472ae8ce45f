"""What the tests of advice share."""

from support import iotide_json


def findings(log, *flags):
    """{rule: finding}. With --all, a fault is listed however fast this machine is."""
    entries = iotide_json("advise", getattr(log, "path", log), "--all", *flags)
    return {entry["rule"]: entry for entry in entries if entry["rule"] != "negligible-io"}
