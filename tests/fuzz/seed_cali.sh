# Seeds: what iotide writes in each form, and Caliper's json(object).
"$bin/synthetic_log" own.iotide 2 2 0
"$bin/iotide" convert -q own.iotide -o spot.cali
"$bin/iotide" convert -q own.iotide -o ranks.cali --to hatchet-region-profile
"$bin/iotide" convert -q own.iotide -o ranks.json --to json-split
"$bin/iotide" convert -q own.iotide -o plain.json --to 'hatchet-region-profile(output.format=json)'
echo '{"records": [{"path": "a", "Max time/rank": "2000"}, {"path": "a/b/c", "Max time/rank": 1}],
"globals": {"cali.caliper.version": "2.1.0"}, "attributes": {"time": {"time.unit": "usec"}}}' >object.json
rm own.iotide
