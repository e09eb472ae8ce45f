# Seeds: what iotide writes in each of the three forms.
"$bin/synthetic_log" own.iotide 2 2 0
"$bin/iotide" convert -q own.iotide -o spot.cali
"$bin/iotide" convert -q own.iotide -o ranks.cali --to hatchet-region-profile
"$bin/iotide" convert -q own.iotide -o ranks.json --to json-split
rm own.iotide
