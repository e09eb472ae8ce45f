# Seeds: made-up jobs.
"$bin/synthetic_log" small.iotide 1 1 20
"$bin/synthetic_log" ranks.iotide 10 2
