# Seeds: every option of spot, and the rest of the syntax.
"$bin/iotide" help spot | sed -n 's/^  \([a-z][a-z._]*\)[ =].*/spot(\1=1)/p' | split -l 1 - option-
printf '%s' 'runtime-report(output="a \"b\""),spot,metadata(k=v,file=x),event-trace(x)' >syntax
printf '%s' 'hatchet-region-profile(include_regions="a,match(b,c),startswith(d),regex(e.*)")' >filter
