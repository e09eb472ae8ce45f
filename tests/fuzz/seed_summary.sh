# Seeds: a summary of zeros, and one with room for a timeline of 64 bins.
{ printf 'IOTS\001\000\014\001'; head -c 260 /dev/zero; } >plain
{ printf 'IOTS\001\000\034\003'; head -c 788 /dev/zero; } >timeline
