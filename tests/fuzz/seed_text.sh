# Seeds: the made-up traces of the tests.
"$root/.venv/bin/python" "$root/tests/traces/made_traces.py" text
