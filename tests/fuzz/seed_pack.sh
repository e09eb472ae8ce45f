# Three blocks: one with a byte in its first word, and two of zeros.
printf '\003\001\001x\000\001' >blocks
