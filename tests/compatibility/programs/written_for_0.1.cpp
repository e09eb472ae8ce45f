// A program written against release 0.1. It must never need a change.
// It has what the list of names cannot show: templates, results and default arguments.
#include <adiak.hpp>
#include <caliper/cali-manager.h>
#include <caliper/cali.h>
#include <iotide.h>
#include <iotide/log.h>
#include <iotide/monitor.hpp>

#include <cassert>
#include <fstream>
#include <string>
#include <vector>

static void solve()
{
    IOTIDE_PHASE("solve");
    IOTIDE_LOOP("steps");
    for (int step = 0; step < 3; step++) {
        iotide_iteration_begin(step);
        const iotide::region writing(std::string("write"));
        IOTIDE_REGION("file");
        std::ofstream("data") << std::string(1000, 'x');
    }
}

static void count()
{
    iotide::Summary last = {};
    {
        iotide_monitor_options options = {sizeof options, IOTIDE_MONITOR_TIMELINE};
        iotide::SummaryMonitor outer([&](const iotide::Summary &it) { last = it; }, &options);
        iotide::SummaryMonitor plain;
        const iotide::Summary before = plain.get();
        solve();
        assert(plain.since(before).bytes_written == 3000);
        plain.reset();
        plain.stop();
    }
    assert(last.by_backend[IOTIDE_BACKEND_POSIX].bytes_transferred == 3000);
    const std::string json = iotide::to_json(last), report = iotide::report(last);
    assert(json.find("\"bytes_written\":3000") != json.npos);
    assert(iotide::report(last, true).size() > report.size());
}

static void annotate()
{
    cali::ConfigManager manager;
    const bool added = manager.add("runtime-report(output=report.txt)");
    assert(added && !manager.error() && manager.error_msg().empty());
    manager.start();
    adiak::init(nullptr);
    adiak::value("solver", std::string("direct"));
    adiak::value("sizes", std::vector<int>{1, 2});
    iotide_metadata_int("cells", 64);
    CALI_MARK_BEGIN("caliper");
    {
        CALI_CXX_MARK_SCOPE("scope");
        CALI_CXX_MARK_LOOP_BEGIN(loop, "loop");
        for (int i = 0; i < 2; i++) {
            CALI_CXX_MARK_LOOP_ITERATION(loop, i);
        }
        CALI_CXX_MARK_LOOP_END(loop);
    }
    CALI_MARK_END("caliper");
    manager.stop();
    adiak::fini();
}

static void read_log(const char *path)
{
    iotide_log_error error;
    iotide_log *log = iotide_log_load(&path, 1, nullptr, &error);
    const char *options[] = {"--layer=MMAP", nullptr};
    ArrowArrayStream stream;
    ArrowArray batch;
    assert(log && iotide_log_table(log, "files", options, &stream, &error) == 0);
    assert(stream.get_next(&stream, &batch) == 0 && batch.length > 0);
    batch.release(&batch);
    stream.release(&stream);
    iotide_log_free(log);
}

int main(int, char **argv)
{
    IOTIDE_FUNCTION();
    count();
    annotate();
    read_log(argv[1]);
}
