python3 -c 'import struct, sys
sys.stdout.buffer.write(struct.pack("iNNNiNNiNNi0N", 5, 4096, 0, 0, 0, 0, 0, 0, 12, 1024, 4))' >apinfo
