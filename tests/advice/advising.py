"""What the tests of advice share."""

from support import iotide_json


def findings(log, *flags):
    """{rule: finding}. Whether a rule fires depends on counts; only its severity depends on time."""
    entries = iotide_json("advise", getattr(log, "path", log), "--all", *flags)
    return {entry["rule"]: entry for entry in entries if entry["rule"] != "negligible-io"}
