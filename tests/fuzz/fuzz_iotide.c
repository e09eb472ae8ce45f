/* fuzz_iotide.c: the .iotide reader. Changing compressed bytes would only test zstd, so most
 * mutations change one inflated block and pack the log again. */
#include <stdlib.h>

#include "formats/log/container.h"
#include "harness.h"

enum { GROWTH = 256 };

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_format("iotide", data, size);
}

/* Each block of the chosen section may be mutated. */
static int repack(struct iotide_log_reader *reader, struct iotide_log_writer *writer, unsigned seed)
{
    struct iotide_buffer block = {0};
    int result = 0;
    for (size_t i = 0; i < reader->sections.count; i++) {
        struct iotide_log_section rest = reader->sections.items[i];
        for (unsigned number = 0; result == 0 && rest.offset < rest.end; number++) {
            result = iotide_log_take_block(reader, &rest, &block);
            bool chosen =
                i == seed % reader->sections.count && (!number || seed >> (8 + number % 8) & 1);
            if (result == 0 && chosen && iotide_buffer_extend(&block, GROWTH))
                block.size = LLVMFuzzerMutate(block.bytes, block.size - GROWTH, block.size);
            iotide_log_put_block(writer, &block);
        }
        iotide_log_end_section(writer, rest.name);
    }
    iotide_buffer_free(&block);
    return result;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    static struct iotide_output output = {.path = "mutant"};
    struct iotide_error error;
    struct iotide_log_reader reader;
    struct iotide_log_writer writer;
    if (seed % 8 == 0)
        return LLVMFuzzerMutate(data, size, most);
    if (!output.stream)
        output.stream = tmpfile();
    rewind(output.stream);
    iotide_log_start(&writer, &output, &error);
    bool failed = iotide_log_open(&reader, fuzz_input(data, size), &error) < 0 ||
                  repack(&reader, &writer, seed / 8) < 0;
    iotide_log_close(&reader);
    size_t packed = writer.offset + writer.index.size;
    if (iotide_log_finish(&writer) < 0 || failed || packed > most)
        return LLVMFuzzerMutate(data, size, most);
    rewind(output.stream);
    return fread(data, 1, packed, output.stream);
}
